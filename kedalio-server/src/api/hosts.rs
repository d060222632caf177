//! Hosts, and the runs that they take.

use axum::http::StatusCode;
use axum::{Extension, Json};
use kedalio_api::{
    AddedHost, Claim, Claimed, Finding, HostChange, HostReport, HostRuns, HostView, Items, NewHost,
    Release,
};
use kedalio_core::{RunId, RunView};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Created, Reply, Routes, items};
use crate::Readiness;
use crate::extract::{Api, Body, Id, Query};

pub(super) fn routes() -> Routes {
    vec![
        routes!(list_hosts, add_host),
        routes!(change_host, remove_host),
        routes!(show_host, report_host, leave),
        routes!(list_findings),
        routes!(list_host_runs),
        routes!(claim),
        routes!(release),
    ]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Seen {
    /// The `instance` of the host's report.
    instance: Option<String>,
    /// The tag of the list that the host already has.
    seen: Option<String>,
    /// Seconds to wait for another list. More than 60 counts as 60.
    wait: Option<f64>,
}

/// List hosts, with their engines and accounts
#[utoipa::path(get, path = "/hosts", responses((status = 200, body = Items<HostView>)))]
async fn list_hosts(Api(service, caller): Api) -> Reply<Items<HostView>> {
    Ok(items(service.hosts(&caller).await?))
}

/// Let a host in, and get its token
#[utoipa::path(
    post, path = "/hosts",
    request_body = NewHost,
    responses((status = 201, body = AddedHost))
)]
async fn add_host(Api(service, caller): Api, Body(body): Body<NewHost>) -> Created<AddedHost> {
    Ok((StatusCode::CREATED, Json(service.add_host(&caller, body).await?)))
}

/// Change a host's settings
#[utoipa::path(
    patch, path = "/hosts/{id}",
    params(("id" = String, Path)),
    request_body = HostChange,
    responses((status = 200, body = HostView))
)]
async fn change_host(
    Api(service, caller): Api,
    Id(id): Id<String>,
    Body(body): Body<HostChange>,
) -> Reply<HostView> {
    Ok(Json(service.change_host(&caller, &id, body).await?))
}

/// Revoke a host's token, and mark its runs as lost
#[utoipa::path(
    delete, path = "/hosts/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = HostView))
)]
async fn remove_host(Api(service, caller): Api, Id(id): Id<String>) -> Reply<HostView> {
    Ok(Json(service.remove_host(&caller, &id).await?))
}

/// Try out the saved accounts, forges and repositories
#[utoipa::path(get, path = "/findings", responses((status = 200, body = Items<Finding>)))]
async fn list_findings(Api(service, caller): Api) -> Reply<Items<Finding>> {
    Ok(items(service.findings(&caller).await?))
}

/// Show the calling host
#[utoipa::path(get, path = "/host", responses((status = 200, body = HostView)))]
async fn show_host(Api(service, caller): Api) -> Reply<HostView> {
    Ok(Json(service.own_view(&caller).await?))
}

/// Say that the calling host shuts down
#[utoipa::path(delete, path = "/host", responses((status = 200, body = HostView)))]
async fn leave(Api(service, caller): Api) -> Reply<HostView> {
    Ok(Json(service.leave(&caller).await?))
}

/// Report what the calling host can run
#[utoipa::path(
    put, path = "/host",
    request_body = HostReport,
    responses((status = 200, body = HostView))
)]
async fn report_host(Api(service, caller): Api, Body(body): Body<HostReport>) -> Reply<HostView> {
    Ok(Json(service.report_host(&caller, body).await?))
}

/// List the runs that need the calling host
#[utoipa::path(get, path = "/host/runs", params(Seen), responses((status = 200, body = HostRuns)))]
async fn list_host_runs(
    Api(service, caller): Api,
    Query(query): Query<Seen>,
    Extension(readiness): Extension<Readiness>,
) -> Reply<HostRuns> {
    let (instance, seen) = (query.instance.as_deref(), query.seen.as_deref());
    let poll = |patience| service.host_runs(&caller, instance, seen, patience);
    Ok(Json(readiness.long_poll(query.wait, poll).await?))
}

/// Take a run, as a host
#[utoipa::path(
    post, path = "/runs/{id}/claim",
    params(("id" = RunId, Path)),
    request_body = Claim,
    responses((status = 200, body = Claimed))
)]
async fn claim(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<Claim>,
) -> Reply<Claimed> {
    Ok(Json(service.claim(&caller, &id, body).await?))
}

/// Complete a run's end, as its host
#[utoipa::path(
    post, path = "/runs/{id}/release",
    params(("id" = RunId, Path)),
    request_body = Release,
    responses((status = 200, body = RunView))
)]
async fn release(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<Release>,
) -> Reply<RunView> {
    Ok(Json(service.release(&caller, &id, body).await?))
}
