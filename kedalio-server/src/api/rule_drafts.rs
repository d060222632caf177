//! API calls that lint rules, and that try a tool call against a project's.

use kedalio_api::{Items, RuleDraft, RuleFinding, TrialCall, TrialResult};

use super::endpoints;

endpoints! {
    Api(service, caller);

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
}
