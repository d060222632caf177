//! Tests of holds for model calls, of cost bounds, and of usage limits.

use kedalio_core::metering::*;
use proptest::array::uniform5;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use kedalio_testkit::team::*;

/// A cent for 1,000 tokens out, and a fifth of that in.
fn price() -> Price {
    Price::new("sonnet", Rates::new(usd("2"), usd("10")))
}

/// The output limit that a call of 10,000 tokens gets.
fn hold_call(world: &mut World, run: &RunId, id: &str) -> Result<u64, Refusal> {
    let bound = CostBound::new(10_000, 128_000);
    hold_bound(world, run, id, bound)?;
    Ok(bound.output_within(&price(), world.team.held(run, id)?.unwrap()).unwrap())
}

fn hold_bound(
    world: &mut World,
    run: &RunId,
    id: &str,
    bound: CostBound,
) -> Result<Reply, Refusal> {
    let (run, id, price) = (run.clone(), id.into(), price().into());
    world.give(Command::HoldCall { run, id, bound, price })
}

fn claim_again(world: &mut World, run: &RunId) {
    let context = Context::new("/runs/lead");
    world.give(Command::Claim { run: run.clone(), host: HOST.into(), context }).unwrap();
}

fn await_reset(world: &mut World, run: &RunId, after: &str) -> Timestamp {
    let until = world.now + parse::<DurationSpec>(after);
    world.give(Command::AwaitReset { run: run.clone(), until }).unwrap();
    until
}

fn metered() -> EngineConfig {
    EngineConfig {
        engine: Engine::ClaudeCode,
        model: Some("sonnet".into()),
        metered: true,
        account: None,
    }
}

#[test]
fn a_call_gets_the_highest_limit_that_fits_and_a_repeat_gets_the_same() {
    let (mut world, lead) = World::with(json!({ "budget": { "cost": "0.50" } }));
    assert_eq!(hold_call(&mut world, &lead, "a"), Ok(32_000));
    assert_eq!(hold_call(&mut world, &lead, "b"), Ok(14_000));
    assert_eq!(code(hold_call(&mut world, &lead, "c")), "cost");

    world.settle(&lead, "a", "0.01").unwrap();
    assert_eq!(world.unchanged(|world| hold_call(world, &lead, "b")), Ok(14_000));
    world.spend(&lead, "0.27");
    assert_eq!(code(hold_call(&mut world, &lead, "c")), "cost", "$0.06 pays for 4,000 tokens");
    world.restart();
}

#[test]
fn a_run_is_warned_by_what_its_calls_cost_and_not_by_a_hold_that_takes_all_there_is() {
    let (mut world, lead) = World::with(json!({ "budget": { "cost": "0.30" } }));
    for id in ["a", "b", "c"] {
        hold_call(&mut world, &lead, id).unwrap();
        assert_eq!(world.available(&lead), Usd::ZERO);
        world.settle(&lead, id, "0.05").unwrap();
    }
    assert_eq!(world.read(&lead), []);

    hold_call(&mut world, &lead, "d").unwrap();
    assert_eq!(world.read(&lead), [MessageBody::Warning { available: usd("0.15") }]);
}

#[test]
fn a_call_whose_input_has_no_close_bound_does_not_say_that_money_is_low() {
    let bounded = CostBound::new(10_000, 128_000);
    let cases = [
        (bounded, 1),
        (CostBound { input_tokens: None, ..bounded }, 0),
        (CostBound { searches: 1, ..bounded }, 0),
    ];
    for (bound, warnings) in cases {
        let (mut world, lead) = World::with(json!({"budget": {"cost": bound.needs(&price())}}));
        hold_bound(&mut world, &lead, "a", bound).unwrap();
        assert_eq!(world.read(&lead).len(), warnings, "{bound:?}");
    }
}

#[test]
fn a_share_too_small_for_a_first_call_starts_no_metered_run() {
    let mut governance = Governance::default();
    governance.price_first_call(&metered(), &price());
    let start = |engine_config: EngineConfig, cost| {
        World::try_with(
            json!({ "seat": engine_config, "budget": { "cost": cost } }),
            governance.clone(),
        )
    };
    let refusal = start(metered(), "0.08").map(drop).unwrap_err();
    assert!(refusal.to_string().contains("needs $0.089056"), "{refusal}");
    start(metered(), "0.089056").unwrap();
    start(EngineConfig { model: Some("haiku".into()), ..metered() }, "0.08").unwrap();
    start(EngineConfig { metered: false, ..metered() }, "0.08").unwrap();

    let (mut world, lead) = start(metered(), "0.30").unwrap();
    assert_eq!(code(world.try_child(&lead, json!({}))), "cost", "a quarter is too little");
    world.child_on(&lead, json!({ "cost": "0.09" }));
}

