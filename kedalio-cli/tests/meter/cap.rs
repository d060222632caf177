//! Tests that four real agents, spending as fast as they can, stay within their cap.

use kedalio_core::{DelayCause, RunState, RunView, Usd};
use kedalio_testkit::e2e::{Account, EngineFixture, LEAD, Script, TeamHandle, eventually};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::fixture::{add_provider, check_ledger};
use crate::provider::{Fault, Provider};
use crate::usd;

const CLAUDE: &str = "claude-code";
const CODEX: &str = "codex";

/// A lead that starts three children, whose first responses wait for the returned token. All
/// four then work until their money is gone.
fn four_agents(
    env: &mut EngineFixture,
    lead: &str,
    children: [&str; 3],
) -> (Provider, CancellationToken) {
    env.project["engine"] = lead.into();
    env.project["other_engines"] = json!([if lead == CODEX { CLAUDE } else { CODEX }]);
    let all_live = CancellationToken::new();
    let endless = |script: Script| (0..100).fold(script, |script, _| script.bash("true"));
    let starts = children
        .into_iter()
        .fold(Script::new(), |script, engine| script.start("[child]", json!({ "engine": engine })));
    env.model.set_script(LEAD, endless(starts));
    env.model.set_script("child", endless(Script::new().pause(&all_live)));
    (add_provider(env), all_live)
}

fn run_out(team: &TeamHandle, provider: &Provider) -> RunView {
    let lead = team.end_of(1);
    assert_eq!(lead.state, RunState::OutOfBudget, "{:?}", lead.summary);
    for child in (2..=4).map(|number| team.end_of(number)) {
        assert_eq!(child.state, RunState::OutOfBudget, "{:?}", child.summary);
        assert!(Usd::ZERO < child.spent && child.spent <= child.budget.cost);
    }
    check_ledger(&lead, provider);
    lead
}

fn all_are_live(env: &EngineFixture) {
    eventually("three children are calling", || env.model.requests("child").len() >= 3);
}

/// Runs the team out of money, and returns how much of the cap stays unspent.
fn check(lead: &str, children: [&str; 3], cap: &str) -> Usd {
    check_on(Account::Key, lead, children, cap)
}

fn check_on(account: Account, lead: &str, children: [&str; 3], cap: &str) -> Usd {
    let mut env = EngineFixture::new().with_codex().with(account);
    let (provider, all_live) = four_agents(&mut env, lead, children);
    let team = env.serve().start(json!({ "budget": { "cost": cap } }));
    all_are_live(&env);
    all_live.cancel();

    let lead = run_out(&team, &provider);
    assert_eq!((lead.spent, lead.estimated), (provider.bill(), Usd::ZERO));
    let unspent = usd(cap).saturating_sub(lead.spent);
    println!("${unspent} of ${cap} stays unspent, after {} calls", provider.calls().len());
    unspent
}

#[test]
fn four_claude_code_agents_leave_less_than_a_tenth_of_ten_dollars() {
    assert!(check(CLAUDE, [CLAUDE; 3], "10") < usd("1"));
}

#[test]
fn four_agents_on_a_subscription_leave_less_than_a_tenth_of_ten_dollars() {
    assert!(check_on(Account::Subscription, CLAUDE, [CLAUDE; 3], "10") < usd("1"));
}

#[test]
fn four_codex_agents_stay_within_their_cap() {
    check(CODEX, [CODEX; 3], "10");
}

#[test]
fn a_tree_of_both_engines_leaves_less_than_a_tenth_of_ten_dollars() {
    assert!(check(CLAUDE, [CODEX, CLAUDE, CODEX], "10") < usd("1"));
}

#[test]
fn a_tree_stays_within_caps_that_leave_little_room() {
    check(CLAUDE, [CLAUDE; 3], "2.77");
    check(CLAUDE, [CODEX, CLAUDE, CLAUDE], "4.03");
}

#[test]
fn a_host_that_is_killed_in_mid_stream_loses_no_money_and_its_runs_go_on() {
    let mut env = EngineFixture::new().with_codex();
    let (provider, all_live) = four_agents(&mut env, CLAUDE, [CODEX, CLAUDE, CODEX]);
    env.serve_arguments.push("--no-host".into());
    let mut host = env.serve().join("north");
    let team = env.start(json!({ "budget": { "cost": "16" } }));
    all_are_live(&env);

    // The next response of each child, and of the lead if it has money, stops halfway.
    provider.fail(vec![Fault::Stalled(CancellationToken::new()); 3]);
    all_live.cancel();
    eventually("three streams are open", || provider.state().faults.is_empty());
    host.kill();
    let (bill, held) = (provider.bill(), team.run(1).held);
    assert!(held > Usd::ZERO && bill <= team.run(1).spent + held);

    host.restart(&env);
    let lead = run_out(&team, &provider);
    assert!(provider.bill() > bill, "the runs went on");
    assert!(Usd::ZERO < lead.estimated && lead.estimated <= held);
}

#[test]
fn the_calls_in_flight_on_a_host_that_never_returns_are_booked_as_estimates() {
    let mut env = EngineFixture::new();
    let provider = add_provider(&mut env);
    provider.fail([Fault::Stalled(CancellationToken::new())]);
    env.model.set_script(LEAD, Script::new());
    env.serve_arguments.push("--no-host".into());
    let mut host = env.serve().join("north");
    let team = env.start(json!({}));
    eventually("the stream is open", || provider.bill() > Usd::ZERO);

    host.kill();
    env.patch("/hosts/north", json!({ "lost_after": "1s" }));
    let lead = team.end_of(1);
    assert_eq!((lead.state, lead.estimated), (RunState::Lost, lead.spent));
    check_ledger(&lead, &provider);
}

#[test]
fn teams_of_both_engines_stop_at_a_daily_cap_and_go_on_when_it_is_raised() {
    let mut env = EngineFixture::new().with_codex();
    env.project["other_engines"] = json!([CLAUDE]);
    env.model.set_script(LEAD, (0..100).fold(Script::new(), |script, _| script.bash("true")));
    let provider = add_provider(&mut env);
    env.serve().patch("/caps", json!({ "daily": "6" }));
    let teams = [CLAUDE, CODEX, CLAUDE].map(|engine| env.start(json!({ "engine": engine })));
    let all_wait = || {
        let waits =
            |run: RunView| run.waiting_for.is_some_and(|it| it.cause == DelayCause::SpendingCap);
        let held = &env.get::<serde_json::Value>("/caps")["items"][0]["usage"]["held"];
        held == "0.00" && teams.iter().all(|team| waits(team.run(1)))
    };
    eventually("all wait at the cap", all_wait);
    assert!(usd("4") < provider.bill() && provider.bill() <= usd("6"), "{}", provider.bill());

    env.patch("/caps", json!({ "daily": "9" }));
    eventually("all wait at the new cap", || provider.bill() > usd("7") && all_wait());
    let report: serde_json::Value = env.get("/spend");
    assert!(provider.bill() <= usd("9"), "{}", provider.bill());
    assert_eq!(
        (&report["total"], report["models"].as_array().unwrap().len()),
        (&json!(provider.bill()), 2)
    );
}
