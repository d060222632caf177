//! A mock model provider that keeps its own bill, and shares no arithmetic with Kedalio.
//!
//! It thinks up to the output limit, and bills that thinking as input in every later request. Its
//! answers come from a scripted model.

mod pricing;
mod wire;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::serve::ListenerExt;
use axum::{Json, Router};
use kedalio_core::Usd;
use kedalio_testkit::e2e::http_agent;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use self::pricing::Charge;
pub(crate) use self::pricing::PDF_TOKENS;

#[derive(Clone)]
pub(crate) struct Provider {
    pub(crate) url: String,
    script_url: Option<String>,
    state: Arc<Mutex<ProviderState>>,
}

#[derive(Default)]
pub(crate) struct ProviderState {
    pub(crate) calls: Vec<Call>,
    /// How often it was asked to count a prompt.
    pub(crate) counts: usize,
    pub(crate) compactions: usize,
    /// What it answers in place of a count, as 404 at a gateway that has no such call.
    pub(crate) count_status: Option<u16>,
    /// Bills like an account that is pinned to one region and to the fast tier.
    pub(crate) is_premium: bool,
    /// Stops thinking here, so that a long conversation is not compacted.
    pub(crate) output_max: Option<u64>,
    /// What goes wrong with the next calls.
    pub(crate) faults: VecDeque<Fault>,
    /// What goes wrong with every call and count, until this time.
    pub(crate) outage: Option<(Instant, Fault)>,
}

#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) request: Value,
    pub(crate) headers: HeaderMap,
    pub(crate) cost: Usd,
}

/// All but the first five are billed in full, since the model works on after the failure.
#[derive(Clone)]
pub(crate) enum Fault {
    Status(u16),
    /// An error in the stream, before any answer.
    Overloaded,
    /// A subscription's usage limit, for this many seconds.
    UsageLimit(i64),
    /// Its edge answers in plain text, with this status and body.
    Edge(u16, &'static str),
    /// A rate limit, for this many seconds.
    RateLimit(u64),
    /// A gateway answers in the provider's place, with this status and body.
    Gateway(u16, &'static str),
    /// The stream ends before its final count.
    Cut,
    Malformed,
    Endless,
    /// The stream stops before its final count, until this is cancelled.
    Stalled(CancellationToken),
    /// The answer stops at its limit, in the middle of the thinking.
    Unfinished,
}

impl ProviderState {
    fn current_outage(&self) -> Option<Fault> {
        self.outage.clone().filter(|(end, _)| Instant::now() < *end).map(|(_, fault)| fault)
    }
}

impl Provider {
    /// Serves until the runtime ends. With no scripted model, it says `Done.` to everything.
    pub(crate) async fn start(script_url: Option<String>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let provider = Self { url, script_url, state: Arc::default() };
        let routes = Router::new()
            .route("/v1/messages", post(answer))
            .route("/v1/responses", post(answer))
            .route("/v1/messages/count_tokens", post(count))
            .route("/v1/responses/input_tokens", post(count))
            .fallback(async || StatusCode::IM_A_TEAPOT);
        let routes = routes.layer(DefaultBodyLimit::disable()).with_state(provider.clone());
        let listener = listener.tap_io(|connection| connection.set_nodelay(true).unwrap());
        tokio::spawn(axum::serve(listener, routes).into_future());
        provider
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, ProviderState> {
        self.state.lock().unwrap()
    }

    pub(crate) fn fail(&self, faults: impl IntoIterator<Item = Fault>) {
        self.state().faults.extend(faults);
    }

    pub(crate) fn fail_for(&self, seconds: u64, fault: Fault) {
        self.state().outage = Some((Instant::now() + Duration::from_secs(seconds), fault));
    }

    pub(crate) fn bill(&self) -> Usd {
        self.calls().iter().map(|call| call.cost).sum()
    }

    pub(crate) fn calls(&self) -> Vec<Call> {
        self.state().calls.clone()
    }

    pub(crate) fn latest(&self) -> Call {
        self.state().calls.last().cloned().unwrap()
    }

    /// The block or item that the scripted model answers with.
    async fn scripted_answer(&self, path: &str, request: &Value) -> Option<Value> {
        let turns = request.get("messages").unwrap_or(&request["input"]).as_array()?;
        let last = json!(turns[turns.len().saturating_sub(2)..]).to_string();
        let asks = ["create a detailed summary", "CHECKPOINT COMPACTION"];
        if asks.iter().any(|phrase| last.contains(phrase)) {
            self.state().compactions += 1;
            let summary = json!({ "type": "text", "text": "<summary>Work goes on.</summary>" });
            return request.get("messages").map(|_| summary);
        }
        let url = format!("{}{path}", self.script_url.as_ref()?);
        let mut request = request.clone();
        request["stream"] = false.into();
        let answer = tokio::task::spawn_blocking(move || {
            let sent =
                http_agent().post(url).content_type("application/json").send(request.to_string());
            sent.ok()?.body_mut().read_to_string().ok()
        });
        let answer = answer.await.ok()??;
        let lines = answer.lines().map(|line| line.trim_start_matches("data: "));
        let mut events = lines.flat_map(serde_json::from_str::<Value>);
        events.find_map(|event| event.get("item").or(event["content"].get(0)).cloned())
    }
}

async fn count(State(provider): State<Provider>, Json(request): Json<Value>) -> Response {
    let mut state = provider.state();
    state.counts += 1;
    if let Some(Fault::Status(status) | Fault::Edge(status, _) | Fault::Gateway(status, _)) =
        state.current_outage()
    {
        return wire::error(status, "it is down");
    }
    if let Some(status) = state.count_status.or(request.get("stream").map(|_| 400)) {
        return wire::error(status, "it cannot count this");
    }
    Json(json!({ "input_tokens": pricing::input_tokens(&request) })).into_response()
}

async fn answer(
    State(provider): State<Provider>,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let request: Value = serde_json::from_slice(&body).unwrap();
    let budget = request["thinking"]["budget_tokens"].as_u64();
    if budget
        .is_some_and(|budget| budget < 1_024 || budget >= request["max_tokens"].as_u64().unwrap())
    {
        return wire::error(400, "the thinking budget must be below max_tokens");
    }
    let tokens = pricing::input_tokens(&request);
    if request["model"] == "claude-haiku-4-5" && tokens > 200_000 {
        return wire::error(400, &format!("prompt is too long: {tokens} tokens > 200000 maximum"));
    }
    let (charge, fault, number) = {
        let mut state = provider.state();
        let (fault, number) =
            (state.current_outage().or_else(|| state.faults.pop_front()), state.calls.len());
        let mut charge = Charge::of(&request, number, state.is_premium);
        charge.output = charge.output.min(state.output_max.unwrap_or(u64::MAX));
        let cost = match fault {
            Some(
                Fault::Status(_)
                | Fault::Overloaded
                | Fault::UsageLimit(_)
                | Fault::Edge(..)
                | Fault::RateLimit(_),
            ) => Usd::ZERO,
            _ => charge.cost(),
        };
        state.calls.push(Call { request: request.clone(), headers, cost });
        (charge, fault, number)
    };
    let content = provider.scripted_answer(uri.path(), &request).await;
    wire::response(&request, number, content, &charge, fault)
}
