//! Fixtures that connect the mock provider to a meter, or to real engines.

use std::path::PathBuf;

use kedalio_api::Client;
use kedalio_core::{RunId, RunView, Usd};
use kedalio_host::{Api, Meter};
use kedalio_testkit::e2e::{EngineFixture, SECRET, TestServer, eventually, runtime};
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::provider::Provider;

pub(crate) const APIS: [Api; 2] = [Api::Messages, Api::Responses];

/// A real server with one external run, and a meter for that run.
pub(crate) struct MeterFixture {
    pub(crate) api: Api,
    pub(crate) provider: Provider,
    pub(crate) server: TestServer,
    pub(crate) meter: Option<Meter>,
    pub(crate) http: reqwest::Client,
    client: Client,
    token: String,
    run: RunId,
    pub(crate) runtime: Runtime,
}

pub(crate) struct MeterResponse {
    pub(crate) status: u16,
    /// Empty if the connection broke.
    pub(crate) text: String,
}

impl MeterFixture {
    pub(crate) fn new(api: Api, cap: &str) -> Self {
        let (runtime, server) = (runtime(), TestServer::start());
        let lead = server.team(json!({ "budget": { "cost": cap } }));
        let mut fixture = Self {
            provider: runtime.block_on(Provider::start(None)),
            client: Client::new(&lead.client.url, lead.client.token.as_str().into()).unwrap(),
            token: lead.client.token,
            http: reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap(),
            run: lead.id.parse().unwrap(),
            meter: None,
            api,
            server,
            runtime,
        };
        fixture.restart_meter();
        fixture
    }

    pub(crate) fn for_subscription(cap: &str) -> Self {
        let mut fixture = Self::new(Api::Messages, cap);
        let url = fixture.provider.url.parse().unwrap();
        fixture.start_meter(kedalio_host::Provider::for_subscription(url, &SECRET.into()).unwrap());
        fixture
    }

    /// Where the meter keeps costs that the server does not have yet.
    pub(crate) fn folder(&self) -> PathBuf {
        self.server.data().join("unbooked")
    }

    /// Replaces the meter with one that knows no earlier request.
    pub(crate) fn restart_meter(&mut self) {
        let base = if self.api == Api::Responses { "/v1" } else { "" };
        let url = format!("{}{base}", self.provider.url).parse().unwrap();
        self.start_meter(kedalio_host::Provider::new(self.api, url, &SECRET.into()).unwrap());
    }

    pub(crate) fn start_meter(&mut self, provider: kedalio_host::Provider) {
        let _within = self.runtime.enter();
        let meter = Meter::for_run(provider, self.client.clone(), self.run.clone(), self.folder());
        self.meter = Some(meter.unwrap());
    }

    /// Starts the server again, and a meter that takes over what the last one left.
    pub(crate) fn restart_server(&mut self) {
        self.server.restart();
        self.client = Client::new(&self.server.owner.url, self.token.as_str().into()).unwrap();
        self.restart_meter();
    }

    /// A streamed request to the API's default model, with `changes` to its fields.
    pub(crate) fn request(&self, conversation: Value, changes: Value) -> Value {
        let mut request = match self.api {
            Api::Messages => json!({
                "model": "claude-sonnet-5-6", "max_tokens": 128_000, "messages": conversation,
            }),
            Api::Responses => json!({ "model": "gpt-6.3-astra", "input": conversation }),
        };
        request["stream"] = true.into();
        request.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        request
    }

    pub(crate) fn hello(&self, changes: Value) -> Value {
        self.request(json!([{ "role": "user", "content": "Hello" }]), changes)
    }

    /// A request to a path below `/v1`, with the run's token.
    pub(crate) fn to(&self, path: &str) -> reqwest::RequestBuilder {
        let meter = self.meter.as_ref().unwrap();
        let url = format!("{}/v1/{path}", meter.url().trim_end_matches("/v1"));
        match self.api {
            Api::Messages => self.http.post(url).header("x-api-key", meter.token().expose_secret()),
            Api::Responses => self.http.post(url).bearer_auth(meter.token().expose_secret()),
        }
    }

    pub(crate) fn model_call(&self) -> reqwest::RequestBuilder {
        self.to(if self.api == Api::Messages { "messages" } else { "responses" })
    }

    pub(crate) fn send(&self, request: reqwest::RequestBuilder) -> MeterResponse {
        self.runtime.block_on(async {
            let response = request.send().await.unwrap();
            let status = response.status().as_u16();
            MeterResponse { status, text: response.text().await.unwrap_or_default() }
        })
    }

    /// Sends a model call, and returns as soon as its response begins.
    pub(crate) fn begin(&self, request: &Value) -> reqwest::Response {
        self.runtime.block_on(self.model_call().json(request).send()).unwrap()
    }

    pub(crate) fn ask(&self, request: &Value) -> MeterResponse {
        self.send(self.model_call().json(request))
    }

    /// The status that ends an engine's turn when the money has run out.
    pub(crate) fn unaffordable(&self) -> u16 {
        if self.api == Api::Messages { 402 } else { 429 }
    }

    /// The output limit that the provider was last given.
    pub(crate) fn last_limit(&self) -> u64 {
        let request = self.provider.latest().request;
        request.get("max_tokens").unwrap_or(&request["max_output_tokens"]).as_u64().unwrap()
    }

    pub(crate) fn run(&self) -> RunView {
        self.runtime.block_on(self.client.run(&self.run)).unwrap()
    }

    /// The run, once nothing is held.
    #[track_caller]
    pub(crate) fn settled(&self) -> RunView {
        eventually("every hold is settled", || self.run().held == Usd::ZERO);
        let run = self.run();
        check_ledger(&run, &self.provider);
        run
    }
}

/// The bill is within the cap, and the ledger is above the bill only by its estimates.
#[track_caller]
pub(crate) fn check_ledger(lead: &RunView, provider: &Provider) {
    let (bill, RunView { spent, estimated, budget, .. }) = (provider.bill(), lead);
    let figures =
        format!("cap {}, bill {bill}, ledger {spent}, estimated {estimated}", budget.cost);
    assert!(bill <= *spent && *spent <= budget.cost, "{figures}");
    assert!(spent.saturating_sub(*estimated) <= bill, "{figures}");
}

/// Puts a billing provider between the engines and the scripted model.
pub(crate) fn add_provider(env: &mut EngineFixture) -> Provider {
    let provider = env.block_on(Provider::start(Some(env.model.url.clone())));
    env.variables.push(("ANTHROPIC_BASE_URL", provider.url.clone()));
    env.variables.push(("OPENAI_BASE_URL", format!("{}/v1", provider.url)));
    provider
}
