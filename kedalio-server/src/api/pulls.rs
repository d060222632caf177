//! Pull requests.

use std::num::NonZeroU32;

use axum::Json;
use axum::http::StatusCode;
use kedalio_api::{
    Diff, Items, Merge, NewComment, NewPull, NewReview, Page, Pull, Remark, RunPull,
};
use kedalio_core::RunId;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Created, Reply, Routes, items, page_number};
use crate::extract::{Api, Body, Id, Query};

pub(super) fn routes() -> Routes {
    vec![
        routes!(list_pulls, open_pull),
        routes!(open_run_pull),
        routes!(show_pull),
        routes!(show_pull_diff),
        routes!(list_remarks, comment),
        routes!(review),
        routes!(merge),
    ]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct PullPage {
    /// Closed and merged ones too.
    all: Option<bool>,
    /// The page, from 1.
    #[param(value_type = Option<u32>, minimum = 1)]
    page: Option<NonZeroU32>,
}

/// List a project's pull requests
#[utoipa::path(
    get, path = "/projects/{id}/pulls",
    params(("id" = String, Path), PullPage),
    responses((status = 200, body = Page<Pull>))
)]
async fn list_pulls(
    Api(service, caller): Api,
    Id(id): Id<String>,
    Query(query): Query<PullPage>,
) -> Reply<Page<Pull>> {
    Ok(Json(service.pulls(&caller, &id, query.all == Some(true), page_number(query.page)).await?))
}

/// Open a pull request
#[utoipa::path(
    post, path = "/projects/{id}/pulls",
    params(("id" = String, Path)),
    request_body = NewPull,
    responses((status = 201, body = Pull))
)]
async fn open_pull(
    Api(service, caller): Api,
    Id(id): Id<String>,
    Body(body): Body<NewPull>,
) -> Created<Pull> {
    Ok((StatusCode::CREATED, Json(service.open_pull(&caller, &id, body).await?)))
}

/// Open a pull request from a run's own branch into the base branch
#[utoipa::path(
    post, path = "/runs/{id}/pull",
    params(("id" = RunId, Path)),
    request_body = RunPull,
    responses((status = 201, body = Pull))
)]
async fn open_run_pull(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<RunPull>,
) -> Created<Pull> {
    Ok((StatusCode::CREATED, Json(service.open_run_pull(&caller, &id, body).await?)))
}

/// Show a pull request
#[utoipa::path(
    get, path = "/projects/{id}/pulls/{number}",
    params(("id" = String, Path), ("number" = u64, Path)),
    responses((status = 200, body = Pull))
)]
async fn show_pull(Api(service, caller): Api, Id((id, number)): Id<(String, u64)>) -> Reply<Pull> {
    Ok(Json(service.pull(&caller, &id, number).await?))
}

/// Show what a pull request changes
#[utoipa::path(
    get, path = "/projects/{id}/pulls/{number}/diff",
    params(("id" = String, Path), ("number" = u64, Path)),
    responses((status = 200, body = Diff))
)]
async fn show_pull_diff(
    Api(service, caller): Api,
    Id((id, number)): Id<(String, u64)>,
) -> Reply<Diff> {
    Ok(Json(service.pull_diff(&caller, &id, number).await?))
}

/// List a pull request's comments and reviews
#[utoipa::path(
    get, path = "/projects/{id}/pulls/{number}/comments",
    params(("id" = String, Path), ("number" = u64, Path)),
    responses((status = 200, body = Items<Remark>))
)]
async fn list_remarks(
    Api(service, caller): Api,
    Id((id, number)): Id<(String, u64)>,
) -> Reply<Items<Remark>> {
    Ok(items(service.remarks(&caller, &id, number).await?))
}

/// Comment on a pull request
#[utoipa::path(
    post, path = "/projects/{id}/pulls/{number}/comments",
    params(("id" = String, Path), ("number" = u64, Path)),
    request_body = NewComment,
    responses((status = 201, body = Remark))
)]
async fn comment(
    Api(service, caller): Api,
    Id((id, number)): Id<(String, u64)>,
    Body(body): Body<NewComment>,
) -> Created<Remark> {
    Ok((StatusCode::CREATED, Json(service.comment(&caller, &id, number, body).await?)))
}

/// Review a pull request
#[utoipa::path(
    post, path = "/projects/{id}/pulls/{number}/reviews",
    params(("id" = String, Path), ("number" = u64, Path)),
    request_body = NewReview,
    responses((status = 201, body = Remark))
)]
async fn review(
    Api(service, caller): Api,
    Id((id, number)): Id<(String, u64)>,
    Body(body): Body<NewReview>,
) -> Created<Remark> {
    Ok((StatusCode::CREATED, Json(service.review(&caller, &id, number, body).await?)))
}

/// Merge a pull request, if its tip is still the one that was reviewed
#[utoipa::path(
    post, path = "/projects/{id}/pulls/{number}/merge",
    params(("id" = String, Path), ("number" = u64, Path)),
    request_body = Merge,
    responses((status = 200, body = Pull))
)]
async fn merge(
    Api(service, caller): Api,
    Id((id, number)): Id<(String, u64)>,
    Body(body): Body<Merge>,
) -> Reply<Pull> {
    Ok(Json(service.merge(&caller, &id, number, body).await?))
}
