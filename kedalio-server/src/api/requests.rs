//! API calls that list, answer and pass up agents' requests.

use kedalio_api::{Coverage, Items, PassUp, RequestAnswer};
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

    /// List requests, the newest first
    ///
    /// A page has 500, or fewer if they are large. Go on with `before` until one is empty.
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

    /// Wait for a request's answer, and defer it when the owner is slow
    ///
    /// Repeat it while the request is `pending` and not `deferred`. The request is deferred once it
    /// has been with the owner for its team's `defer_after`.
    #[route(post, "/requests/{id}/wait", 200)]
    async fn await_answer(
        Id(id): Id<RequestId>,
        Query(query): Query<Wait>,
        Extension(readiness): Extension<Readiness>,
    ) -> Request {
        let poll = |timeout| service.requests().await_answer(&caller, &id, timeout);
        readiness.long_poll(query.wait, poll).await?
    }

    /// Stop waiting for a request, and leave it open
    ///
    /// Its end then reaches the run's inbox, and an allow lets the same call run once, under a new
    /// id. A request that has ended stays as it is.
    #[route(post, "/requests/{id}/defer", 200)]
    async fn defer_request(Id(id): Id<RequestId>) -> Request {
        service.requests().defer(&caller, &id).await?
    }

    /// Answer a request
    ///
    /// Only its holder or the owner can, and no token can allow a serious one.
    #[route(post, "/requests/{id}/answer", 200)]
    async fn answer(Id(id): Id<RequestId>, Body(body): Body<RequestAnswer>) -> Request {
        service.requests().answer(&caller, &id, body).await?
    }

    /// List the allow rules with which a request's project would make its call unasked
    #[route(get, "/requests/{id}/rules", 200)]
    async fn list_request_rules(Id(id): Id<RequestId>) -> Items<String> {
        Items { items: service.projects().rules_for(&caller, &id).await? }
    }

    /// Allow a request's call always, in its project
    ///
    /// It adds those rules to the project's delegation, and allows the request if it is pending.
    #[route(post, "/requests/{id}/always", 200)]
    async fn allow_always(Id(id): Id<RequestId>) -> Request {
        service.projects().allow_always(&caller, &id).await?
    }

    /// Pass a request up from its holder
    #[route(post, "/requests/{id}/pass", 200)]
    async fn pass_up(Id(id): Id<RequestId>, Body(body): Body<PassUp>) -> Request {
        service.requests().pass_up(&caller, &id, body).await?
    }

    /// Say whether a rule that its project has got since covers a pending request
    #[route(get, "/requests/{id}/coverage", 200)]
    async fn show_coverage(Id(id): Id<RequestId>) -> Coverage {
        let request = service.requests().get(&caller, &id, std::time::Duration::ZERO).await?;
        Coverage { is_covered: service.projects().now_covers(&caller, &request).await? }
    }
}
