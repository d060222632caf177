//! The meter's error responses, in the form that each provider's API uses.

use std::time::Duration;

use http::StatusCode;
use serde_json::{Value, json};

use crate::{Api, Unreadable};

/// Why a request is not sent on.
#[derive(Debug)]
pub enum Rejection {
    /// It lacks the meter's token.
    WrongToken,
    /// It is neither a model call nor a count.
    UnknownPath,
    /// The request has this field, which the meter does not know.
    UnknownField(String),
    /// The run cannot pay for it now.
    Unaffordable,
    /// The provider cannot answer now, and is not tried again for this long.
    Outage(Duration),
    /// No try will help. The text has the cause and the remedy.
    Permanent(String),
}

impl From<Unreadable> for Rejection {
    fn from(unreadable: Unreadable) -> Self {
        match unreadable {
            Unreadable::UnknownField(name) => Self::UnknownField(name),
            Unreadable::Unbounded(why) => Self::permanent(why),
        }
    }
}

impl Rejection {
    /// One that no try will help.
    pub fn permanent(reason: impl ToString) -> Self {
        Self::Permanent(reason.to_string())
    }

    /// Why the run fails, if the engine ends its turn on this.
    pub fn reason_to_fail(&self) -> Option<String> {
        match self {
            Self::UnknownField(name) => Some(Unreadable::UnknownField(name.clone()).to_string()),
            Self::Permanent(reason) => Some(reason.clone()),
            _ => None,
        }
    }

    /// Uses the status on which each engine ends its turn. On others it retries for minutes, or
    /// changes model.
    pub fn answer(&self, api: Api) -> (StatusCode, Value) {
        use Rejection::{Outage, Permanent, Unaffordable, UnknownField, UnknownPath, WrongToken};
        let (status, kind) = match (self, api) {
            (WrongToken, _) => (StatusCode::UNAUTHORIZED, "authentication_error"),
            (UnknownPath, _) => (StatusCode::NOT_FOUND, "not_found_error"),
            (Outage(_), _) => (StatusCode::TOO_MANY_REQUESTS, "rate_limit_error"),
            (UnknownField(_), _) | (Permanent(_), Api::Responses) => {
                (StatusCode::BAD_REQUEST, "invalid_request_error")
            }
            (_, Api::Messages) => (StatusCode::PAYMENT_REQUIRED, "billing_error"),
            (Unaffordable, Api::Responses) => (StatusCode::TOO_MANY_REQUESTS, "insufficient_quota"),
        };
        let own = |text: &str| json!({ "type": kind, "message": format!("Kedalio: {text}") });
        let error = match (self, api) {
            (WrongToken, _) => own("this is not the run's token"),
            (UnknownPath, _) => own("only model calls and token counts are sent on"),
            (Unaffordable, _) => {
                own("the run's budget does not cover the most that this request can cost")
            }
            (Outage(_), _) => own("the provider cannot answer now"),
            (Permanent(text), _) => own(text),
            // An engine knows these words, and tries again without the field.
            (UnknownField(name), Api::Messages) => {
                json!({ "type": kind, "message": format!("{name}: Extra inputs are not permitted") })
            }
            (UnknownField(name), Api::Responses) => {
                let message = format!("Unknown parameter: '{name}'.");
                json!({ "type": kind, "message": message, "param": name, "code": "unknown_parameter" })
            }
        };
        (status, json!({ "type": "error", "error": error }))
    }
}
