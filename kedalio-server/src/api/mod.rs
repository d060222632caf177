//! The router of the HTTP API under `/api/v1`, which also serves its OpenAPI document.

mod assignments;
mod budgets;
mod connector;
mod conversations;
mod credentials;
mod endpoints;
mod events;
mod follow_ups;
mod hosts;
mod inbox;
mod metering;
mod notifications;
mod openapi;
mod projects;
mod pulls;
mod pushes;
mod repositories;
mod requests;
mod run_forge;
mod run_history;
mod runs;
mod sources;
mod spend;
mod teams;
mod vault;

use std::num::NonZeroU32;
use std::sync::LazyLock;

use axum::http::StatusCode;
use axum::routing::{MethodRouter, get};
use axum::{Json, Router};
use kedalio_service::Service;
use serde::Deserialize;
use serde_json::Value;
use utoipa::{IntoParams, OpenApi};
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use self::endpoints::endpoints;
use crate::problem::Failure;

struct Route {
    /// Its whole path: a nested router would cost a few percent of every call.
    path: &'static str,
    handler: MethodRouter<Service>,
    /// Every command of the program builds a router, and few need the description.
    describe: fn() -> UtoipaMethodRouter<Service>,
}

type Routes = Vec<Route>;
type Reply<T> = Result<(StatusCode, Json<T>), Failure>;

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

fn reply<T>(status: u16, body: T) -> Reply<T> {
    Ok((StatusCode::from_u16(status).expect("a route's status is valid"), Json(body)))
}

pub(crate) fn router() -> Router<Service> {
    static DESCRIPTION: LazyLock<Value> = LazyLock::new(description);
    routes()
        .fold(Router::new(), |router, route| router.route(route.path, route.handler))
        .route("/api/v1/openapi.json", get(async || Json(&*DESCRIPTION)))
}

/// The API's OpenAPI description, as `/api/v1/openapi.json` gives it.
pub fn description() -> Value {
    let outline = OpenApiRouter::with_openapi(openapi::Outline::openapi());
    let described = routes().map(|route| (route.describe)()).fold(outline, OpenApiRouter::routes);
    openapi::complete(&described.into_openapi())
}

fn routes() -> impl Iterator<Item = Route> {
    let calls = [
        teams::routes(),
        runs::routes(),
        run_forge::routes(),
        run_history::routes(),
        budgets::routes(),
        metering::routes(),
        inbox::routes(),
        conversations::routes(),
        follow_ups::routes(),
        requests::routes(),
        projects::routes(),
        assignments::routes(),
        sources::routes(),
        spend::routes(),
        vault::routes(),
        credentials::routes(),
        connector::routes(),
        repositories::routes(),
        pulls::routes(),
        hosts::routes(),
        pushes::routes(),
        notifications::routes(),
        events::routes(),
    ];
    calls.into_iter().flatten()
}
