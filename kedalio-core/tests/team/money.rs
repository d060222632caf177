//! Tests of shares, holds, spend, warnings, and running out of money.

use RunState::{OutOfBudget, Waiting, Working};

use kedalio_testkit::team::*;

fn warning(available: &str) -> MessageBody {
    MessageBody::Warning { available: usd(available) }
}

#[test]
fn a_ten_dollar_lead_gives_three_children_a_quarter_each_and_keeps_one() {
    let (mut world, lead) = World::new();
    for _ in 0..3 {
        let child = world.child(&lead);
        assert_eq!(world.available(&child), usd("2.50"));
    }
    assert_eq!(world.available(&lead), usd("2.50"));
}

#[test]
fn the_share_counts_only_the_children_that_could_still_run() {
    for (budget, share) in [(json!({"agents": 2}), "5"), (json!({"concurrent": 3}), "3.333333333")]
    {
        let (mut world, lead) = World::with(json!({ "budget": budget }));
        let child = world.child(&lead);
        assert_eq!(world.available(&child), usd(share));
    }
}

#[test]
fn available_is_the_cost_less_spend_holds_and_charges() {
    let (mut world, lead) = World::new();
    let child = world.child_on(&lead, json!({"cost": "3"}));
    world.spend(&child, "1");
    world.spend(&lead, "0.50");
    world.hold(&lead, "h", "2").unwrap();
    let view = world.run(&lead);
    let figures = [view.available, view.spent, view.own_spent, view.held];
    assert_eq!(figures, ["4.50", "1.50", "0.50", "2"].map(usd));
}

#[test]
fn unused_money_comes_back_only_when_the_whole_subtree_has_ended() {
    let (mut world, lead) = World::new();
    let (middle, leaf) = world.branch(&lead);
    world.spend(&leaf, "0.25");
    world.finish(&middle);
    assert_eq!(world.available(&lead), usd("6"));
    world.finish(&leaf);
    assert_eq!(world.available(&lead), usd("9.75"));
}

#[test]
fn a_hold_fits_to_the_nanodollar() {
    let (mut world, lead) = World::new();
    world.child_on(&lead, json!({"cost": "4"}));
    assert_eq!(code(world.hold(&lead, "h", "6.000000001")), "cost");
    world.hold(&lead, "h", "6").unwrap();
    assert_eq!(code(world.hold(&lead, "more", "0.000000001")), "cost");
    assert_eq!(world.state(&lead), Working);
}

#[test]
fn a_hold_must_fit_every_ancestor_after_an_overrun_elsewhere() {
    let (mut world, lead) = World::new();
    let (careful, wasteful) = (world.child(&lead), world.child(&lead));
    world.spend(&wasteful, "9");
    assert_eq!(world.available(&careful), usd("2.50"));
    let refusal = Refusal::LimitReached {
        limit: Limit::Cost,
        run: lead,
        left: Remaining::MoneyLeft { amount: usd("1.00") },
    };
    assert_eq!(world.hold(&careful, "h", "2"), Err(refusal));
    world.hold(&careful, "h", "1").unwrap();
}

#[test]
fn a_refusal_names_an_ancestor_only_when_its_limit_is_tighter() {
    let (mut world, lead) = World::new();
    let child = world.child_on(&lead, json!({"cost": "10"}));
    let refusal = Refusal::LimitReached {
        limit: Limit::Cost,
        run: child.clone(),
        left: Remaining::MoneyLeft { amount: usd("10.00") },
    };
    assert_eq!(world.hold(&child, "h", "11"), Err(refusal));
}

#[test]
fn settling_books_the_true_cost_whether_below_or_above_the_hold() {
    for (cost, available) in [("0.50", "9.50"), ("3", "7")] {
        let (mut world, lead) = World::new();
        world.hold(&lead, "h", "2").unwrap();
        world.settle(&lead, "h", cost).unwrap();
        let view = world.run(&lead);
        assert_eq!([view.spent, view.held, view.available], [cost, "0", available].map(usd));
    }
}

