//! Tests of subscriptions: their token passes through the meter, and their usage limits.

use chrono::Utc;
use kedalio_core::{RunState, Usd};
use kedalio_testkit::e2e::{
    Account, CommandOutcome, EngineFixture, LEAD, SECRET, Script, eventually,
};
use serde_json::json;

use crate::engines::spender;
use crate::fixture::{MeterFixture, add_provider, check_ledger};
use crate::provider::Fault;
use crate::usd;

#[test]
fn a_subscription_is_warned_and_stops_within_its_cap() {
    let mut env = EngineFixture::new().with(Account::Subscription);
    let lead = env.serve_lead(spender(), json!({ "budget": { "cost": "1" } })).end_of(1);

    assert_eq!(
        (lead.state, lead.spent, lead.estimated),
        (RunState::OutOfBudget, usd("1"), Usd::ZERO)
    );
    assert_eq!(env.model.latest(LEAD).prompt().matches("nearly spent: $").count(), 1);
    for request in env.model.requests(LEAD) {
        assert_eq!(request.headers["authorization"], format!("Bearer {SECRET}"));
        assert!(request.headers["anthropic-beta"].to_str().unwrap().contains("oauth-"));
        assert!(!request.headers.contains_key("x-api-key"));
    }
}

#[test]
fn a_subscriptions_meter_takes_its_token_and_no_other_credential() {
    let fixture = MeterFixture::for_subscription("10");
    let url = format!("{}/v1/messages", fixture.meter.as_ref().unwrap().url());
    let (own, other) = (format!("Bearer {SECRET}"), "Bearer another");
    let status = |headers: &[(&str, &str)]| {
        let request = fixture.http.post(&url).json(&fixture.hello(json!({})));
        let add = |request: reqwest::RequestBuilder, (name, value): &(&str, &str)| {
            request.header(*name, *value)
        };
        fixture.send(headers.iter().fold(request, add)).status
    };
    assert_eq!(status(&[]), 401);
    for another in [("authorization", other), ("x-api-key", "another"), ("cookie", "key=another")] {
        assert_eq!(status(&[another]), 401);
        assert_eq!(status(&[("authorization", &own), another]), 401);
    }
    assert!(fixture.provider.calls().is_empty());
    assert_eq!(status(&[("authorization", &own)]), 200);
    assert_eq!(fixture.settled().spent, fixture.provider.bill());
}

#[test]
fn a_run_on_an_api_key_starts_a_child_on_a_subscription() {
    let mut env = EngineFixture::new().with_codex().with(Account::Subscription);
    env.project["other_engines"] = json!(["claude-code"]);
    let provider = add_provider(&mut env);
    env.model.set_script("child", spender());
    let child = json!({ "engine": "claude-code", "budget": { "cost": "1" } });
    let team = env.serve_lead(Script::new().start("[child]", child), json!({}));

    let child = team.end_of(2);
    assert_eq!(child.account.as_deref(), Some("claude-subscription"));
    assert!(child.state == RunState::OutOfBudget && child.spent <= usd("1"), "{child:#?}");
    check_ledger(&team.end_of(1), &provider);
}

#[test]
fn a_token_that_the_provider_refuses_fails_the_run_at_no_cost() {
    let mut env = EngineFixture::new().with(Account::Subscription);
    let lead = env.serve_lead(Script::new().refuse_key(), json!({})).end_of(1);

    assert_eq!((lead.state, lead.spent), (RunState::Failed, Usd::ZERO));
    assert!(lead.summary.unwrap().contains("CLAUDE_CODE_OAUTH_TOKEN"));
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
    assert_eq!((lead.spent, lead.estimated), (provider.bill(), Usd::ZERO));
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
