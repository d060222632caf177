//! Tests that an agent's processes end with its run or its host, and that its work is kept.

use std::process::Command;

use kedalio_core::RunState;
use kedalio_testkit::e2e::{Account, EngineFixture, LEAD, Script, eventually};
use serde_json::json;

/// Leaves commands of every kind running: in the background, detached, and ignoring SIGTERM.
const LINGER: &str = "sleep 600 & (setsid sleep 601 &); (trap '' TERM; exec sleep 602) & wait";

fn wait_for_the_sleepers(env: &EngineFixture) {
    eventually("three commands are running", || env.sleep_count() == 3);
}

#[test]
fn stopping_a_branch_ends_its_processes_and_keeps_its_work() {
    EngineFixture::of_each_user().for_each(check_stopping_a_branch);
}

fn check_stopping_a_branch(mut env: EngineFixture) {
    let branch = json!({ "budget": { "agents": 2 } });
    env.model
        .set_script(LEAD, Script::new().start("[child]", branch).until(1, "-2 ended as stopped"));
    env.model.set_script("child", Script::new().write("plan", "p").start("[worker]", json!({})));
    let worker = Script::new()
        .bash("echo 1 >committed && git add . && git commit -m one && echo 2 >README.md")
        .write("untracked", "3")
        .bash(LINGER);
    env.model.set_script("worker", worker);
    let team = env.serve().start(json!({}));
    let mut bystander = Command::new("sleep").arg("600").spawn().unwrap();
    wait_for_the_sleepers(&env);

    env.post(&format!("/runs/{}/stop", team.id(2)), json!({}));
    for stopped in [3, 2] {
        assert_eq!(team.end_of(stopped).state, RunState::Stopped);
        let tree = env.worktree(&team.id(stopped));
        assert!(
            !env.processes().iter().any(|process| process.cwd.starts_with(tree.parent().unwrap()))
        );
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
    let worlds = |account| EngineFixture::of_each_user().map(move |env| env.with(account));
    for mut env in [Account::Key, Account::Subscription].into_iter().flat_map(worlds) {
        env.serve_lead(Script::new().bash(LINGER).bash("true"), json!({}));
        wait_for_the_sleepers(&env);

        env.kill_server();
        eventually("every process is gone", || env.processes().is_empty());
        assert_eq!(env.model.requests(LEAD).len(), 1, "nothing more is spent");
    }
}

#[test]
fn a_clean_shutdown_saves_the_work_and_the_next_host_goes_on() {
    let mut env = EngineFixture::new();
    let lead = Script::new().write("first", "1").bash(LINGER).write("second", "2");
    let team = env.serve_lead(lead, json!({}));
    wait_for_the_sleepers(&env);

    env.shut_down_server();
    assert!(env.processes().is_empty());
    assert_eq!(team.file(1, "first").unwrap(), "1");

    env.serve();
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(team.file(1, "second").unwrap(), "2");
    assert_eq!(env.branches(), [team.id(1).branch()]);
}

#[test]
fn an_engine_that_crashes_is_started_again_and_leaves_nothing_running() {
    let mut env = EngineFixture::new();
    let crash = "(setsid sleep 600 &); kill -9 $CLAUDE_PID; sleep 600";
    let team = env.serve_lead(Script::new().write("draft", "d").bash(crash), json!({}));

    let lead = team.end_of(1);
    assert_eq!(lead.state, RunState::Done, "{lead:?}");
    assert!(env.processes().is_empty());
    assert_eq!(team.file(1, "draft").unwrap(), "d");
}
