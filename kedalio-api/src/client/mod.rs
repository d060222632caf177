//! A typed client of the server's HTTP API: its transport, retries and errors.

mod calls;
mod pushes;

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use reqwest::{Method, RequestBuilder, Response};
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::http::{client_for, is_this_machine, root_cause};
use crate::{Problem, parse_web_url, server_address};

/// How long the server is asked to wait in a long poll, in seconds.
const LONG_POLL: u32 = 30;
/// Longer than the longest wait that the server grants, which is a minute.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(90);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

type Reply<T> = Result<T, ClientError>;

/// A server, and the token to call it with. Clones share their connections.
#[derive(Clone, Debug)]
pub struct Client {
    http: reqwest::Client,
    /// The address up to and including `/api/v1`.
    api: String,
    token: SecretString,
    retry_until: Option<CancellationToken>,
    body_filter: Option<Arc<dyn BodyFilter>>,
}

/// Edits each body before a [`Client`] sends it.
pub trait BodyFilter: Debug + Send + Sync {
    /// Edits one body.
    fn filter(&self, body: &mut Value);
}

/// A call that did not succeed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    /// The server refused it. The problem has the status, a stable `code` and a `detail`.
    #[error("{}", .0.detail)]
    Refused(Problem),
    /// No answer came, so it may or may not have taken effect.
    #[error("cannot reach the server at {server}: {cause}. Check that it is running")]
    Unreachable {
        /// The API's address.
        server: String,
        /// What the network said.
        cause: String,
    },
    /// The address is no web address, or the answer is not what the API describes.
    #[error("{0}")]
    Invalid(String),
}

impl ClientError {
    /// The problem's stable name, if the server refused the call.
    pub fn code(&self) -> Option<&str> {
        self.problem().map(|problem| problem.code.as_str())
    }

    /// The HTTP status, if the server refused the call.
    pub fn status(&self) -> Option<u16> {
        self.problem().map(|problem| problem.status)
    }

    /// Whether the same call may succeed later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable { .. })
            || self.status().is_some_and(|status| status >= 500)
    }

    fn problem(&self) -> Option<&Problem> {
        if let Self::Refused(problem) = self { Some(problem) } else { None }
    }
}

impl Client {
    /// A client of the server at an address such as `http://127.0.0.1:7700`. One on another
    /// machine must have https.
    pub fn new(server_url: &str, token: SecretString) -> Reply<Self> {
        let url = parse_web_url(server_url).ok_or_else(|| {
            let message = format!("{server_url:?} is no server's address; write http://host:port");
            ClientError::Invalid(message)
        })?;
        if !is_this_machine(&url) {
            server_address(server_url).map_err(|why| ClientError::Invalid(why.to_string()))?;
        }
        let http = client_for(&url).map_err(|error| ClientError::Invalid(root_cause(&error)))?;
        let api = format!("{}/api/v1", url.as_str().trim_end_matches('/'));
        Ok(Self { http, api, token, retry_until: None, body_filter: None })
    }

    /// The same server with another token.
    pub fn with_token(&self, token: SecretString) -> Self {
        Self { token, ..self.clone() }
    }

    /// A client that retries each call through an outage, until `give_up` is cancelled. Its calls
    /// must be idempotent.
    pub fn retrying_until(&self, give_up: CancellationToken) -> Self {
        Self { retry_until: Some(give_up), ..self.clone() }
    }

    /// A client whose every body passes through `filter`.
    pub fn filtered_by(&self, filter: impl BodyFilter + 'static) -> Self {
        Self { body_filter: Some(Arc::new(filter)), ..self.clone() }
    }

    /// Gets a path below `/api/v1`, such as `/requests?state=pending`.
    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Reply<T> {
        self.call(|| self.request(Method::GET, path)).await
    }

    /// Posts JSON to a path. An answer with no body reads as `null`.
    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Reply<T> {
        self.call_with(Method::POST, path, body).await
    }

    /// Puts JSON at a path.
    pub async fn put<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Reply<T> {
        self.call_with(Method::PUT, path, body).await
    }

    /// Patches a path with JSON.
    pub async fn patch<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Reply<T> {
        self.call_with(Method::PATCH, path, body).await
    }

    /// Deletes what is at a path.
    pub async fn delete<T: DeserializeOwned>(&self, path: &str) -> Reply<T> {
        self.call(|| self.request(Method::DELETE, path)).await
    }

    /// Opens a path whose answer does not end, such as the stream of events.
    pub async fn stream(&self, path: &str) -> Reply<Response> {
        self.send(self.request(Method::GET, path)).await
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.api));
        request.bearer_auth(self.token.expose_secret())
    }

    async fn call_with<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: &impl Serialize,
    ) -> Reply<T> {
        let request = || self.request(method.clone(), path);
        let Some(body_filter) = &self.body_filter else {
            return self.call(|| request().json(body)).await;
        };
        let mut body = serde_json::to_value(body)
            .map_err(|error| ClientError::Invalid(format!("the call cannot be sent: {error}")))?;
        body_filter.filter(&mut body);
        self.call(|| request().json(&body)).await
    }

    async fn call<T: DeserializeOwned>(&self, request: impl Fn() -> RequestBuilder) -> Reply<T> {
        let mut pause = FIRST_PAUSE;
        loop {
            let error = match self.call_once(request()).await {
                Err(error) if error.is_transient() => error,
                outcome => return outcome,
            };
            let Some(give_up) = &self.retry_until else { return Err(error) };
            if give_up.run_until_cancelled(tokio::time::sleep(pause)).await.is_none() {
                return Err(error);
            }
            if pause == FIRST_PAUSE {
                tracing::warn!(%error, "waiting for the server");
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    async fn call_once<T: DeserializeOwned>(&self, request: RequestBuilder) -> Reply<T> {
        let response = self.send(request.timeout(ANSWER_TIMEOUT)).await?;
        let body = response.bytes().await.map_err(|error| self.failure(&error))?;
        serde_json::from_slice(if body.is_empty() { b"null" } else { &body }).map_err(|error| {
            let advice = "Check that it is Kedalio, of this version";
            ClientError::Invalid(format!(
                "the answer of {} is unreadable: {error}. {advice}",
                self.api
            ))
        })
    }

    async fn send(&self, request: RequestBuilder) -> Reply<Response> {
        let response = request.send().await.map_err(|error| self.failure(&error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        // A proxy in front of the server may answer in its place, with no problem as the body.
        Err(ClientError::Refused(response.json().await.unwrap_or_else(|_| Problem {
            title: status.canonical_reason().unwrap_or_default().to_owned(),
            status: status.as_u16(),
            code: "unexpected".to_owned(),
            detail: format!("{} answered {status}. Check that it is Kedalio's address", self.api),
            link: None,
        })))
    }

    fn failure(&self, error: &reqwest::Error) -> ClientError {
        let cause = root_cause(error);
        if error.is_builder() {
            return ClientError::Invalid(format!("the call cannot be sent: {cause}"));
        }
        ClientError::Unreachable { server: self.api.clone(), cause }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_token_goes_to_another_machine_over_plain_http() {
        let error = Client::new("http://kedalio.example", "token".into()).unwrap_err();
        assert!(error.to_string().starts_with("plain http"), "{error}");
    }

    #[test]
    fn an_address_without_a_scheme_is_refused_with_the_remedy() {
        let error = Client::new("localhost:7700", "token".into()).unwrap_err();
        assert!(error.to_string().ends_with("write http://host:port"), "{error}");
    }
}
