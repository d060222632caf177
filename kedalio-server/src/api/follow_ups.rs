//! Follow-ups.

use axum::Json;
use axum::http::StatusCode;
use kedalio_api::{Items, NewFollowUp};
use kedalio_core::{FollowUp, FollowUpId, RunId};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Created, Reply, Routes, items};
use crate::extract::{Api, Body, Id, Query};

pub(super) fn routes() -> Routes {
    vec![routes!(schedule_follow_up), routes!(list_follow_ups), routes!(cancel_follow_up)]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct FollowUpFilter {
    /// Only those of this project.
    project: Option<String>,
}

/// Have a run resumed on a date, with a new brief and what it leaves unspent
#[utoipa::path(
    post, path = "/runs/{id}/follow-ups",
    params(("id" = RunId, Path)),
    request_body = NewFollowUp,
    responses((status = 201, body = FollowUp))
)]
async fn schedule_follow_up(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<NewFollowUp>,
) -> Created<FollowUp> {
    Ok((StatusCode::CREATED, Json(service.schedule_follow_up(&caller, &id, body).await?)))
}

/// List the follow-ups that are still to start, and the latest 100 others
#[utoipa::path(
    get, path = "/follow-ups",
    params(FollowUpFilter),
    responses((status = 200, body = Items<FollowUp>))
)]
async fn list_follow_ups(
    Api(service, caller): Api,
    Query(filter): Query<FollowUpFilter>,
) -> Reply<Items<FollowUp>> {
    Ok(items(service.follow_ups(&caller, filter.project.as_deref()).await?))
}

/// Cancel a follow-up that has not fired
#[utoipa::path(
    post, path = "/follow-ups/{id}/cancel",
    params(("id" = FollowUpId, Path)),
    responses((status = 200, body = FollowUp))
)]
async fn cancel_follow_up(Api(service, caller): Api, Id(id): Id<FollowUpId>) -> Reply<FollowUp> {
    Ok(Json(service.cancel_follow_up(&caller, &id).await?))
}