#[test]
fn a_dead_engines_holds_are_booked_in_full_until_the_true_figure_comes() {
    let (mut world, lead) = World::with(json!({ "seat": metered() }));
    claim_again(&mut world, &lead);
    hold_call(&mut world, &lead, "a").unwrap();
    claim_again(&mut world, &lead);
    let run = world.run(&lead);
    assert_eq!((run.held, run.spent, run.estimated), (Usd::ZERO, usd("0.34"), usd("0.34")));

    world.restart();
    world.settle(&lead, "a", "0.05").unwrap();
    assert_eq!((world.run(&lead).spent, world.run(&lead).estimated), (usd("0.05"), Usd::ZERO));
}

#[test]
fn a_usage_limit_is_told_once_and_waited_out_within_the_deadline() {
    let (mut world, lead) = World::with(json!({ "budget": { "deadline": "8h" } }));
    let past = Command::AwaitReset { run: lead.clone(), until: world.now };
    world.unchanged(|world| world.give(past)).unwrap();
    let until = await_reset(&mut world, &lead, "5h");
    assert_eq!(
        world.log.last().unwrap().kind,
        EventKind::UsageLimited { run: lead.clone(), until }
    );
    world.unchanged(|world| await_reset(world, &lead, "5h"));
    world.send(OWNER, &lead, "A message does not wake it").unwrap();
    world.restart();
    assert_eq!(
        (world.state(&lead), world.run(&lead).limited_until),
        (RunState::Waiting, Some(until))
    );

    world.pass("5h");
    assert_eq!((world.state(&lead), world.run(&lead).limited_until), (RunState::Working, None));
    await_reset(&mut world, &lead, "5h");
    world.pass("3h");
    assert_eq!(world.state(&lead), RunState::Expired);
}

#[test]
fn requests_pass_a_run_by_while_it_is_at_its_usage_limit() {
    let (mut world, lead) = World::with(json!({ "delegation": { "allow": ["Bash(make:*)"] } }));
    let child = world.try_child(&lead, json!({ "delegation": {} })).unwrap();
    await_reset(&mut world, &lead, "5h");
    let request = world.ask(&child, "make test");
    assert_eq!(world.request(&request).holder, OWNER);
}

#[test]
fn only_what_is_new_in_a_prompt_is_estimated() {
    let prompt = |frame: &str, turns: &[&str]| Prompt {
        frame: vec![Piece::text(frame.into())],
        turns: turns.iter().map(|text| Piece::text((*text).into())).collect(),
    };
    let (long, mut sizes) = ("x".repeat(100_000), Sizes::default());
    assert!(sizes.bound(&prompt("tools", &[&long])).is_loose);
    sizes.learn(prompt("tools", &[&long]), 20_000, 700, vec!["seal".into()]);

    let tokens = |prompt: &Prompt| sizes.bound(prompt).tokens;
    assert!(tokens(&prompt("tools", &[&long, "more"])) < Some(21_100));
    assert!(tokens(&prompt(&long, &[&long])) > Some(120_000), "a changed frame comes on top");
    assert!(tokens(&prompt("tools", &["before", &long])) > Some(100_000));
    for (seal, is_known) in [("seal", true), ("another", false)] {
        let mut thinking = prompt("tools", &[&long]);
        thinking.turns.push(Piece { content: seal.into(), size: Size::sealed(seal) });
        assert_eq!(tokens(&thinking).map(|count| count / 100), is_known.then_some(217));
    }
}

#[test]
fn the_worst_case_is_the_costliest_use_of_the_cache_and_of_every_search() {
    let rates = Rates {
        cache_read: Some(usd("0.20")),
        cache_write: Some(usd("2.50")),
        cache_write_1h: Some(usd("4")),
        ..price().rates
    };
    let price =
        Price { rates, search: Some(usd("0.01")), context_window: Some(100_000), ..price() };
    let plain = CostBound::new(10_000, 1_000);
    let cases = [
        (plain, "0.03"),
        (CostBound { caching: Caching::Write, ..plain }, "0.035"),
        (CostBound { caching: Caching::WriteHour, ..plain }, "0.05"),
        (CostBound { may_be_regional: true, ..plain }, "0.033"),
        (CostBound { input_tokens: None, ..plain }, "0.21"),
        // The search's fee, a whole window of results, and a second answer.
        (CostBound { searches: 1, ..plain }, "0.25"),
    ];
    for (bound, cost) in cases {
        assert_eq!(bound.worst_case(&price, 1_000), usd(cost), "{bound:?}");
        assert_eq!(bound.output_within(&price, usd(cost)), Some(1_000), "{bound:?}");
    }
}

