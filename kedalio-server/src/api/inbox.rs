//! API calls that send messages to a run and read its inbox.

use kedalio_api::{Items, MarkRead, NewMessage, WaitResult};
use kedalio_core::{InboxEntry, RunId, RunView};

use super::{Wait, endpoints};
use crate::Readiness;

endpoints! {
    Api(service, caller);

    /// Send a message to a run below the caller
    #[route(post, "/runs/{id}/messages", 200)]
    async fn send_message(Id(id): Id<RunId>, Body(body): Body<NewMessage>) -> RunView {
        service.runs().send(&caller, &id, body).await?
    }

    /// List a run's unread messages
    #[route(get, "/runs/{id}/inbox", 200)]
    async fn list_inbox(Id(id): Id<RunId>) -> Items<InboxEntry> {
        Items { items: service.runs().inbox(&caller, &id).await? }
    }

    /// Mark messages as read, which takes them out of the inbox
    #[route(post, "/runs/{id}/inbox/read", 200)]
    async fn mark_read(Id(id): Id<RunId>, Body(body): Body<MarkRead>) -> RunView {
        service.runs().mark_read(&caller, &id, body).await?
    }

    /// Wait for a message
    ///
    /// It returns at once when nobody is left who could write to the run.
    #[route(post, "/runs/{id}/wait", 200)]
    async fn await_mail(
        Id(id): Id<RunId>,
        Query(query): Query<Wait>,
        Extension(readiness): Extension<Readiness>,
    ) -> WaitResult {
        let poll = |timeout| service.runs().await_messages(&caller, &id, timeout);
        readiness.long_poll(query.wait, poll).await?
    }
}
