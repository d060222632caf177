//! The loopback proxy through which one run reaches its model.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::Router;
use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Json, Response};
use kedalio_core::Usd;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::json;
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::AbortOnDropHandle;
use uuid::Uuid;

use super::forward::{Bill, Provider};
use super::usage::BYTES_PER_TOKEN;
use super::{Ledger, prices};
use crate::error::HostError;

/// The provider's own limit.
const REQUEST_BYTES_MAX: usize = 32 * 1024 * 1024;
const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);

/// A running proxy. It alone has the real key; the engine has a token that works only here.
#[derive(Debug)]
pub(crate) struct Meter {
    url: String,
    token: SecretString,
    closing: DropGuard,
    server: AbortOnDropHandle<std::io::Result<()>>,
}

struct Proxy {
    provider: Provider,
    ledger: Arc<Ledger>,
    token: SecretString,
    closing: CancellationToken,
    longest_request: AtomicUsize,
}

/// A request that was not forwarded, in the provider's own form.
pub(super) struct Refusal(pub(super) StatusCode, pub(super) &'static str, pub(super) String);

impl Meter {
    pub(crate) fn start(provider: Provider, ledger: Arc<Ledger>) -> Result<Self, HostError> {
        let listen = || {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            listener.set_nonblocking(true)?;
            Ok((listener.local_addr()?, tokio::net::TcpListener::from_std(listener)?))
        };
        let (address, listener) = listen().map_err(|error: std::io::Error| {
            HostError::Run(format!("the meter cannot listen on loopback: {error}"))
        })?;
        let token = SecretString::from(format!("kedalio-{}", Uuid::new_v4().simple()));
        let closing = CancellationToken::new();
        let proxy = Proxy {
            provider,
            ledger,
            token: token.clone(),
            closing: closing.clone(),
            longest_request: AtomicUsize::new(0),
        };
        let server =
            axum::serve(listener, Router::new().fallback(serve).with_state(Arc::new(proxy)))
                .with_graceful_shutdown(closing.clone().cancelled_owned());
        let server = AbortOnDropHandle::new(tokio::spawn(server.into_future()));
        Ok(Self { url: format!("http://{address}"), token, closing: closing.drop_guard(), server })
    }

    pub(crate) fn url(&self) -> &str {
        &self.url
    }

    pub(crate) fn token(&self) -> &SecretString {
        &self.token
    }

    /// Cuts the requests in flight, and returns when what they cost is recorded.
    pub(crate) async fn close(self) {
        drop(self.closing);
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, self.server).await;
    }
}

async fn serve(State(proxy): State<Arc<Proxy>>, request: Request) -> Result<Response, Refusal> {
    let answer = proxy.closing.run_until_cancelled(proxy.answer(request)).await;
    answer.unwrap_or_else(|| Err(Refusal::unpaid("the run has ended")))
}

impl Proxy {
    async fn answer(&self, request: Request) -> Result<Response, Refusal> {
        let (head, body) = request.into_parts();
        if head.headers.get("x-api-key").is_none_or(|it| it != self.token.expose_secret()) {
            let message = "this is not the run's token".to_owned();
            return Err(Refusal(StatusCode::UNAUTHORIZED, "authentication_error", message));
        }
        let is_billed = match (&head.method, head.uri.path()) {
            (&Method::POST, "/v1/messages") => true,
            (&Method::POST, "/v1/messages/count_tokens") => false,
            _ => {
                let message = "only the Messages API is forwarded".to_owned();
                return Err(Refusal(StatusCode::NOT_FOUND, "not_found_error", message));
            }
        };
        let body = to_bytes(body, REQUEST_BYTES_MAX).await.map_err(|error| {
            Refusal(StatusCode::PAYLOAD_TOO_LARGE, "request_too_large", error.to_string())
        })?;
        let bill = if is_billed { Some(self.open_bill(&body).await?) } else { None };
        self.provider.forward(head, body, bill, self.closing.clone()).await
    }

    async fn open_bill(&self, body: &[u8]) -> Result<Bill, Refusal> {
        #[derive(Deserialize)]
        struct Asked {
            model: String,
        }
        let Asked { model } = serde_json::from_slice(body).map_err(Refusal::unpaid)?;
        let floor = self.input_cost(&model, body.len()).map_err(Refusal::unpaid)?;
        let tab = self.ledger.hold(floor).await.map_err(Refusal::unpaid)?;
        let tab =
            tab.ok_or_else(|| Refusal::unpaid("no money could be reserved for this request"))?;
        self.longest_request.fetch_max(body.len(), Ordering::Relaxed);
        Ok(Bill::new(tab, model, floor))
    }

    /// About the least that a request costs: its input, with what was sent before read from cache.
    fn input_cost(&self, model: &str, bytes: usize) -> Result<Usd, HostError> {
        let known = self.longest_request.load(Ordering::Relaxed).min(bytes);
        let usage = json!({
            "input_tokens": (bytes - known) / BYTES_PER_TOKEN,
            "cache_read_input_tokens": known / BYTES_PER_TOKEN,
            "output_tokens": 1,
        });
        prices::cost(model, &usage)
    }
}

impl Refusal {
    /// The one refusal on which Claude Code ends its turn. On others it retries, or changes model.
    pub(super) fn unpaid(reason: impl ToString) -> Self {
        Self(StatusCode::PAYMENT_REQUIRED, "billing_error", reason.to_string())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self(status, kind, message) = self;
        let error = json!({ "type": kind, "message": format!("Kedalio: {message}") });
        (status, Json(json!({ "type": "error", "error": error }))).into_response()
    }
}
