//! An agent's processes end with its run and with its host, and its work is kept.

use std::process::Command;

use kedalio_core::RunState;
use serde_json::json;

use crate::scripted_model::{LEAD, Script};
use crate::world::{Account, World, eventually, world};

/// Leaves commands of every kind running: in the background, detached, and deaf to SIGTERM.
const LINGER: &str = "sleep 600 & (setsid sleep 601 &); (trap '' TERM; exec sleep 602) & wait";

fn wait_for_the_sleepers(world: &World) {
    let sleeps = || world.processes().into_iter().filter(|it| it.command.starts_with("sleep"));
    eventually("three commands are running", || sleeps().count() == 3);
}

#[test]
fn stopping_a_branch_ends_its_processes_and_keeps_its_work() {
    World::of_each_user().for_each(check_stopping_a_branch);
}

fn check_stopping_a_branch(mut world: World) {
    let branch = json!({ "budget": { "agents": 2 } });
    world.model.cast(LEAD, Script::new().start("[child]", branch).until(1, "-2 ended as stopped"));
    world.model.cast("child", Script::new().write("plan", "p").start("[worker]", json!({})));
    let worker = Script::new()
        .bash("echo 1 >committed && git add . && git commit -m one && echo 2 >README.md")
        .write("untracked", "3")
        .bash(LINGER);
    world.model.cast("worker", worker);
    let team = world.serve().start(json!({}));
    let mut bystander = Command::new("sleep").arg("600").spawn().unwrap();
    wait_for_the_sleepers(&world);

    world.post(&format!("/runs/{}/stop", team.id(2)), json!({}));
    for stopped in [3, 2] {
        assert_eq!(team.end_of(stopped).state, RunState::Stopped);
        let tree = world.worktree(&team.id(stopped));
        assert!(!world.processes().iter().any(|it| it.cwd.starts_with(tree.parent().unwrap())));
        assert!(!tree.exists(), "a tree whose work is saved is deleted");
    }
    let untouched = bystander.try_wait().unwrap().is_none();
    bystander.kill().and_then(|()| bystander.wait()).unwrap();
    assert!(untouched);

    assert_eq!(team.file(2, "plan").unwrap(), "p");
    let work = ["committed", "README.md", "untracked"].map(|file| team.file(3, file).unwrap());
    assert_eq!(work, ["1", "2", "3"]);
    assert_eq!(team.end_of(1).state, RunState::Done);
}

#[test]
fn engines_and_their_commands_die_with_a_killed_host() {
    let worlds = |account| World::of_each_user().map(move |world| world.with(account));
    for mut world in [Account::Key, Account::Subscription].into_iter().flat_map(worlds) {
        world.model.cast(LEAD, Script::new().bash(LINGER).bash("true"));
        world.serve().start(json!({}));
        wait_for_the_sleepers(&world);

        world.kill_server();
        eventually("every process is gone", || world.processes().is_empty());
        assert_eq!(world.model.requests(LEAD).len(), 1, "nothing more is spent");
    }
}

#[test]
fn a_clean_shutdown_saves_the_work_and_the_next_host_goes_on() {
    let mut world = world!();
    let lead = Script::new().write("first", "1").bash(LINGER).write("second", "2");
    world.model.cast(LEAD, lead);
    let team = world.serve().start(json!({}));
    wait_for_the_sleepers(&world);

    world.shut_down_server();
    assert!(world.processes().is_empty());
    assert_eq!(team.file(1, "first").unwrap(), "1");

    world.serve();
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(team.file(1, "second").unwrap(), "2");
    assert_eq!(world.branches(), [team.id(1).branch()]);
}

#[test]
fn an_engine_that_crashes_fails_its_run_and_leaves_nothing_running() {
    let mut world = world!();
    let crash = "(setsid sleep 600 &); kill -9 $CLAUDE_PID; sleep 600";
    world.model.cast(LEAD, Script::new().write("draft", "d").bash(crash));
    let team = world.serve().start(json!({}));

    let lead = team.end_of(1);
    assert_eq!(lead.state, RunState::Failed);
    assert!(lead.summary.unwrap().starts_with("the engine ended by itself"));
    assert!(world.processes().is_empty());
    assert_eq!(team.file(1, "draft").unwrap(), "d");
}
