//! The owner's prices, and the built-in ones.

use std::process::Command;

use kedalio_core::Usd;
use kedalio_core::metering::{Price, Usage};
use kedalio_host::Api;
use serde_json::{Value, json};

use crate::rig::Rig;
use crate::scripted_model::{LEAD, Script};
use crate::server::kedalio;
use crate::world::{SECRET, eventually, world};

fn price(rig: &Rig, words: &str) -> Result<String, String> {
    let words: Vec<_> = ["price"].into_iter().chain(words.split(' ')).collect();
    let output = kedalio(&rig.server.data(), &words).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[test]
fn a_model_is_refused_until_the_owner_adds_its_price_and_again_once_that_is_removed() {
    let mut rig = Rig::new(Api::Responses, "10");
    let hello = rig.hello(json!({ "model": "house/model" }));
    assert!(rig.ask(&hello).text.contains("no price is known for the model"));

    price(&rig, "add house/model --input $3 --output 7,00 --cache-read 0.30").unwrap();
    rig.restart_server();
    assert!(price(&rig, "list").unwrap().contains("$3.00 in, $7.00 out, cache $0.30 read, $3.75"));
    assert_eq!([rig.ask(&hello).status, rig.ask(&hello).status], [200, 200]);
    assert_eq!(rig.settled().spent, rig.provider.bill());

    price(&rig, "remove house/model").unwrap();
    assert_eq!(rig.ask(&hello).status, 400);
    assert!(price(&rig, "show house/model").unwrap_err().contains("kedalio price add"));
}

#[test]
fn the_owners_price_hides_the_built_in_one_from_the_next_call_on() {
    let rig = Rig::new(Api::Messages, "10");
    assert!(price(&rig, "show claude-sonnet-5-6").unwrap().contains("$2.00 in, $10.00 out"));
    assert!(price(&rig, "remove claude-sonnet-5-6").unwrap_err().contains("no price was saved"));
    rig.ask(&rig.hello(json!({})));
    let once = rig.settled().spent;

    price(&rig, "add claude-sonnet-5-6[1m] --input 4 --output 20").unwrap();
    rig.ask(&rig.hello(json!({})));
    eventually("the call is booked", || rig.run().held == Usd::ZERO);
    assert_eq!(rig.run().spent, once + once + once);
}

#[test]
fn a_bad_price_is_refused_and_only_the_owner_saves_one() {
    let rig = Rig::new(Api::Messages, "10");
    let cases = [
        ("add m --input 3", "--output"),
        ("add m --input=-3 --output 1", "cannot be negative"),
        ("add m --input 3e-6 --output 1", "plain digits"),
        ("add m --input 9999999 --output 1", "for a million tokens"),
        ("add m --input 3 --output 1 --long-above 100", "--long-input"),
        ("add m --input 3 --output 1 --context-window 0", "number of tokens"),
        ("add [1m] --input 3 --output 1", "name of a model"),
    ];
    for (words, why) in cases {
        let error = price(&rig, words).unwrap_err();
        assert!(error.contains(why), "{words}: {error}");
    }
    let free = json!({ "model": "claude-sonnet-5-6", "rates": { "input": "0", "output": "0" } });
    let run = rig.server.team(json!({}));
    assert_eq!(run.client.post("/prices", free).status, 403);
    let misspelt = json!({ "model": "m", "rates": { "input": "1", "output": "1", "cached": "1" } });
    assert_eq!(rig.server.owner.post("/prices", misspelt).status, 422);
    assert!(price(&rig, "list").unwrap().contains("no prices"));
}

#[test]
fn claude_codes_models_cost_what_the_engine_itself_says() {
    let mut world = world!();
    world.model.cast(LEAD, Script::new().tokens(7_000, 300));
    world.serve();
    for model in ["sonnet", "opus", "haiku", "fable"] {
        let mut engine = Command::new(&world.engine);
        engine.env_clear().env("HOME", &world.home).current_dir(&world.home);
        engine.env("ANTHROPIC_BASE_URL", &world.model.url).env("ANTHROPIC_API_KEY", SECRET);
        let quiet = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER"];
        engine.envs(quiet.map(|name| (name, "1")));
        let output =
            engine.args(["-p", "Hello", "--output-format", "json", "--model", model]).output();
        let result: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();

        let name = world.model.latest(LEAD).request["model"].as_str().unwrap().to_owned();
        let price: Price = world.get(&format!("/prices/{name}"));
        let ours = price.cost(&Usage { input: 7_000, output: 300, ..Usage::default() });
        let theirs = (result["total_cost_usd"].as_f64().unwrap() * 1e9).round() as u64;
        assert_eq!(ours, Usd::nanos(theirs), "{name}");
    }
}
