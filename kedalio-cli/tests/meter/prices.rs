//! Tests of the owner's prices and the built-in ones.

use kedalio_core::Usd;
use kedalio_core::metering::{Price, Usage};
use kedalio_host::Api;
use kedalio_testkit::e2e::{CommandOutcome, EngineFixture, LEAD, Script, eventually};
use serde_json::{Value, json};

use crate::fixture::MeterFixture;

fn price(fixture: &MeterFixture, arguments: &str) -> Result<String, String> {
    fixture.server.kedalio(&["price"]).args(arguments.split(' ')).outcome()
}

#[test]
fn a_model_is_refused_until_the_owner_adds_its_price_and_again_once_that_is_removed() {
    let mut fixture = MeterFixture::new(Api::Responses, "10");
    let hello = fixture.hello(json!({ "model": "house/model" }));
    assert!(fixture.ask(&hello).text.contains("no price is known for the model"));

    price(&fixture, "add house/model --input $3 --output 7,00 --cache-read 0.30").unwrap();
    fixture.restart_server();
    assert!(
        price(&fixture, "list").unwrap().contains("$3.00 in, $7.00 out, cache $0.30 read, $3.75")
    );
    assert_eq!([fixture.ask(&hello).status, fixture.ask(&hello).status], [200, 200]);
    assert_eq!(fixture.settled().spent, fixture.provider.bill());

    price(&fixture, "remove house/model").unwrap();
    assert_eq!(fixture.ask(&hello).status, 400);
    assert!(price(&fixture, "show house/model").unwrap_err().contains("kedalio price add"));
}

#[test]
fn the_owners_price_hides_the_built_in_one_from_the_next_call_on() {
    let fixture = MeterFixture::new(Api::Messages, "10");
    assert!(price(&fixture, "show claude-sonnet-5-6").unwrap().contains("$2.00 in, $10.00 out"));
    assert!(
        price(&fixture, "remove claude-sonnet-5-6").unwrap_err().contains("no price was saved")
    );
    fixture.ask(&fixture.hello(json!({})));
    let once = fixture.settled().spent;

    price(&fixture, "add claude-sonnet-5-6[1m] --input 4 --output 20").unwrap();
    fixture.ask(&fixture.hello(json!({})));
    eventually("the call is booked", || fixture.run().held == Usd::ZERO);
    assert_eq!(fixture.run().spent, once + once + once);
}

#[test]
fn a_bad_price_is_refused_and_only_the_owner_saves_one() {
    let fixture = MeterFixture::new(Api::Messages, "10");
    let cases = [
        ("add m --input 3", "--output"),
        ("add m --input=-3 --output 1", "cannot be negative"),
        ("add m --input 3e-6 --output 1", "plain digits"),
        ("add m --input 9999999 --output 1", "for a million tokens"),
        ("add m --input 3 --output 1 --long-above 100", "--long-input"),
        ("add m --input 3 --output 1 --context-window 0", "number of tokens"),
        ("add [1m] --input 3 --output 1", "name of a model"),
    ];
    for (arguments, why) in cases {
        let error = price(&fixture, arguments).unwrap_err();
        assert!(error.contains(why), "{arguments}: {error}");
    }
    let free = json!({ "model": "claude-sonnet-5-6", "rates": { "input": "0", "output": "0" } });
    let run = fixture.server.team(json!({}));
    assert_eq!(run.client.post("/prices", free).status, 403);
    let misspelt = json!({ "model": "m", "rates": { "input": "1", "output": "1", "cached": "1" } });
    assert_eq!(fixture.server.owner.post("/prices", misspelt).status, 422);
    assert!(price(&fixture, "list").unwrap().contains("no prices"));
}

#[test]
fn claude_codes_models_cost_what_the_engine_itself_says() {
    let mut env = EngineFixture::new();
    env.model.set_script(LEAD, Script::new().tokens(7_000, 300));
    env.serve();
    for model in ["sonnet", "opus", "haiku", "fable"] {
        let mut engine = env.claude("Hello");
        engine.args(["--output-format", "json", "--model", model]).current_dir(&env.home);
        let result: Value = engine.succeeds().parse().unwrap();

        let name = env.model.latest(LEAD).request["model"].as_str().unwrap().to_owned();
        let price: Price = env.get(&format!("/prices/{name}"));
        let ours = price.cost(&Usage { input: 7_000, output: 300, ..Usage::default() });
        let theirs = (result["total_cost_usd"].as_f64().unwrap() * 1e9).round() as u64;
        assert_eq!(ours, Usd::nanos(theirs), "{name}");
    }
}
