//! Tests of agents that start children, exchange messages with them, and merge their work.

use std::fs;

use kedalio_core::RunState;
use kedalio_testkit::e2e::{Conversation, EngineFixture, LEAD, Script, assert_has, eventually};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

#[test]
fn a_lead_starts_two_children_and_wakes_to_merge_them() {
    let env = EngineFixture::new();
    fs::write(env.repository.join("README.md"), "not committed").unwrap();
    let before = env.git("status --short --branch");

    let run = env.kedalio(&["run", "Greet the user"]).output().unwrap();
    let output = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
    assert!(run.status.success(), "{output}");

    let [lead, children @ ..] = &env.branches()[..] else { panic!("no branch: {output}") };
    assert_eq!(children.len(), 2);
    for child in children {
        assert!(env.git(&format!("log -1 --format=%s {child}")).starts_with("Add the "));
        env.git(&format!("merge-base --is-ancestor {child} {lead}"));
    }
    let merged = env.git(&format!("diff --name-only dev {lead}"));
    assert_eq!(merged, "kedalio-demo/farewell.txt\nkedalio-demo/greeting.txt");
    assert!(output.contains(lead), "{output}");
    assert_eq!(env.git("status --short --branch"), before);
    assert!(env.processes().is_empty());
}

#[test]
fn a_child_starts_at_its_parents_commit_and_waiting_for_it_is_free() {
    let mut env = EngineFixture::new();
    let gate = CancellationToken::new();
    let lead = Script::new()
        .bash("echo api >api.txt && git add . && git commit -m api")
        .start("[child]", json!({}))
        .until(1, "ended as done")
        .merge(0);
    env.model.set_script(LEAD, lead);
    env.model
        .set_script("child", Script::new().pause(&gate).bash("echo more >>api.txt").say("Edited."));
    let team = env.serve().start(json!({}));

    eventually("the lead has ended its turn", || team.run(1).state == RunState::Waiting);
    gate.cancel();
    assert_eq!(team.end_of(1).summary.unwrap(), "Done.");
    assert_eq!(team.file(1, "api.txt").unwrap(), "api\nmore");
    assert_eq!(env.model.requests(LEAD).len(), 5, "three steps, the turn's end, and the last");
    assert_eq!(env.model.latest(LEAD).prompt().matches("Edited.").count(), 1);
}

#[test]
fn a_child_started_by_the_owner_also_starts_at_its_parents_commit() {
    let mut env = EngineFixture::new();
    let gate = CancellationToken::new();
    let commit = "echo api >api.txt && git add . && git commit -m api";
    env.model.set_script(LEAD, Script::new().bash(commit).pause(&gate));
    env.model.set_script("child", Script::new().bash("cp api.txt copy"));
    let team = env.serve().start(json!({}));

    eventually("the lead has committed", || env.model.requests(LEAD).len() == 2);
    env.post(&format!("/runs/{}/children", team.id(1)), json!({ "brief": "[child]" }));
    team.end_of(2);
    assert_eq!(team.file(2, "copy").unwrap(), "api");
}

#[test]
fn a_parent_lists_messages_funds_and_stops_its_child() {
    let mut env = EngineFixture::new();
    let gate = CancellationToken::new();
    let about_the_child = |input: Value| {
        move |conversation: &Conversation| {
            let mut input = input.clone();
            input["run"] = conversation.children()[0].clone().into();
            input
        }
    };
    let lead = Script::new()
        .start("[child]", json!({ "budget": { "cost": "1" } }))
        .call_with("mcp__kedalio__message", about_the_child(json!({ "text": "Use tabs." })))
        .call_with("mcp__kedalio__fund", about_the_child(json!({ "cost": "0.50" })))
        .call("mcp__kedalio__list", json!({}))
        .pause(&gate)
        .call_with("mcp__kedalio__stop", about_the_child(json!({ "reason": "Enough." })))
        .call("mcp__kedalio__wait", json!({}))
        .call("mcp__kedalio__wait", json!({}))
        .call("mcp__kedalio__budget", json!({}));
    env.model.set_script(LEAD, lead);
    env.model
        .set_script("child", Script::new().call("mcp__kedalio__wait", json!({})).bash("sleep 600"));
    let team = env.serve().start(json!({}));

    eventually("the child has read it", || {
        env.model.latest("child").prompt().contains("Use tabs.")
    });
    gate.cancel();
    team.end_of(1);
    let child = team.run(2);
    assert_eq!((child.state, child.summary.unwrap()), (RunState::Stopped, "Enough.".into()));
    let prompt = env.model.latest(LEAD).prompt();
    assert_has(
        &prompt,
        &[r#""cost":"1.50""#, "ended as stopped", "Nobody is left", r#""available":"9.9"#],
    );
}

#[test]
fn a_busy_agent_gets_a_message_at_its_next_step_and_only_once() {
    let mut env = EngineFixture::new();
    let gate = CancellationToken::new();
    let team = env.serve_lead(Script::new().pause(&gate).bash("true").bash("true"), json!({}));

    eventually("the lead is thinking", || env.model.requests(LEAD).len() == 1);
    env.post(&format!("/runs/{}/messages", team.id(1)), json!({ "text": "Mind the docs." }));
    gate.cancel();
    team.end_of(1);
    let times = |conversation: &Conversation| conversation.prompt().matches("Mind the").count();
    assert_eq!(env.model.requests(LEAD).iter().map(times).collect::<Vec<_>>(), [0, 1, 1]);
}

#[test]
fn a_long_message_does_not_hide_the_one_behind_it() {
    let mut env = EngineFixture::new();
    let gate = CancellationToken::new();
    env.model.set_script(LEAD, Script::new().pause(&gate).bash("true").bash("true").bash("true"));
    let team = env.serve().start(json!({}));

    eventually("the lead is thinking", || env.model.requests(LEAD).len() == 1);
    for text in ["x".repeat(20_000), "y".repeat(8_800) + " in full", "z".repeat(2_000) + " too"] {
        env.post(&format!("/runs/{}/messages", team.id(1)), json!({ "text": text }));
    }
    gate.cancel();
    team.end_of(1);
    let prompt = env.model.latest(LEAD).prompt();
    assert!(prompt.contains("y in full") && prompt.contains("z too"));
}

#[test]
fn a_turn_that_a_background_command_starts_is_not_cut_short() {
    let mut env = EngineFixture::new();
    let (child_gate, lead_gate) = (CancellationToken::new(), CancellationToken::new());
    let command = "until [ -e go ]; do sleep 0.05; done";
    let lead = Script::new()
        .start("[child]", json!({}))
        .call("Bash", json!({ "command": command, "run_in_background": true }))
        .until(1, "<status>completed")
        .pause(&lead_gate)
        .write("after", "a");
    env.model.set_script(LEAD, lead);
    env.model.set_script("child", Script::new().pause(&child_gate));
    let team = env.serve().start(json!({}));

    eventually("the lead has ended its turn", || team.run(1).state == RunState::Waiting);
    fs::write(env.worktree(&team.id(1)).join("go"), "").unwrap();
    eventually("the engine starts a turn", || env.model.requests(LEAD).len() == 4);
    child_gate.cancel();
    team.end_of(2);
    lead_gate.cancel();
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(team.file(1, "after").unwrap(), "a");
    assert_eq!(env.model.latest(LEAD).prompt().matches("ended as done").count(), 1);
}
