//! Tests that both real engines outlast outside faults, at no cost.

use kedalio_core::{DelayCause, RunState, Usd};
use kedalio_testkit::e2e::{
    Account, CommandOutcome, EngineFixture, LEAD, SECRET, Script, TeamHandle, assert_has,
    eventually,
};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::fixture::add_provider;
use crate::link::Link;
use crate::provider::{Fault, Provider};

/// Longer than the meter keeps a request open, so that the engine's turn ends.
const LONG: u64 = 50;

fn both_engines() -> (EngineFixture, Provider) {
    let mut env = EngineFixture::new().with_codex();
    env.project["other_engines"] = json!(["claude-code"]);
    let provider = add_provider(&mut env);
    env.model.set_script(LEAD, Script::new().bash("echo once >>log"));
    (env, provider)
}

fn start_both(env: &EngineFixture) -> [TeamHandle; 2] {
    ["claude-code", "codex"].map(|engine| env.start(json!({ "engine": engine })))
}

#[track_caller]
fn check_waits_for(teams: &[TeamHandle], cause: DelayCause) {
    for team in teams {
        eventually("it shows what it waits for", || {
            let run = team.run(1);
            run.state == RunState::Waiting && run.waiting_for.is_some_and(|it| it.cause == cause)
        });
    }
}

#[track_caller]
fn check_done_at_no_extra_cost(teams: &[TeamHandle], provider: &Provider) {
    let mut spent = Usd::ZERO;
    for team in teams {
        let lead = team.end_of(1);
        assert_eq!((lead.state, lead.estimated), (RunState::Done, Usd::ZERO), "{lead:#?}");
        assert_eq!(team.file(1, "log").unwrap(), "once");
        spent += lead.spent;
    }
    assert_eq!(spent, provider.bill());
}

fn check_outlasts(seconds: u64, fault: Fault, cause: DelayCause) {
    let (mut env, provider) = both_engines();
    env.serve();
    provider.fail_for(3_600, fault.clone());
    let teams = start_both(&env);
    check_waits_for(&teams, cause);
    provider.fail_for(seconds, fault);
    check_done_at_no_extra_cost(&teams, &provider);
}

#[test]
fn six_seconds_of_an_edges_errors_cost_nothing() {
    check_outlasts(6, Fault::Edge(503, "no healthy upstream"), DelayCause::Overloaded);
    check_outlasts(6, Fault::Edge(502, "upstream connect error"), DelayCause::Overloaded);
}

#[test]
fn a_rate_limit_with_a_long_pause_is_waited_out() {
    check_outlasts(0, Fault::RateLimit(LONG), DelayCause::RateLimited);
}

#[test]
fn a_long_overload_is_waited_out() {
    check_outlasts(LONG, Fault::Status(500), DelayCause::Overloaded);
}

#[test]
fn an_overload_within_the_stream_is_waited_out() {
    check_outlasts(2, Fault::Overloaded, DelayCause::Overloaded);
}

#[test]
fn a_lost_network_is_waited_out_and_shown() {
    let (mut env, provider) = both_engines();
    let mut link = Link::before(&mut env, &provider);
    let teams = start_both(env.serve());
    check_waits_for(&teams, DelayCause::Network);
    let shown = env.kedalio(&["teams", teams[0].run(1).team.as_str()]).succeeds();
    assert_has(&shown, &["waiting", "for the network"]);
    link.connect(&env);
    check_done_at_no_extra_cost(&teams, &provider);
}

#[test]
fn an_outage_ends_with_the_deadline_and_the_run_can_be_resumed() {
    let (mut env, provider) = both_engines();
    provider.fail_for(3_600, Fault::Status(500));
    let team = env.serve().start(json!({ "budget": { "deadline": "8s" } }));
    assert_eq!((team.end_of(1).state, team.run(1).spent), (RunState::Expired, Usd::ZERO));
    provider.fail_for(0, Fault::Status(500));
    env.post(&format!("/runs/{}/resume", team.id(1)), json!({ "deadline": "1h" }));
    check_done_at_no_extra_cost(&[team], &provider);
}

#[test]
fn an_engine_that_is_killed_is_started_again_with_its_conversation() {
    let (mut env, provider) = both_engines();
    env.model.set_script(LEAD, Script::new().bash("echo once >>log; sleep 500"));
    let teams = start_both(env.serve());
    eventually("both commands run", || env.sleep_count() == 2);
    assert!(teams.iter().all(|team| env.kill_engine(&team.id(1))));
    check_done_at_no_extra_cost(&teams, &provider);
}

#[test]
fn an_engine_that_keeps_dying_fails_its_run_which_can_be_resumed() {
    let (mut env, gate) = (EngineFixture::new(), CancellationToken::new());
    let team = env.serve_lead(Script::new().pause(&gate), json!({}));
    eventually("the run fails", || {
        env.kill_engine(&team.id(1));
        team.run(1).state == RunState::Failed
    });
    gate.cancel();
    env.post(&format!("/runs/{}/resume", team.id(1)), json!({}));
    assert_eq!(team.end_of(1).state, RunState::Done);
}

#[test]
fn at_a_usage_limit_a_run_goes_on_with_the_fallback_account() {
    let mut env = EngineFixture::new().with(Account::Subscription);
    let provider = add_provider(&mut env);
    env.project["accounts"] = json!(["claude-subscription"]);
    env.project["fallback_account"] = "spare".into();
    env.model.set_script(LEAD, Script::new().bash("echo once >>log"));
    provider.fail([Fault::UsageLimit(5 * 60 * 60)]);
    env.serve()
        .post("/accounts", json!({ "name": "spare", "engine": "claude-code", "key": "spare-key" }));
    let teams = [env.start(json!({}))];
    check_done_at_no_extra_cost(&teams, &provider);

    assert_eq!(teams[0].run(1).account.unwrap(), "spare");
    assert_eq!(provider.calls()[0].headers["authorization"], format!("Bearer {SECRET}"));
    assert_eq!(provider.latest().headers["x-api-key"], "spare-key");
    assert_has(&env.kedalio(&["journal"]).succeeds(), &["goes on with the account spare"]);
}
