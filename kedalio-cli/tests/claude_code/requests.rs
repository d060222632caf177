//! Tests that a call beyond a run's rules waits while its request escalates.

use kedalio_core::{Actor, Cause, Request, RunState};
use kedalio_testkit::e2e::{EngineFixture, LEAD, Script, TeamHandle, eventually};
use serde_json::{Value, json};

/// A lead that may `touch`, and a child with no rules of its own that runs `command`.
fn ask(
    env: &mut EngineFixture,
    command: &str,
    then: fn(Script) -> Script,
    mut settings: Value,
) -> TeamHandle {
    env.model.set_script(LEAD, then(Script::new().start("[child]", json!({ "delegation": {} }))));
    env.model.set_script("child", Script::new().bash(command));
    settings["delegation"] = json!({ "allow": ["Bash(touch:*)"] });
    env.serve().start(settings)
}

fn trail(request: &Request) -> Vec<(Actor, Cause)> {
    request.trail.iter().map(|step| (step.holder.clone(), step.cause)).collect()
}

#[test]
fn a_parent_allows_a_request_that_its_own_rules_cover() {
    let mut env = EngineFixture::new();
    let allow = |lead: Script| {
        lead.until(1, "- Request ").call_with(
            "mcp__kedalio__answer",
            |conversation| json!({ "request": conversation.last_request(), "answer": "allow" }),
        )
    };
    let team = ask(&mut env, "touch marker", allow, json!({}));

    assert_eq!(team.end_of(1).state, RunState::Done);
    assert!(team.file(2, "marker").is_some());
    let request: Request = env.get(&format!("/requests/{}", env.model.latest(LEAD).last_request()));
    assert_eq!(request.resolution.unwrap().by, Some(Actor::Run(team.id(1))));
}

#[test]
fn a_request_beyond_the_parent_goes_to_the_owner() {
    let mut env = EngineFixture::new();
    let team = ask(&mut env, "cp README.md copy", |lead| lead, json!({}));

    let request = env.owners_request();
    assert_eq!(trail(&request), [(Actor::Owner, Cause::Opened)]);
    assert_eq!(request.trail[0].beyond, [team.id(1)]);
    assert!(!env.worktree(&team.id(2)).join("copy").exists(), "the call waits");
    env.answer(&request, json!({ "answer": "allow" }));
    team.end_of(1);
    assert!(team.file(2, "copy").is_some());
}

#[test]
fn a_request_that_the_parent_ignores_escalates_on_its_timeout() {
    let mut env = EngineFixture::new();
    let team = ask(&mut env, "touch marker", |lead| lead, json!({ "answer_within": "1s" }));

    let request = env.owners_request();
    let expected = [(Actor::Run(team.id(1)), Cause::Opened), (Actor::Owner, Cause::TimedOut)];
    assert_eq!(trail(&request), expected);
    env.answer(&request, json!({ "answer": "allow" }));
    team.end_of(1);
    assert!(team.file(2, "marker").is_some());
}

#[test]
fn a_denial_of_a_request_that_was_passed_up_wakes_the_child_with_its_note() {
    let mut env = EngineFixture::new();
    let pass_up = |lead: Script| {
        lead.until(1, "- Request ").call_with(
            "mcp__kedalio__pass_up",
            |conversation| json!({ "request": conversation.last_request(), "note": "not sure" }),
        )
    };
    let team = ask(&mut env, "touch marker", pass_up, json!({}));

    let request = env.owners_request();
    assert_eq!(request.trail[1].note.as_deref(), Some("not sure"));
    env.answer(&request, json!({ "answer": "deny", "note": "use the fixture" }));
    assert_eq!(team.end_of(2).state, RunState::Done);
    assert_eq!(team.file(2, "marker"), None);
    assert!(env.model.latest("child").prompt().contains("was denied. Note: use the fixture"));
}

#[test]
fn a_request_that_nobody_answers_never_runs() {
    let mut env = EngineFixture::new();
    let timeouts = json!({ "answer_within": "1s", "owner_answer_within": "1s" });
    let team = ask(&mut env, "touch marker", |lead| lead, timeouts);

    assert_eq!(team.end_of(2).state, RunState::Done);
    assert_eq!(team.file(2, "marker"), None);
    assert!(env.model.latest("child").prompt().contains("went unanswered"));
}

#[test]
fn an_agent_goes_on_while_the_owner_is_away_and_makes_its_call_once_after_a_restart() {
    let mut env = EngineFixture::new();
    let asked = "echo once | tee -a log";
    let lead = Script::new().bash(asked).bash("touch other").bash(asked);
    let lead = lead.until(1, "was allowed. The call has not run").bash(asked).bash(asked);
    let rules = json!({ "allow": ["Bash"], "ask": ["Bash(tee:*)"] });
    let team = env.serve_lead(lead, json!({ "delegation": rules, "defer_after": "1s" }));
    let rests = |env: &EngineFixture, model_calls| {
        env.model.requests(LEAD).len() >= model_calls && team.run(1).state == RunState::Waiting
    };

    let request = env.owners_request();
    eventually("it has nothing else to do", || rests(&env, 4));
    assert_eq!(env.model.latest(LEAD).prompt().matches("The request stays open").count(), 2);
    assert_eq!(env.get::<Value>("/requests")["items"].as_array().unwrap().len(), 1);
    let tree = env.worktree(&team.id(1));
    assert_eq!([tree.join("other").exists(), tree.join("log").exists()], [true, false]);

    env.kill_server();
    eventually("the engine is gone", || env.processes().is_empty());
    env.serve();
    eventually("it waits again", || rests(&env, 5));
    env.answer(&request, json!({ "answer": "allow" }));
    let second = env.owners_request();
    env.answer(&second, json!({ "answer": "deny" }));
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(team.file(1, "log").unwrap(), "once");
}
