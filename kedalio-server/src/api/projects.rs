//! Projects and the owner's rules.

use axum::Json;
use axum::http::StatusCode;
use kedalio_api::{Items, Offer, Project, ProjectChange};
use kedalio_core::Restrictions;
use utoipa_axum::routes;

use super::{Created, Reply, Routes, items};
use crate::extract::{Api, Body, Id};

pub(super) fn routes() -> Routes {
    vec![
        routes!(add_project, change_project, list_projects),
        routes!(show_project, remove_project),
        routes!(show_rules, set_rules),
        routes!(list_offers),
        routes!(accept_offer),
    ]
}

/// Add a project
#[utoipa::path(
    post, path = "/projects",
    request_body = ProjectChange,
    responses((status = 201, body = Project))
)]
async fn add_project(
    Api(service, caller): Api,
    Body(body): Body<ProjectChange>,
) -> Created<Project> {
    Ok((StatusCode::CREATED, Json(service.add_project(&caller, body).await?)))
}

/// Change the project that the body names
///
/// Live teams get the new rules at once.
#[utoipa::path(
    patch, path = "/projects",
    request_body = ProjectChange,
    responses((status = 200, body = Project))
)]
async fn change_project(
    Api(service, caller): Api,
    Body(body): Body<ProjectChange>,
) -> Reply<Project> {
    Ok(Json(service.change_project(&caller, body).await?))
}

/// List projects
#[utoipa::path(get, path = "/projects", responses((status = 200, body = Items<Project>)))]
async fn list_projects(Api(service, caller): Api) -> Reply<Items<Project>> {
    Ok(items(service.projects(&caller).await?))
}

/// Show a project
///
/// A slash in its name is written `%2F`.
#[utoipa::path(
    get, path = "/projects/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = Project))
)]
async fn show_project(Api(service, caller): Api, Id(id): Id<String>) -> Reply<Project> {
    Ok(Json(service.project(&caller, &id).await?))
}

/// Remove a project that has no live team, follow-up or open assignment
///
/// Its repository and its past teams stay.
#[utoipa::path(
    delete, path = "/projects/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = Project))
)]
async fn remove_project(Api(service, caller): Api, Id(id): Id<String>) -> Reply<Project> {
    Ok(Json(service.remove_project(&caller, &id).await?))
}

/// Show the owner's rules for everything
#[utoipa::path(get, path = "/rules", responses((status = 200, body = Restrictions)))]
async fn show_rules(Api(service, caller): Api) -> Reply<Restrictions> {
    Ok(Json(service.rules(&caller).await?))
}

/// Replace the owner's rules for everything
#[utoipa::path(
    put, path = "/rules",
    request_body = Restrictions,
    responses((status = 200, body = Restrictions))
)]
async fn set_rules(
    Api(service, caller): Api,
    Body(body): Body<Restrictions>,
) -> Reply<Restrictions> {
    Ok(Json(service.set_rules(&caller, body).await?))
}

/// List rules that would cover calls which the owner has allowed three times
#[utoipa::path(get, path = "/offers", responses((status = 200, body = Items<Offer>)))]
async fn list_offers(Api(service, caller): Api) -> Reply<Items<Offer>> {
    Ok(items(service.offers(&caller).await?))
}

/// Add an allow rule to a project's delegation
#[utoipa::path(
    post, path = "/offers/accept",
    request_body = Offer,
    responses((status = 200, body = Project))
)]
async fn accept_offer(Api(service, caller): Api, Body(body): Body<Offer>) -> Reply<Project> {
    Ok(Json(service.accept_offer(&caller, body).await?))
}
