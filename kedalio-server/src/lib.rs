//! Kedalio's HTTP server: the API, webhooks, and the MCP connector with its OAuth.
//!
//! It only translates between HTTP and the service's operations, and holds no rule or SQL.
#![warn(missing_docs)]

mod api;
mod extract;
mod mcp;
mod metrics;
mod oauth;
mod observe;
mod problem;
mod readiness;
mod strict_json;
mod webhooks;

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::routing::{any, get};
use kedalio_service::Service;

pub use crate::api::description;
pub use crate::mcp::serve_stdio;
use crate::metrics::Metrics;
use crate::problem::Failure;
pub use crate::readiness::Readiness;

/// Room for the longest command that rules read, with its JSON escapes.
const BODY_BYTES_MAX: usize = 4 * 1024 * 1024;

/// Everything that the server answers. `pages` are the app's routes.
pub fn router(service: Service, readiness: Readiness, pages: Router<Service>) -> Router {
    let see_description = "there is no such call; /api/v1/openapi.json describes the API";
    let no_such_call =
        async move || Failure::new(StatusCode::NOT_FOUND, "not_found", see_description);
    let metrics = Arc::new(Metrics::new());
    let observe = from_fn_with_state((metrics.clone(), readiness.clone()), observe::observe);
    api::router()
        .merge(webhooks::router())
        .merge(mcp::router())
        .merge(oauth::router())
        .route("/healthz", get(async move |State(service)| readiness.check(&service)))
        .route("/metrics", get(move |api| async move { metrics.scrape(api).await }))
        .route("/api/{*call}", any(no_such_call))
        .method_not_allowed_fallback(async move || {
            Failure::new(StatusCode::METHOD_NOT_ALLOWED, "method", see_description)
        })
        .merge(pages)
        .layer(DefaultBodyLimit::max(BODY_BYTES_MAX))
        .layer(observe)
        .with_state(service)
}
