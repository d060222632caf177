//! A call that a run's rules do not cover waits while its request climbs.

use kedalio_core::{Actor, Cause, Request, RunState};
use serde_json::{Value, json};

use crate::scripted_model::{LEAD, Script};
use crate::world::{Team, World, world};

/// A lead that may `touch`, and a child with no rules of its own that runs `command`.
fn ask(world: &mut World, command: &str, then: fn(Script) -> Script, mut settings: Value) -> Team {
    world.model.cast(LEAD, then(Script::new().start("[child]", json!({ "delegation": {} }))));
    world.model.cast("child", Script::new().bash(command));
    settings["delegation"] = json!({ "allow": ["Bash(touch:*)"] });
    world.serve().start(settings)
}

fn trail(request: &Request) -> Vec<(Actor, Cause)> {
    request.trail.iter().map(|step| (step.holder.clone(), step.cause)).collect()
}

#[test]
fn a_parent_allows_a_request_that_its_own_rules_cover() {
    let mut world = world!();
    let allow = |lead: Script| {
        lead.until(1, "- Request ").call_with(
            "mcp__kedalio__answer",
            |heard| json!({ "request": heard.last_request(), "answer": "allow" }),
        )
    };
    let team = ask(&mut world, "touch marker", allow, json!({}));

    assert_eq!(team.end_of(1).state, RunState::Done);
    assert!(team.file(2, "marker").is_some());
    let request: Request =
        world.get(&format!("/requests/{}", world.model.latest(LEAD).last_request()));
    assert_eq!(request.closing.unwrap().by, Some(Actor::Run(team.id(1))));
}

#[test]
fn a_request_beyond_the_parent_goes_to_the_owner() {
    let mut world = world!();
    let team = ask(&mut world, "cp README.md copy", |lead| lead, json!({}));

    let request = world.owners_request();
    assert_eq!(trail(&request), [(Actor::Owner, Cause::Opened)]);
    assert_eq!(request.trail[0].beyond, [team.id(1)]);
    assert!(!world.worktree(&team.id(2)).join("copy").exists(), "the call waits");
    world.answer(&request, json!({ "answer": "allow" }));
    team.end_of(1);
    assert!(team.file(2, "copy").is_some());
}

#[test]
fn a_request_that_the_parent_ignores_climbs_on_its_time_out() {
    let mut world = world!();
    let team = ask(&mut world, "touch marker", |lead| lead, json!({ "answer_within": "1s" }));

    let request = world.owners_request();
    let expected = [(Actor::Run(team.id(1)), Cause::Opened), (Actor::Owner, Cause::TimedOut)];
    assert_eq!(trail(&request), expected);
    world.answer(&request, json!({ "answer": "allow" }));
    team.end_of(1);
    assert!(team.file(2, "marker").is_some());
}

#[test]
fn a_denial_of_a_request_that_was_passed_up_wakes_the_child_with_its_note() {
    let mut world = world!();
    let pass_up = |lead: Script| {
        lead.until(1, "- Request ").call_with(
            "mcp__kedalio__pass_up",
            |heard| json!({ "request": heard.last_request(), "note": "not sure" }),
        )
    };
    let team = ask(&mut world, "touch marker", pass_up, json!({}));

    let request = world.owners_request();
    assert_eq!(request.trail[1].note.as_deref(), Some("not sure"));
    world.answer(&request, json!({ "answer": "deny", "note": "use the fixture" }));
    assert_eq!(team.end_of(2).state, RunState::Done);
    assert_eq!(team.file(2, "marker"), None);
    assert!(world.model.latest("child").heard().contains("was denied. Note: use the fixture"));
}

#[test]
fn a_request_that_nobody_answers_never_runs() {
    let mut world = world!();
    let patience = json!({ "answer_within": "1s", "owner_answer_within": "1s" });
    let team = ask(&mut world, "touch marker", |lead| lead, patience);

    assert_eq!(team.end_of(2).state, RunState::Done);
    assert_eq!(team.file(2, "marker"), None);
    assert!(world.model.latest("child").heard().contains("went unanswered"));
}
