//! Tests of crashes, and of a missing engine, key or repository.

use std::fs;

use kedalio_core::{RunState, Usd};
use kedalio_testkit::e2e::{Account, EngineFixture, LEAD, Script, assert_has, eventually};
use serde_json::json;
use tokio_util::sync::CancellationToken;

#[test]
fn the_team_goes_on_after_the_server_is_killed_and_restarted() {
    let mut env = EngineFixture::new();
    let gate = CancellationToken::new();
    let parent = |brief, agents| {
        let child = json!({ "budget": { "agents": agents } });
        Script::new().start(brief, child).until(1, " ended as ").merge(0)
    };
    env.model.set_script(LEAD, parent("[child]", 2));
    env.model.set_script("child", parent("[worker]", 1));
    let worker = Script::new().bash("echo before >>log").pause(&gate).bash("echo after >>log");
    env.model.set_script("worker", worker);
    let team = env.serve().start(json!({}));
    eventually("the worker thinks, and the others wait", || {
        env.model.requests("worker").len() == 2
            && [1, 2].iter().all(|run| team.run(*run).state == RunState::Waiting)
    });

    env.kill_server();
    eventually("the engines are gone", || env.processes().is_empty());
    gate.cancel();
    env.serve();

    let lead = team.end_of(1);
    assert_eq!((lead.state, lead.held), (RunState::Done, Usd::ZERO));
    assert_eq!(team.file(1, "log").unwrap(), "before\nafter", "no step is lost or taken twice");
    assert_eq!(env.branches().len(), 3);
    assert_eq!(env.model.latest("child").prompt().matches("-3 ended as done").count(), 1);
    let answered = [LEAD, "child", "worker"].map(|role| env.model.requests(role).len() as u64);
    let billed = Usd::nanos((answered.iter().sum::<u64>() - 1) * 3_000_000);
    assert!(lead.estimated > Usd::ZERO, "the request that was cut off is not forgotten");
    assert_eq!(lead.spent, billed + lead.estimated);
}

#[test]
fn a_call_that_waits_when_the_server_is_killed_neither_runs_nor_costs() {
    for account in [Account::Key, Account::Subscription] {
        let mut env = EngineFixture::new().with(account);
        let team = env.serve_lead(Script::new().bash("touch marker"), json!({ "delegation": {} }));
        env.owners_request();

        env.kill_server();
        eventually("the engine is gone", || env.processes().is_empty());
        assert!(!env.worktree(&team.id(1)).join("marker").exists());
        assert_eq!(env.model.requests(LEAD).len(), 1, "nothing more is spent");
    }
}

#[test]
fn a_missing_engine_starts_nothing() {
    let mut env = EngineFixture::new();
    env.engine = env.home.join("no-such-claude");
    env.check_starts_nothing("kedalio engines install claude-code");
}

#[test]
fn a_missing_key_starts_nothing() {
    EngineFixture::new().with(Account::None).check_starts_nothing("ANTHROPIC_API_KEY");
}

#[test]
fn a_key_that_the_provider_refuses_fails_the_run_at_no_cost() {
    let mut env = EngineFixture::new();
    let lead = env.serve_lead(Script::new().refuse_key(), json!({})).end_of(1);

    assert_eq!((lead.state, lead.spent), (RunState::Failed, Usd::ZERO));
    assert_has(&lead.summary.unwrap(), &["ANTHROPIC_API_KEY"]);
}

#[test]
fn a_tree_whose_work_cannot_be_saved_is_kept_and_flagged_until_it_can() {
    let mut env = EngineFixture::new();
    let gate = CancellationToken::new();
    let team = env.serve_lead(Script::new().write("precious", "p").pause(&gate), json!({}));
    eventually("the lead has written", || env.model.requests(LEAD).len() == 2);

    fs::rename(&env.repository, env.home.join("moved")).unwrap();
    gate.cancel();
    let problem = team.end_of(1).problem.unwrap();
    let tree = env.worktree(&team.id(1));
    assert!(problem.ends_with(&format!("kept at {}", tree.display())), "{problem}");
    assert!(tree.join("precious").exists());

    fs::rename(env.home.join("moved"), &env.repository).unwrap();
    eventually("the tree is cleaned up", || !tree.exists());
    assert_eq!((team.file(1, "precious").as_deref(), team.run(1).problem), (Some("p"), None));
}
