//! The calls under `/api/v1`, and their OpenAPI description.

mod assignments;
mod connector;
mod description;
mod events;
mod follow_ups;
mod history;
mod hosts;
mod inbox;
mod keys;
mod ledger;
mod metering;
mod projects;
mod pulls;
mod pushes;
mod requests;
mod rule_drafts;
mod runs;
mod secrets;
mod teams;
mod telling;
mod triggers;

use std::num::NonZeroU32;
use std::sync::LazyLock;

use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use kedalio_api::Items;
use kedalio_service::Service;
use serde::Deserialize;
use serde_json::Value;
use utoipa::IntoParams;
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use crate::problem::Failure;

type Routes = Vec<UtoipaMethodRouter<Service>>;
type Reply<T> = Result<Json<T>, Failure>;
type Created<T> = Result<(StatusCode, Json<T>), Failure>;

/// How long a call may wait for a change.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Wait {
    /// Seconds to wait before answering anyway. More than 60 counts as 60, and less than 0 as 0.
    wait: Option<f64>,
}

fn page_number(page: Option<NonZeroU32>) -> u32 {
    page.map_or(1, NonZeroU32::get)
}

fn items<T>(items: Vec<T>) -> Json<Items<T>> {
    Json(Items { items })
}

pub(crate) fn router() -> Router<Service> {
    // Each command makes a router, and few are asked for this.
    static DESCRIPTION: LazyLock<Value> = LazyLock::new(description);
    Router::from(routes()).route("/api/v1/openapi.json", get(async || Json(&*DESCRIPTION)))
}

/// The API's OpenAPI description, as `/api/v1/openapi.json` gives it.
pub fn description() -> Value {
    description::completed(&routes().into_openapi())
}

fn routes() -> OpenApiRouter<Service> {
    let calls = [
        teams::routes(),
        runs::routes(),
        ledger::routes(),
        metering::routes(),
        inbox::routes(),
        follow_ups::routes(),
        requests::routes(),
        projects::routes(),
        rule_drafts::routes(),
        assignments::routes(),
        secrets::routes(),
        keys::routes(),
        connector::routes(),
        history::routes(),
        pulls::routes(),
        pushes::routes(),
        hosts::routes(),
        triggers::routes(),
        telling::routes(),
        events::routes(),
    ];
    let outline = OpenApiRouter::with_openapi(description::outline());
    calls.into_iter().flatten().map(prefixed).fold(outline, OpenApiRouter::routes)
}

/// A nested router would take the prefix off again in each call, at a few percent of its cost.
fn prefixed(mut route: UtoipaMethodRouter<Service>) -> UtoipaMethodRouter<Service> {
    let paths = std::mem::take(&mut route.1.paths).into_iter();
    route.1.paths = paths.map(|(path, item)| (format!("/api/v1{path}"), item)).collect();
    route
}
