//! Tests against llama.cpp's server with a small real model. `scripts/check-llama` runs them.

use std::process::Stdio;

use kedalio_core::{RunState, TokenTotals, Usd};
use kedalio_host::{Api, Provider};
use kedalio_testkit::e2e::{
    ChildGuard, CommandOutcome, EngineFixture, eventually, http_agent, installed, isolated,
    unused_address,
};
use serde_json::json;

use crate::fixture::{APIS, MeterFixture};

struct Llama {
    url: String,
    _process: ChildGuard,
}

impl Llama {
    fn start() -> Self {
        let [program, model] =
            ["llama.cpp/bin/llama-server", "small-model/model.gguf"].map(|path| {
                installed::in_repository(&format!("target/{path}"), "scripts/install-llama")
            });
        let address = unused_address();
        let (host, port) = address.split_once(':').unwrap();
        let mut command = isolated(program);
        command.arg("--model").arg(model).args(["--host", host, "--port", port, "--offline"]);
        // With no cache, its own counters have every token of every prompt.
        command.args("--metrics --no-cache-prompt --parallel 1 --n-predict 48 --temp 0".split(' '));
        let llama = Self {
            url: format!("http://{address}"),
            _process: ChildGuard::spawn(command.stdout(Stdio::null()).stderr(Stdio::null())),
        };
        eventually("llama.cpp has loaded its model", || llama.metrics().is_some());
        llama
    }

    fn metrics(&self) -> Option<String> {
        let mut response = http_agent().get(format!("{}/metrics", self.url)).call().ok()?;
        (response.status() == 200).then(|| response.body_mut().read_to_string().unwrap())
    }

    /// What the server's own counters say that its model has read and written.
    fn tokens(&self) -> TokenTotals {
        let metrics = self.metrics().unwrap();
        let [input, output] = ["prompt_tokens_total ", "tokens_predicted_total "].map(|name| {
            let name = format!("llamacpp:{name}");
            metrics.lines().find_map(|line| line.strip_prefix(&name)?.parse().ok()).unwrap()
        });
        TokenTotals { input, output, free: input + output }
    }
}

#[test]
#[ignore = "it needs llama.cpp and a model: run scripts/check-llama"]
fn the_meter_books_what_the_server_counts_in_either_api_streamed_or_not() {
    for api in APIS {
        let (llama, mut fixture) = (Llama::start(), MeterFixture::new(api, "1"));
        let url = format!("{}{}", llama.url, if api == Api::Responses { "/v1" } else { "" });
        fixture.start_meter(Provider::new(api, url.parse().unwrap(), &"none".into()).unwrap());
        fixture
            .server
            .kedalio(&["price", "add", "small", "--input", "0", "--output", "0"])
            .succeeds();

        for stream in [true, false] {
            let question = json!([{ "role": "user", "content": "What is the capital of France?" }]);
            let answer = fixture
                .ask(&fixture.request(question, json!({ "model": "small", "stream": stream })));
            assert!(answer.status == 200 && answer.text.contains("Paris"), "{}", answer.text);
            eventually("the call is booked", || fixture.run().tokens == llama.tokens());
        }
        println!("{api:?}: {:?}", fixture.run().tokens);
        assert_eq!(fixture.run().spent, Usd::ZERO);
    }
}

#[test]
#[ignore = "it needs llama.cpp and a model: run scripts/check-llama"]
fn claude_code_takes_a_turn_on_a_local_account() {
    let (llama, mut env) = (Llama::start(), EngineFixture::new());
    env.serve();
    env.kedalio(&["account", "add", "local", "--url", &llama.url, "--key-header", "none"])
        .succeeds();
    env.kedalio(&["price", "add", "small", "--input", "0", "--output", "0"]).succeeds();
    env.patch("/projects", json!({ "name": "app", "accounts": ["local"], "models": ["small"] }));

    let team = env
        .start(json!({ "brief": "Say hello", "budget": { "tokens": 80_000, "deadline": "20m" } }));
    while team.run(1).state.is_live() {
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
    let lead = team.run(1);
    println!("{}: {:?}, {:?}", lead.state, lead.tokens, lead.summary);
    // So small a model may ramble to its output limit, again and again.
    assert!([RunState::Done, RunState::OutOfBudget].contains(&lead.state));
    assert!(lead.tokens.output > 0);
    assert_eq!(lead.tokens, llama.tokens());
}
