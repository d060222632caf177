//! A subscription is not proxied. It is booked at list price, and its usage limit is waited out.

use chrono::Utc;
use kedalio_core::{RunState, Usd};
use serde_json::json;

use crate::engines::spender;
use crate::provider::Fault;
use crate::scripted_model::{LEAD, Script};
use crate::usd;
use crate::world::{Account, eventually, world};

#[test]
fn a_subscription_is_booked_at_the_list_price_as_an_estimate_and_stops() {
    let mut world = world!().with(Account::Subscription);
    world.model.cast(LEAD, spender().tokens(0, 1_000_000));
    let rates = json!({ "input": "1", "output": "5" });
    world.serve().post("/prices", json!({ "model": "claude-sonnet-5-6", "rates": rates }));

    let lead = world.start(json!({ "budget": { "cost": "3" } })).end_of(1);
    assert_eq!(
        (lead.state, lead.spent, lead.estimated),
        (RunState::OutOfBudget, usd("5"), usd("5"))
    );
    assert_eq!(world.model.requests(LEAD).len(), 1);
}

#[test]
fn a_subscription_is_warned_and_then_overshoots_by_less_than_one_response() {
    let mut world = world!().with(Account::Subscription);
    world.model.cast(LEAD, spender());
    let lead = world.serve().start(json!({ "budget": { "cost": "0.90" } })).end_of(1);

    assert_eq!((lead.state, lead.spent), (RunState::OutOfBudget, usd("1")));
    assert_eq!(world.model.requests(LEAD).len(), 4);
    assert_eq!(world.model.latest(LEAD).heard().matches("nearly spent: $").count(), 1);
}

#[test]
fn at_its_usage_limit_a_run_waits_for_the_reset_and_goes_on() {
    let mut world = world!().with(Account::Subscription);
    let provider = world.billed();
    world.model.cast(LEAD, Script::new().write("after", "a"));
    provider.fail([Fault::UsageLimit(12)]);
    let team = world.serve().start(json!({}));

    let mut until = None;
    eventually("the run waits", || {
        until = team.run(1).limited_until;
        until.is_some()
    });
    let lead = team.end_of(1);
    assert_eq!((lead.state, lead.limited_until), (RunState::Done, None));
    assert!(lead.ended_at > until);
    assert_eq!(team.file(1, "after").unwrap(), "a");
    assert_eq!((lead.spent, lead.estimated), (provider.bill(), provider.bill()));
}

#[test]
fn a_wait_for_a_reset_is_shown_survives_a_restart_and_ends_with_the_run() {
    let mut world = world!().with(Account::Subscription);
    let provider = world.billed();
    provider.fail([Fault::UsageLimit(5 * 60 * 60)]);
    let team = world.serve().start(json!({}));

    eventually("the run waits", || team.run(1).state == RunState::Waiting);
    assert_eq!((team.run(1).limited_until.unwrap() - Utc::now()).num_hours(), 4);
    let mut show = world.kedalio();
    show.args(["teams", &team.run(1).team.to_string(), "--data"]).arg(&world.data);
    let shown = String::from_utf8(show.output().unwrap().stdout).unwrap();
    assert!(shown.contains("usage limit until"), "{shown}");

    world.shut_down_server();
    world.serve();
    eventually("the engine is back", || !world.processes().is_empty());
    assert_eq!(team.run(1).state, RunState::Waiting);
    world.post(&format!("/runs/{}/stop", team.id(1)), json!({}));
    let lead = team.end_of(1);
    assert_eq!((lead.state, lead.spent, provider.calls().len()), (RunState::Stopped, Usd::ZERO, 1));
}
