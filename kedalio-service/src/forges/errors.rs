//! Turning a forge's error responses into typed errors, and finding the missing permission.

use kedalio_api::{ForgeFault, ForgeKind, http};
use kedalio_core::truncate;
use reqwest::StatusCode;
use serde_json::Value;

use super::client::{ForgeClient, ForgeResponse};
use crate::clock::now;
use crate::{Error, ForgeError, ForgeObjection, Result};

/// What GitHub asks for when it limits a client and names no time.
const RATE_WAIT_UNNAMED: u64 = 60;
/// How much of a forge's own words an error repeats.
const MESSAGE_CHARS_MAX: usize = 500;

impl ForgeClient {
    /// The answer if it is a success, and otherwise what it means.
    pub(super) fn checked(&self, response: ForgeResponse) -> Result<ForgeResponse> {
        let fault = match (response.status, response.rate_wait()) {
            (status, _) if status.is_success() => return Ok(response),
            (_, Some(seconds)) => ForgeFault::RateLimited(seconds),
            (status, _) if status.is_redirection() => ForgeFault::Redirected,
            (status, _) if status.is_server_error() => ForgeFault::Down(status.to_string()),
            (StatusCode::UNAUTHORIZED, _) => ForgeFault::WrongToken,
            _ => match response.missing_permission(self.forge.kind) {
                Some(permission) => ForgeFault::Lacks(self.quote(&permission)),
                None => return Err(self.refused(self.objection(&response))),
            },
        };
        Err(self.forge.explain(&fault).into())
    }

    pub(super) fn refused(&self, why: ForgeObjection) -> Error {
        ForgeError::ForgeRefused { forge: self.forge.name.clone(), why }.into()
    }

    pub(super) fn objection(&self, response: &ForgeResponse) -> ForgeObjection {
        ForgeObjection::ForgeSaid { text: self.quote(&response.error_text()) }
    }

    pub(super) fn unreachable(&self, error: &reqwest::Error) -> Error {
        let cause = http::root_cause(error);
        let is_untrusted = cause.contains("invalid peer certificate") && cause.contains("Issuer");
        let down = || ForgeFault::Down(self.quote(&cause));
        self.forge.explain(&if is_untrusted { ForgeFault::Untrusted } else { down() }).into()
    }

    /// A forge's text, shortened and without the token, which some forges repeat in their errors.
    pub(super) fn quote(&self, text: &str) -> String {
        truncate(&text.replace(self.token.expose(), "[token]"), MESSAGE_CHARS_MAX).into()
    }
}

impl ForgeResponse {
    /// The seconds to wait, if this is a rate limit. GitHub's can be a 403.
    pub(super) fn rate_wait(&self) -> Option<u64> {
        let is_limit = self.status == StatusCode::TOO_MANY_REQUESTS;
        if !is_limit && self.status != StatusCode::FORBIDDEN {
            return None;
        }
        let reset = self.number("x-ratelimit-reset");
        let reset = reset.filter(|_| self.number("x-ratelimit-remaining") == Some(0));
        let until_reset = reset.map(|at| at.saturating_sub(now().timestamp().unsigned_abs()) + 1);
        let unnamed = is_limit || self.error_text().contains("rate limit");
        self.number("retry-after").or(until_reset).or(unnamed.then_some(RATE_WAIT_UNNAMED))
    }

    fn missing_permission(&self, kind: ForgeKind) -> Option<String> {
        let (json, forbidden) = (self.json(), self.status == StatusCode::FORBIDDEN);
        let message = json["message"].as_str().unwrap_or_default();
        match kind {
            // The two word it differently, but both list the scopes in the first brackets.
            ForgeKind::Forgejo | ForgeKind::Gitea if forbidden && message.contains("scope") => {
                Some(message.split_once('[')?.1.split_once(']')?.0.to_owned())
            }
            ForgeKind::GitHub if forbidden && message.contains("not accessible") => {
                let accepted = self.header("x-accepted-github-permissions")?;
                Some(accepted.replace(' ', "").replace(',', " and ").replace(';', " or "))
            }
            // A classic token without the scope gets 403, or 404 on a private repository.
            ForgeKind::GitHub if forbidden || self.status == StatusCode::NOT_FOUND => {
                let scopes =
                    |header| self.header(header).into_iter().flat_map(|list| list.split(','));
                let accepted: Vec<_> = scopes("x-accepted-oauth-scopes").map(str::trim).collect();
                let has_one =
                    scopes("x-oauth-scopes").any(|scope| accepted.contains(&scope.trim()));
                (!has_one && !accepted.is_empty()).then(|| accepted.join(" or "))
            }
            ForgeKind::GitLab if json["error"] == "insufficient_scope" => {
                Some(json["scope"].as_str().unwrap_or("read_api").replace(' ', " or "))
            }
            _ => None,
        }
    }

    /// The forge's own error message, with the status.
    pub(super) fn error_text(&self) -> String {
        let json = self.json();
        let details = json["errors"].as_array().into_iter().flatten();
        let details =
            details.map(|detail| detail.get("message").or(detail.get("field")).unwrap_or(detail));
        let text = [&json["message"], &json["error"]].into_iter().chain(details);
        let text: Vec<_> = text.filter_map(Value::as_str).filter(|text| !text.is_empty()).collect();
        format!("{} ({})", text.join(": "), self.status).trim_start().to_owned()
    }

    fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}
