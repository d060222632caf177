//! The HTTP client that calls a model's provider with the account's credential.

use std::time::Duration;

use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use kedalio_api::KeyHeader;
use kedalio_api::http::{client_for, root_cause};
use kedalio_meter::Api;
use reqwest::{Response, Url};
use secrecy::SecretString;
use serde_json::Value;

use super::credential::Credential;
use crate::error::{HostError, Result};

/// Several times what the longest answer takes.
const CALL_TIMEOUT: Duration = Duration::from_secs(60 * 60);
const COUNT_TIMEOUT: Duration = Duration::from_secs(20);
/// Headers that belong to one connection, or that choose who pays. Without `accept-encoding` the
/// response stays readable.
const NOT_FORWARDED: [&str; 12] = [
    "accept-encoding",
    "anthropic-workspace-id",
    "authorization",
    "connection",
    "content-length",
    "host",
    "keep-alive",
    "openai-organization",
    "openai-project",
    "transfer-encoding",
    "upgrade",
    "x-api-key",
];

/// A model's API and the key to it.
#[derive(Debug)]
pub struct Provider {
    pub(super) api: Api,
    http: reqwest::Client,
    url: Url,
    pub(super) credential: Credential,
}

impl Provider {
    /// The API at `url`, such as `https://api.anthropic.com` or `https://api.openai.com/v1`.
    pub fn new(api: Api, url: Url, key: &SecretString) -> Result<Self> {
        Self::with_key_header(api, url, key, None)
    }

    /// The same, with the key sent in `header` instead of the API's usual one.
    pub fn with_key_header(
        api: Api,
        url: Url,
        key: &SecretString,
        header: Option<KeyHeader>,
    ) -> Result<Self> {
        Self::with(api, url, Credential::of_key(api, key, header)?)
    }

    /// Anthropic's API at `url`, on a subscription. The meter's [token](super::Meter::token) is
    /// then the subscription's own, which the meter passes on.
    pub fn for_subscription(url: Url, token: &SecretString) -> Result<Self> {
        Self::with(Api::Messages, url, Credential::of_subscription(token)?)
    }

    fn with(api: Api, url: Url, credential: Credential) -> Result<Self> {
        let http = client_for(&url).map_err(|error| HostError::Run(root_cause(&error)))?;
        Ok(Self { api, http, url, credential })
    }

    /// Whether its address is the provider's own, with no gateway in between.
    pub(super) fn is_direct(&self) -> bool {
        self.url.host_str() == Some(self.api.host())
    }

    /// Sends a model call, with the engine's own headers and query.
    pub(super) async fn call(&self, head: &Parts, body: Vec<u8>) -> reqwest::Result<Response> {
        self.post(self.api.call_path(), head, body, CALL_TIMEOUT).await
    }

    pub(super) async fn count(&self, head: &Parts, body: Vec<u8>) -> reqwest::Result<Response> {
        self.post(self.api.count_path(), head, body, COUNT_TIMEOUT).await
    }

    /// The tokens in a prompt, or `None` if the provider does not count them. An error is
    /// temporary.
    pub(super) async fn tokens_in(
        &self,
        head: &Parts,
        body: Vec<u8>,
    ) -> reqwest::Result<Option<u64>> {
        match self.count(head, body).await?.error_for_status() {
            Ok(response) => {
                Ok(response.json::<Value>().await.unwrap_or_default()["input_tokens"].as_u64())
            }
            Err(error) if error.status().is_some_and(is_busy) => Err(error.without_url()),
            Err(_) => Ok(None),
        }
    }

    async fn post(
        &self,
        path: &str,
        head: &Parts,
        body: Vec<u8>,
        timeout: Duration,
    ) -> reqwest::Result<Response> {
        let mut url = self.url.clone();
        url.set_path(&format!("{}{path}", self.url.path().trim_end_matches('/')));
        url.set_query(head.uri.query().filter(|query| *query == "beta=true"));
        let mut headers = forwarded_headers(&head.headers);
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        self.credential.apply(&mut headers);
        self.http.post(url).headers(headers).body(body).timeout(timeout).send().await
    }
}

/// Whether a provider may answer at the next try.
fn is_busy(status: StatusCode) -> bool {
    status == StatusCode::TOO_MANY_REQUESTS
        || status.is_server_error() && status != StatusCode::NOT_IMPLEMENTED
}

pub(super) fn forwarded_headers(headers: &HeaderMap) -> HeaderMap {
    let mut headers = headers.clone();
    for name in NOT_FORWARDED {
        headers.remove(name);
    }
    headers
}
