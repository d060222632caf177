//! API calls on projects, and on rules: the owner's, offered ones, and drafts to lint or try.

use kedalio_api::{
    Items, Offer, Project, ProjectChange, ProjectForge, RuleDraft, RuleEdit, RuleFinding,
    TrialCall, TrialResult,
};
use kedalio_core::{RequestId, Restrictions};

use super::endpoints;

endpoints! {
    struct HostNames {
        /// Host names, with commas between them.
        hosts: String,
    }

    Api(service, caller);

    /// Add a project
    #[route(post, "/projects", 201)]
    async fn add_project(Body(body): Body<ProjectChange>) -> Project {
        service.projects().add(&caller, body).await?
    }

    /// Change the project that the body names
    ///
    /// Live teams get the new rules at once.
    #[route(patch, "/projects", 200)]
    async fn change_project(Body(body): Body<ProjectChange>) -> Project {
        service.projects().change(&caller, body).await?
    }

    /// List projects
    #[route(get, "/projects", 200)]
    async fn list_projects() -> Items<Project> {
        Items { items: service.projects().list(&caller).await? }
    }

    /// Show a project
    ///
    /// A slash in its name is written `%2F`.
    #[route(get, "/projects/{id}", 200)]
    async fn show_project(Id(id): Id<String>) -> Project {
        service.projects().get(&caller, &id).await?
    }

    /// Remove a project that has no live team, follow-up or open assignment
    ///
    /// Its repository and its past teams stay.
    #[route(delete, "/projects/{id}", 200)]
    async fn remove_project(Id(id): Id<String>) -> Project {
        service.projects().remove(&caller, &id).await?
    }

    /// Show the owner's rules for everything
    #[route(get, "/rules", 200)]
    async fn show_rules() -> Restrictions {
        service.projects().rules(&caller).await?
    }

    /// Replace the owner's rules for everything
    #[route(put, "/rules", 200)]
    async fn set_rules(Body(body): Body<Restrictions>) -> Restrictions {
        service.projects().set_rules(&caller, body).await?
    }

    /// Edit the owner's rules for everything
    ///
    /// The edit applies to the rules as they are by then, so it loses no other edit.
    #[route(patch, "/rules", 200)]
    async fn edit_rules(Body(edit): Body<RuleEdit>) -> Restrictions {
        service.projects().edit_rules(&caller, edit).await?
    }

    /// List rules that would cover calls which the owner has allowed three times
    ///
    /// A project that was stored before the present default rules is offered those too.
    #[route(get, "/offers", 200)]
    async fn list_offers() -> Items<Offer> {
        Items { items: service.projects().offers(&caller).await? }
    }

    /// List the offers that the owner's answer to a request counts towards
    #[route(get, "/requests/{id}/offers", 200)]
    async fn list_request_offers(Id(id): Id<RequestId>) -> Items<Offer> {
        Items { items: service.projects().offers_after(&caller, &id).await? }
    }

    /// Add an allow rule to a project's delegation
    #[route(post, "/offers/accept", 200)]
    async fn accept_offer(Body(body): Body<Offer>) -> Project {
        service.projects().accept_offer(&caller, body).await?
    }

    /// List the rules that do not load, never match, are shadowed or repeated, or allow too much
    #[route(post, "/rules/lint", 200)]
    async fn lint_rules(Body(body): Body<RuleDraft>) -> Items<RuleFinding> {
        Items { items: service.projects().lint_rules(&caller, &body)? }
    }

    /// Judge a call by a project's rules, with no team and no request
    #[route(post, "/projects/{id}/check", 200)]
    async fn try_call(Id(id): Id<String>, Body(body): Body<TrialCall>) -> TrialResult {
        service.projects().try_call(&caller, &id, &body).await?
    }

    /// List those of some hosts that a project refuses only for want of an allow rule
    #[route(get, "/projects/{id}/allowable-hosts", 200)]
    async fn list_allowable_hosts(
        Id(id): Id<String>,
        Query(query): Query<HostNames>,
    ) -> Items<String> {
        let hosts: Vec<_> = query.hosts.split_terminator(',').collect();
        let allowable = service.projects().allowable_hosts(&caller, &id, hosts).await?;
        Items { items: allowable.into_iter().map(str::to_owned).collect() }
    }

    /// Show whether a project is on a forge
    #[route(get, "/projects/{id}/forge", 200)]
    async fn show_project_forge(Id(id): Id<String>) -> ProjectForge {
        let project = service.projects().get(&caller, &id).await?;
        ProjectForge { has_forge: service.forges().has_forge(&project).await }
    }
}
