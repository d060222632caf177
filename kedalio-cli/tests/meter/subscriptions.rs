//! Tests of subscriptions, which bypass the meter: booking at list price, and usage limits.

use chrono::Utc;
use kedalio_core::{RunState, Usd};
use kedalio_testkit::e2e::{Account, CommandOutcome, EngineFixture, LEAD, Script, eventually};
use serde_json::json;

use crate::engines::spender;
use crate::fixture::add_provider;
use crate::provider::Fault;
use crate::usd;

#[test]
fn a_subscription_is_booked_at_the_list_price_as_an_estimate_and_stops() {
    let mut env = EngineFixture::new().with(Account::Subscription);
    env.model.set_script(LEAD, spender().tokens(0, 1_000_000));
    let rates = json!({ "input": "1", "output": "5" });
    env.serve().post("/prices", json!({ "model": "claude-sonnet-5-6", "rates": rates }));

    let lead = env.start(json!({ "budget": { "cost": "3" } })).end_of(1);
    assert_eq!(
        (lead.state, lead.spent, lead.estimated),
        (RunState::OutOfBudget, usd("5"), usd("5"))
    );
    assert_eq!(env.model.requests(LEAD).len(), 1);
}

#[test]
fn a_subscription_is_warned_and_then_overshoots_by_less_than_one_response() {
    let mut env = EngineFixture::new().with(Account::Subscription);
    let lead = env.serve_lead(spender(), json!({ "budget": { "cost": "0.90" } })).end_of(1);

    assert_eq!((lead.state, lead.spent), (RunState::OutOfBudget, usd("1")));
    assert_eq!(env.model.requests(LEAD).len(), 4);
    assert_eq!(env.model.latest(LEAD).prompt().matches("nearly spent: $").count(), 1);
}

#[test]
fn at_its_usage_limit_a_run_waits_for_the_reset_and_goes_on() {
    let mut env = EngineFixture::new().with(Account::Subscription);
    let provider = add_provider(&mut env);
    env.model.set_script(LEAD, Script::new().write("after", "a"));
    provider.fail([Fault::UsageLimit(12)]);
    let team = env.serve().start(json!({}));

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
    let mut env = EngineFixture::new().with(Account::Subscription);
    let provider = add_provider(&mut env);
    provider.fail([Fault::UsageLimit(5 * 60 * 60)]);
    let team = env.serve().start(json!({}));

    eventually("the run waits", || team.run(1).state == RunState::Waiting);
    assert_eq!((team.run(1).limited_until.unwrap() - Utc::now()).num_hours(), 4);
    let shown = env.kedalio(&["teams", team.run(1).team.as_str()]).succeeds();
    assert!(shown.contains("usage limit until"), "{shown}");

    env.shut_down_server();
    env.serve();
    eventually("the engine is back", || !env.processes().is_empty());
    assert_eq!(team.run(1).state, RunState::Waiting);
    env.post(&format!("/runs/{}/stop", team.id(1)), json!({}));
    let lead = team.end_of(1);
    assert_eq!((lead.state, lead.spent, provider.calls().len()), (RunState::Stopped, Usd::ZERO, 1));
}
