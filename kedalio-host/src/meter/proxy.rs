//! The meter's HTTP server: checks a request, has its cost held, and forwards it to the provider.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::header::RETRY_AFTER;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Json, Response};
use kedalio_api::Client;
use kedalio_api::http::root_cause;
use kedalio_core::metering::{Bound, Fault, OUTPUT_TOKENS_MIN};
use kedalio_core::{DelayCause, RunId};
use kedalio_meter::{Exchange, Failure, History, ModelRequest, Rejection};
use parking_lot::Mutex;
use secrecy::SecretString;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::AbortOnDropHandle;

use super::call::{MeteredCall, read_error};
use super::ledger::{CallProblem, Grant, Ledger};
use super::outage::now;
use super::provider::{Provider, forwarded_headers};
use super::search_permit::SearchPermit;
use crate::error::Result;
use crate::loopback::Loopback;
use crate::redactor::Redactor;

/// Anthropic's own limit.
const REQUEST_BYTES_MAX: usize = 32 << 20;
/// How long one request is kept open for new tries. An engine waits five minutes for an answer to
/// begin, and a call that it gives up on is booked as an estimate.
const RETRY_TIMEOUT: Duration = Duration::from_secs(45);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);

/// A model's API on loopback, through which one run cannot pass its budget.
///
/// It alone has an API key. Whoever calls it has a token that works only here, and only until it is
/// closed. A subscription's token stays with the caller, and the meter takes no other.
#[derive(Debug)]
pub struct Meter {
    url: String,
    pub(crate) port: u16,
    proxy: Arc<Proxy>,
    closing: DropGuard,
    server: AbortOnDropHandle<std::io::Result<()>>,
}

#[derive(Debug)]
struct Proxy {
    provider: Provider,
    ledger: Arc<Ledger>,
    redactor: Redactor,
    searches: SearchPermit,
    closing: CancellationToken,
    history: Arc<Mutex<History>>,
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
        Self::start(
            provider,
            Arc::new(Ledger::open(client, run, folder, None)),
            Redactor::default(),
        )
    }

    pub(crate) fn start(
        provider: Provider,
        ledger: Arc<Ledger>,
        redactor: Redactor,
    ) -> Result<Self> {
        let port = Loopback::bind("the meter")?;
        let url = format!("http://{}{}", port.address, provider.api.base());
        let proxy = Arc::new(Proxy {
            provider,
            ledger,
            redactor,
            searches: SearchPermit::granted(),
            closing: port.closing.clone(),
            history: Arc::default(),
        });
        let number = port.address.port();
        let (closing, task) = port.serve(Router::new().fallback(serve).with_state(proxy.clone()));
        Ok(Self { url, port: number, proxy, closing, server: AbortOnDropHandle::new(task) })
    }

    /// The address to use in place of the provider's.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// What to use in place of the key.
    pub fn token(&self) -> &SecretString {
        &self.proxy.provider.credential.token
    }

    pub(crate) fn is_for_subscription(&self) -> bool {
        self.proxy.provider.credential.is_subscription
    }

    /// From now on, refuses a request for a web search unless the returned permit is set.
    pub(crate) fn restrict_searches(&self) -> SearchPermit {
        self.proxy.searches.set(false);
        self.proxy.searches.clone()
    }

    /// Cuts the calls in flight, and waits a while for the server to have what they cost.
    pub async fn close(self) {
        drop(self.closing);
        let closed = async {
            let _ = self.server.await;
            self.proxy.ledger.settled().await
        };
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, closed).await;
    }
}

async fn serve(State(proxy): State<Arc<Proxy>>, request: Request) -> Response {
    let answer = proxy.closing.run_until_cancelled(proxy.answer(request)).await;
    let answer = answer.unwrap_or_else(|| Err(Rejection::permanent("the run has ended")));
    if let Some(reason) = answer.as_ref().err().and_then(Rejection::reason_to_fail) {
        proxy.ledger.note(CallProblem::Refused(reason));
    }
    answer.unwrap_or_else(|rejection| {
        let (status, body) = rejection.answer(proxy.provider.api);
        let mut response = (status, Json(body)).into_response();
        if let Rejection::Outage(pause) = rejection {
            response.headers_mut().insert(RETRY_AFTER, (pause.as_secs() + 1).into());
        }
        response
    })
}

