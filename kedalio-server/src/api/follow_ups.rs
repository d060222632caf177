//! API calls that schedule, list and cancel follow-ups.

use kedalio_api::{Items, NewFollowUp};
use kedalio_core::{FollowUp, FollowUpId, RunId};

use super::endpoints;

endpoints! {
    struct FollowUpFilter {
        /// Only those of this project.
        project: Option<String>,
    }

    Api(service, caller);

    /// Have a run resumed on a date, with a new brief and what it leaves unspent
    #[route(post, "/runs/{id}/follow-ups", 201)]
    async fn schedule_follow_up(Id(id): Id<RunId>, Body(body): Body<NewFollowUp>) -> FollowUp {
        service.runs().schedule_follow_up(&caller, &id, body).await?
    }

    /// List the follow-ups that are still to start, and the latest 100 others
    #[route(get, "/follow-ups", 200)]
    async fn list_follow_ups(Query(filter): Query<FollowUpFilter>) -> Items<FollowUp> {
        Items { items: service.runs().follow_ups(&caller, filter.project.as_deref()).await? }
    }

    /// Cancel a follow-up that has not fired
    #[route(post, "/follow-ups/{id}/cancel", 200)]
    async fn cancel_follow_up(Id(id): Id<FollowUpId>) -> FollowUp {
        service.runs().cancel_follow_up(&caller, &id).await?
    }
}