#[test]
fn a_hold_open_at_the_end_is_an_estimate_until_the_true_figure_comes() {
    let (mut world, lead) = World::new();
    let child = world.child(&lead);
    world.hold(&child, "h", "2").unwrap();
    world.stop(OWNER, &child).unwrap();
    let figures = |view: RunView| [view.spent, view.estimated, view.held, view.available];
    assert_eq!(figures(world.run(&lead)), ["2", "2", "0", "8"].map(usd));

    world.settle(&child, "h", "0.30").unwrap();
    assert_eq!(figures(world.run(&lead)), ["0.30", "0", "0", "9.70"].map(usd));
}

#[test]
fn spend_after_the_end_and_past_the_cap_counts_against_every_ancestor() {
    let (mut world, lead) = World::new();
    let (middle, leaf) = world.branch(&lead);
    world.finish(&leaf);
    world.spend(&leaf, "5");
    assert_eq!([&lead, &middle, &leaf].map(|run| world.run(run).spent), [usd("5"); 3]);
    assert_eq!(world.states([&lead, &middle, &leaf]), [Working, OutOfBudget, RunState::Done]);
    assert_eq!(world.available(&lead), usd("5"));
}

#[test]
fn a_repeated_entry_changes_nothing_and_other_content_is_refused() {
    let (mut world, lead) = World::new();
    world.hold(&lead, "h", "2").unwrap();
    world.settle(&lead, "h", "1").unwrap();
    world.settle(&lead, "s", "1").unwrap();
    world
        .unchanged(|world| world.hold(&lead, "h", "2.00").and(world.settle(&lead, "h", "1")))
        .unwrap();
    assert_eq!(code(world.hold(&lead, "h", "3")), "conflict");
    assert_eq!(code(world.settle(&lead, "h", "2")), "conflict");
    assert_eq!(code(world.hold(&lead, "s", "1")), "conflict");

    let child = world.child(&lead);
    world.settle(&child, "h", "0.50").unwrap();
    assert_eq!(world.run(&lead).spent, usd("2.50"));
}

#[test]
fn a_run_is_warned_once_when_a_hold_leaves_under_a_fifth_of_its_own_share() {
    let (mut world, lead) = World::new();
    world.child_on(&lead, json!({"cost": "5"}));
    world.hold(&lead, "a", "4").unwrap();
    assert_eq!(world.read(&lead), []);
    world.hold(&lead, "b", "0.01").unwrap();
    world.hold(&lead, "c", "0.01").unwrap();
    assert_eq!(world.read(&lead), [warning("0.99")]);
}

#[test]
fn a_run_is_warned_again_after_its_cost_was_raised() {
    let (mut world, lead) = World::new();
    world.hold(&lead, "a", "9").unwrap();
    world.fund(OWNER, &lead, json!({"cost": "10"})).unwrap();
    assert_eq!(world.read(&lead), []);
    world.hold(&lead, "b", "8").unwrap();
    assert_eq!(world.read(&lead), [warning("3")]);
}

#[test]
fn a_run_is_warned_again_after_a_childs_money_came_back() {
    let (mut world, lead) = World::new();
    let child = world.child_on(&lead, json!({"cost": "9"}));
    world.hold(&lead, "a", "0.90").unwrap();
    world.finish(&child);
    assert!(matches!(world.read(&lead)[..], [MessageBody::Result { .. }]), "the warning is stale");
    world.hold(&lead, "b", "8").unwrap();
    assert_eq!(world.read(&lead), [warning("1.10")]);
}

#[test]
fn a_warning_stands_while_no_money_comes() {
    let (mut world, lead) = World::new();
    let child = world.child_on(&lead, json!({"cost": "5"}));
    world.hold(&lead, "a", "4.50").unwrap();
    world.fund(OWNER, &lead, json!({"deadline": "2d"})).unwrap();
    world.spend(&child, "5");
    assert_eq!(world.state(&child), OutOfBudget);
    assert_eq!(world.read(&lead)[0], warning("0.50"));
}

#[test]
fn a_cost_that_passed_its_hold_stands_for_the_next_one() {
    for (max, warnings) in [("0.01", vec![warning("0.55")]), ("0.45", vec![])] {
        let (mut world, lead) = World::with(json!({"budget": {"cost": "1"}}));
        world.hold(&lead, "a", max).unwrap();
        world.settle(&lead, "a", "0.45").unwrap();
        assert_eq!(world.read(&lead), warnings);
    }
}

