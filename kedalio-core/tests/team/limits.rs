//! Tests of a budget's five limits, and of what a child gets of them.

use kedalio_core::limits::{NAME_BYTES_MAX, TEXT_BYTES_MAX};

use kedalio_testkit::team::*;

#[test]
fn a_team_has_the_default_limits() {
    let (world, lead) = World::new();
    let deadline = parse("2027-01-05T08:00:00Z");
    let budget = Budget { cost: usd("10"), depth: 3, concurrent: 4, agents: 20, deadline };
    assert_eq!(world.run(&lead).budget, budget);
}

#[test]
fn a_child_gets_a_level_less_the_same_deadline_a_share_and_only_itself() {
    let (mut world, lead) = World::new();
    world.pass("1h");
    let child = world.child(&lead);
    let expected = Budget { cost: usd("2.50"), depth: 2, agents: 1, ..world.run(&lead).budget };
    assert_eq!(world.run(&child).budget, expected);
    assert_eq!(code(world.try_child(&child, json!({}))), "agents");
}

#[test]
fn a_parent_may_name_all_that_it_has_left_and_no_more() {
    let (mut world, lead) = World::new();
    let too_much = [
        ("cost", json!("10.000000001")),
        ("depth", json!(3)),
        ("concurrent", json!(5)),
        ("agents", json!(20)),
        ("deadline", json!("1d1s")),
    ];
    for (limit, figure) in too_much {
        assert_eq!(code(world.try_child(&lead, json!({"budget": {limit: figure}}))), limit);
    }
    let all = json!({"cost": "10", "depth": 2, "concurrent": 4, "agents": 19, "deadline": "1d"});
    let child = world.child_on(&lead, all);
    assert_eq!(
        world.run(&child).budget,
        Budget { depth: 2, agents: 19, ..world.run(&lead).budget }
    );
}

#[test]
fn a_refusal_names_the_limit_its_run_and_what_is_left() {
    let (mut world, lead) = World::new();
    world.spend(&lead, "3.25");
    let refusal = world.try_child(&lead, json!({"budget": {"cost": "7"}})).unwrap_err();
    assert_eq!(
        refusal,
        Refusal::LimitReached {
            limit: Limit::Cost,
            run: lead,
            left: Remaining::MoneyLeft { amount: usd("6.75") }
        }
    );
    assert_eq!(refusal.kind(), RefusalKind::Conflict);
}

#[test]
fn the_third_level_starts_no_fourth() {
    let (mut world, lead) = World::new();
    let middle = world.child_on(&lead, json!({"agents": 5}));
    let leaf = world.child_on(&middle, json!({"agents": 3}));
    assert_eq!(code(world.try_child(&leaf, json!({}))), "depth");
}

#[test]
fn concurrent_is_a_ceiling_at_every_ancestor() {
    let (mut world, lead) = World::new();
    let (middle, _) = world.branch(&lead);
    let sibling = world.child(&lead);
    let refusal = world.try_child(&middle, json!({})).unwrap_err();
    assert!(
        matches!(refusal, Refusal::LimitReached { limit: Limit::Concurrent, run, .. } if run == lead)
    );

    world.finish(&sibling);
    world.child(&middle);
}

#[test]
fn a_lower_ceiling_binds_only_its_own_subtree() {
    let (mut world, lead) = World::new();
    let middle = world.child_on(&lead, json!({"agents": 5, "concurrent": 2}));
    world.child(&middle);
    assert_eq!(code(world.try_child(&middle, json!({}))), "concurrent");
    world.child(&lead);
}

#[test]
fn a_waiting_run_keeps_its_slot() {
    let (mut world, lead) = World::with(json!({"budget": {"concurrent": 2}}));
    let child = world.child(&lead);
    world.await_message(&child);
    assert_eq!(world.state(&child), RunState::Waiting);
    assert_eq!(code(world.try_child(&lead, json!({}))), "concurrent");
}

#[test]
fn agents_counts_the_lead_and_every_run_that_has_ended() {
    let (mut world, lead) = World::with(json!({"budget": {"agents": 3}}));
    for _ in 0..2 {
        let child = world.child(&lead);
        world.finish(&child);
    }
    assert_eq!(code(world.try_child(&lead, json!({}))), "agents");
}

