//! Kedalio's API, app and connector: thin faces of the service's operations, with no rule or SQL.
#![warn(missing_docs)]

mod api;
mod app;
mod extract;
mod hooks;
mod mcp;
mod oauth;
mod problem;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::routing::{any, get};
use kedalio_service::Service;

pub use crate::app::Demo;
pub use crate::mcp::serve_stdio;
use crate::problem::Failure;

/// Room for the longest command that rules read, with its JSON escapes.
const BODY_BYTES_MAX: usize = 4 * 1024 * 1024;

/// Whether `/healthz` answers 200 yet. A server's own host needs the API before it is ready.
#[derive(Clone, Debug, Default)]
pub struct Readiness(Arc<AtomicBool>);

impl Readiness {
    /// From now on the server is ready.
    pub fn announce(&self) {
        self.0.store(true, Ordering::Release);
    }

    fn check(&self) -> Result<&'static str, Failure> {
        if self.0.load(Ordering::Acquire) {
            return Ok("ok\n");
        }
        Err(Failure::new(StatusCode::SERVICE_UNAVAILABLE, "starting", "the server is starting"))
    }
}

/// Everything that the server answers.
pub fn router(service: Service, readiness: Readiness) -> Router {
    let see_description = "there is no such call; /api/v1/openapi.json describes the API";
    let no_such_call =
        async move || Failure::new(StatusCode::NOT_FOUND, "not_found", see_description);
    api::router()
        .merge(hooks::router())
        .merge(mcp::router())
        .merge(oauth::router())
        .route("/healthz", get(async move || readiness.check()))
        .route("/api/{*call}", any(no_such_call))
        .method_not_allowed_fallback(async move || {
            Failure::new(StatusCode::METHOD_NOT_ALLOWED, "method", see_description)
        })
        .merge(app::router(&service))
        .layer(DefaultBodyLimit::max(BODY_BYTES_MAX))
        .with_state(service)
}
