//! Reads a failed model call: whether it may pass, and whether it is known to have cost nothing.
//!
//! A gateway's error says nothing about the model behind it, which may have worked on.

use std::time::Duration;

use http::{HeaderMap, StatusCode};
use kedalio_core::metering::Fault;
use kedalio_core::{DelayCause, Timestamp};
use serde_json::Value;

use crate::Api;

/// The statuses that each provider documents, except for timeouts.
const ANTHROPIC_STATUSES: &[u16] = &[400, 401, 402, 403, 404, 409, 413, 429, 500, 529];
const OPENAI_STATUSES: &[u16] = &[400, 401, 403, 404, 409, 422, 429, 500, 503];
/// What the proxies at the providers' edges say when they have reached no model.
const EDGE_TEXTS: [&str; 2] = ["no healthy upstream", "upstream connect error"];
/// Cloudflare's statuses for a server that it could not connect to.
const EDGE_STATUSES: [u16; 5] = [521, 522, 523, 525, 526];

/// What a failed call means for the run.
#[derive(Debug, PartialEq)]
pub enum Failure {
    /// It may pass by itself.
    Fault(Fault),
    /// The account can pay for nothing more, until this time if the provider tells one.
    UsageLimit(Option<Timestamp>),
    /// The request itself is refused, which is the engine's to deal with.
    Refusal {
        /// Whether it is known to have cost nothing.
        is_free: bool,
    },
}

/// An error response.
#[derive(Debug)]
#[allow(missing_docs, reason = "they are HTTP's own parts")]
pub struct ErrorResponse {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl ErrorResponse {
    /// How much of a body is worth reading. A provider's own errors are far shorter.
    pub const BODY_BYTES_MAX: usize = 1 << 20;

    /// `is_direct_stream` says that the call asked the provider's own address for a stream, whose
    /// head comes before any generation.
    pub fn failure(&self, now: Timestamp, api: Api, is_direct_stream: bool) -> Failure {
        let json: Value = serde_json::from_slice(&self.body).unwrap_or_default();
        let (status, error) = (self.status.as_u16(), &json["error"]);
        let (statuses, is_marked) = match api {
            Api::Messages => (ANTHROPIC_STATUSES, json["type"] == "error"),
            Api::Responses => (OPENAI_STATUSES, true),
        };
        let has_own_form = is_marked && error["message"].is_string();
        let is_own = has_own_form && statuses.contains(&status);
        let is_edge = EDGE_STATUSES.contains(&status)
            || matches!(status, 502 | 503)
                && (is_direct_stream
                    || has_own_form && error["type"] == "overloaded_error"
                    || EDGE_TEXTS
                        .iter()
                        .any(|text| self.body.trim_ascii().starts_with(text.as_bytes())));
        let limit = self.subscription_limit();
        let fault = match status {
            429 if limit.is_some() => return Failure::UsageLimit(limit.flatten()),
            400..500 if is_own && is_out_of_credit(error) => return Failure::UsageLimit(None),
            429 => Fault::free(DelayCause::RateLimited),
            500.. if is_own || is_edge => Fault::free(DelayCause::Overloaded),
            _ if status == 408 || status >= 499 => Fault::costly(DelayCause::Gateway),
            _ => return Failure::Refusal { is_free: is_own },
        };
        Failure::Fault(Fault { retry_after: self.retry_after(now), ..fault })
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    fn retry_after(&self, now: Timestamp) -> Option<Duration> {
        let text = self.header("retry-after")?.trim();
        match text.parse() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            Err(_) => {
                (chrono::DateTime::parse_from_rfc2822(text).ok()?.to_utc() - now).to_std().ok()
            }
        }
    }

    /// Whether a subscription's usage limit has refused the call, and when that resets. Other
    /// refusals name the end of its window too, which is no reason to wait so long.
    fn subscription_limit(&self) -> Option<Option<Timestamp>> {
        let status = self.header("anthropic-ratelimit-unified-status");
        let reset = self.header("anthropic-ratelimit-unified-reset");
        let is_rejected = status.map_or(reset.is_some(), |status| status == "rejected");
        is_rejected.then(|| Timestamp::from_timestamp_secs(reset?.parse().ok()?))
    }
}

/// What a status means when only a client library has seen the response.
pub(crate) fn of_status(status: u16) -> Failure {
    // A library does not say whether a 500 came from the provider, or from a gateway before it.
    Failure::Refusal { is_free: status == 529 || (400..499).contains(&status) && status != 408 }
}

/// What an error that came within a stream means.
pub(crate) fn of_event(error: &Value, may_have_cost: bool) -> Failure {
    let is =
        |names: &[&str]| names.iter().any(|name| error["type"] == *name || error["code"] == *name);
    let cause = if is(&["rate_limit_error", "rate_limit_exceeded", "slow_down"]) {
        DelayCause::RateLimited
    } else if is(&[
        "api_error",
        "overloaded_error",
        "server_error",
        "server_is_overloaded",
        "timeout_error",
    ]) {
        DelayCause::Overloaded
    } else if is_out_of_credit(error) {
        return Failure::UsageLimit(None);
    } else {
        return Failure::Refusal { is_free: !may_have_cost };
    };
    Failure::Fault(Fault { may_have_cost, ..Fault::free(cause) })
}

/// Anthropic tells of a spending limit, and of an empty balance, only in the words of a 400.
fn is_out_of_credit(error: &Value) -> bool {
    let message = error["message"].as_str().unwrap_or_default();
    ["insufficient_quota", "billing_error"]
        .iter()
        .any(|name| error["type"] == *name || error["code"] == *name)
        || ["API usage limits", "credit balance is too low"]
            .iter()
            .any(|text| message.contains(text))
}
