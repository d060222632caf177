//! Tests of counted tokens, and of the limit on models that cost nothing.

use kedalio_core::metering::*;

use kedalio_testkit::team::*;

/// Holds a call of at most 3,000 tokens, and says whether it may be sent.
fn hold(world: &mut World, run: &RunId, id: &str, rate: &str) -> bool {
    let price = Price::new("local", Rates::new(usd(rate), usd(rate))).into();
    let bound = CostBound::new(2_000, 1_000);
    world.give(Command::HoldCall { run: run.clone(), id: id.into(), bound, price }).unwrap();
    world.team.held(run, id).unwrap().is_some()
}

fn settle(world: &mut World, run: &RunId, id: &str, input: u32) {
    let (run, id, tokens) = (run.clone(), id.into(), Some(Tokens { input, output: 100 }));
    world.give(Command::SettleCall { run, id, cost: Usd::ZERO, estimate: false, tokens }).unwrap();
}

#[test]
fn a_team_shares_one_limit_and_a_call_that_might_pass_it_ends_its_run() {
    let (mut world, lead) = World::with(json!({ "budget": { "tokens": 7_000 } }));
    let child = world.child(&lead);
    assert!(hold(&mut world, &lead, "a", "0") && hold(&mut world, &child, "b", "0"));
    assert_eq!(world.team.tokens_left(), 1_000);
    settle(&mut world, &lead, "a", 900);
    assert!(hold(&mut world, &child, "c", "0"));
    assert!(!hold(&mut world, &child, "d", "0"));

    assert_eq!(world.states([&lead, &child]), [RunState::Working, RunState::OutOfBudget]);
    assert_eq!(world.exhausted(), [(child, Limit::Tokens)]);
    assert_eq!(world.run(&lead).tokens, TokenTotals { input: 900, output: 100, free: 7_000 });
    world.restart();
}

#[test]
fn a_paid_model_is_counted_and_not_limited_and_a_call_with_no_count_uses_all_that_it_held() {
    let (mut world, lead) = World::with(json!({ "budget": { "tokens": 3_000 } }));
    assert!(hold(&mut world, &lead, "free", "0"));
    world.settle(&lead, "free", "0").unwrap();
    assert!(hold(&mut world, &lead, "paid", "1"));
    settle(&mut world, &lead, "paid", 1_500);
    assert_eq!(world.run(&lead).tokens, TokenTotals { input: 1_500, output: 100, free: 3_000 });
}

#[test]
fn only_the_owner_renews_the_limit() {
    let (mut world, lead) = World::with(json!({ "budget": { "tokens": 3_000 } }));
    let child = world.child(&lead);
    assert!(hold(&mut world, &child, "a", "0") && !hold(&mut world, &child, "b", "0"));
    world.resume(by(&lead), &child, json!({})).unwrap();
    assert!(!hold(&mut world, &child, "c", "0"));
    world.resume(Actor::Owner, &child, json!({})).unwrap();
    world.restart();
    assert!(hold(&mut world, &child, "d", "0"));
    assert_eq!(code(world.try_child(&lead, json!({ "budget": { "tokens": 1 } }))), "invalid");
}
