//! Assignments, their firings, and the preferences that they follow.

use axum::Json;
use axum::http::StatusCode;
use kedalio_api::{
    AddedAssignment, Items, NewAssignment, NewWhen, Preferences, PreferencesChange, RunNow,
};
use kedalio_core::assignment::{AssignmentId, AssignmentView, Firing, ReadBack};
use kedalio_core::time::Language;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Created, Reply, Routes, items};
use crate::extract::{Api, Body, Id, Query};

pub(super) fn routes() -> Routes {
    vec![
        routes!(add_assignment, list_assignments),
        routes!(show_assignment, delete_assignment),
        routes!(list_firings),
        routes!(run_assignment),
        routes!(pause_assignment),
        routes!(resume_assignment),
        routes!(close_assignment),
        routes!(read_back),
        routes!(show_preferences, change_preferences),
    ]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct OfProject {
    /// Only the assignments of this project.
    project: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct FiringPage {
    /// The number of the last firing of the previous page.
    before: Option<u64>,
    /// How many: 200 by default, and at most 1,000.
    limit: Option<u32>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Wording {
    /// By default the owner's.
    language: Option<Language>,
}

/// Add an assignment
#[utoipa::path(
    post, path = "/assignments",
    request_body = NewAssignment,
    responses((status = 201, body = AddedAssignment))
)]
async fn add_assignment(
    Api(service, caller): Api,
    Body(body): Body<NewAssignment>,
) -> Created<AddedAssignment> {
    Ok((StatusCode::CREATED, Json(service.add_assignment(&caller, body).await?)))
}

/// List assignments, the oldest first
#[utoipa::path(
    get, path = "/assignments",
    params(OfProject),
    responses((status = 200, body = Items<AssignmentView>))
)]
async fn list_assignments(
    Api(service, caller): Api,
    Query(query): Query<OfProject>,
) -> Reply<Items<AssignmentView>> {
    Ok(items(service.assignments(&caller, query.project.as_deref()).await?))
}

/// Show an assignment
#[utoipa::path(
    get, path = "/assignments/{id}",
    params(("id" = AssignmentId, Path)),
    responses((status = 200, body = AssignmentView))
)]
async fn show_assignment(
    Api(service, caller): Api,
    Id(id): Id<AssignmentId>,
) -> Reply<AssignmentView> {
    Ok(Json(service.assignment(&caller, &id).await?))
}

/// Delete an assignment with its history
///
/// The teams that it started stay.
#[utoipa::path(
    delete, path = "/assignments/{id}",
    params(("id" = AssignmentId, Path)),
    responses((status = 200, body = AssignmentView))
)]
async fn delete_assignment(
    Api(service, caller): Api,
    Id(id): Id<AssignmentId>,
) -> Reply<AssignmentView> {
    Ok(Json(service.delete_assignment(&caller, &id).await?))
}

/// List an assignment's firings, the newest first
#[utoipa::path(
    get, path = "/assignments/{id}/firings",
    params(("id" = AssignmentId, Path), FiringPage),
    responses((status = 200, body = Items<Firing>))
)]
async fn list_firings(
    Api(service, caller): Api,
    Id(id): Id<AssignmentId>,
    Query(FiringPage { before, limit }): Query<FiringPage>,
) -> Reply<Items<Firing>> {
    Ok(items(service.firings(&caller, &id, before, limit.unwrap_or(200)).await?))
}

/// Fire an assignment now
///
/// It starts even when paused or beside a live team. Past the daily cap the firing is `skipped`.
#[utoipa::path(
    post, path = "/assignments/{id}/run",
    params(("id" = AssignmentId, Path)),
    request_body = RunNow,
    responses((status = 201, body = Firing))
)]
async fn run_assignment(
    Api(service, caller): Api,
    Id(id): Id<AssignmentId>,
    Body(body): Body<RunNow>,
) -> Created<Firing> {
    Ok((StatusCode::CREATED, Json(service.run_assignment(&caller, &id, body.key).await?)))
}

/// Pause an assignment
#[utoipa::path(
    post, path = "/assignments/{id}/pause",
    params(("id" = AssignmentId, Path)),
    responses((status = 200, body = AssignmentView))
)]
async fn pause_assignment(
    Api(service, caller): Api,
    Id(id): Id<AssignmentId>,
) -> Reply<AssignmentView> {
    Ok(Json(service.pause_assignment(&caller, &id).await?))
}

/// Resume an assignment, with no catch-up
#[utoipa::path(
    post, path = "/assignments/{id}/resume",
    params(("id" = AssignmentId, Path)),
    responses((status = 200, body = AssignmentView))
)]
async fn resume_assignment(
    Api(service, caller): Api,
    Id(id): Id<AssignmentId>,
) -> Reply<AssignmentView> {
    Ok(Json(service.resume_assignment(&caller, &id).await?))
}

/// Close an assignment for good
///
/// Its history stays, and its live teams go on.
#[utoipa::path(
    post, path = "/assignments/{id}/close",
    params(("id" = AssignmentId, Path)),
    responses((status = 200, body = AssignmentView))
)]
async fn close_assignment(
    Api(service, caller): Api,
    Id(id): Id<AssignmentId>,
) -> Reply<AssignmentView> {
    Ok(Json(service.close_assignment(&caller, &id).await?))
}

/// Read a "when" back in words, with its next times
///
/// Nothing is saved.
#[utoipa::path(
    post, path = "/when",
    params(Wording),
    request_body = NewWhen,
    responses((status = 200, body = ReadBack))
)]
async fn read_back(
    Api(service, caller): Api,
    Query(query): Query<Wording>,
    Body(body): Body<NewWhen>,
) -> Reply<ReadBack> {
    Ok(Json(service.read_back(&caller, &body, query.language).await?))
}

/// Show the owner's preferences
#[utoipa::path(get, path = "/preferences", responses((status = 200, body = Preferences)))]
async fn show_preferences(Api(service, caller): Api) -> Reply<Preferences> {
    Ok(Json(service.preferences(&caller).await?))
}

/// Change the owner's preferences
///
/// A new zone moves every schedule, and fires nothing twice.
#[utoipa::path(
    patch, path = "/preferences",
    request_body = PreferencesChange,
    responses((status = 200, body = Preferences))
)]
async fn change_preferences(
    Api(service, caller): Api,
    Body(body): Body<PreferencesChange>,
) -> Reply<Preferences> {
    Ok(Json(service.change_preferences(&caller, body).await?))
}
