//! Tests of finishing, stopping and expiring runs.

use RunState::{Done, Expired, Failed, Stopped, Waiting, Working};
use kedalio_core::limits::TEXT_BYTES_MAX;

use kedalio_testkit::team::*;

#[test]
fn a_finish_tells_the_parent_its_outcome_summary_and_spend() {
    let (mut world, lead) = World::new();
    let child = world.child(&lead);
    world.spend(&child, "0.10");
    world.pass("1m");
    world.end(&child, Outcome::Failed).unwrap();
    assert_eq!((world.state(&child), world.run(&child).ended_at), (Failed, Some(world.now)));
    let expected = "Run t-2 ended as failed, having spent $0.10. Its summary: \"Over\"";
    assert_eq!(
        world.read(&lead).iter().map(MessageBody::to_string).collect::<Vec<_>>(),
        [expected]
    );
}

#[test]
fn the_first_end_stands() {
    let (mut world, lead) = World::new();
    world.finish(&lead);
    world.unchanged(|world| world.end(&lead, Outcome::Done).and(world.stop(OWNER, &lead))).unwrap();
    assert_eq!(code(world.end(&lead, Outcome::Failed)), "ended");
    assert_eq!(world.state(&lead), Done);
}

#[test]
fn a_run_cannot_claim_an_end_that_others_give() {
    let (mut world, lead) = World::new();
    for outcome in [Outcome::Stopped, Outcome::Expired, Outcome::Lost] {
        assert_eq!(code(world.end(&lead, outcome)), "invalid");
    }
}

#[test]
fn a_summary_past_the_limit_ends_nothing() {
    let (mut world, lead) = World::new();
    let (run, summary) = (|| lead.clone(), || Some("x".repeat(TEXT_BYTES_MAX + 1)));
    let ends = [
        Command::Finish { run: run(), outcome: Outcome::Done, summary: summary() },
        Command::EndTurn { run: run(), summary: summary() },
        Command::Stop { by: OWNER, run: run(), summary: summary() },
    ];
    assert_eq!(ends.map(|end| code(world.give(end))), ["invalid"; 3]);
}

#[test]
fn the_owner_is_told_of_a_run_that_finishes_as_out_of_budget() {
    let (mut world, lead) = World::new();
    world.end(&lead, Outcome::OutOfBudget).unwrap();
    assert_eq!(world.exhausted(), [(lead, Limit::Cost)]);
}

#[test]
fn stopping_a_run_stops_everything_below_it_and_nothing_else() {
    let (mut world, lead) = World::new();
    let (middle, leaf) = world.branch(&lead);
    let sibling = world.child(&lead);
    for outside in [&lead, &sibling] {
        assert_eq!(code(world.stop(by(&middle), outside)), "forbidden");
    }
    world.stop(by(&lead), &middle).unwrap();
    let states = world.states([&lead, &middle, &leaf, &sibling]);
    assert_eq!(states, [Working, Stopped, Stopped, Working]);
    assert_eq!(world.run(&leaf).summary.unwrap(), "Stopped by t-1.");
}

#[test]
fn stopping_a_run_that_has_ended_still_stops_its_children() {
    let (mut world, lead) = World::new();
    let child = world.child(&lead);
    world.finish(&lead);
    world.stop(OWNER, &lead).unwrap();
    assert_eq!(world.states([&lead, &child]), [Done, Stopped]);
}

#[test]
fn a_run_may_stop_itself_and_say_so_twice() {
    let (mut world, lead) = World::new();
    world.stop(by(&lead), &lead).unwrap();
    world.unchanged(|world| world.stop(by(&lead), &lead)).unwrap();
    assert_eq!(world.state(&lead), Stopped);
}

