//! API calls on a run's money: holds, spends, shortfalls and more funds.

use kedalio_api::{Continuation, Hold, ResumeCost, Shortfall, Spend};
use kedalio_core::{Extension, RunId, RunView};

use super::{Wait, endpoints};
use crate::Readiness;

endpoints! {
    Api(service, caller);

    /// Reserve the most that a model call can cost
    ///
    /// A hold that does not fit gets 409 `cost`, and changes nothing.
    #[route(post, "/runs/{id}/holds", 200)]
    async fn hold(Id(id): Id<RunId>, Body(body): Body<Hold>) -> RunView {
        service.runs().hold(&caller, &id, body).await?
    }

    /// Book a cost, and settle the hold of the same id
    ///
    /// It is recorded even past the cap, or after the run's end.
    #[route(post, "/runs/{id}/spend", 200)]
    async fn spend(Id(id): Id<RunId>, Body(body): Body<Spend>) -> RunView {
        service.runs().spend(&caller, &id, body).await?
    }

    /// Say that a run cannot pay for its next call
    ///
    /// It waits while money may come back to it, and otherwise ends as `out_of_budget`.
    #[route(post, "/runs/{id}/shortfall", 200)]
    async fn shortfall(
        Id(id): Id<RunId>,
        Query(query): Query<Wait>,
        Extension(readiness): Extension<Readiness>,
        Body(body): Body<Shortfall>,
    ) -> RunView {
        let poll = |timeout| service.runs().await_money(&caller, &id, body.clone(), timeout);
        readiness.long_poll(query.wait, poll).await?
    }

    /// Raise a run's cost or deadline
    #[route(post, "/runs/{id}/fund", 200)]
    async fn fund(Id(id): Id<RunId>, Body(body): Body<Extension>) -> RunView {
        service.runs().fund(&caller, &id, body).await?
    }

    /// Set a run that has ended to work on a new brief, in the same conversation
    #[route(post, "/runs/{id}/continue", 200)]
    async fn continue_run(Id(id): Id<RunId>, Body(body): Body<Continuation>) -> RunView {
        service.runs().continue_run(&caller, &id, body).await?
    }

    /// Resume a run that ran out, with more money or time
    #[route(post, "/runs/{id}/resume", 200)]
    async fn resume(Id(id): Id<RunId>, Body(body): Body<Extension>) -> RunView {
        service.runs().resume(&caller, &id, body).await?
    }

    /// Show the least money that a resume must add
    #[route(get, "/runs/{id}/resume-cost", 200)]
    async fn show_resume_cost(Id(id): Id<RunId>) -> ResumeCost {
        ResumeCost { least: service.runs().least_to_resume(&caller, &id).await? }
    }
}
