//! Tests of follow-ups, which resume a run later with the money that it left.

use kedalio_core::FollowUpState::{Cancelled, Missed, Queued, Scheduled, Started, Waiting};
use kedalio_core::RunState::{Done, Expired, OutOfBudget, Stopped, Working};

use kedalio_testkit::team::*;

fn schedule(world: &mut World, run: &RunId, after: &str) -> Result<FollowUpId, Refusal> {
    schedule_at(world, run, world.now + parse::<DurationSpec>(after), None)
}

fn schedule_at(
    world: &mut World,
    run: &RunId,
    at: Timestamp,
    key: Option<&str>,
) -> Result<FollowUpId, Refusal> {
    let (run, brief, key) = (run.clone(), "Look again".to_owned(), key.map(str::to_owned));
    match world.give(Command::FollowUp { run, brief, at, key })? {
        Reply::Scheduled(id) => Ok(id),
        other => panic!("a follow-up was answered with {other:?}"),
    }
}

fn cancel(world: &mut World, by: Actor, id: &FollowUpId) -> Result<Reply, Refusal> {
    world.give(Command::CancelFollowUp { by, follow_up: id.clone() })
}

fn state(world: &World, id: &FollowUpId) -> FollowUpState {
    world.team.follow_up(id).unwrap().state
}

fn reason(world: &World, id: &FollowUpId) -> String {
    world.team.follow_up(id).unwrap().reason.clone().unwrap()
}

/// A hosted lead that set these follow-ups and ended. Its host takes nothing more.
fn hosted_with<const N: usize>(afters: [&str; N]) -> (World, RunId, [FollowUpId; N]) {
    let (mut world, lead) =
        World::with(json!({"seat": {"engine": "claude-code", "metered": true}}));
    let (run, host) = (|| lead.clone(), || HOST.to_owned());
    world.give(Command::Claim { run: run(), host: host(), context: Context::new("/w") }).unwrap();
    let ids = afters.map(|after| schedule(&mut world, &lead, after).unwrap());
    world.finish(&lead);
    world.give(Command::Release { run: run(), host: host(), commit: None, problem: None }).unwrap();
    (world, lead, ids)
}

#[test]
fn it_reopens_the_team_on_what_was_left_and_no_more() {
    let (mut world, lead) = World::with(json!({"budget": {"deadline": "2h"}}));
    let child = world.child_on(&lead, json!({"cost": "4"}));
    world.spend(&child, "1");
    let id = schedule(&mut world, &child, "3d").unwrap();
    world.finish(&child);
    assert_eq!(world.available(&lead), usd("6"), "the $3 do not come back");
    world.finish(&lead);

    world.pass("3d");
    world.restart();
    assert_eq!((state(&world, &id), world.states([&lead, &child])), (Started, [Done, Working]));
    assert_eq!(world.run(&child).budget.deadline, world.now + parse::<DurationSpec>("2h"));
    let body = MessageBody::FollowUp { brief: "Look again".into(), available: usd("3") };
    assert_eq!(world.read(&child), [body]);
    assert_eq!(code(world.hold(&child, "a", "3.01")), "cost");
    world.hold(&child, "a", "3").unwrap();
    assert_eq!(world.team.view().runs.len(), 2);
    world.pass("2h");
    assert_eq!(world.state(&child), Expired);
}

#[test]
fn several_share_what_was_left_in_equal_parts() {
    let (mut world, lead) = World::new();
    world.spend(&lead, "1");
    let ids = ["1h", "2h", "3h"].map(|after| schedule(&mut world, &lead, after).unwrap());
    world.finish(&lead);

    world.pass("1h");
    assert_eq!(world.available(&lead), usd("3"));
    assert_eq!(code(world.try_child(&lead, json!({"budget": {"cost": "3.01"}}))), "cost");
    world.spend(&lead, "3");
    assert_eq!(world.state(&lead), OutOfBudget, "a cost booked afterwards ends it at its part");
    assert_eq!(code(world.resume(OWNER, &lead, json!({}))), "cost");
    world.pass("1h");
    world.restart();
    assert_eq!(world.available(&lead), usd("3"));
    world.spend(&lead, "1");
    world.finish(&lead);
    world.pass("1h");
    assert_eq!(world.available(&lead), usd("5"));
    assert_eq!(ids.map(|id| state(&world, &id)), [Started; 3]);
}

