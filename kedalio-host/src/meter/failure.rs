//! An error in place of a model's answer, and whether the provider itself gave it.
//!
//! A gateway's error says nothing about the model behind it, which may have worked on.

use axum::http::{HeaderMap, StatusCode};
use serde_json::Value;

use super::Api;
use super::provider::forwarded_headers;

/// A provider's own errors are far shorter.
const BODY_BYTES_MAX: usize = 1 << 20;
/// The statuses that each provider documents, less its time-outs.
const OF_ANTHROPIC: &[u16] = &[400, 401, 402, 403, 404, 409, 413, 429, 500, 529];
const OF_OPENAI: &[u16] = &[400, 401, 403, 404, 409, 422, 429, 500, 503];

pub(super) struct ErrorResponse {
    pub(super) status: StatusCode,
    pub(super) headers: HeaderMap,
    /// As much as came, up to a limit.
    pub(super) body: Vec<u8>,
}

impl ErrorResponse {
    pub(super) async fn read(mut response: reqwest::Response) -> Self {
        let mut body = Vec::new();
        while body.len() < BODY_BYTES_MAX
            && let Ok(Some(chunk)) = response.chunk().await
        {
            body.extend_from_slice(&chunk);
        }
        Self { status: response.status(), headers: forwarded_headers(response.headers()), body }
    }

    /// Whether it has both a status and the form that the provider documents.
    pub(super) fn is_providers_own(&self, api: Api) -> bool {
        let body: Value = serde_json::from_slice(&self.body).unwrap_or_default();
        let (statuses, is_marked) = match api {
            Api::Messages => (OF_ANTHROPIC, body["type"] == "error"),
            Api::Responses => (OF_OPENAI, true),
        };
        statuses.contains(&self.status.as_u16())
            && is_marked
            && body["error"]["message"].is_string()
    }
}
