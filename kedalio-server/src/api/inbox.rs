//! A run's inbox.

use axum::{Extension, Json};
use kedalio_api::{Items, MarkRead, Message, Waited};
use kedalio_core::{InboxEntry, RunId, RunView};
use utoipa_axum::routes;

use super::{Reply, Routes, Wait, items};
use crate::Readiness;
use crate::extract::{Api, Body, Id, Query};

pub(super) fn routes() -> Routes {
    vec![routes!(send_message), routes!(list_inbox), routes!(mark_read), routes!(await_mail)]
}

/// Send a message to a run below the caller
#[utoipa::path(
    post, path = "/runs/{id}/messages",
    params(("id" = RunId, Path)),
    request_body = Message,
    responses((status = 200, body = RunView))
)]
async fn send_message(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<Message>,
) -> Reply<RunView> {
    Ok(Json(service.send(&caller, &id, body).await?))
}

/// List a run's unread mail
#[utoipa::path(
    get, path = "/runs/{id}/inbox",
    params(("id" = RunId, Path)),
    responses((status = 200, body = Items<InboxEntry>))
)]
async fn list_inbox(Api(service, caller): Api, Id(id): Id<RunId>) -> Reply<Items<InboxEntry>> {
    Ok(items(service.inbox(&caller, &id).await?))
}

/// Take mail out of the inbox
#[utoipa::path(
    post, path = "/runs/{id}/inbox/read",
    params(("id" = RunId, Path)),
    request_body = MarkRead,
    responses((status = 200, body = RunView))
)]
async fn mark_read(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<MarkRead>,
) -> Reply<RunView> {
    Ok(Json(service.mark_read(&caller, &id, body).await?))
}

/// Wait for mail
///
/// It returns at once when nobody is left who could write to the run.
#[utoipa::path(
    post, path = "/runs/{id}/wait",
    params(("id" = RunId, Path), Wait),
    responses((status = 200, body = Waited))
)]
async fn await_mail(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Query(query): Query<Wait>,
    Extension(readiness): Extension<Readiness>,
) -> Reply<Waited> {
    let poll = |patience| service.await_mail(&caller, &id, patience);
    Ok(Json(readiness.long_poll(query.wait, poll).await?))
}
