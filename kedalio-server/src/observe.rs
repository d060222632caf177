//! Middleware that counts, times and logs every call, and ends its stream when the server closes.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use kedalio_service::Error;

use crate::Readiness;
use crate::metrics::{Endpoint, Metrics};

pub(crate) async fn observe(
    State((metrics, readiness)): State<(Arc<Metrics>, Readiness)>,
    mut request: Request,
    next: Next,
) -> Response {
    let (endpoint, started, _in_flight) = (Endpoint::of(&request), Instant::now(), metrics.begin());
    request.extensions_mut().insert(readiness.clone());
    let response = next.run(request).await;
    let (status, duration) = (response.status(), started.elapsed());
    let (method, route) = (endpoint.method, endpoint.route.as_str());
    // A handler attaches its error to the response.
    if let Some(error) = response.extensions().get() {
        log_failure(Some(&endpoint), error);
    }
    let seconds = duration.as_secs_f64();
    tracing::debug!(method, route, status = status.as_u16(), seconds, "a call was answered");
    metrics.record(endpoint, status, duration);
    readiness.end_stream_at_close(response)
}

/// Logs an error unless it is the caller's fault. A call over standard I/O has no endpoint.
pub(crate) fn log_failure(endpoint: Option<&Endpoint>, error: &Error) {
    if error.kind().is_none() {
        let (method, route) = endpoint.map(|call| (call.method, call.route.as_str())).unzip();
        tracing::error!(method, route, %error, "a call failed");
    }
}