#[test]
fn an_ended_parent_passes_on_its_own_leftover_and_does_not_get_it_back() {
    let (mut world, lead) = World::new();
    let (middle, leaf) = world.branch(&lead);
    schedule(&mut world, &leaf, "1h").unwrap();
    world.spend(&middle, "0.5");
    world.finish(&leaf);
    world.finish(&middle);
    assert_eq!(world.available(&lead), usd("8.5"));
    world.pass("1h");
    assert_eq!([&lead, &leaf].map(|run| world.available(run)), [usd("8.5"), usd("1")]);
    world.finish(&leaf);
    assert_eq!(world.available(&lead), usd("9.5"));
}

#[test]
fn it_gets_back_only_the_agents_that_its_parent_still_has() {
    let (mut world, lead) = World::new();
    let child = world.child_on(&lead, json!({"agents": 10}));
    schedule(&mut world, &child, "1h").unwrap();
    world.finish(&child);
    world.child_on(&lead, json!({"agents": 16}));
    world.pass("1h");
    assert_eq!((world.state(&child), world.run(&child).budget.agents), (Working, 3));
}

#[test]
fn a_live_ancestor_keeps_its_own_deadline_and_does_not_take_the_follow_up_with_it() {
    let (mut world, lead) = World::with(json!({"budget": {"deadline": "2h"}}));
    let child = world.child(&lead);
    schedule(&mut world, &child, "1h").unwrap();
    world.finish(&child);
    world.pass("2h");
    assert_eq!(world.states([&lead, &child]), [Expired, Working]);
    world.restart();
}

#[test]
fn it_is_judged_by_the_rules_of_its_day() {
    let (mut world, lead) = World::with(json!({"delegation": {"allow": ["Bash(make:*)"]}}));
    schedule(&mut world, &lead, "1h").unwrap();
    world.finish(&lead);
    world.govern(json!({"restrictions": [{"deny": ["Bash(make deploy)"]}]}));
    world.pass("1h");
    let verdicts =
        ["make", "make deploy", "cargo test"].map(|command| world.verdict(&lead, command));
    assert_eq!(verdicts, [Verdict::Allow, Verdict::Deny, Verdict::Ask]);
}

#[test]
fn it_waits_within_its_grace_for_its_subtree_and_for_a_slot() {
    let (mut world, lead) = World::with(json!({"budget": {"concurrent": 2}}));
    let child = world.child(&lead);
    let [early, late] = ["10m", "1h"].map(|after| schedule(&mut world, &child, after).unwrap());
    world.pass("10m");
    assert_eq!([&early, &late].map(|id| state(&world, id)), [Waiting, Scheduled]);
    world.pass("1h");
    assert!(state(&world, &early) == Missed && reason(&world, &early).contains("still at work"));
    world.finish(&child);
    assert_eq!(state(&world, &late), Started);

    let crowded = schedule(&mut world, &child, "1m").unwrap();
    world.finish(&child);
    let other = world.child(&lead);
    world.pass("30m");
    assert!(reason(&world, &crowded).contains("no free slot"));
    world.finish(&other);
    assert_eq!(state(&world, &crowded), Started);
}

#[test]
fn the_earliest_takes_a_freed_slot_and_the_other_says_why_it_still_waits() {
    let (mut world, lead) = World::with(json!({"budget": {"concurrent": 2}}));
    let first = world.child(&lead);
    let early = schedule(&mut world, &first, "10m").unwrap();
    world.finish(&first);
    let second = world.child(&lead);
    let late = schedule(&mut world, &second, "20m").unwrap();
    world.pass("20m");
    assert!(reason(&world, &late).contains("still at work"));
    world.finish(&second);
    assert_eq!([&early, &late].map(|id| state(&world, id)), [Started, Waiting]);
    assert!(reason(&world, &late).contains("no free slot"));
}

