//! Pushes: those of an agent, which are judged, and those of its host, which are reported.

use axum::Json;
use kedalio_api::{Published, Push};
use kedalio_core::{Ruling, RunId, RunView};
use utoipa_axum::routes;

use super::{Reply, Routes};
use crate::extract::{Api, Body, Id};

pub(super) fn routes() -> Routes {
    vec![routes!(push), routes!(landed), routes!(published)]
}

/// Decide a push by the refs that it moves
#[utoipa::path(
    post, path = "/runs/{id}/pushes",
    params(("id" = RunId, Path)),
    request_body = Push,
    responses((status = 200, body = Ruling))
)]
async fn push(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<Push>,
) -> Reply<Ruling> {
    Ok(Json(service.push(&caller, &id, body).await?))
}

/// Say that a push has arrived, which uses up its approval
#[utoipa::path(
    post, path = "/runs/{id}/pushes/landed",
    params(("id" = RunId, Path)),
    request_body = Push,
    responses((status = 200, body = RunView))
)]
async fn landed(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<Push>,
) -> Reply<RunView> {
    Ok(Json(service.landed(&caller, &id, body).await?))
}

/// Report how far a run's work has been pushed, as its host
#[utoipa::path(
    post, path = "/runs/{id}/published",
    params(("id" = RunId, Path)),
    request_body = Published,
    responses((status = 200, body = RunView))
)]
async fn published(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<Published>,
) -> Reply<RunView> {
    Ok(Json(service.published(&caller, &id, body).await?))
}
