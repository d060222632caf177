//! Tells a provider's own error responses, which are free, from those of a gateway, and reads when
//! a usage limit resets.
//!
//! A gateway's error says nothing about the model behind it, which may have worked on.

use axum::http::{HeaderMap, StatusCode};
use kedalio_core::Timestamp;
use serde_json::Value;

use super::wire::Api;

/// A provider's own errors are far shorter.
const BODY_BYTES_MAX: usize = 1 << 20;
/// The statuses that each provider documents, except for timeouts.
const ANTHROPIC_STATUSES: &[u16] = &[400, 401, 402, 403, 404, 409, 413, 429, 500, 529];
const OPENAI_STATUSES: &[u16] = &[400, 401, 403, 404, 409, 422, 429, 500, 503];

/// The body of an error response, up to a limit.
pub(super) async fn read_body(mut response: reqwest::Response) -> Vec<u8> {
    let mut body = Vec::new();
    while body.len() < BODY_BYTES_MAX
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend_from_slice(&chunk);
    }
    body
}

/// Whether an error has both a status and the form that the provider documents.
pub(super) fn is_providers_own(api: Api, status: StatusCode, body: &[u8]) -> bool {
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    let (statuses, is_marked) = match api {
        Api::Messages => (ANTHROPIC_STATUSES, body["type"] == "error"),
        Api::Responses => (OPENAI_STATUSES, true),
    };
    statuses.contains(&status.as_u16()) && is_marked && body["error"]["message"].is_string()
}

/// When the usage limit resets that has refused a subscription's call. Other refusals name the end
/// of its window too, which is no reason to wait so long.
pub(super) fn usage_limit_reset(headers: &HeaderMap) -> Option<Timestamp> {
    let header = |name| headers.get(name)?.to_str().ok();
    let status = header("anthropic-ratelimit-unified-status");
    let reset = header("anthropic-ratelimit-unified-reset")
        .filter(|_| status.is_none_or(|status| status == "rejected"));
    Timestamp::from_timestamp_secs(reset?.parse().ok()?)
}
