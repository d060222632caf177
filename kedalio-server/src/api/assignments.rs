//! API calls on assignments, their firings and triggers, and the owner's preferences.

use kedalio_api::backlog::NewBriefs;
use kedalio_api::{
    AddedAssignment, AssignmentChange, CancelFiring, Items, NewAssignment, NewWhen, Preferences,
    PreferencesChange, ReadBack, RunNow, WatchView,
};
use kedalio_core::assignment::{AssignmentId, AssignmentView, Firing};
use kedalio_core::time::Language;

use super::endpoints;

endpoints! {
    struct OfProject {
        /// Only the assignments of this project.
        project: Option<String>,
    }

    struct FiringPage {
        /// The number of the last firing of the previous page.
        before: Option<u64>,
        /// How many: 200 by default, and at most 1,000.
        limit: Option<u32>,
    }

    struct LanguageChoice {
        /// By default the owner's.
        language: Option<Language>,
    }

    Api(service, caller);

    /// Add an assignment
    #[route(post, "/assignments", 201)]
    async fn add_assignment(Body(body): Body<NewAssignment>) -> AddedAssignment {
        service.assignments().add(&caller, body).await?.into()
    }

    /// List assignments, the oldest first
    #[route(get, "/assignments", 200)]
    async fn list_assignments(Query(query): Query<OfProject>) -> Items<AssignmentView> {
        Items { items: service.assignments().list(&caller, query.project.as_deref()).await? }
    }

    /// Show an assignment
    #[route(get, "/assignments/{id}", 200)]
    async fn show_assignment(Id(id): Id<AssignmentId>) -> AssignmentView {
        service.assignments().get(&caller, &id).await?
    }

    /// Edit an assignment
    ///
    /// Its history, its followers and its webhook's address stay. No time fires twice, or is lost.
    #[route(patch, "/assignments/{id}", 200)]
    async fn edit_assignment(Id(id): Id<AssignmentId>, Body(body): Body<AssignmentChange>) -> AddedAssignment {
        service.assignments().edit(&caller, &id, body).await?.into()
    }

    /// Queue briefs in a project's backlog
    ///
    /// The backlog is an assignment, which the project's first briefs make.
    #[route(post, "/backlog", 201)]
    async fn queue_briefs(Body(body): Body<NewBriefs>) -> AssignmentView {
        service.assignments().queue(&caller, body).await?
    }

    /// Take a firing that waits, such as a queued brief, out of the queue
    #[route(post, "/assignments/{id}/cancel", 200)]
    async fn cancel_firing(Id(id): Id<AssignmentId>, Body(body): Body<CancelFiring>) -> AssignmentView {
        service.assignments().cancel_firing(&caller, &id, body.firing).await?
    }

    /// Delete an assignment with its history
    ///
    /// The teams that it started stay.
    #[route(delete, "/assignments/{id}", 200)]
    async fn delete_assignment(Id(id): Id<AssignmentId>) -> AssignmentView {
        service.assignments().delete(&caller, &id).await?
    }

    /// List an assignment's firings, the newest first
    #[route(get, "/assignments/{id}/firings", 200)]
    async fn list_firings(
        Id(id): Id<AssignmentId>,
        Query(page): Query<FiringPage>,
    ) -> Items<Firing> {
        let limit = page.limit.unwrap_or(200);
        Items { items: service.assignments().firings(&caller, &id, page.before, limit).await? }
    }

    /// Fire an assignment now
    ///
    /// It starts even when paused or beside a live team. Past the daily cap the firing is
    /// `skipped`.
    #[route(post, "/assignments/{id}/run", 201)]
    async fn run_assignment(Id(id): Id<AssignmentId>, Body(body): Body<RunNow>) -> Firing {
        service.assignments().run_now(&caller, &id, body.key).await?
    }

    /// Pause an assignment
    #[route(post, "/assignments/{id}/pause", 200)]
    async fn pause_assignment(Id(id): Id<AssignmentId>) -> AssignmentView {
        service.assignments().pause(&caller, &id).await?
    }

    /// Resume an assignment, with no catch-up
    #[route(post, "/assignments/{id}/resume", 200)]
    async fn resume_assignment(Id(id): Id<AssignmentId>) -> AssignmentView {
        service.assignments().resume(&caller, &id).await?
    }

    /// Close an assignment for good
    ///
    /// Its history stays, and its live teams go on.
    #[route(post, "/assignments/{id}/close", 200)]
    async fn close_assignment(Id(id): Id<AssignmentId>) -> AssignmentView {
        service.assignments().close(&caller, &id).await?
    }

    /// Read a "when" back in words, with its next times
    ///
    /// Nothing is saved.
    #[route(post, "/when", 200)]
    async fn read_back(Query(query): Query<LanguageChoice>, Body(body): Body<NewWhen>) -> ReadBack {
        service.assignments().read_back(&caller, &body, query.language).await?
    }

    /// Show the owner's preferences
    #[route(get, "/preferences", 200)]
    async fn show_preferences() -> Preferences {
        service.settings().preferences(&caller).await?
    }

    /// Change the owner's preferences
    ///
    /// A new zone moves every schedule, and fires nothing twice.
    #[route(patch, "/preferences", 200)]
    async fn change_preferences(Body(body): Body<PreferencesChange>) -> Preferences {
        service.assignments().change_preferences(&caller, body).await?
    }

    /// Give an assignment's webhook a new address, or its label's webhook a new secret
    #[route(post, "/assignments/{id}/hook", 200)]
    async fn renew_hook(Id(id): Id<AssignmentId>) -> AddedAssignment {
        service.triggers().renew_webhook(&caller, &id).await?.into()
    }

    /// Show the state of the polling for an assignment's label, mailbox or calendar
    ///
    /// It is null unless the assignment is open, and on one of those.
    #[route(get, "/assignments/{id}/watch", 200)]
    async fn show_watch(Id(id): Id<AssignmentId>) -> Option<WatchView> {
        service.triggers().watch(&caller, &id).await?.map(WatchView::from)
    }
}