#[test]
fn a_run_that_costs_a_quarter_a_step_is_warned_and_stopped_at_the_fourth() {
    let (mut world, lead) = World::with(json!({"budget": {"cost": "1"}}));
    let mut seen = Vec::new();
    while world.team.is_live() && seen.len() < 40 {
        world.spend(&lead, "0.25");
        seen.push(world.read(&lead));
    }
    assert_eq!(seen, [vec![], vec![], vec![warning("0.25")], vec![]]);
    assert_eq!(world.state(&lead), OutOfBudget);

    world.spend(&lead, "0.25");
    assert_eq!(world.run(&lead).spent, usd("1.25"), "what was in flight is still booked");
}

#[test]
fn an_estimate_trips_the_budget_and_is_shown_apart_from_what_was_billed() {
    let (mut world, lead) = World::with(json!({"budget": {"cost": "3"}}));
    let (run, id) = (lead, "tokens".into());
    world.give(Command::Spend { run, id, cost: usd("5"), estimate: true }).unwrap();
    let view = world.team.view();
    assert_eq!((view.state, view.spent, view.estimated), (OutOfBudget, usd("5"), usd("5")));
}

#[test]
fn costs_reported_again_by_a_resumed_session_are_booked_once() {
    let (mut world, lead) = World::new();
    world.settle(&lead, "response-1", "0.40").unwrap();
    world.restart();
    for _ in 0..2 {
        world.settle(&lead, "response-1", "0.40").unwrap();
        world.settle(&lead, "response-2", "0.30").unwrap();
    }
    assert_eq!(world.run(&lead).spent, usd("0.70"));
}

#[test]
fn a_subtree_that_reaches_its_cost_ends_and_its_sibling_goes_on() {
    let (mut world, lead) = World::new();
    let (middle, leaf) = world.branch(&lead);
    let sibling = world.child(&lead);
    world.spend(&leaf, "0.50");
    world.spend(&middle, "3.50");
    let states = world.states([&lead, &middle, &leaf, &sibling]);
    assert_eq!(states, [Working, OutOfBudget, OutOfBudget, Working]);
    assert_eq!(world.exhausted(), [(middle.clone(), Limit::Cost)]);
    assert_eq!(world.results(&lead), [middle, leaf].map(|run| (run, Outcome::OutOfBudget)));
}

#[test]
fn a_run_short_of_money_waits_for_its_hold_to_settle() {
    for (cost, then) in [("1", Working), ("7", OutOfBudget)] {
        let (mut world, lead) = World::new();
        world.hold(&lead, "h", "8").unwrap();
        world.await_money(&lead, "5").unwrap();
        assert_eq!(world.team.awaited(&lead), Ok(Some(Awaited::Money(usd("5")))));
        world.settle(&lead, "h", cost).unwrap();
        assert_eq!(world.state(&lead), then);
    }
}

#[test]
fn a_run_short_of_money_waits_for_what_its_children_leave() {
    for (cost, then) in [("1", Working), ("7", OutOfBudget)] {
        let (mut world, lead) = World::new();
        let child = world.child_on(&lead, json!({"cost": "8"}));
        world.await_money(&lead, "5").unwrap();
        world.spend(&child, cost);
        assert_eq!(world.state(&lead), Waiting);
        world.finish(&child);
        assert_eq!(world.state(&lead), then);
    }
}

#[test]
fn a_run_short_of_money_with_nothing_to_wait_for_ends_at_once() {
    let (mut world, lead) = World::new();
    world.unchanged(|world| world.await_money(&lead, "10")).unwrap();
    world.await_money(&lead, "10.01").unwrap();
    assert_eq!(world.state(&lead), OutOfBudget);
    assert_eq!(world.exhausted(), [(lead, Limit::Cost)]);
}

#[test]
fn a_waiting_run_that_can_do_with_less_goes_on() {
    let (mut world, lead) = World::new();
    world.hold(&lead, "h", "8").unwrap();
    world.await_money(&lead, "5").unwrap();
    world.await_money(&lead, "2").unwrap();
    assert_eq!(world.state(&lead), Working);
}
