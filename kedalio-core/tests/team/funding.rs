//! Tests of raising a run's cost or deadline, and of resuming it.

use RunState::{Expired, OutOfBudget, Working};

use kedalio_testkit::team::*;

fn costs<const N: usize>(world: &World, runs: [&RunId; N]) -> [Usd; N] {
    runs.map(|run| world.run(run).budget.cost)
}

#[test]
fn an_ancestor_funds_from_what_it_has_available() {
    let (mut world, lead) = World::new();
    let (middle, leaf) = world.branch(&lead);
    assert_eq!(code(world.fund(by(&lead), &leaf, json!({"cost": "6.01"}))), "cost");
    world.fund(by(&lead), &leaf, json!({"cost": "2"})).unwrap();
    assert_eq!(costs(&world, [&lead, &middle, &leaf]), ["10", "6", "3"].map(usd));
    assert_eq!([&lead, &middle].map(|run| world.available(run)), ["4", "3"].map(usd));
}

#[test]
fn the_owners_funding_is_new_money_all_the_way_up() {
    let (mut world, lead) = World::new();
    let (middle, leaf) = world.branch(&lead);
    world.fund(OWNER, &leaf, json!({"cost": "20"})).unwrap();
    assert_eq!(costs(&world, [&lead, &middle, &leaf]), ["30", "24", "21"].map(usd));
    assert_eq!(world.available(&lead), usd("6"));
}

#[test]
fn a_run_funds_neither_itself_nor_upward_nor_sideways_and_gives_no_time() {
    let (mut world, lead) = World::new();
    let (middle, leaf) = world.branch(&lead);
    let sibling = world.child(&lead);
    for run in [&middle, &lead, &sibling] {
        assert_eq!(code(world.fund(by(&middle), run, json!({"cost": "1"}))), "forbidden");
    }
    assert_eq!(code(world.fund(by(&middle), &leaf, json!({"deadline": "2d"}))), "forbidden");
}

#[test]
fn funding_that_could_do_nothing_is_refused() {
    let (mut world, lead) = World::new();
    let child = world.child(&lead);
    for nothing in [json!({}), json!({"cost": "0"}), json!({"deadline": "1h"})] {
        assert_eq!(code(world.fund(OWNER, &child, nothing)), "invalid");
    }
    world.finish(&child);
    assert_eq!(code(world.fund(OWNER, &child, json!({"cost": "1"}))), "ended");
}

#[test]
fn repeated_funding_is_given_once() {
    let (mut world, lead) = World::new();
    for _ in 0..2 {
        world.fund(OWNER, &lead, json!({"cost": "1", "key": "k"})).unwrap();
    }
    assert_eq!(code(world.fund(OWNER, &lead, json!({"cost": "2", "key": "k"}))), "conflict");
    assert_eq!(world.available(&lead), usd("11"));
}

#[test]
fn funding_wakes_a_run_that_waits_for_money() {
    let (mut world, lead) = World::new();
    world.child_on(&lead, json!({"cost": "9"}));
    world.await_money(&lead, "2").unwrap();
    world.fund(OWNER, &lead, json!({"cost": "1"})).unwrap();
    assert_eq!(world.state(&lead), Working);
}

#[test]
fn an_extended_deadline_carries_up_and_to_those_that_inherited_it() {
    let (mut world, lead) = World::with(json!({"budget": {"concurrent": 5}}));
    let (middle, inheritor) = world.branch(&lead);
    let hurried = world.child_on(&middle, json!({"deadline": "1h"}));
    let sibling = world.child(&lead);
    world.fund(OWNER, &middle, json!({"deadline": "2d"})).unwrap();
    let runs = [&lead, &middle, &inheritor, &hurried, &sibling];
    let hours = runs.map(|run| (world.run(run).budget.deadline - dawn()).num_hours());
    assert_eq!(hours, [48, 48, 48, 1, 24]);
}

#[test]
fn a_deadline_may_be_named_again_but_never_brought_forward() {
    let (mut world, lead) = World::new();
    world.unchanged(|world| world.fund(OWNER, &lead, json!({"deadline": "1d"}))).unwrap();
    assert_eq!(code(world.fund(OWNER, &lead, json!({"deadline": "23h59m59s"}))), "invalid");
}

