//! API calls on git pushes: an agent's are judged, and a host's are reported.

use kedalio_api::{Push, PushReport};
use kedalio_core::{Ruling, RunId, RunView};

use super::endpoints;

endpoints! {
    Api(service, caller);

    /// Decide a push by the refs that it moves
    #[route(post, "/runs/{id}/pushes", 200)]
    async fn push(Id(id): Id<RunId>, Body(body): Body<Push>) -> Ruling {
        service.runs().push(&caller, &id, body).await?
    }

    /// Say that a push has arrived, which uses up its approval
    #[route(post, "/runs/{id}/pushes/landed", 200)]
    async fn landed(Id(id): Id<RunId>, Body(body): Body<Push>) -> RunView {
        service.runs().landed(&caller, &id, body).await?
    }

    /// Report how far a run's work has been pushed, as its host
    #[route(post, "/runs/{id}/published", 200)]
    async fn published(Id(id): Id<RunId>, Body(body): Body<PushReport>) -> RunView {
        service.hosts().published(&caller, &id, body).await?
    }
}