#[test]
fn a_run_that_has_ended_can_do_nothing_more() {
    let (mut world, lead) = World::new();
    let child = world.child(&lead);
    world.finish(&lead);
    let codes = [
        code(world.try_child(&lead, json!({}))),
        code(world.hold(&lead, "h", "1")),
        code(world.try_call(&lead, ToolCall::new("c", Call::bash("ls")))),
        code(world.send(by(&lead), &child, "Hello")),
        code(world.fund(by(&lead), &child, json!({"cost": "1"}))),
        code(world.stop(by(&lead), &child)),
    ];
    assert_eq!(codes, ["ended"; 6]);
}

#[test]
fn the_children_of_a_failed_run_go_on_and_report_to_the_nearest_live_ancestor() {
    let (mut world, lead) = World::new();
    let (middle, leaf) = world.branch(&lead);
    world.end(&middle, Outcome::Failed).unwrap();
    assert_eq!(world.state(&leaf), Working);
    world.finish(&leaf);
    assert_eq!(world.results(&lead), [(middle, Outcome::Failed), (leaf, Outcome::Done)]);
}

#[test]
fn a_run_that_ran_out_keeps_its_unread_results_only_when_nobody_above_is_at_work() {
    let (mut world, lead) = World::new();
    let (middle, leaf) = world.branch(&lead);
    world.finish(&leaf);
    world.spend(&middle, "4");
    assert!(world.results(&lead).contains(&(leaf, Outcome::Done)));

    let (mut world, lead) = World::new();
    let (middle, leaf) = world.branch(&lead);
    world.finish(&leaf);
    world.pass("1d");
    world.resume(OWNER, &middle, json!({"deadline": "1h"})).unwrap();
    assert_eq!(world.results(&middle), [(leaf, Outcome::Done)]);
}

#[test]
fn the_team_ends_with_its_last_live_run_and_has_its_leads_outcome() {
    let (mut world, lead) = World::new();
    let child = world.child(&lead);
    world.end(&lead, Outcome::Failed).unwrap();
    assert_eq!((world.team.is_live(), world.team.view().state), (true, Working));
    world.finish(&child);
    assert_eq!((world.team.is_live(), world.team.view().state), (false, Failed));
    assert_eq!(world.team.poll_timeout(), None);
}

#[test]
fn a_turn_that_ends_with_live_children_waits_and_the_last_turn_is_done() {
    let (mut world, lead) = World::new();
    let child = world.child(&lead);
    world.end_turn(&lead);
    assert_eq!(world.state(&lead), Waiting);
    world.end_turn(&child);
    assert_eq!(world.states([&lead, &child]), [Working, Done]);

    world.unchanged(|world| world.end_turn(&lead));
    world.read(&lead);
    world.end_turn(&lead);
    assert_eq!((world.state(&lead), world.run(&lead).summary), (Done, Some("Rested".into())));
}

#[test]
fn a_deadline_ends_its_subtree_and_tells_the_parent_and_the_owner() {
    let (mut world, lead) = World::new();
    let middle = world.child_on(&lead, json!({"deadline": "1h", "agents": 2}));
    let leaf = world.child(&middle);
    world.pass("59m59s");
    assert_eq!(world.state(&leaf), Working);
    world.pass("1s");
    assert_eq!(world.states([&lead, &middle, &leaf]), [Working, Expired, Expired]);
    assert_eq!(world.exhausted(), [(middle.clone(), Limit::Deadline)]);
    assert_eq!(world.run(&leaf).summary.unwrap(), "The deadline limit of t-2 was reached.");
    assert_eq!(world.results(&lead), [middle, leaf].map(|run| (run, Outcome::Expired)));
}

#[test]
fn a_deadline_holds_before_its_timer_has_fired() {
    let (mut world, lead) = World::new();
    let request = world.ask(&lead, "make");
    world.now = world.run(&lead).budget.deadline;
    let expired = Err(Refusal::RunEnded { run: lead.clone(), outcome: Outcome::Expired });
    assert_eq!(world.hold(&lead, "h", "1"), expired);
    assert_eq!(world.answer(OWNER, &request, Answer::Allow), expired);
    assert_eq!(code(world.try_call(&lead, ToolCall::new("c", Call::bash("ls")))), "ended");
}
