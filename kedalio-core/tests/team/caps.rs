//! Tests of the daily and monthly caps that teams share.

use kedalio_core::metering::CostBound;
use kedalio_core::spending::{
    Cap, Caps, Spending, SpendingCaps, Usage, period_starts, start_of_day,
};
use kedalio_testkit::team::*;
use kedalio_testkit::time::{at, zone};

fn daily(amount: &str) -> Caps {
    Caps { daily: Some(usd(amount)), monthly: None }
}

fn spending(overall: Caps, shop: Caps) -> Spending {
    Spending::new(SpendingCaps { overall, projects: [("shop".to_owned(), shop)].into() })
}

fn team(project: &str) -> World {
    World::with(json!({ "project": project })).0
}

/// Gives the lead's command, and checks that a refusal changes nothing.
fn give(
    spending: &mut Spending,
    world: &mut World,
    command: impl FnOnce(RunId) -> Command,
) -> Result<Vec<EventKind>, Refusal> {
    let (before, command) =
        ((world.team.clone(), spending.usage(None)), command(world.team.lead()));
    let handled = spending.handle(&mut world.team, world.now, command);
    let events = handled
        .inspect_err(|_| assert_eq!((world.team.clone(), spending.usage(None)), before))?
        .events;
    world.log.extend(events.clone());
    Ok(events.into_iter().map(|event| event.kind).collect())
}

fn hold(id: &str, max: &str) -> impl FnOnce(RunId) -> Command {
    move |run| Command::Hold { run, id: id.into(), max: usd(max) }
}

fn settle(id: &str, cost: &str) -> impl FnOnce(RunId) -> Command {
    move |run| Command::Spend { run, id: id.into(), cost: usd(cost), estimate: false }
}

fn await_money(needs: &str) -> impl FnOnce(RunId) -> Command {
    move |run| Command::AwaitMoney { run, needs: usd(needs) }
}

/// A team whose hold of $2 was presumed spent at its end, and which has been resumed.
fn resumed_with_an_estimate() -> World {
    let (mut world, lead) = World::new();
    world.hold(&lead, "old", "2").unwrap();
    world.end(&lead, Outcome::Failed).unwrap();
    world.resume(OWNER, &lead, json!({})).unwrap();
    world
}

#[test]
fn the_holds_of_several_teams_share_a_cap_to_the_last_nanodollar() {
    let (mut spending, mut shop, mut blog) =
        (spending(daily("5"), Caps::default()), team("shop"), team("blog"));
    give(&mut spending, &mut shop, hold("a", "3")).unwrap();
    assert_eq!(code(give(&mut spending, &mut blog, hold("b", "2.000000001"))), "cap");
    give(&mut spending, &mut blog, hold("b", "2")).unwrap();
    assert_eq!(give(&mut spending, &mut blog, hold("b", "2")), Ok(vec![]));

    give(&mut spending, &mut shop, settle("a", "1")).unwrap();
    assert_eq!(spending.usage(None), Usage { today: usd("1"), month: usd("1"), held: usd("2") });
    assert_eq!(code(give(&mut spending, &mut blog, hold("c", "2.01"))), "cap");
    give(&mut spending, &mut blog, hold("c", "2")).unwrap();
}

#[test]
fn a_projects_monthly_cap_counts_earlier_days_and_binds_no_other_project() {
    let mut spending = spending(Caps::default(), Caps { monthly: Some(usd("20")), ..daily("5") });
    spending.count(Some("shop"), Usage { month: usd("19"), ..Usage::default() });
    let cap = Cap::ProjectMonthly { amount: usd("20"), project: "shop".into() };
    assert_eq!(
        give(&mut spending, &mut team("shop"), hold("a", "2")),
        Err(Refusal::CapReached { cap })
    );
    give(&mut spending, &mut team("blog"), hold("a", "9")).unwrap();
    assert_eq!(spending.usage(None).held, usd("9"));
}

#[test]
fn a_refusal_names_a_cap_that_the_hold_would_pass() {
    let mut spending = spending(daily("10"), daily("5"));
    give(&mut spending, &mut team("blog"), hold("a", "9")).unwrap();
    let cap = Cap::OverallDaily { amount: usd("10") };
    assert_eq!(
        give(&mut spending, &mut team("shop"), hold("a", "2")),
        Err(Refusal::CapReached { cap })
    );
}

