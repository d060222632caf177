//! Hosts, and the runs that they take.

use axum::Json;
use kedalio_core::api::{Claim, Claimed, HostReport, HostRuns, HostView, Items, Release};
use kedalio_core::{RunId, RunView};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Reply, Routes, items, patience};
use crate::extract::{Api, Body, Id, Query};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_hosts))
        .routes(routes!(report_host))
        .routes(routes!(list_host_runs))
        .routes(routes!(claim))
        .routes(routes!(release))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Seen {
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
async fn list_host_runs(Api(service, caller): Api, Query(query): Query<Seen>) -> Reply<HostRuns> {
    Ok(Json(service.host_runs(&caller, query.seen.as_deref(), patience(query.wait)).await?))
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
