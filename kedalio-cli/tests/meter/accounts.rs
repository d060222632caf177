//! Tests of accounts with a provider of their own, and of models that cost nothing.

use kedalio_core::{RunState, Usd};
use kedalio_testkit::e2e::{CommandOutcome, EngineFixture, LEAD, Script, eventually};
use serde_json::{Value, json};

use crate::fixture::{add_provider, check_ledger};
use crate::provider::Provider;

fn another_provider(env: &EngineFixture) -> Provider {
    env.block_on(Provider::start(Some(env.model.url.clone())))
}

/// The headers of the provider's latest call that could hold a key.
fn credentials(provider: &Provider) -> Vec<String> {
    let headers = provider.latest().headers;
    let shown = |name: &str| Some(format!("{name}: {}", headers.get(name)?.to_str().unwrap()));
    ["authorization", "x-api-key", "api-key"].into_iter().filter_map(shown).collect()
}

#[test]
fn each_account_goes_to_its_own_provider_with_its_key_sent_its_own_way() {
    let mut env = EngineFixture::new().with_codex();
    (env.project["engine"], env.project["other_engines"]) =
        ("claude-code".into(), json!(["codex"]));
    let (usual, gateway, cloud) =
        (add_provider(&mut env), another_provider(&env), another_provider(&env));
    env.serve();
    let accounts = [
        ("gateway", "claude-code", gateway.url.clone(), "bearer"),
        ("cloud", "codex", format!("{}/v1", cloud.url), "api-key"),
    ];
    for (name, engine, url, key_header) in accounts {
        let key = format!("{name}-key");
        let account = json!({ "name": name, "engine": engine, "key": key, "url": url, "key_header": key_header });
        env.post("/accounts", account);
    }
    // A new key stays with its provider.
    env.post("/accounts", json!({ "name": "gateway", "engine": "claude-code", "key": "new-key" }));
    env.model.set_script(LEAD, Script::new());

    check_ledger(&env.start(json!({})).end_of(1), &usual);
    assert!(gateway.calls().is_empty(), "an account with its own provider is not the default");
    let usual_calls = usual.calls().len();

    env.patch("/projects", json!({ "name": "app", "accounts": ["gateway", "cloud"] }));
    check_ledger(&env.start(json!({})).end_of(1), &gateway);
    check_ledger(&env.start(json!({ "engine": "codex" })).end_of(1), &cloud);
    assert_eq!(credentials(&gateway), ["authorization: Bearer new-key"]);
    assert_eq!(credentials(&cloud), ["api-key: cloud-key"]);
    assert_eq!(usual.calls().len(), usual_calls);

    let back = json!({ "name": "gateway", "engine": "claude-code", "key": "own-key", "url": "" });
    env.post("/accounts", back);
    env.start(json!({})).end_of(1);
    assert_eq!(credentials(&usual), ["x-api-key: own-key"]);
}

#[test]
fn a_model_that_costs_nothing_stops_at_its_tokens_and_goes_on_when_the_owner_resumes_it() {
    let mut env = EngineFixture::new();
    let local = another_provider(&env);
    env.serve();
    let add = ["account", "add", "local", "--url", &local.url, "--key-header", "none"];
    assert!(env.kedalio(&add).succeeds().contains("no key for claude-code at http"));
    env.kedalio(&["price", "add", "claude-sonnet-5-6", "--input", "0", "--output", "0"]).succeeds();
    env.patch("/projects", json!({ "name": "app", "accounts": ["local"] }));
    local.state().output_max = Some(2_000);
    let steps = (0..60).fold(Script::new(), |script, step| script.bash(&format!("echo {step}")));
    env.model.set_script(LEAD, steps);

    let team = env.start(json!({ "budget": { "tokens": 150_000 } }));
    let lead = team.end_of(1);
    assert_eq!((lead.state, lead.spent), (RunState::OutOfBudget, Usd::ZERO));
    assert!(lead.summary.unwrap().contains("may use 150000 tokens"));
    assert_eq!(lead.tokens.free, lead.tokens.input + lead.tokens.output);
    assert!((50_000..=150_000).contains(&lead.tokens.free), "{:?}", lead.tokens);
    assert!(credentials(&local).is_empty());

    let calls = local.calls().len();
    let _: Value = env.post(&format!("/runs/{}/resume", lead.id), json!({}));
    eventually("it calls its model again", || local.calls().len() > calls);
    assert!(team.end_of(1).tokens.free <= lead.tokens.free + 150_000);
}
