//! Relays one model call's response, and books what it cost.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use kedalio_meter::{Api, ErrorResponse, Exchange, Failure, History, Settlement};
use parking_lot::Mutex;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::ledger::{CallProblem, OpenHold};
use super::provider::forwarded_headers;

/// How long a connection may stay open after its last event.
const END_TIMEOUT: Duration = Duration::from_secs(1);

/// A call that may have reached the provider. However it is dropped, what it cost is booked.
pub(super) struct MeteredCall {
    pub(super) hold: OpenHold,
    pub(super) exchange: Exchange,
    pub(super) history: Arc<Mutex<History>>,
}

impl MeteredCall {
    pub(super) fn fail(mut self, failure: Failure) {
        self.exchange.fail(failure);
    }

    /// Passes a response on, each chunk as it comes.
    pub(super) fn relay(
        mut self,
        api: Api,
        request_bytes: usize,
        response: reqwest::Response,
        closing: CancellationToken,
    ) -> Response {
        let (status, headers) = (response.status(), forwarded_headers(response.headers()));
        let kind = headers.get(CONTENT_TYPE).map(|value| value.as_bytes()).unwrap_or_default();
        self.exchange.begin(api, kind, request_bytes);
        let chunks = stream::unfold((response, Some(self)), async |(mut response, mut call)| {
            let chunk = match &mut call {
                Some(call) => call.next_chunk(&mut response).await,
                None => blank_end(&mut response).await.map(Ok),
            };
            // The cost is recorded before the engine sees the end, and so before it asks again.
            let is_over = !matches!(chunk, Some(Ok(_)));
            call.take_if(|call| is_over || call.exchange.has_ended());
            Some((chunk?, (response, call)))
        });
        let chunks = chunks.take_until(closing.cancelled_owned());
        (status, headers, Body::from_stream(chunks)).into_response()
    }

    async fn next_chunk(&mut self, response: &mut reqwest::Response) -> Option<io::Result<Bytes>> {
        let chunk = response.chunk().await.map_err(io::Error::other).transpose()?;
        Some(chunk.and_then(|bytes| {
            self.exchange.read(&bytes).map_err(io::Error::other)?;
            Ok(bytes)
        }))
    }
}

pub(super) async fn read_error(mut response: reqwest::Response) -> ErrorResponse {
    let mut body = Vec::new();
    while body.len() < ErrorResponse::BODY_BYTES_MAX
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend_from_slice(&chunk);
    }
    ErrorResponse { status: response.status(), headers: response.headers().clone(), body }
}

/// The blank line after a stream's last event. Reading it lets the connection be used again.
async fn blank_end(response: &mut reqwest::Response) -> Option<Bytes> {
    let bytes = timeout(END_TIMEOUT, response.chunk()).await.ok()?.ok()?;
    bytes.filter(|bytes| bytes.trim_ascii().is_empty())
}

impl Drop for MeteredCall {
    fn drop(&mut self) {
        let Settlement { cost, estimate, tokens, failure, is_cut_short, uncounted } =
            self.exchange.settle(&mut self.history.lock());
        let OpenHold { ledger, spend, .. } = &mut self.hold;
        (spend.cost, spend.estimate, spend.tokens) = (cost, estimate, tokens);
        match &failure {
            Some(failure) => ledger.note_failure(failure),
            None => ledger.outage.end(),
        }
        let problem = uncounted.map(CallProblem::Refused);
        if let Some(problem) = problem.or(is_cut_short.then_some(CallProblem::CutShort)) {
            ledger.note(problem);
        }
    }
}
