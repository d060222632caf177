//! The calls under `/api/v1`, and their OpenAPI description.

mod assignments;
mod connector;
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
use std::time::Duration;

use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use kedalio_core::api::{Items, Problem};
use kedalio_core::{Actor, RequestState};
use kedalio_service::Service;
use serde::Deserialize;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa::{IntoParams, OpenApi};
use utoipa_axum::router::OpenApiRouter;

use crate::problem::{self, Failure};

type Routes = OpenApiRouter<Service>;
type Reply<T> = Result<Json<T>, Failure>;
type Created<T> = Result<(StatusCode, Json<T>), Failure>;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Kedalio",
        description = "Teams of coding agents under one budget and one chain of delegations. \
            A body is JSON of at most 4 MiB. Repeating a `key` or `id` repeats the answer."
    ),
    components(schemas(Problem, Actor, RequestState)),
    security(("token" = []))
)]
struct Description;

/// How long a call may wait for a change.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Wait {
    /// Seconds to wait before answering anyway. More than 60 counts as 60.
    wait: Option<f64>,
}

fn patience(seconds: Option<f64>) -> Duration {
    Duration::try_from_secs_f64(seconds.unwrap_or(0.0).max(0.0)).unwrap_or(Duration::MAX)
}

fn page_number(page: Option<NonZeroU32>) -> u32 {
    page.map_or(1, NonZeroU32::get)
}

fn items<T>(items: Vec<T>) -> Json<Items<T>> {
    Json(Items { items })
}

pub(crate) fn router() -> Router<Service> {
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
    let calls = calls.into_iter().fold(Routes::new(), Routes::merge);
    let api = Routes::with_openapi(Description::openapi()).nest("/api/v1", calls);
    let (router, mut description) = api.split_for_parts();
    describe_what_all_share(&mut description);
    router.route("/api/v1/openapi.json", get(async move || Json(description)))
}

/// Every call takes a bearer token, and can fail with a problem.
fn describe_what_all_share(description: &mut utoipa::openapi::OpenApi) {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("token", bearer);
    let problem = ResponseBuilder::new()
        .description("A problem, with a stable `code`")
        .content(problem::MEDIA_TYPE, Content::new(Some(Ref::from_schema_name("Problem"))))
        .build();
    for path in description.paths.paths.values_mut() {
        let operations =
            [&mut path.get, &mut path.post, &mut path.put, &mut path.patch, &mut path.delete];
        for operation in operations.into_iter().flatten() {
            operation.responses.responses.insert("default".into(), problem.clone().into());
        }
    }
}
