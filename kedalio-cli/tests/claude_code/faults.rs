//! Crashes, and things that are missing.

use std::fs;

use kedalio_core::{RunState, Usd};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::scripted_model::{LEAD, Script};
use crate::world::{Account, World, eventually, world};

#[test]
fn the_team_goes_on_after_the_server_is_killed_and_restarted() {
    let mut world = world!();
    let gate = CancellationToken::new();
    let parent = |brief, agents| {
        let child = json!({ "budget": { "agents": agents } });
        Script::new().start(brief, child).until(1, " ended as ").merge(0)
    };
    world.model.cast(LEAD, parent("[child]", 2));
    world.model.cast("child", parent("[worker]", 1));
    let worker = Script::new().bash("echo before >>log").pause(&gate).bash("echo after >>log");
    world.model.cast("worker", worker);
    let team = world.serve().start(json!({}));
    eventually("the worker thinks, and the others wait", || {
        world.model.requests("worker").len() == 2
            && [1, 2].iter().all(|run| team.run(*run).state == RunState::Waiting)
    });

    world.kill_server();
    eventually("the engines are gone", || world.processes().is_empty());
    gate.cancel();
    world.serve();

    let lead = team.end_of(1);
    assert_eq!((lead.state, lead.held), (RunState::Done, Usd::ZERO));
    assert_eq!(team.file(1, "log").unwrap(), "before\nafter", "no step is lost or taken twice");
    assert_eq!(world.branches().len(), 3);
    assert_eq!(world.model.latest("child").heard().matches("-3 ended as done").count(), 1);
    let answered = [LEAD, "child", "worker"].map(|role| world.model.requests(role).len() as u64);
    let billed = Usd::nanos((answered.iter().sum::<u64>() - 1) * 3_000_000);
    assert!(lead.estimated > Usd::ZERO, "the request that was cut off is not forgotten");
    assert_eq!(lead.spent, billed + lead.estimated);
}

#[test]
fn a_call_that_waits_when_the_server_is_killed_neither_runs_nor_costs() {
    for account in [Account::Key, Account::Subscription] {
        let mut world = world!().with(account);
        world.model.cast(LEAD, Script::new().bash("touch marker"));
        let team = world.serve().start(json!({ "delegation": {} }));
        world.owners_request();

        world.kill_server();
        eventually("the engine is gone", || world.processes().is_empty());
        assert!(!world.worktree(&team.id(1)).join("marker").exists());
        assert_eq!(world.model.requests(LEAD).len(), 1, "nothing more is spent");
    }
}

fn check_starts_nothing(mut world: World, remedy: &str) {
    world.serve();
    let refusal =
        world.try_post("/teams", json!({ "brief": "Work", "project": "app" })).unwrap_err();
    assert!(refusal.to_string().contains(remedy), "{refusal}");
    assert_eq!(world.get::<serde_json::Value>("/teams")["items"], json!([]));
    assert!(world.model.requests(LEAD).is_empty());
}

#[test]
fn a_missing_engine_starts_nothing() {
    let mut world = world!();
    world.engine = world.home.join("no-such-claude");
    check_starts_nothing(world, "npm install");
}

#[test]
fn a_missing_key_starts_nothing() {
    check_starts_nothing(world!().with(Account::None), "ANTHROPIC_API_KEY");
}

#[test]
fn a_key_that_the_provider_refuses_fails_the_run_at_no_cost() {
    let mut world = world!();
    world.model.cast(LEAD, Script::new().refuse_key());
    let lead = world.serve().start(json!({})).end_of(1);

    assert_eq!((lead.state, lead.spent), (RunState::Failed, Usd::ZERO));
    let summary = lead.summary.unwrap();
    assert!(summary.contains("ANTHROPIC_API_KEY"), "{summary}");
}

#[test]
fn a_tree_whose_work_cannot_be_saved_is_kept_and_flagged_until_it_can() {
    let mut world = world!();
    let gate = CancellationToken::new();
    world.model.cast(LEAD, Script::new().write("precious", "p").pause(&gate));
    let team = world.serve().start(json!({}));
    eventually("the lead has written", || world.model.requests(LEAD).len() == 2);

    fs::rename(&world.repository, world.home.join("moved")).unwrap();
    gate.cancel();
    let problem = team.end_of(1).problem.unwrap();
    let tree = world.worktree(&team.id(1));
    assert!(problem.ends_with(&format!("kept at {}", tree.display())), "{problem}");
    assert!(tree.join("precious").exists());

    fs::rename(world.home.join("moved"), &world.repository).unwrap();
    eventually("the tree is cleaned up", || !tree.exists());
    assert_eq!((team.file(1, "precious").as_deref(), team.run(1).problem), (Some("p"), None));
}
