//! Runs: their starts, calls and ends.

use axum::Json;
use axum::http::StatusCode;
use kedalio_api::{AuditEntry, Checks, EndTurn, Ending, Items, StartedRun};
use kedalio_core::{ChildSpec, Ruling, RunId, RunView, Timestamp, ToolCall};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Created, Reply, Routes, items};
use crate::extract::{Api, Body, Id, Query};

pub(super) fn routes() -> Routes {
    vec![
        routes!(show_run),
        routes!(show_subtree),
        routes!(start_child),
        routes!(decide_call),
        routes!(check_calls),
        routes!(list_verdicts),
        routes!(rest),
        routes!(finish),
        routes!(stop),
    ]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct VerdictPage {
    /// The time of the last verdict of the previous page.
    #[param(value_type = Option<String>, format = DateTime)]
    after: Option<Timestamp>,
}

/// Show a run
#[utoipa::path(
    get, path = "/runs/{id}",
    params(("id" = RunId, Path)),
    responses((status = 200, body = RunView))
)]
async fn show_run(Api(service, caller): Api, Id(id): Id<RunId>) -> Reply<RunView> {
    Ok(Json(service.run_view(&caller, &id).await?))
}

/// List a run and everything below it
#[utoipa::path(
    get, path = "/runs/{id}/tree",
    params(("id" = RunId, Path)),
    responses((status = 200, body = Items<RunView>))
)]
async fn show_subtree(Api(service, caller): Api, Id(id): Id<RunId>) -> Reply<Items<RunView>> {
    Ok(items(service.subtree(&caller, &id).await?))
}

/// Start a child
///
/// A start that would pass a limit gets 409, with that limit's name as its `code`.
#[utoipa::path(
    post, path = "/runs/{id}/children",
    params(("id" = RunId, Path)),
    request_body = ChildSpec,
    responses((status = 201, body = StartedRun))
)]
async fn start_child(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<ChildSpec>,
) -> Created<StartedRun> {
    Ok((StatusCode::CREATED, Json(service.start_child(&caller, &id, body).await?)))
}

/// Decide a tool call
///
/// After `ask` or `serious` the call waits: it may run once its request is `allowed`.
#[utoipa::path(
    post, path = "/runs/{id}/calls",
    params(("id" = RunId, Path)),
    request_body = ToolCall,
    responses((status = 200, body = Ruling))
)]
async fn decide_call(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<ToolCall>,
) -> Reply<Ruling> {
    Ok(Json(service.call(&caller, &id, body).await?))
}

/// Hold calls to a run's rules, and open no request
#[utoipa::path(
    post, path = "/runs/{id}/checks",
    params(("id" = RunId, Path)),
    request_body = Checks,
    responses((status = 200, body = Items<Ruling>))
)]
async fn check_calls(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<Checks>,
) -> Reply<Items<Ruling>> {
    Ok(items(service.check(&caller, &id, body).await?))
}

/// List a run's verdicts, the oldest first and 1,000 at a time
#[utoipa::path(
    get, path = "/runs/{id}/verdicts",
    params(("id" = RunId, Path), VerdictPage),
    responses((status = 200, body = Items<AuditEntry>))
)]
async fn list_verdicts(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Query(query): Query<VerdictPage>,
) -> Reply<Items<AuditEntry>> {
    Ok(items(service.verdicts(&caller, &id, query.after).await?))
}

/// End an agent's turn
///
/// The run goes on if it has mail, waits if runs below it are live, and is otherwise done.
#[utoipa::path(
    post, path = "/runs/{id}/rest",
    params(("id" = RunId, Path)),
    request_body = EndTurn,
    responses((status = 200, body = RunView))
)]
async fn rest(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<EndTurn>,
) -> Reply<RunView> {
    Ok(Json(service.rest(&caller, &id, body).await?))
}

/// Finish a run, and leave its children working
#[utoipa::path(
    post, path = "/runs/{id}/finish",
    params(("id" = RunId, Path)),
    request_body = Ending,
    responses((status = 200, body = RunView))
)]
async fn finish(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<Ending>,
) -> Reply<RunView> {
    Ok(Json(service.finish(&caller, &id, body).await?))
}

/// Stop a run and everything below it
#[utoipa::path(
    post, path = "/runs/{id}/stop",
    params(("id" = RunId, Path)),
    request_body = Ending,
    responses((status = 200, body = RunView))
)]
async fn stop(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<Ending>,
) -> Reply<RunView> {
    Ok(Json(service.stop(&caller, &id, body).await?))
}