#[test]
fn unused_agents_come_back_when_the_whole_subtree_has_ended() {
    let (mut world, lead) = World::with(json!({"budget": {"agents": 4}}));
    let (middle, leaf) = world.branch(&lead);
    world.finish(&middle);
    assert_eq!(code(world.try_child(&lead, json!({}))), "agents");

    world.finish(&leaf);
    assert_eq!(code(world.try_child(&lead, json!({"budget": {"agents": 2}}))), "agents");
    world.child(&lead);
}

#[test]
fn a_parent_with_nothing_available_starts_nobody() {
    let (mut world, lead) = World::new();
    world.hold(&lead, "all", "10").unwrap();
    assert_eq!(code(world.try_child(&lead, json!({}))), "cost");
}

#[test]
fn a_repeated_start_gives_the_same_child_even_after_the_end() {
    let (mut world, lead) = World::new();
    let child = world.try_child(&lead, json!({"key": "k"})).unwrap();
    world.stop(OWNER, &lead).unwrap();
    assert_eq!(world.unchanged(|world| world.try_child(&lead, json!({"key": "k"}))), Ok(child));
    assert_eq!(code(world.try_child(&lead, json!({"key": "k", "brief": "Other"}))), "conflict");
}

#[test]
fn a_refused_start_does_not_use_up_its_key() {
    let (mut world, lead) = World::new();
    assert_eq!(code(world.try_child(&lead, json!({"key": "k", "budget": {"cost": "11"}}))), "cost");
    assert_eq!(world.try_child(&lead, json!({"key": "k"})), Ok(parse("t-2")));
}

#[test]
fn the_keys_of_a_run_its_parent_and_the_owner_never_collide() {
    let (mut world, lead) = World::new();
    let child = world.try_child(&lead, json!({"key": "1", "budget": {"agents": 2}})).unwrap();
    world.fund(by(&lead), &child, json!({"key": "1", "cost": "1"})).unwrap();
    world.fund(OWNER, &child, json!({"key": "1", "cost": "1"})).unwrap();
    assert_eq!(world.run(&child).budget.cost, usd("4.50"));
    assert_eq!(world.try_child(&child, json!({"key": "1"})), Ok(parse("t-3")));
}

#[test]
fn figures_and_texts_that_no_run_could_have_start_nothing() {
    let cases = [
        (json!({"budget": {"cost": "0"}}), "above zero"),
        (json!({"budget": {"cost": "1000000001"}}), "at most $1000000000.00"),
        (json!({"budget": {"depth": 0}}), "from 1 to 64"),
        (json!({"budget": {"depth": 65}}), "from 1 to 64"),
        (json!({"budget": {"concurrent": 0}}), "from 1 to 10000"),
        (json!({"budget": {"agents": 10_001}}), "from 1 to 10000"),
        (json!({"brief": " \n"}), "the brief is empty"),
        (json!({"brief": "x".repeat(TEXT_BYTES_MAX + 1)}), "256 KiB"),
        (json!({"start": "--upload-pack=x"}), "full hash"),
    ];
    let (mut world, lead) = World::new();
    for (spec, why) in cases {
        let of_team = World::try_with(spec.clone(), Governance::default()).err().unwrap();
        assert!(of_team.to_string().contains(why), "{of_team}");
        assert_eq!(world.try_child(&lead, spec), Err(of_team));
    }
    for key in [String::new(), "a\nb".into(), "k".repeat(NAME_BYTES_MAX + 1)] {
        assert_eq!(code(world.try_child(&lead, json!({ "key": key }))), "invalid");
    }
}

#[test]
fn a_run_sees_only_its_own_subtree() {
    let (mut world, lead) = World::new();
    let (middle, leaf) = world.branch(&lead);
    let sibling = world.child(&lead);
    let sees = |actor: Actor| {
        [&lead, &middle, &leaf, &sibling].map(|run| world.team.may_see(&actor, run).is_ok())
    };
    assert_eq!(sees(OWNER), [true; 4]);
    assert_eq!(sees(by(&middle)), [false, true, true, false]);
    assert_eq!(sees(parse("other-1")), [false; 4]);
    assert_eq!(code(world.team.run(&parse("t-9"))), "not_found");
    assert_eq!(code(world.team.run(&parse("other-1"))), "not_found");
}

#[test]
fn a_listing_puts_each_parent_right_before_its_children() {
    let (mut world, lead) = World::new();
    let first = world.child_on(&lead, json!({"agents": 2}));
    let second = world.child(&lead);
    let leaf = world.child(&first);
    let listed: Vec<_> = world.team.view().runs.into_iter().map(|run| run.id).collect();
    assert_eq!(listed, [lead, first, leaf, second]);
}
