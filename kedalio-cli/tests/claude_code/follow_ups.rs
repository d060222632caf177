//! Tests of an agent that schedules a follow-up for itself.

use kedalio_api::Items;
use kedalio_core::{FollowUp, FollowUpState, RunState, Usd};
use kedalio_testkit::e2e::{EngineFixture, LEAD, Script, eventually};
use serde_json::json;

fn follow_up(script: Script, at: &str) -> Script {
    script.call("mcp__kedalio__follow_up", json!({ "brief": "Check the deployment", "at": at }))
}

#[test]
fn a_follow_up_goes_on_from_the_last_commit_with_its_part_of_what_was_left() {
    let mut env = EngineFixture::new();
    let mut script = Script::new().bash("echo first >>log");
    for at in ["+9d", "+9d", "+9d", "+9d", "+1s", "+9d"] {
        script = follow_up(script, at);
    }
    let script = script.until(1, "It is time for a follow-up").bash("echo second >>log");
    let team = env.serve_lead(script, json!({ "budget": { "cost": "10" } }));

    eventually("the follow-up has ended", || {
        let lead = team.run(1);
        (lead.resumes, lead.state) == (1, RunState::Done)
    });
    assert_eq!(team.file(1, "log").unwrap(), "first\nsecond");
    let prompt = env.model.latest(LEAD).prompt();
    assert!(prompt.contains("has scheduled 5 follow-ups in 24 hours"), "the sixth is refused");
    assert!(!prompt.contains("You were interrupted"));

    let (_, available) = prompt.split_once("that you scheduled, with $").unwrap();
    let available: Usd = available.split(' ').next().unwrap().parse().unwrap();
    let before_it = Usd::nanos(8 * 3_000_000);
    assert_eq!(available, Usd::dollars(10).saturating_sub(before_it) / 5);
    let listed: Items<FollowUp> = env.get("/follow-ups");
    let states: Vec<_> = listed.items.iter().map(|follow_up| follow_up.state).collect();
    assert_eq!(
        states,
        [[FollowUpState::Scheduled; 4].as_slice(), &[FollowUpState::Started]].concat()
    );
}
