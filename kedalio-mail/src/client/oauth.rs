//! The access token of an OAuth secret.

use std::error::Error;
use std::time::Duration;

use reqwest::{Client, StatusCode, redirect};
use rustls::ClientConfig;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::MailError;

const TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Deserialize, Serialize)]
struct Grant {
    #[serde(skip_serializing)]
    token_url: Url,
    #[serde(skip_deserializing)]
    grant_type: &'static str,
    client_id: String,
    client_secret: Option<String>,
    refresh_token: String,
}

impl Grant {
    fn parse(json: &str) -> Option<Self> {
        let grant = Self { grant_type: "refresh_token", ..serde_json::from_str(json).ok()? };
        let scheme = grant.token_url.scheme();
        (scheme == "https" || scheme == "http" && grant.is_loopback()).then_some(grant)
    }

    fn is_loopback(&self) -> bool {
        match self.token_url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            name => name == Some(Host::Domain("localhost")),
        }
    }
}

#[derive(Deserialize)]
struct Answer {
    access_token: String,
}

/// The secret itself, or what its refresh token is exchanged for.
pub(super) async fn access_token(secret: &str, tls: &ClientConfig) -> Result<String, MailError> {
    let secret = secret.trim_start_matches('\u{feff}').trim();
    if !secret.starts_with('{') {
        return Ok(secret.to_owned());
    }
    let grant = Grant::parse(secret).ok_or(MailError::MailOauthInvalid)?;
    let builder = Client::builder().timeout(TIMEOUT).redirect(redirect::Policy::none());
    let builder = if grant.is_loopback() { builder.no_proxy() } else { builder };
    let client = builder.tls_backend_preconfigured(tls.clone()).build().map_err(unavailable)?;
    let request = client.post(grant.token_url.clone()).form(&grant);
    let response = request.send().await.map_err(unavailable)?;
    let status = response.status();
    if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
        return Err(MailError::MailOauthUnavailable { cause: format!("HTTP {}", status.as_u16()) });
    }
    let answer = serde_json::from_slice::<Answer>(&response.bytes().await.map_err(unavailable)?);
    let token = answer.ok().filter(|_| status.is_success()).map(|answer| answer.access_token);
    token.ok_or(MailError::MailOauthRefused { status: status.as_u16() })
}

fn unavailable(error: reqwest::Error) -> MailError {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    MailError::MailOauthUnavailable { cause }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refresh_token_leaves_this_machine_only_over_https() {
        let is_taken = |url| {
            let json =
                format!(r#"{{"token_url": "{url}", "client_id": "a", "refresh_token": "b"}}"#);
            Grant::parse(&json).is_some()
        };
        assert_eq!(
            ["https://example.com/token", "http://127.0.0.1:1", "http://[::1]"].map(is_taken),
            [true; 3]
        );
        assert_eq!(
            ["http://example.com", "http://localhost.example.com", "ftp://localhost"].map(is_taken),
            [false; 3]
        );
    }
}
