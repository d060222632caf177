//! The meter's HTTP server: checks a request, has its cost held, and forwards it to the provider.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use kedalio_api::Client;
use kedalio_api::http::root_cause;
use kedalio_core::RunId;
use kedalio_core::metering::Bound;
use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::AbortOnDropHandle;
use uuid::Uuid;

use super::call::{CallEnd, MeteredCall, ResponseHistory};
use super::failure;
use super::ledger::{CallProblem, Grant, Ledger};
use super::provider::{Provider, forwarded_headers};
use super::rejection::Rejection;
use super::wire::ModelRequest;
use crate::error::Result;
use crate::loopback::Loopback;

/// Anthropic's own limit.
const REQUEST_BYTES_MAX: usize = 32 << 20;
const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);

/// A model's API on loopback, through which one run cannot pass its budget.
///
/// It alone has the real key. Whoever calls it has a token that works only here, and only until it
/// is closed.
#[derive(Debug)]
pub struct Meter {
    url: String,
    pub(crate) port: u16,
    token: SecretString,
    ledger: Arc<Ledger>,
    closing: DropGuard,
    server: AbortOnDropHandle<std::io::Result<()>>,
}

struct Proxy {
    provider: Provider,
    ledger: Arc<Ledger>,
    /// The header value with which the engine sends its token.
    credential: SecretString,
    closing: CancellationToken,
    history: Arc<Mutex<ResponseHistory>>,
}

impl Meter {
    /// Starts a meter for an external run, whose token `client` has. Costs wait in `folder` until
    /// the server has them. It must be called within a Tokio runtime.
    pub fn for_run(
        provider: Provider,
        client: Client,
        run: RunId,
        folder: PathBuf,
    ) -> Result<Self> {
        Self::start(provider, Arc::new(Ledger::open(client, run, folder)))
    }

    pub(crate) fn start(provider: Provider, ledger: Arc<Ledger>) -> Result<Self> {
        let (port, dialect) = (Loopback::bind("the meter")?, provider.api.dialect());
        let token = format!("kedalio-{}", Uuid::new_v4().simple());
        let url = format!("http://{}{}", port.address, dialect.base);
        let proxy = Arc::new(Proxy {
            provider,
            ledger: ledger.clone(),
            credential: format!("{}{token}", dialect.key_prefix).into(),
            closing: port.closing.clone(),
            history: Arc::default(),
        });
        let number = port.address.port();
        let (closing, task) = port.serve(Router::new().fallback(serve).with_state(proxy));
        Ok(Self {
            url,
            port: number,
            token: token.into(),
            ledger,
            closing,
            server: AbortOnDropHandle::new(task),
        })
    }

    /// The address to use in place of the provider's.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// What to use in place of the key.
    pub fn token(&self) -> &SecretString {
        &self.token
    }

    /// Cuts the calls in flight, and waits a while for the server to have what they cost.
    pub async fn close(self) {
        drop(self.closing);
        let closed = async {
            let _ = self.server.await;
            self.ledger.settled().await
        };
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, closed).await;
    }
}

async fn serve(State(proxy): State<Arc<Proxy>>, request: Request) -> Response {
    let answer = proxy.closing.run_until_cancelled(proxy.answer(request)).await;
    let answer = answer.unwrap_or_else(|| Err(Rejection::permanent("the run has ended")));
    if let Err(Rejection::Permanent(reason) | Rejection::Unreachable(reason)) = &answer {
        proxy.ledger.note(CallProblem::Fault(reason.clone()));
    }
    answer.unwrap_or_else(|rejection| rejection.to_response(proxy.provider.api))
}