#[test]
fn resuming_restarts_that_run_alone_as_the_same_agent() {
    let (mut world, lead) = World::with(json!({"budget": {"agents": 4}}));
    let (middle, leaf) = world.branch(&lead);
    world.spend(&middle, "4");
    assert_eq!(code(world.resume(by(&lead), &middle, json!({}))), "cost");

    let more = json!({"cost": "1", "key": "k"});
    world.resume(by(&lead), &middle, more.clone()).unwrap();
    world.unchanged(|world| world.resume(by(&lead), &middle, more)).unwrap();
    assert_eq!(world.states([&middle, &leaf]), [Working, OutOfBudget]);
    assert_eq!(world.read(&middle), [MessageBody::Resumed { available: usd("1") }]);
    assert_eq!((world.run(&middle).resumes, world.run(&middle).summary), (1, None));
    assert_eq!(world.try_child(&middle, json!({})), Ok(parse("t-4")));
}

#[test]
fn resuming_needs_a_free_slot() {
    let (mut world, lead) = World::with(json!({"budget": {"concurrent": 2}}));
    let child = world.child(&lead);
    world.spend(&child, "5");
    world.child(&lead);
    assert_eq!(code(world.resume(OWNER, &child, json!({"cost": "1"}))), "concurrent");
}

#[test]
fn only_a_run_that_ran_out_or_failed_is_resumed() {
    let (mut world, lead) = World::new();
    let [done, failed, stopped] = [(); 3].map(|()| world.child(&lead));
    world.finish(&done);
    world.end(&failed, Outcome::Failed).unwrap();
    world.stop(OWNER, &stopped).unwrap();
    for run in [lead, done, stopped] {
        assert_eq!(code(world.resume(OWNER, &run, json!({"cost": "1"}))), "not_resumable");
    }
    world.resume(OWNER, &failed, json!({})).unwrap();
    assert_eq!(world.state(&failed), RunState::Working);
}

#[test]
fn an_expired_run_goes_on_only_with_time_from_the_owner() {
    let (mut world, lead) = World::new();
    let child = world.child(&lead);
    world.pass("1d");
    assert_eq!(code(world.resume(OWNER, &lead, json!({"cost": "1"}))), "deadline");
    world.resume(OWNER, &lead, json!({"deadline": "1h"})).unwrap();
    assert_eq!(world.states([&lead, &child]), [Working, Expired]);

    world.resume(by(&lead), &child, json!({})).unwrap();
    assert_eq!(world.team.poll_timeout(), Some(parse("2027-01-05T09:00:00Z")));
}

#[test]
fn a_resumed_subtree_gets_back_only_what_is_still_there() {
    let (mut world, lead) = World::new();
    let child = world.child_on(&lead, json!({"cost": "6", "agents": 10, "deadline": "1h"}));
    world.spend(&child, "1");
    world.pass("1h");
    world.child_on(&lead, json!({"cost": "7", "agents": 16}));
    world.resume(OWNER, &child, json!({"deadline": "1h"})).unwrap();
    let view = world.run(&child);
    assert_eq!((view.budget.cost, view.available, view.budget.agents), (usd("3"), usd("2"), 3));
    assert_eq!(world.available(&lead), Usd::ZERO);
}

#[test]
fn a_run_is_not_resumed_under_an_ancestor_whose_cost_is_spent() {
    let (mut world, lead) = World::new();
    let child = world.child(&lead);
    world.spend(&lead, "12");
    assert_eq!(code(world.resume(OWNER, &child, json!({"cost": "2"}))), "cost");
    world.resume(OWNER, &child, json!({"cost": "3"})).unwrap();
    assert_eq!(world.available(&child), usd("1"));
}

#[test]
fn a_run_whose_children_hold_all_its_money_is_resumed_only_with_more() {
    let (mut world, lead) = World::new();
    let middle = world.child_on(&lead, json!({"cost": "4", "agents": 2}));
    world.child_on(&middle, json!({"cost": "4"}));
    world.end(&middle, Outcome::OutOfBudget).unwrap();
    assert_eq!(code(world.resume(OWNER, &middle, json!({}))), "cost");
    world.resume(OWNER, &middle, json!({"cost": "1"})).unwrap();
    assert_eq!(world.available(&middle), usd("1"));
}
