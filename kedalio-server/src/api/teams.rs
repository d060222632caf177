//! Teams.

use axum::Json;
use axum::http::StatusCode;
use kedalio_api::{Items, NewTeam, StartedTeam};
use kedalio_core::{TeamId, TeamView};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Created, Reply, Routes, items};
use crate::extract::{Api, Body, Id, Query};

pub(super) fn routes() -> Routes {
    vec![routes!(start_team, list_teams), routes!(show_team)]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct TeamPage {
    /// Only the teams of this project.
    project: Option<String>,
    /// The last team of the previous page.
    before: Option<TeamId>,
    /// How many: 50 by default, and at most 200.
    limit: Option<u32>,
}

/// Start a team
#[utoipa::path(
    post, path = "/teams",
    request_body = NewTeam,
    responses((status = 201, body = StartedTeam))
)]
async fn start_team(Api(service, caller): Api, Body(body): Body<NewTeam>) -> Created<StartedTeam> {
    Ok((StatusCode::CREATED, Json(service.start_team(&caller, body).await?)))
}

/// List teams, the newest first
#[utoipa::path(
    get, path = "/teams",
    params(TeamPage),
    responses((status = 200, body = Items<TeamView>))
)]
async fn list_teams(
    Api(service, caller): Api,
    Query(query): Query<TeamPage>,
) -> Reply<Items<TeamView>> {
    let TeamPage { project, before, limit } = query;
    Ok(items(
        service.teams(&caller, project.as_deref(), before.as_ref(), limit.unwrap_or(50)).await?,
    ))
}

/// Show a team with all its runs
#[utoipa::path(
    get, path = "/teams/{id}",
    params(("id" = TeamId, Path)),
    responses((status = 200, body = TeamView))
)]
async fn show_team(Api(service, caller): Api, Id(id): Id<TeamId>) -> Reply<TeamView> {
    Ok(Json(service.team(&caller, &id).await?))
}
