//! API calls on an assignment's webhook and label. Deliveries go to [`crate::webhooks`].

use kedalio_api::{AddedAssignment, WatchView};
use kedalio_core::assignment::AssignmentId;

use super::endpoints;

endpoints! {
    Api(service, caller);

    /// Give an assignment's webhook a new address, or its label's webhook a new secret
    #[route(post, "/assignments/{id}/hook", 200)]
    async fn renew_hook(Id(id): Id<AssignmentId>) -> AddedAssignment {
        service.triggers().renew_webhook(&caller, &id).await?.into()
    }

    /// Show the state of the polling for an assignment's label
    ///
    /// It is null unless the assignment is open, and on a label.
    #[route(get, "/assignments/{id}/watch", 200)]
    async fn show_watch(Id(id): Id<AssignmentId>) -> Option<WatchView> {
        service.triggers().watch(&caller, &id).await?.map(WatchView::from)
    }
}