#[test]
fn it_is_missed_with_a_reason_after_downtime_or_with_no_money() {
    let (mut world, lead) = World::new();
    let [slept, poor] = ["1h", "5h"].map(|after| schedule(&mut world, &lead, after).unwrap());
    world.spend(&lead, "10");
    world.now = world.now + parse::<DurationSpec>("3h");
    world.team.handle_timeout(world.now);
    world.pass("2h");
    assert_eq!([&slept, &poor].map(|id| state(&world, id)), [Missed; 2]);
    assert!(reason(&world, &slept).contains("down") && reason(&world, &poor).contains("no money"));
    assert_eq!((world.team.is_live(), world.team.poll_timeout()), (false, None));
}

#[test]
fn a_hosted_one_is_missed_when_no_host_takes_it() {
    let (mut world, _, [id]) = hosted_with(["1h"]);
    world.pass("1h");
    assert_eq!(state(&world, &id), Queued);
    world.pass("1h");
    assert_eq!((state(&world, &id), world.team.is_live()), (Missed, false));
    world.restart();
}

#[test]
fn a_queued_one_is_missed_with_its_lost_host_and_cancelled_by_a_stop() {
    let (mut world, lead, [first, second]) = hosted_with(["1h", "90m"]);
    world.pass("90m");
    world.give(Command::LoseHost).unwrap();
    assert_eq!([&first, &second].map(|id| state(&world, id)), [Missed, Queued]);
    assert_eq!(reason(&world, &first), "its run ended as lost in the queue");
    world.stop(OWNER, &lead).unwrap();
    assert_eq!(state(&world, &second), Cancelled);
}

#[test]
fn closing_the_assignment_cancels_all_that_have_not_started_and_lets_work_go_on() {
    let (mut world, lead) = World::new();
    let ids = ["1h", "2h"].map(|after| schedule(&mut world, &lead, after).unwrap());
    world.finish(&lead);
    world.pass("1h");
    assert!(world.team.has_follow_ups_ahead());
    world.give(Command::CloseFollowUps).unwrap();
    assert_eq!(ids.map(|id| state(&world, &id)), [Started, Cancelled]);
    assert_eq!((world.state(&lead), world.team.has_follow_ups_ahead()), (Working, false));

    let (mut world, lead, [queued]) = hosted_with(["1h"]);
    world.pass("1h");
    world.give(Command::CloseFollowUps).unwrap();
    assert_eq!((state(&world, &queued), world.state(&lead)), (Cancelled, Stopped));
}

#[test]
fn stopping_a_run_cancels_none_above_or_beside_it() {
    let (mut world, lead) = World::new();
    let [child, sibling] = [(); 2].map(|()| world.child(&lead));
    let ids = [&lead, &child, &sibling].map(|run| schedule(&mut world, run, "1h").unwrap());
    world.stop(OWNER, &child).unwrap();
    assert_eq!(ids.map(|id| state(&world, &id)), [Scheduled, Cancelled, Scheduled]);
}

#[test]
fn cancelling_or_stopping_gives_the_money_back() {
    let (mut world, lead) = World::new();
    let (middle, leaf) = world.branch(&lead);
    let sibling = world.child_on(&lead, json!({"cost": "1"}));
    let [first, second] = ["1h", "2h"].map(|after| schedule(&mut world, &leaf, after).unwrap());
    world.finish(&leaf);
    world.finish(&middle);
    assert_eq!(code(cancel(&mut world, by(&sibling), &first)), "forbidden");
    assert_eq!(code(cancel(&mut world, by(&middle), &first)), "ended");
    cancel(&mut world, by(&lead), &first).unwrap();
    world.unchanged(|world| cancel(world, OWNER, &first)).unwrap();
    assert_eq!(world.available(&lead), usd("8"));

    world.stop(OWNER, &middle).unwrap();
    assert_eq!((state(&world, &second), world.available(&lead)), (Cancelled, usd("9")));
    world.pass("3h");
    assert_eq!(world.state(&leaf), Done);
}

