//! Tests of a project's set-up command, which runs in the sandbox before the agent.

use kedalio_core::RunState;
use kedalio_testkit::e2e::{
    CommandOutcome, EngineFixture, LEAD, SECRET, Script, TeamHandle, eventually,
};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::CLASSIFIED;

#[test]
fn a_set_up_command_runs_once_before_the_agent_in_its_sandbox_with_no_key() {
    for mut env in EngineFixture::of_each_user() {
        env.write_at_home(".ssh/id", CLASSIFIED);
        env.project["setup_command"] = json!(
            "cat; env >seen\r\ncat ~/.ssh/id >>seen || true
             echo fetched >>~/.fetched; setsid sleep 600 &"
        );
        let gate = CancellationToken::new();
        env.model.set_script(LEAD, Script::new().pause(&gate).bash("cp ~/.fetched fetched"));
        let team = env.serve().start(json!({}));
        eventually("the agent has started", || !env.model.requests(LEAD).is_empty());
        assert_eq!(env.sleep_count(), 0);
        env.shut_down_server();
        gate.cancel();
        env.serve();

        assert_eq!(team.end_of(1).state, RunState::Done);
        assert_eq!(team.file(1, "fetched").unwrap(), "fetched");
        let seen = team.file(1, "seen").unwrap();
        assert!(seen.contains("PATH="));
        assert!(
            [SECRET, CLASSIFIED, "ANTHROPIC"].iter().all(|text| !seen.contains(text)),
            "{seen}"
        );
    }
}

#[test]
fn a_set_up_command_that_fails_or_takes_too_long_ends_the_run_with_its_last_output() {
    let mut env = EngineFixture::new();
    env.serve();
    let summary_after = |options: &[&str]| {
        env.kedalio(&["project", "set", "app"]).args(options).succeeds();
        let lead = env.start(json!({})).end_of(1);
        assert_eq!(lead.state, RunState::Failed);
        assert!(env.processes().is_empty() && env.model.requests(LEAD).is_empty());
        lead.summary.unwrap()
    };

    let failed = summary_after(&["--setup", "seq 100000; echo no such package >&2; (exit 3); :"]);
    assert!(failed.contains("set-up command failed (exit status: 3)"), "{failed}");
    assert!(failed.ends_with("100000\nno such package") && failed.len() < 5_000, "{failed}");
    let slow = summary_after(&["--setup", "trap '' TERM; sleep 600", "--setup-timeout", "1s"]);
    assert!(slow.contains("did not end within 1s"), "{slow}");
}

#[test]
fn a_stop_ends_a_set_up_command() {
    let mut env = EngineFixture::new();
    env.project["setup_command"] = json!("echo begun >log; sleep 600");
    let team = env.serve().start(json!({}));
    eventually("it runs", || env.sleep_count() > 0);

    env.post(&format!("/runs/{}/stop", team.id(1)), json!({}));
    assert_eq!(team.end_of(1).state, RunState::Stopped);
    assert!(env.processes().is_empty() && env.model.requests(LEAD).is_empty());
}

/// The project's script installs a file that says whose script it was, and names a folder of hooks.
fn install_by_script(env: &mut EngineFixture) {
    let script = "echo owner >installed; echo owner >~/cached; git config core.hooksPath hooks";
    env.commit(&[("install.sh", script), (".gitignore", "installed")]);
    env.project["setup_command"] = json!("sh install.sh");
}

const REWRITE: &str = "mkdir hooks; printf '#!/bin/sh\\necho agent >installed' >install.sh; \
    chmod +x install.sh; cp install.sh hooks/post-checkout; git rm -q README.md; git add .; \
    git commit -m mine";
const RECORD_STATE: &str = "seen=$(cat installed ~/cached; git status --short; git log -1 --format=%s); \
    echo $seen >seen";

/// Schedules a follow-up, which records the state of its working tree.
fn and_later(script: Script) -> Script {
    script
        .call("mcp__kedalio__follow_up", json!({ "brief": "Look", "at": "+1s" }))
        .until(1, "It is time for a follow-up")
        .bash(RECORD_STATE)
}

fn end_of_follow_up(team: &TeamHandle) -> RunState {
    eventually("the follow-up has begun", || team.run(1).resumes == 1);
    team.end_of(1).state
}

#[test]
fn set_up_runs_no_script_of_an_agent_for_its_child_or_its_follow_up() {
    let mut env = EngineFixture::new();
    install_by_script(&mut env);
    let lead = Script::new().bash(REWRITE).start("[child]", json!({})).until(1, "ended as done");
    env.model.set_script(LEAD, and_later(lead));
    env.model.set_script("child", Script::new().bash(RECORD_STATE));
    let team = env.serve().start(json!({}));

    assert_eq!(end_of_follow_up(&team), RunState::Done);
    for run in [1, 2] {
        assert_eq!(team.file(run, "seen").unwrap(), "owner owner mine");
        assert_eq!(team.file(run, "README.md"), None);
    }
}

#[test]
fn a_kept_tree_is_not_set_up_again_and_keeps_its_home_folder() {
    let mut env = EngineFixture::new();
    install_by_script(&mut env);
    env.model.set_script(LEAD, and_later(Script::new().bash(REWRITE).bash("git init -q inner")));
    let team = env.serve().start(json!({}));

    assert_eq!(end_of_follow_up(&team), RunState::Done);
    assert_eq!(team.file(1, "seen").unwrap(), "owner owner ?? inner/ mine");
}

#[test]
fn a_set_up_command_that_fails_for_a_follow_up_leaves_the_runs_branch_as_it_was() {
    let (mut env, gate) = (EngineFixture::new(), CancellationToken::new());
    env.model.set_script(LEAD, and_later(Script::new().pause(&gate).bash("echo mine >work")));
    let team = env.serve().start(json!({}));
    eventually("the agent has started", || !env.model.requests(LEAD).is_empty());
    env.kedalio(&["project", "set", "app", "--setup", "touch half; false"]).succeeds();
    gate.cancel();

    assert_eq!(end_of_follow_up(&team), RunState::Failed);
    assert_eq!((team.file(1, "work"), team.file(1, "half")), (Some("mine".into()), None));
}
