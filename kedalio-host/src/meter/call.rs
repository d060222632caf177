//! Relays one model call's response, and works out what to book for it.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use kedalio_core::metering::{CostBound, Fault, Prompt, Sizes};
use kedalio_core::{DelayCause, Usd};
use parking_lot::Mutex;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::failure::{self, Failure};
use super::ledger::{CallProblem, Grant};
use super::provider::forwarded_headers;
use super::wire::{Api, ReportReader};

/// A stream spends a few hundred bytes on each token, and may repeat the request three times.
const RESPONSE_BYTES_PER_TOKEN: u64 = 1_024;
const RESPONSE_BYTES_PER_REQUEST_BYTE: u64 = 4;
const RESPONSE_BYTES_SPARE: u64 = 1 << 20;
/// How long a connection may stay open after its last event.
const END_TIMEOUT: Duration = Duration::from_secs(1);
/// After this many whole responses in a row with no token count, each booked at its worst case, the
/// meter sends no more requests. An engine would retry until the budget is gone.
const UNCOUNTED_MAX: u32 = 4;

/// What the meter has learnt from one run's responses.
#[derive(Debug, Default)]
pub(super) struct ResponseHistory {
    pub(super) sizes: Sizes,
    uncounted: u32,
}

impl ResponseHistory {
    /// Why no further request should be sent, if none should.
    pub(super) fn reason_to_stop(&self) -> Option<String> {
        (self.uncounted >= UNCOUNTED_MAX).then(|| uncounted(self.uncounted))
    }
}

fn uncounted(responses: u32) -> String {
    format!(
        "the provider's last responses ({responses} in a row) did not say what they used. Each is \
         booked at the most that it can have cost, as an estimate. Check the provider's address"
    )
}

/// A call that may have reached the provider. However it is dropped, what it cost is booked.
pub(super) struct MeteredCall {
    grant: Grant,
    cost_bound: CostBound,
    prompt: Prompt,
    history: Arc<Mutex<ResponseHistory>>,
    api: Api,
    reader: ReportReader,
    bytes_left: u64,
    /// Set if no answer began.
    failure: Option<Failure>,
}

impl MeteredCall {
    pub(super) fn new(
        api: Api,
        grant: Grant,
        (prompt, cost_bound): (Prompt, CostBound),
        request_bytes: usize,
        history: Arc<Mutex<ResponseHistory>>,
    ) -> Self {
        let bytes_left = RESPONSE_BYTES_SPARE
            + grant.output_tokens * RESPONSE_BYTES_PER_TOKEN
            + request_bytes as u64 * RESPONSE_BYTES_PER_REQUEST_BYTE;
        let reader = ReportReader::new(api.dialect(), false);
        Self { grant, cost_bound, prompt, history, api, reader, bytes_left, failure: None }
    }

    pub(super) fn fail(mut self, failure: Failure) {
        self.failure = Some(failure);
    }

    /// Passes a response on, each chunk as it comes.
    pub(super) fn relay(
        mut self,
        response: reqwest::Response,
        closing: CancellationToken,
    ) -> Response {
        let (status, headers) = (response.status(), forwarded_headers(response.headers()));
        let kind = headers.get(CONTENT_TYPE).map(|value| value.as_bytes()).unwrap_or_default();
        self.reader = ReportReader::new(self.api.dialect(), kind.starts_with(b"text/event-stream"));
        let chunks = stream::unfold((response, Some(self)), async |(mut response, mut call)| {
            let chunk = match &mut call {
                Some(call) => call.next_chunk(&mut response).await,
                None => blank_end(&mut response).await.map(Ok),
            };
            // The cost is recorded before the engine sees the end, and so before it asks again.
            let is_over = !matches!(chunk, Some(Ok(_)));
            call.take_if(|call| is_over || call.reader.report.has_ended);
            Some((chunk?, (response, call)))
        });
        let chunks = chunks.take_until(closing.cancelled_owned());
        (status, headers, Body::from_stream(chunks)).into_response()
    }

    async fn next_chunk(&mut self, response: &mut reqwest::Response) -> Option<io::Result<Bytes>> {
        let chunk = response.chunk().await.map_err(io::Error::other).transpose()?;
        Some(chunk.and_then(|bytes| self.read(bytes)))
    }

    fn read(&mut self, bytes: Bytes) -> io::Result<Bytes> {
        let left = self.bytes_left.checked_sub(bytes.len() as u64);
        self.bytes_left = left.ok_or_else(|| io::Error::other("the response is endless"))?;
        self.reader.read(&bytes);
        Ok(bytes)
    }

    /// What to book, and whether that is an estimate.
    fn cost(&mut self) -> (Usd, bool) {
        let Grant { price, output_tokens, hold } = &self.grant;
        let (usage, report) = (self.reader.usage(self.cost_bound.caching), &mut self.reader.report);
        let (mut history, ledger) = (self.history.lock(), &hold.ledger);
        let counted = usage.filter(|_| report.is_final);
        let failure = self.failure.take().or_else(|| match &report.error {
            Some(error) => Some(failure::of_event(error, report.has_output && counted.is_none())),
            None if report.is_final || report.has_ended => None,
            // It was cut, or the engine has given up on it.
            None => Some(Failure::Fault(Fault::costly(DelayCause::Gateway))),
        });
        match &failure {
            Some(failure) => ledger.note_failure(failure),
            None => ledger.outage.end(),
        }
        if let Some(usage) = counted {
            let prompt = std::mem::take(&mut self.prompt);
            let encrypted_thinking = std::mem::take(&mut report.encrypted_thinking);
            history.sizes.learn(prompt, usage.all_input(), usage.output, encrypted_thinking);
            history.uncounted = 0;
            if report.is_cut_short {
                ledger.note(CallProblem::CutShort);
            }
            return (price.cost(&usage), false);
        }
        match failure {
            Some(Failure::Fault(Fault { may_have_cost: true, .. })) => {}
            Some(Failure::Refusal { is_free: false }) | None => {
                history.uncounted += 1;
                ledger.note(CallProblem::Refused(uncounted(history.uncounted)));
            }
            _ if report.has_output => {}
            _ => return (Usd::ZERO, false),
        }
        (self.cost_bound.unfinished(price, *output_tokens, usage), true)
    }
}

/// The blank line after a stream's last event. Reading it lets the connection be used again.
async fn blank_end(response: &mut reqwest::Response) -> Option<Bytes> {
    let bytes = timeout(END_TIMEOUT, response.chunk()).await.ok()?.ok()?;
    bytes.filter(|bytes| bytes.trim_ascii().is_empty())
}

impl Drop for MeteredCall {
    fn drop(&mut self) {
        self.reader.finish();
        (self.grant.hold.spend.cost, self.grant.hold.spend.estimate) = self.cost();
    }
}
