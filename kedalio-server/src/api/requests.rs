//! Requests.

use axum::{Extension, Json};
use kedalio_api::{Items, PassUp, RequestAnswer};
use kedalio_core::{Actor, Request, RequestId, RequestState, TeamId};
use kedalio_service::RequestFilter;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Reply, Routes, Wait, items};
use crate::Readiness;
use crate::extract::{Api, Body, Id, Query};

pub(super) fn routes() -> Routes {
    vec![routes!(list_requests), routes!(show_request), routes!(answer), routes!(pass_up)]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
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

/// List requests, the newest first and 500 at a time
#[utoipa::path(
    get, path = "/requests",
    params(RequestPage),
    responses((status = 200, body = Items<Request>))
)]
async fn list_requests(
    Api(service, caller): Api,
    Query(query): Query<RequestPage>,
) -> Reply<Items<Request>> {
    let RequestPage { state, team, holder, before } = query;
    Ok(items(service.requests(&caller, &RequestFilter { state, team, holder, before }).await?))
}

/// Show a request, or wait for its end
#[utoipa::path(
    get, path = "/requests/{id}",
    params(("id" = RequestId, Path), Wait),
    responses((status = 200, body = Request))
)]
async fn show_request(
    Api(service, caller): Api,
    Id(id): Id<RequestId>,
    Query(query): Query<Wait>,
    Extension(readiness): Extension<Readiness>,
) -> Reply<Request> {
    let poll = |patience| service.request(&caller, &id, patience);
    Ok(Json(readiness.long_poll(query.wait, poll).await?))
}

/// Answer a request
///
/// Only its holder or the owner can, and no token can allow a serious one.
#[utoipa::path(
    post, path = "/requests/{id}/answer",
    params(("id" = RequestId, Path)),
    request_body = RequestAnswer,
    responses((status = 200, body = Request))
)]
async fn answer(
    Api(service, caller): Api,
    Id(id): Id<RequestId>,
    Body(body): Body<RequestAnswer>,
) -> Reply<Request> {
    Ok(Json(service.answer(&caller, &id, body).await?))
}

/// Pass a request up from its holder
#[utoipa::path(
    post, path = "/requests/{id}/pass",
    params(("id" = RequestId, Path)),
    request_body = PassUp,
    responses((status = 200, body = Request))
)]
async fn pass_up(
    Api(service, caller): Api,
    Id(id): Id<RequestId>,
    Body(body): Body<PassUp>,
) -> Reply<Request> {
    Ok(Json(service.pass_up(&caller, &id, body).await?))
}
