//! API calls that list, answer and pass up agents' requests.

use kedalio_api::{Items, PassUp, RequestAnswer};
use kedalio_core::{Actor, Request, RequestId, RequestState, TeamId};
use kedalio_service::RequestFilter;

use super::{Wait, endpoints};
use crate::Readiness;

endpoints! {
    struct RequestPage {
        /// Only those in this state.
        state: Option<RequestState>,
        /// Only those of this team.
        team: Option<TeamId>,
        /// Only those with this holder.
        holder: Option<Actor>,
        /// The last request of the previous page.
        before: Option<RequestId>,
    }

    Api(service, caller);

    /// List requests, the newest first and 500 at a time
    #[route(get, "/requests", 200)]
    async fn list_requests(Query(query): Query<RequestPage>) -> Items<Request> {
        let RequestPage { state, team, holder, before } = query;
        let filter = RequestFilter { state, team, holder, before };
        Items { items: service.requests().list(&caller, &filter).await? }
    }

    /// Show a request, or wait for its end
    #[route(get, "/requests/{id}", 200)]
    async fn show_request(
        Id(id): Id<RequestId>,
        Query(query): Query<Wait>,
        Extension(readiness): Extension<Readiness>,
    ) -> Request {
        let poll = |timeout| service.requests().get(&caller, &id, timeout);
        readiness.long_poll(query.wait, poll).await?
    }

    /// Answer a request
    ///
    /// Only its holder or the owner can, and no token can allow a serious one.
    #[route(post, "/requests/{id}/answer", 200)]
    async fn answer(Id(id): Id<RequestId>, Body(body): Body<RequestAnswer>) -> Request {
        service.requests().answer(&caller, &id, body).await?
    }

    /// Pass a request up from its holder
    #[route(post, "/requests/{id}/pass", 200)]
    async fn pass_up(Id(id): Id<RequestId>, Body(body): Body<PassUp>) -> Request {
        service.requests().pass_up(&caller, &id, body).await?
    }
}
