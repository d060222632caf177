//! API calls that record and read an agent's conversation, and that put its questions.

use kedalio_api::conversation::{NewSteps, PAGE_MAX, Step};
use kedalio_api::{Items, NewQuestion};
use kedalio_core::{Request, RunId, RunView};

use super::endpoints;
use crate::Readiness;
use crate::extract::invalid;

endpoints! {
    struct StepPage {
        /// Gives the steps that follow this number; 0 is the start.
        after: Option<u32>,
        /// Gives the last steps before this number. With neither, the last of all.
        before: Option<u32>,
        /// How many: 200 by default, and at most.
        limit: Option<u32>,
        /// With `after`: seconds to wait for a step, while the run is live. At most 60.
        wait: Option<f64>,
    }

    Api(service, caller);

    /// List the steps of a run's conversation, the oldest first
    #[route(get, "/runs/{id}/steps", 200)]
    async fn list_steps(
        Id(id): Id<RunId>,
        Query(query): Query<StepPage>,
        Extension(readiness): Extension<Readiness>,
    ) -> Items<Step> {
        let (conversations, limit) = (service.conversations(), query.limit.unwrap_or(PAGE_MAX));
        let items = match (query.after, query.before) {
            (Some(_), Some(_)) => return Err(invalid("give `after` or `before`, not both")),
            (Some(after), None) => {
                let poll = |timeout| conversations.after(&caller, &id, after, limit, timeout);
                readiness.long_poll(query.wait, poll).await?
            }
            (None, before) => conversations.latest(&caller, &id, before, limit).await?,
        };
        Items { items }
    }

    /// Record steps of a run's conversation
    ///
    /// What looks like a secret is blanked, and each text is cut to 12 KiB.
    #[route(post, "/runs/{id}/steps", 200)]
    async fn record_steps(Id(id): Id<RunId>, Body(body): Body<NewSteps>) -> RunView {
        service.conversations().record(&caller, &id, body).await?;
        service.runs().get(&caller, &id).await?
    }

    /// Put a question to the run above, or to the owner
    ///
    /// It is a request. Allowing that with a `note` answers it, and the reply reaches the inbox.
    #[route(post, "/runs/{id}/questions", 200)]
    async fn ask(Id(id): Id<RunId>, Body(body): Body<NewQuestion>) -> Request {
        service.runs().ask(&caller, &id, body).await?
    }
}