#[test]
fn a_response_that_was_cut_off_is_booked_at_its_counted_input_and_its_whole_output_limit() {
    let (plain, counted) =
        (CostBound::new(10_000, 1_000), Usage { input: 5_000, ..Usage::default() });
    let searching = CostBound { searches: 1, ..plain };
    let cases = [
        (plain, Some(counted), usd("0.02")),
        (plain, Some(Usage { is_regional: true, ..counted }), usd("0.022")),
        (CostBound { may_be_regional: true, ..plain }, Some(counted), usd("0.022")),
        (plain, None, usd("0.03")),
        (searching, Some(counted), searching.worst_case(&price(), 1_000)),
    ];
    for (bound, so_far, cost) in cases {
        assert_eq!(bound.unfinished(&price(), 1_000, so_far), cost, "{bound:?}, {so_far:?}");
    }
}

fn any_rates() -> impl Strategy<Value = Rates> {
    let rate = || (0..100_000_000_000_u64).prop_map(Usd::nanos);
    let maybe = || proptest::option::of(rate());
    (rate(), rate(), maybe(), maybe(), maybe()).prop_map(
        |(input, output, cache_read, cache_write, cache_write_1h)| Rates {
            input,
            output,
            cache_read,
            cache_write,
            cache_write_1h,
        },
    )
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), ..Config::default() })]

    #[test]
    fn no_usage_within_a_bound_costs_more_than_the_money_that_it_was_fitted_to(
        (rates, long, above) in (any_rates(), any_rates(), 0..200_000_u64),
        [input, cache_read, cache_write, cache_write_1h, slack] in uniform5(0..50_000_u64),
        (asked, money, is_regional) in (1..200_000_u64, 0..30_000_000_000_u64, any::<bool>()),
    ) {
        let long_context = Some(LongContext { above, rates: long });
        let (price, money) = (Price { long_context, ..Price::new("m", rates) }, Usd::nanos(money));
        let rest = Usage { is_regional, ..Usage::default() };
        let usage = Usage { input, cache_read, cache_write, cache_write_1h, ..rest };
        let plain = CostBound::new(usage.all_input() + slack, asked);
        let bound = CostBound { caching: Caching::WriteHour, may_be_regional: is_regional, ..plain };
        let Some(output) = bound.output_within(&price, money) else {
            prop_assert!(bound.worst_case(&price, asked.min(OUTPUT_TOKENS_MIN)) > money);
            return Ok(());
        };
        let cost = price.cost(&Usage { output, ..usage });
        prop_assert!(cost <= bound.unfinished(&price, output, Some(usage)));
        prop_assert!(cost <= money && bound.unfinished(&price, output, Some(usage)) <= money);
        let highest = asked.min(OUTPUT_TOKENS_MAX);
        prop_assert!((asked.min(OUTPUT_TOKENS_MIN)..=highest).contains(&output));
        prop_assert!(output == highest || bound.worst_case(&price, output + 1) > money);
    }
}

#[test]
fn absurd_counts_saturate_and_never_overflow() {
    let highest = Price::new("m", Rates::new(Usd::MAX, Usd::MAX));
    let bound = CostBound {
        searches: u64::MAX,
        may_be_regional: true,
        ..CostBound::new(u64::MAX, u64::MAX)
    };
    assert_eq!(bound.worst_case(&highest, u64::MAX), Usd::MAX);
    assert!(highest.validate().is_err());
}

#[test]
fn a_resume_must_pay_for_the_call_that_the_run_could_not() {
    let (mut world, lead) = World::with(json!({"budget": {"cost": "0.40"}}));
    world.spend(&lead, "0.36");
    world.await_money(&lead, "0.12").unwrap();
    assert_eq!(world.run(&lead).state, RunState::OutOfBudget);
    world.restart();
    assert_eq!(world.team.least_to_resume(&lead).unwrap(), usd("0.11"));
    for extension in [json!({}), json!({"cost": "0.01"}), json!({"cost": "0.10"})] {
        let refusal = world.resume(OWNER, &lead, extension).map(drop).unwrap_err();
        assert!(refusal.to_string().contains("add $0.11 or more"), "{refusal}");
    }
    world.resume(OWNER, &lead, json!({"cost": "0.11"})).unwrap();
    assert_eq!(world.team.least_to_resume(&lead).unwrap(), Usd::ZERO);
}
