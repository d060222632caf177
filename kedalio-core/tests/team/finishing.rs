//! Tests of a team's check, rework, and the fallback account.

use Verification::{CheckFailed, Unchecked, Verified};

use kedalio_testkit::team::*;

fn claim(world: &mut World, run: &RunId) {
    let context = Context::new("/srv/runs/a/work");
    world.give(Command::Claim { run: run.clone(), host: HOST.into(), context }).unwrap();
}

fn release(world: &mut World, run: &RunId) {
    world
        .give(Command::Release { run: run.clone(), host: HOST.into(), commit: None, problem: None })
        .unwrap();
}

fn checked_team() -> (World, RunId) {
    let seat = json!({"engine": "claude-code", "account": "main", "metered": true});
    let (mut world, lead) = World::with(json!({"seat": seat, "check": {"command": "make test"}}));
    claim(&mut world, &lead);
    (world, lead)
}

fn report(world: &mut World, run: &RunId, verification: Verification) {
    let result = Box::new(CheckResult { verification, ..CheckResult::default() });
    world.give(Command::Checked { run: run.clone(), host: HOST.into(), result }).unwrap();
}

fn hand_in(world: &mut World, run: &RunId, verification: Verification) {
    world.read(run);
    world.end_turn(run);
    world.restart();
    report(world, run, verification);
}

fn rework(world: &mut World, key: &str) -> Result<Reply, Refusal> {
    world.give(Command::Rework { keys: vec![key.into()], feedback: "CI is red".into() })
}

#[test]
fn a_failed_check_goes_back_three_times_and_counts_once_each_time() {
    let (mut world, lead) = checked_team();
    for _ in 0..3 {
        hand_in(&mut world, &lead, CheckFailed);
        world.unchanged(|world| report(world, &lead, Verified));
        assert!(matches!(world.read(&lead)[..], [MessageBody::CheckFailed { .. }]));
    }
    hand_in(&mut world, &lead, CheckFailed);
    release(&mut world, &lead);
    assert_eq!((world.state(&lead), world.team.verification()), (RunState::Failed, CheckFailed));

    world.resume(OWNER, &lead, json!({})).unwrap();
    assert_eq!(world.team.verification(), Unchecked);
}

#[test]
fn a_pass_counts_for_nothing_if_a_message_came_meanwhile() {
    let (mut world, lead) = checked_team();
    world.end_turn(&lead);
    world.send(OWNER, &lead, "Also do this").unwrap();
    report(&mut world, &lead, Verified);
    assert_eq!((world.state(&lead), world.team.verification()), (RunState::Working, Unchecked));
}

#[test]
fn nothing_but_the_check_verifies() {
    let (mut world, lead) = checked_team();
    hand_in(&mut world, &lead, Unchecked);
    assert_eq!(world.run(&lead).failure, Some(Failure::CheckNotRun));

    let (mut world, lead) = checked_team();
    world.end_turn(&lead);
    world
        .unchanged(|world| world.give(Command::ReportDelay { run: lead.clone(), delay: None }))
        .unwrap();
    world.finish(&lead);
    assert_eq!(world.team.verification(), Unchecked);
    let external = World::try_with(json!({"check": {"command": "make"}}), Governance::default());
    assert_eq!(code(external.map(drop)), "invalid");
}

#[test]
fn feedback_reopens_a_team_once_and_three_times_at_most_with_no_new_money() {
    let (mut world, lead) = checked_team();
    assert_eq!(code(rework(&mut world, "early")), "not_resumable");
    for key in ["a", "b", "c"] {
        world.spend(&lead, "1");
        hand_in(&mut world, &lead, Verified);
        release(&mut world, &lead);
        world.pass("3d");
        rework(&mut world, key).unwrap();
        world.unchanged(|world| rework(world, key)).unwrap();
        let budget = world.run(&lead).budget;
        assert_eq!((budget.cost, (budget.deadline - world.now).num_hours()), (usd("10"), 24));
        claim(&mut world, &lead);
    }
    hand_in(&mut world, &lead, Verified);
    release(&mut world, &lead);
    assert!(matches!(rework(&mut world, "d"), Err(Refusal::ReworkLimit { max: 3 })));
    assert_eq!((world.available(&lead), world.team.verification()), (usd("7"), Verified));
}

#[test]
fn a_run_moves_only_to_a_fallback_of_its_engine_that_is_cleared_for_its_data() {
    for (engine, cleared, account) in [
        ("codex", "internal", "main"),
        ("claude-code", "public", "main"),
        ("claude-code", "internal", "spare"),
    ] {
        let (mut world, lead) = checked_team();
        let fallback = json!({"engine": engine, "account": "spare", "metered": true});
        world.govern(json!({"fallback": fallback, "clearances": {"spare": cleared}}));
        let at_limit = |world: &mut World| {
            world.give(Command::UseFallback { run: lead.clone(), from: "main".into() })
        };
        at_limit(&mut world).unwrap();
        world.unchanged(at_limit).unwrap();
        assert_eq!(world.run(&lead).account.unwrap(), account);
    }
}
