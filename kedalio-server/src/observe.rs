//! What happens around every call: it is counted, timed and logged, and learns of the server's end.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use kedalio_service::Error;

use crate::Readiness;
use crate::metrics::{Endpoint, Metrics};

tokio::task_local! {
    /// What a span would hold, but a span is formatted for every call, and few are logged.
    static ENDPOINT: Endpoint;
}

pub(crate) async fn observe(
    State((metrics, readiness)): State<(Arc<Metrics>, Readiness)>,
    mut request: Request,
    next: Next,
) -> Response {
    let (endpoint, started, _in_flight) = (Endpoint::of(&request), Instant::now(), metrics.begin());
    request.extensions_mut().insert(readiness.clone());
    let response = ENDPOINT.scope(endpoint.clone(), next.run(request)).await;
    let (status, duration) = (response.status(), started.elapsed());
    tracing::debug!(
        method = endpoint.method,
        route = endpoint.route.as_str(),
        status = status.as_u16(),
        seconds = duration.as_secs_f64(),
        "a call was answered"
    );
    metrics.record(endpoint, status, duration);
    readiness.ending_at_close(response)
}

/// Logs an error that is not the caller's fault, with the call that met it.
pub(crate) fn log_failure(error: &Error) {
    let endpoint = ENDPOINT.try_with(Endpoint::clone).ok();
    tracing::error!(
        method = endpoint.as_ref().map(|it| it.method),
        route = endpoint.as_ref().map(|it| it.route.as_str()),
        %error,
        "a call failed"
    );
}
