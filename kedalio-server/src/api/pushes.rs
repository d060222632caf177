//! API calls with which a host has the edits of a push judged.

use kedalio_api::{EditRequest, EditScope, FindingsRuling, Items};
use kedalio_core::{PushFindings, PushedEdits, Request, RestrictedEdit, Ruling, RunId};

use super::{Wait, endpoints};
use crate::Readiness;

endpoints! {
    Api(service, caller);

    /// Show what tells a run's edits from the base's and other runs', as its host
    #[route(get, "/runs/{id}/edits/scope", 200)]
    async fn show_edit_scope(Id(id): Id<RunId>) -> EditScope {
        service.hosts().edit_scope(&caller, &id).await?
    }

    /// List the edits of a push that the rules restrict, as the run's host
    #[route(post, "/runs/{id}/edits/check", 200)]
    async fn check_edits(Id(id): Id<RunId>, Body(body): Body<PushedEdits>) -> Items<RestrictedEdit> {
        Items { items: service.hosts().check_edits(&caller, &id, &body).await? }
    }

    /// Decide the restricted edits of a push, as the run's host
    #[route(post, "/runs/{id}/edits", 200)]
    async fn decide_edits(Id(id): Id<RunId>, Body(body): Body<PushedEdits>) -> Ruling {
        service.hosts().decide_edits(&caller, &id, body).await?
    }

    /// Decide the likely secrets and other findings in a push, as the run's host
    #[route(post, "/runs/{id}/findings", 200)]
    async fn decide_findings(Id(id): Id<RunId>, Body(body): Body<PushFindings>) -> FindingsRuling {
        service.hosts().decide_findings(&caller, &id, body).await?
    }

    /// Wait for the end of a request that holds work back, as the run's host
    #[route(post, "/runs/{id}/edits/wait", 200)]
    async fn wait_for_edits(
        Id(id): Id<RunId>,
        Query(query): Query<Wait>,
        Extension(readiness): Extension<Readiness>,
        Body(body): Body<EditRequest>,
    ) -> Request {
        let poll = |timeout| service.hosts().wait_for_edits(&caller, &id, &body, timeout);
        readiness.long_poll(query.wait, poll).await?
    }
}