#[test]
fn the_sixth_in_a_day_and_one_beyond_thirty_days_are_refused() {
    let (mut world, lead) = World::with(json!({"budget": {"deadline": "3d"}}));
    let (now, far) =
        (world.now, world.now + parse::<DurationSpec>("30d") + parse::<DurationSpec>("1s"));
    let refusal = |world: &mut World, at| schedule_at(world, &lead, at, None).unwrap_err();
    assert!(refusal(&mut world, far).to_string().contains("at most 30 days"));
    assert!(refusal(&mut world, now).to_string().contains("has passed"));

    let child = world.child(&lead);
    let at = now + parse::<DurationSpec>("30d");
    let first = schedule_at(&mut world, &child, at, Some("k")).unwrap();
    assert_eq!(world.unchanged(|world| schedule_at(world, &child, at, Some("k"))).unwrap(), first);
    cancel(&mut world, OWNER, &first).unwrap();
    (0..4).for_each(|_| drop(schedule(&mut world, &lead, "9d").unwrap()));
    assert_eq!(code(schedule(&mut world, &child, "9d")), "follow_ups");
    world.pass("1d");
    schedule(&mut world, &child, "9d").unwrap();
}

#[test]
fn what_is_set_aside_below_an_ended_run_takes_no_more_than_that_runs_cost() {
    let (mut world, lead) = World::new();
    let (middle, leaf) = world.branch(&lead);
    schedule(&mut world, &leaf, "1h").unwrap();
    world.finish(&leaf);
    world.spend(&middle, "3.5");
    world.finish(&middle);
    assert_eq!(world.available(&lead), usd("6"));
    world.pass("1h");
    assert_eq!(code(world.hold(&leaf, "a", "0.51")), "cost");
    world.hold(&leaf, "a", "0.5").unwrap();
}

/// A lead that has two hours, its child that a follow-up gave three, and that one's child.
fn under_a_follow_up() -> (World, [RunId; 3]) {
    let (mut world, lead) = World::with(json!({"budget": {"deadline": "2h"}}));
    let (middle, leaf) = world.branch(&lead);
    schedule(&mut world, &middle, "1h").unwrap();
    world.finish(&leaf);
    world.finish(&middle);
    world.pass("1h");
    (world, [lead, middle, leaf])
}

#[test]
fn an_extension_does_not_reach_past_a_run_with_a_deadline_of_its_own() {
    let (mut world, runs) = under_a_follow_up();
    world.fund(OWNER, &runs[0], json!({"deadline": "1d"})).unwrap();
    let hours = runs.map(|run| (world.run(&run).budget.deadline - dawn()).num_hours());
    assert_eq!(hours, [25, 3, 2]);
    world.restart();
}

#[test]
fn a_stored_team_whose_extension_did_reach_past_one_still_loads() {
    let (mut world, [lead, _, leaf]) = under_a_follow_up();
    world.fund(OWNER, &lead, json!({"deadline": "1d"})).unwrap();
    let budget = Budget { deadline: world.run(&lead).budget.deadline, ..world.run(&leaf).budget };
    world.log.push(Event { at: world.now, kind: EventKind::BudgetChanged { run: leaf, budget } });
    through_json(&Team::replay(&world.log).unwrap());
}

#[test]
fn a_key_stands_for_one_brief_of_one_run() {
    let (mut world, lead) = World::new();
    let (child, at) = (world.child(&lead), world.now + parse::<DurationSpec>("1h"));
    for (run, key) in [(&lead, "a"), (&lead, "b"), (&child, "a"), (&lead, "a")] {
        schedule_at(&mut world, run, at, Some(key)).unwrap();
    }
    let runs: Vec<_> = world.team.follow_ups().iter().map(|follow_up| &follow_up.run).collect();
    assert_eq!(runs, [&lead, &lead, &child]);

    let other = Command::FollowUp { run: lead, brief: "Other".into(), at, key: Some("a".into()) };
    assert_eq!(code(world.give(other)), "conflict");
}
