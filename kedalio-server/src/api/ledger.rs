//! A run's money.

use axum::Json;
use kedalio_api::{Hold, Shortfall, Spend};
use kedalio_core::{Extension, RunId, RunView};
use utoipa_axum::routes;

use super::{Reply, Routes, Wait};
use crate::Readiness;
use crate::extract::{Api, Body, Id, Query};

pub(super) fn routes() -> Routes {
    vec![routes!(hold), routes!(spend), routes!(shortfall), routes!(fund), routes!(resume)]
}

/// Reserve the most that a model call can cost
///
/// A hold that does not fit gets 409 `cost`, and changes nothing.
#[utoipa::path(
    post, path = "/runs/{id}/holds",
    params(("id" = RunId, Path)),
    request_body = Hold,
    responses((status = 200, body = RunView))
)]
async fn hold(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<Hold>,
) -> Reply<RunView> {
    Ok(Json(service.hold(&caller, &id, body).await?))
}

/// Book a cost, and settle the hold of the same id
///
/// It is recorded even past the cap, or after the run's end.
#[utoipa::path(
    post, path = "/runs/{id}/spend",
    params(("id" = RunId, Path)),
    request_body = Spend,
    responses((status = 200, body = RunView))
)]
async fn spend(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<Spend>,
) -> Reply<RunView> {
    Ok(Json(service.spend(&caller, &id, body).await?))
}

/// Say that a run cannot pay for its next call
///
/// It waits while money may come back to it, and otherwise ends as `out_of_budget`.
#[utoipa::path(
    post, path = "/runs/{id}/shortfall",
    params(("id" = RunId, Path), Wait),
    request_body = Shortfall,
    responses((status = 200, body = RunView))
)]
async fn shortfall(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Query(query): Query<Wait>,
    axum::Extension(readiness): axum::Extension<Readiness>,
    Body(body): Body<Shortfall>,
) -> Reply<RunView> {
    let poll = |patience| service.await_money(&caller, &id, body.clone(), patience);
    Ok(Json(readiness.long_poll(query.wait, poll).await?))
}

/// Raise a run's cost or deadline
#[utoipa::path(
    post, path = "/runs/{id}/fund",
    params(("id" = RunId, Path)),
    request_body = Extension,
    responses((status = 200, body = RunView))
)]
async fn fund(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<Extension>,
) -> Reply<RunView> {
    Ok(Json(service.fund(&caller, &id, body).await?))
}

/// Resume a run that ran out, with more money or time
#[utoipa::path(
    post, path = "/runs/{id}/resume",
    params(("id" = RunId, Path)),
    request_body = Extension,
    responses((status = 200, body = RunView))
)]
async fn resume(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<Extension>,
) -> Reply<RunView> {
    Ok(Json(service.resume(&caller, &id, body).await?))
}
