//! A client of the server's HTTP API.

mod calls;
mod metering;

use std::error::Error;
use std::net::{IpAddr, UdpSocket};
use std::time::Duration;

use reqwest::{Method, RequestBuilder, Response, Url, redirect};
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;

use crate::{Problem, server_address};

/// How long the server is asked to hold a call that waits, in seconds.
const WAIT: u32 = 30;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than the longest wait that the server grants, which is a minute.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(90);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// A server, and the token to call it with. Clones share their connections.
#[derive(Clone, Debug)]
pub struct Client {
    http: reqwest::Client,
    /// The address up to and including `/api/v1`.
    api: String,
    token: SecretString,
    retry_until: Option<CancellationToken>,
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
        matches!(self, Self::Unreachable { .. }) || self.status().is_some_and(|it| it >= 500)
    }

    fn problem(&self) -> Option<&Problem> {
        if let Self::Refused(problem) = self { Some(problem) } else { None }
    }
}

impl Client {
    /// A client of the server at an address such as `http://127.0.0.1:7700`. One on another
    /// machine must have https.
    pub fn new(server_url: &str, token: SecretString) -> Result<Self, ClientError> {
        let url = web_address(server_url).ok_or_else(|| {
            let message = format!("{server_url:?} is no server's address; write http://host:port");
            ClientError::Invalid(message)
        })?;
        if !is_this_machine(&url) {
            server_address(server_url).map_err(|it| ClientError::Invalid(it.to_string()))?;
        }
        let http = http_client(&url).map_err(|error| ClientError::Invalid(root_cause(&error)))?;
        let api = format!("{}/api/v1", url.as_str().trim_end_matches('/'));
        Ok(Self { http, api, token, retry_until: None })
    }

    /// The same server with another token.
    pub fn with_token(&self, token: SecretString) -> Self {
        Self { token, ..self.clone() }
    }

    /// A client that sits out an outage, and repeats each call until `give_up` is cancelled. Its
    /// calls must be safe to repeat.
    pub fn retrying_until(&self, give_up: CancellationToken) -> Self {
        Self { retry_until: Some(give_up), ..self.clone() }
    }

    /// Gets a path below `/api/v1`, such as `/requests?state=pending`.
    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, ClientError> {
        self.call(|| self.request(Method::GET, path)).await
    }

    /// Posts JSON to a path. An answer with no body reads as `null`.
    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, ClientError> {
        self.call(|| self.request(Method::POST, path).json(body)).await
    }

    /// Puts JSON at a path.
    pub async fn put<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, ClientError> {
        self.call(|| self.request(Method::PUT, path).json(body)).await
    }

    /// Patches a path with JSON.
    pub async fn patch<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, ClientError> {
        self.call(|| self.request(Method::PATCH, path).json(body)).await
    }

    /// Deletes what is at a path.
    pub async fn delete<T: DeserializeOwned>(&self, path: &str) -> Result<T, ClientError> {
        self.call(|| self.request(Method::DELETE, path)).await
    }

    /// Opens a path whose answer does not end, such as the stream of events.
    pub async fn stream(&self, path: &str) -> Result<Response, ClientError> {
        self.send(self.request(Method::GET, path)).await
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.api));
        request.bearer_auth(self.token.expose_secret())
    }

    async fn call<T: DeserializeOwned>(
        &self,
        request: impl Fn() -> RequestBuilder,
    ) -> Result<T, ClientError> {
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

    async fn call_once<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
    ) -> Result<T, ClientError> {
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

    async fn send(&self, request: RequestBuilder) -> Result<Response, ClientError> {
        let response = request.send().await.map_err(|error| self.failure(&error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        // Something in front of the server may answer in its place.
        Err(ClientError::Refused(response.json().await.unwrap_or_else(|_| Problem {
            title: status.canonical_reason().unwrap_or_default().to_owned(),
            status: status.as_u16(),
            code: "unexpected".to_owned(),
            detail: format!("{} answered {status}. Check that it is Kedalio's address", self.api),
            link: None,
        })))
    }

    fn failure(&self, error: &reqwest::Error) -> ClientError {
        match error.is_builder() {
            true => ClientError::Invalid(format!("the call cannot be sent: {}", root_cause(error))),
            false => {
                ClientError::Unreachable { server: self.api.clone(), cause: root_cause(error) }
            }
        }
    }
}

/// The address, if it is an http or https one.
pub fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// A client whose secrets go to `url` and nowhere else: it follows no redirect, and takes no proxy
/// from the environment on the way to this machine.
pub fn http_client(url: &Url) -> reqwest::Result<reqwest::Client> {
    // An error means that the program has already chosen a provider.
    #[allow(deprecated, reason = "ring has no post-quantum exchange, but builds without cmake")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = reqwest::Client::builder()
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(redirect::Policy::none());
    if is_this_machine(url) {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        // Reading the system's certificates takes time, and fails on a machine that has none.
        builder = builder.tls_certs_only([]);
    }
    builder.build()
}

fn is_this_machine(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    match host.parse::<IpAddr>() {
        // Only an address of this machine's can be bound, such as one that its server listens on.
        Ok(address) => {
            address.to_canonical().is_loopback() || UdpSocket::bind((address, 0)).is_ok()
        }
        Err(_) => host.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
    }
}

/// The innermost error is the one that says what happened, and it names no address.
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_of_this_machine_is_reached_without_a_proxy() {
        let check = |host| is_this_machine(&web_address(&format!("http://{host}:1")).unwrap());
        let here = ["localhost", "LOCALHOST.", "a.localhost", "127.0.0.9", "[::1]", "0.0.0.0"];
        assert!(here.into_iter().all(check));
        assert!(!["localhost.example.test", "192.0.2.1"].into_iter().any(check));
    }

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
