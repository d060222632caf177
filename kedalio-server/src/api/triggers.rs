//! The owner's calls on an assignment's hook. Deliveries come to [`crate::hooks`].

use axum::Json;
use kedalio_api::{AddedAssignment, WatchView};
use kedalio_core::assignment::AssignmentId;
use utoipa_axum::routes;

use super::{Reply, Routes};
use crate::extract::{Api, Id};

pub(super) fn routes() -> Routes {
    vec![routes!(renew_hook), routes!(show_watch)]
}

/// Give an assignment's webhook a new address, or its label's webhook a new secret
#[utoipa::path(
    post, path = "/assignments/{id}/hook",
    params(("id" = AssignmentId, Path)),
    responses((status = 200, body = AddedAssignment))
)]
async fn renew_hook(Api(service, caller): Api, Id(id): Id<AssignmentId>) -> Reply<AddedAssignment> {
    Ok(Json(service.renew_hook(&caller, &id).await?))
}

/// Show how the watch for an assignment's label is doing
///
/// It is null unless the assignment is open, and on a label.
#[utoipa::path(
    get, path = "/assignments/{id}/watch",
    params(("id" = AssignmentId, Path)),
    responses((status = 200, body = Option<WatchView>))
)]
async fn show_watch(
    Api(service, caller): Api,
    Id(id): Id<AssignmentId>,
) -> Reply<Option<WatchView>> {
    Ok(Json(service.watch(&caller, &id).await?))
}