impl Proxy {
    async fn answer(&self, request: Request) -> Result<Response, Rejection> {
        let (head, body) = request.into_parts();
        let dialect = self.provider.api.dialect();
        let credential = head.headers.get(dialect.key_header);
        if credential.is_none_or(|value| value != self.credential.expose_secret()) {
            return Err(Rejection::WrongToken);
        }
        let path = head.uri.path().strip_prefix(dialect.base).unwrap_or_default();
        if head.method != Method::POST || ![dialect.call_path, dialect.count_path].contains(&path) {
            return Err(Rejection::UnknownPath);
        }
        let body = to_bytes(body, REQUEST_BYTES_MAX).await.map_err(|_| {
            let limit = REQUEST_BYTES_MAX >> 20;
            Rejection::permanent(format!(
                "the request is cut off, or past the limit of {limit} MiB"
            ))
        })?;
        let request = ModelRequest::read(self.provider.api, &body).map_err(Rejection::permanent)?;
        if path == dialect.count_path {
            let counted = self.provider.count(&head, request.to_count()).await;
            let counted = counted.map_err(|error| provider_unreachable(&error))?;
            let (status, headers) = (counted.status(), forwarded_headers(counted.headers()));
            return self.forward(status, headers, Body::from_stream(counted.bytes_stream()));
        }
        self.call(&head, request).await
    }

    async fn call(
        &self,
        head: &Parts,
        mut request: ModelRequest<'_>,
    ) -> Result<Response, Rejection> {
        if let Some(reason) = self.history.lock().reason_to_stop() {
            return Err(Rejection::Permanent(reason));
        }
        let grant = self.reserve(head, &mut request).await?;
        let body = request.limited_to(grant.output_tokens);
        let (asked, history) = ((request.prompt, request.cost_bound), self.history.clone());
        let call = MeteredCall::new(self.provider.api, grant, asked, body.len(), history);
        match self.provider.call(head, body).await {
            Ok(response) if response.status().is_success() => {
                Ok(call.relay(response, self.closing.clone()))
            }
            Ok(response) => {
                let (status, headers) = (response.status(), forwarded_headers(response.headers()));
                let body = failure::read_body(response).await;
                let is_free = failure::is_providers_own(self.provider.api, status, &body);
                call.end(if is_free { CallEnd::Free } else { CallEnd::Delivered });
                self.forward(status, headers, body.into())
            }
            Err(error) => {
                call.end(if error.is_connect() { CallEnd::Free } else { CallEnd::Delivered });
                Err(provider_unreachable(&error))
            }
        }
    }

    /// Holds the request's worst case. The provider is asked to count its prompt, which takes a
    /// round trip, only where the bound is loose or is too much for the run.
    async fn reserve(
        &self,
        head: &Parts,
        request: &mut ModelRequest<'_>,
    ) -> Result<Grant, Rejection> {
        let bound = self.history.lock().sizes.bound(&request.prompt);
        request.cost_bound.input_tokens = bound.tokens;
        if !bound.is_loose
            && let Some(grant) = self.hold(request).await?
        {
            return Ok(grant);
        }
        let counted = self.provider.tokens_in(head, request.to_count()).await;
        if let Ok(Some(tokens)) = counted {
            let bounds = [Bound::counted(tokens).tokens, bound.tokens];
            request.cost_bound.input_tokens = bounds.into_iter().flatten().min();
        }
        // If only the count failed, a retry may make the call fit, so the run is not out of money.
        let rejection =
            counted.map_or_else(|error| provider_unreachable(&error), |_| Rejection::Unaffordable);
        self.hold(request).await?.ok_or(rejection)
    }

    async fn hold(&self, request: &ModelRequest<'_>) -> Result<Option<Grant>, Rejection> {
        self.ledger.hold(&request.model, request.cost_bound).await.map_err(Rejection::permanent)
    }

    /// Forwards a response that is not billed by its tokens: a count or an error.
    fn forward(
        &self,
        status: StatusCode,
        headers: HeaderMap,
        body: Body,
    ) -> Result<Response, Rejection> {
        // An engine would try a refused key again for minutes, and the refusal may quote the key.
        if status == StatusCode::UNAUTHORIZED {
            return Err(Rejection::permanent(format!(
                "the provider refused the account's key. Save it again with `kedalio account add`, \
                 or mend {} where the host starts",
                self.provider.api.dialect().key_variable
            )));
        }
        Ok((status, headers, body).into_response())
    }
}

fn provider_unreachable(error: &reqwest::Error) -> Rejection {
    Rejection::Unreachable(format!("the provider cannot be reached: {}", root_cause(error)))
}