#[test]
fn a_calls_hold_shrinks_to_what_the_cap_leaves() {
    let (mut spending, mut world) = (spending(daily("0.5"), Caps::default()), team("shop"));
    let call = |id: &'static str| {
        let price = from_json(json!({"model": "m", "rates": {"input": "5", "output": "50"}}));
        move |run| Command::HoldCall {
            run,
            id: id.into(),
            bound: CostBound::new(10_000, 32_000),
            price,
        }
    };
    give(&mut spending, &mut world, call("a")).unwrap();
    assert_eq!(world.team.total_held(), usd("0.5"));
    assert_eq!(code(give(&mut spending, &mut world, call("b"))), "cap");
}

#[test]
fn a_run_waits_at_a_cap_until_it_asks_again_and_finds_room() {
    let (mut spending, mut shop, mut blog) =
        (spending(daily("5"), Caps::default()), team("shop"), team("blog"));
    let (run, since) = (blog.team.lead(), blog.now);
    let waits = |is_used_up| {
        Ok(vec![EventKind::Waiting {
            run: run.clone(),
            awaits: Awaited::Cap { since, is_used_up },
        }])
    };
    give(&mut spending, &mut shop, hold("a", "4")).unwrap();
    assert_eq!(give(&mut spending, &mut blog, await_money("2")), waits(false));
    assert_eq!(give(&mut spending, &mut blog, await_money("2")), Ok(vec![]));

    give(&mut spending, &mut shop, settle("a", "4")).unwrap();
    blog.pass("1h");
    assert_eq!(give(&mut spending, &mut blog, await_money("2")), waits(true));
    blog.restart();

    let mut next_day = Spending::new(spending.caps().clone());
    assert_eq!(
        give(&mut next_day, &mut blog, await_money("2")),
        Ok(vec![EventKind::Woken { run }])
    );
}

#[test]
fn a_cost_with_no_hold_ends_the_run_that_uses_a_cap_up_and_no_team_starts_then() {
    let (mut spending, mut world) = (spending(Caps::default(), daily("3")), team("shop"));
    give(&mut spending, &mut world, settle("a", "2")).unwrap();
    assert_eq!((world.team.outcome(), spending.check_start(&team("shop").team)), (None, Ok(())));

    let events = give(&mut spending, &mut world, settle("b", "1")).unwrap();
    assert!(events.contains(&EventKind::Capped { run: world.team.lead() }));
    assert_eq!(world.team.outcome(), Some(Outcome::OutOfBudget));
    assert_eq!(code(spending.check_start(&team("shop").team)), "cap");
    assert_eq!(spending.check_start(&team("blog").team), Ok(()));
}

#[test]
fn an_estimate_that_was_too_low_counts_only_once() {
    let (mut spending, mut world) =
        (spending(daily("4"), Caps::default()), resumed_with_an_estimate());
    spending.count(None, Usage { today: usd("2"), month: usd("2"), held: Usd::ZERO });
    give(&mut spending, &mut world, settle("old", "3")).unwrap();
    assert_eq!((spending.usage(None).today, world.team.outcome()), (usd("3"), None));
}

#[test]
fn an_estimate_that_was_too_high_hides_no_cost_of_the_same_command() {
    let (mut spending, mut world) =
        (spending(daily("4"), Caps::default()), resumed_with_an_estimate());
    give(&mut spending, &mut world, hold("new", "3")).unwrap();
    // The timer is late, so the correction also ends the run and books its hold.
    world.now = world.run(&world.team.lead()).budget.deadline;
    give(&mut spending, &mut world, settle("old", "0")).unwrap();
    assert_eq!(spending.usage(None), Usage { today: usd("3"), month: usd("3"), held: Usd::ZERO });
}

#[test]
fn a_day_starts_at_its_first_instant_whatever_the_clocks_do_at_midnight() {
    for (name, day, start) in [
        ("Europe/Rome", "2027-03-28", "2027-03-27T23:00"),
        // Midnight is skipped.
        ("America/Santiago", "2027-09-05", "2027-09-05T04:00"),
        // The hour before midnight comes twice.
        ("America/Santiago", "2027-04-04", "2027-04-04T04:00"),
        // Midnight comes twice.
        ("Atlantic/Azores", "2027-10-31", "2027-10-31T00:00"),
        // The whole day is skipped.
        ("Pacific/Apia", "2011-12-30", "2011-12-30T10:00"),
    ] {
        assert_eq!(start_of_day(parse(day), &zone(name)), at(start), "{day} in {name}");
    }
}

#[test]
fn the_day_and_the_month_are_those_of_the_owners_calendar() {
    let starts = |name| period_starts(at("2027-10-31T23:30"), &zone(name));
    assert_eq!(starts("Europe/Rome"), [at("2027-10-31T23:00"); 2]);
    assert_eq!(starts("America/New_York"), [at("2027-10-31T04:00"), at("2027-10-01T04:00")]);
}
