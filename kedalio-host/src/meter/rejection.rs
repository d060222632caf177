//! The meter's error responses, in the form that each provider's API uses.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Json, Response};
use serde_json::json;

use super::wire::Api;

#[derive(Debug)]
pub(super) enum Rejection {
    WrongToken,
    UnknownPath,
    /// The run cannot pay for it now.
    Unaffordable,
    /// The provider did not answer, and may at the next try.
    Unreachable(String),
    /// No try will help. The text has the cause and the remedy.
    Permanent(String),
}

impl Rejection {
    pub(super) fn permanent(reason: impl ToString) -> Self {
        Self::Permanent(reason.to_string())
    }

    /// Uses the status on which each engine ends its turn. On others it retries for minutes, or
    /// changes model.
    pub(super) fn to_response(&self, api: Api) -> Response {
        use Rejection::{Permanent, Unaffordable, UnknownPath, Unreachable, WrongToken};
        let (status, kind) = match (self, api) {
            (WrongToken, _) => (StatusCode::UNAUTHORIZED, "authentication_error"),
            (UnknownPath, _) => (StatusCode::NOT_FOUND, "not_found_error"),
            (Unreachable(_), _) => (StatusCode::BAD_GATEWAY, "api_error"),
            (_, Api::Messages) => (StatusCode::PAYMENT_REQUIRED, "billing_error"),
            (Unaffordable, Api::Responses) => (StatusCode::TOO_MANY_REQUESTS, "insufficient_quota"),
            (Permanent(_), Api::Responses) => (StatusCode::BAD_REQUEST, "invalid_request_error"),
        };
        let message = match self {
            WrongToken => "this is not the run's token",
            UnknownPath => "only model calls and token counts are sent on",
            Unaffordable => "the run's budget does not cover the most that this request can cost",
            Unreachable(text) | Permanent(text) => text,
        };
        let error = json!({ "type": kind, "message": format!("Kedalio: {message}") });
        (status, Json(json!({ "type": "error", "error": error }))).into_response()
    }
}