impl Proxy {
    async fn answer(&self, request: Request) -> Result<Response, Rejection> {
        let (head, body) = request.into_parts();
        let api = self.provider.api;
        if !self.provider.credential.admits(&head.headers) {
            return Err(Rejection::WrongToken);
        }
        let path = head.uri.path().strip_prefix(api.base()).unwrap_or_default();
        if head.method != Method::POST || ![api.call_path(), api.count_path()].contains(&path) {
            return Err(Rejection::UnknownPath);
        }
        let body = to_bytes(body, REQUEST_BYTES_MAX).await.map_err(|_| {
            let limit = REQUEST_BYTES_MAX >> 20;
            Rejection::permanent(format!(
                "the request is cut off, or past the limit of {limit} MiB"
            ))
        })?;
        let read =
            || ModelRequest::read(api, &body, &|json| self.redactor.redact_conversation(json));
        let mut request = read()?;
        if request.cost_bound.searches > 0 && !self.searches.is_granted() {
            return Err(Rejection::permanent("the run's rules have allowed no web search"));
        }
        if path == api.count_path() {
            let counted = self.provider.count(&head, request.to_count()).await;
            let counted = counted.map_err(|_| Rejection::Outage(Duration::ZERO))?;
            let (status, headers) = (counted.status(), forwarded_headers(counted.headers()));
            return self.forward(status, headers, Body::from_stream(counted.bytes_stream()));
        }
        let give_up = Instant::now() + RETRY_TIMEOUT;
        loop {
            if let Some(end) = self.ledger.outage.show_pause().await {
                if end > give_up {
                    self.ledger.note(CallProblem::Outage);
                    return Err(Rejection::Outage(end.saturating_duration_since(Instant::now())));
                }
                sleep_until(end).await;
            }
            match self.call(&head, request).await {
                Err(Rejection::Outage(_)) => request = read()?,
                answer => {
                    self.ledger.outage.show(None).await;
                    return answer;
                }
            }
        }
    }

    async fn call(
        &self,
        head: &Parts,
        mut request: ModelRequest<'_>,
    ) -> Result<Response, Rejection> {
        if let Some(reason) = self.history.lock().reason_to_stop() {
            return Err(Rejection::Permanent(reason));
        }
        let backoff = self.ledger.outage.backoff();
        if backoff.should_probe(now()) {
            let counted = self.provider.tokens_in(head, request.to_count()).await;
            counted.map_err(|error| self.count_failed(&error))?;
        }
        if backoff.is_wary() {
            let limit = &mut request.cost_bound.output_tokens;
            *limit = OUTPUT_TOKENS_MIN.min(*limit);
        }
        let Grant { hold, price, output_tokens } = self.reserve(head, &mut request).await?;
        let body = request.limited_to(output_tokens);
        let (api, request_bytes) = (self.provider.api, body.len());
        let is_direct_stream = self.provider.is_direct() && request.is_streamed();
        let exchange = Exchange::new(request.prompt, request.cost_bound, price, output_tokens);
        let call = MeteredCall { hold, exchange, history: self.history.clone() };
        let response = match self.provider.call(head, body).await {
            Ok(response) if response.status().is_success() => {
                return Ok(call.relay(api, request_bytes, response, self.closing.clone()));
            }
            Ok(response) => read_error(response).await,
            Err(error) => {
                tracing::warn!(cause = root_cause(&error), "the provider cannot be reached");
                let may_have_cost = !error.is_connect();
                call.fail(Failure::Fault(Fault {
                    may_have_cost,
                    ..Fault::free(DelayCause::Network)
                }));
                return Err(Rejection::Outage(Duration::ZERO));
            }
        };
        let failure = response.failure(now(), api, is_direct_stream);
        let is_fault = matches!(failure, Failure::Fault(_));
        call.fail(failure);
        if is_fault {
            return Err(Rejection::Outage(Duration::ZERO));
        }
        self.forward(response.status, forwarded_headers(&response.headers), response.body.into())
    }

    fn count_failed(&self, error: &reqwest::Error) -> Rejection {
        let cause = if error.is_status() { DelayCause::Gateway } else { DelayCause::Network };
        self.ledger.note_failure(&Failure::Fault(Fault::free(cause)));
        Rejection::Outage(Duration::ZERO)
    }

    /// Holds the request's worst case. The provider is asked to count its prompt, which takes a
    /// round trip, only where the bound is loose or is too much for the run.
    async fn reserve(
        &self,
        head: &Parts,
        request: &mut ModelRequest<'_>,
    ) -> Result<Grant, Rejection> {
        let bound = self.history.lock().bound(&request.prompt);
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
            || counted.map_or_else(|error| self.count_failed(&error), |_| Rejection::Unaffordable);
        self.hold(request).await?.ok_or_else(rejection)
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
                self.provider.credential.variable
            )));
        }
        Ok((status, headers, body).into_response())
    }
}
