//! Agents start agents, hear from them, and merge their work.

use std::fs;

use kedalio_core::RunState;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::scripted_model::{Conversation, LEAD, Script};
use crate::world::{eventually, world};

#[test]
fn a_lead_starts_two_children_and_wakes_to_merge_them() {
    let world = world!();
    fs::write(world.repository.join("README.md"), "not committed").unwrap();
    let before = world.git("status --short --branch");

    let run = world.kedalio().args(["run", "Greet the user", "--data"]).arg(&world.data).output();
    let run = run.unwrap();
    let said = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
    assert!(run.status.success(), "{said}");

    let [lead, children @ ..] = &world.branches()[..] else { panic!("no branch: {said}") };
    assert_eq!(children.len(), 2);
    for child in children {
        assert!(world.git(&format!("log -1 --format=%s {child}")).starts_with("Add the "));
        world.git(&format!("merge-base --is-ancestor {child} {lead}"));
    }
    let merged = world.git(&format!("diff --name-only dev {lead}"));
    assert_eq!(merged, "kedalio-demo/farewell.txt\nkedalio-demo/greeting.txt");
    assert!(said.contains(lead), "{said}");
    assert_eq!(world.git("status --short --branch"), before);
    assert!(world.processes().is_empty());
}

#[test]
fn a_child_starts_at_its_parents_commit_and_waiting_for_it_is_free() {
    let mut world = world!();
    let gate = CancellationToken::new();
    let lead = Script::new()
        .bash("echo api >api.txt && git add . && git commit -m api")
        .start("[child]", json!({}))
        .until(1, "ended as done")
        .merge(0);
    world.model.cast(LEAD, lead);
    world
        .model
        .cast("child", Script::new().pause(&gate).bash("echo more >>api.txt").say("Edited."));
    let team = world.serve().start(json!({}));

    eventually("the lead has ended its turn", || team.run(1).state == RunState::Waiting);
    gate.cancel();
    assert_eq!(team.end_of(1).summary.unwrap(), "Done.");
    assert_eq!(team.file(1, "api.txt").unwrap(), "api\nmore");
    assert_eq!(world.model.requests(LEAD).len(), 5, "three moves, the turn's end, and the last");
    assert_eq!(world.model.latest(LEAD).heard().matches("Edited.").count(), 1);
}

#[test]
fn a_child_started_by_the_owner_also_starts_at_its_parents_commit() {
    let mut world = world!();
    let gate = CancellationToken::new();
    let commit = "echo api >api.txt && git add . && git commit -m api";
    world.model.cast(LEAD, Script::new().bash(commit).pause(&gate));
    world.model.cast("child", Script::new().bash("cp api.txt copy"));
    let team = world.serve().start(json!({}));

    eventually("the lead has committed", || world.model.requests(LEAD).len() == 2);
    world.post(&format!("/runs/{}/children", team.id(1)), json!({ "brief": "[child]" }));
    team.end_of(2);
    assert_eq!(team.file(2, "copy").unwrap(), "api");
}

#[test]
fn a_parent_lists_messages_funds_and_stops_its_child() {
    let mut world = world!();
    let gate = CancellationToken::new();
    let about_the_child = |input: Value| {
        move |heard: &Conversation| {
            let mut input = input.clone();
            input["run"] = heard.children()[0].clone().into();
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
    world.model.cast(LEAD, lead);
    world
        .model
        .cast("child", Script::new().call("mcp__kedalio__wait", json!({})).bash("sleep 600"));
    let team = world.serve().start(json!({}));

    eventually("the child has read it", || {
        world.model.latest("child").heard().contains("Use tabs.")
    });
    gate.cancel();
    team.end_of(1);
    let child = team.run(2);
    assert_eq!((child.state, child.summary.unwrap()), (RunState::Stopped, "Enough.".into()));
    let heard = world.model.latest(LEAD).heard();
    for expected in
        [r#""cost":"1.50""#, "ended as stopped", "Nobody is left", r#""available":"9.9"#]
    {
        assert!(heard.contains(expected), "{expected} is not in {heard}");
    }
}

#[test]
fn a_busy_agent_hears_a_message_at_its_next_step_and_only_once() {
    let mut world = world!();
    let gate = CancellationToken::new();
    world.model.cast(LEAD, Script::new().pause(&gate).bash("true").bash("true"));
    let team = world.serve().start(json!({}));

    eventually("the lead is thinking", || world.model.requests(LEAD).len() == 1);
    world.post(&format!("/runs/{}/messages", team.id(1)), json!({ "text": "Mind the docs." }));
    gate.cancel();
    team.end_of(1);
    let times = |heard: &Conversation| heard.heard().matches("Mind the").count();
    assert_eq!(world.model.requests(LEAD).iter().map(times).collect::<Vec<_>>(), [0, 1, 1]);
}

#[test]
fn a_long_message_does_not_hide_the_one_behind_it() {
    let mut world = world!();
    let gate = CancellationToken::new();
    world.model.cast(LEAD, Script::new().pause(&gate).bash("true").bash("true").bash("true"));
    let team = world.serve().start(json!({}));

    eventually("the lead is thinking", || world.model.requests(LEAD).len() == 1);
    for text in ["x".repeat(20_000), "y".repeat(8_800) + " in full", "z".repeat(2_000) + " too"] {
        world.post(&format!("/runs/{}/messages", team.id(1)), json!({ "text": text }));
    }
    gate.cancel();
    team.end_of(1);
    let heard = world.model.latest(LEAD).heard();
    assert!(heard.contains("y in full") && heard.contains("z too"));
}

#[test]
fn a_turn_that_a_background_command_starts_is_not_cut_short() {
    let mut world = world!();
    let (child_gate, lead_gate) = (CancellationToken::new(), CancellationToken::new());
    let command = "until [ -e go ]; do sleep 0.05; done";
    let lead = Script::new()
        .start("[child]", json!({}))
        .call("Bash", json!({ "command": command, "run_in_background": true }))
        .until(1, "<status>completed")
        .pause(&lead_gate)
        .write("after", "a");
    world.model.cast(LEAD, lead);
    world.model.cast("child", Script::new().pause(&child_gate));
    let team = world.serve().start(json!({}));

    eventually("the lead rests", || team.run(1).state == RunState::Waiting);
    fs::write(world.worktree(&team.id(1)).join("go"), "").unwrap();
    eventually("the engine starts a turn", || world.model.requests(LEAD).len() == 4);
    child_gate.cancel();
    team.end_of(2);
    lead_gate.cancel();
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(team.file(1, "after").unwrap(), "a");
    assert_eq!(world.model.latest(LEAD).heard().matches("ended as done").count(), 1);
}
