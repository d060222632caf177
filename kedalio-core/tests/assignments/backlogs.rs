//! Tests of a backlog of briefs.

use kedalio_core::assignment::{Assignment, Backlog, Plan, SkipReason, When};
use kedalio_core::limits::BACKLOG_BRIEFS_MAX;
use kedalio_core::{InvalidInput, Outcome, Refusal, Usd};
use kedalio_testkit::time::at;

use crate::harness::{Harness, event, plan};

fn backlog(at_once: u32) -> Plan {
    plan(When::Backlog { backlog: Backlog { at_once } })
}

fn briefs(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("Brief {number}\nand its details")).collect()
}

fn queued(at_once: u32, count: usize) -> Harness {
    let mut harness = Harness::new(backlog(at_once), "UTC", "2027-01-04T08:00");
    harness.give(|machine, now| machine.queue(now, &briefs(count))).unwrap();
    harness
}

fn live(harness: &Harness) -> Vec<&str> {
    harness.assignment.live_teams().map(|team| team.as_str()).collect()
}

#[test]
fn briefs_start_in_order_and_never_more_than_at_once() {
    let mut harness = queued(2, 6);
    assert_eq!(live(&harness), ["t1", "t2"]);
    harness.finish(2, Outcome::Failed);
    assert_eq!(live(&harness), ["t1", "t3"]);
    assert_eq!(harness.firings[&3].about.as_deref(), Some("Brief 3"));

    harness.give(|machine, now| machine.edit(now, backlog(1))).unwrap();
    harness.finish(1, Outcome::Done);
    assert_eq!(live(&harness), ["t3"]);
    // Together they may cost more than the plan's daily cap, which does not bind a backlog.
    harness.spend(3, 9);
    let wide = Plan { daily_cap: Usd::dollars(10), ..backlog(3) };
    harness.give(|machine, now| machine.edit(now, wide)).unwrap();
    assert_eq!(live(&harness), ["t3", "t4", "t5"]);
}

#[test]
fn a_brief_cannot_overtake_one_that_is_held_up() {
    let mut harness = queued(2, 0);
    harness.has_host = false;
    harness.give(|machine, now| machine.queue(now, &briefs(2))).unwrap();
    let second = harness.give(|machine, now| machine.start(now, 2, "early".parse().unwrap()));
    assert_eq!(second, Err(Refusal::NotStartable { firing: 2 }));
    assert_eq!(harness.history(), ["01-04 08:00 waiting NoHost", "01-04 08:00 waiting"]);
}

#[test]
fn briefs_outlast_a_pause_and_any_wait_but_not_a_cancel_or_a_close() {
    let mut harness = queued(1, 4);
    harness.give(Assignment::pause).unwrap();
    harness.finish(1, Outcome::Done);
    harness.give(|machine, now| machine.cancel(now, 2)).unwrap();
    harness.down_until(at("2027-03-01T00:00"));
    assert!(live(&harness).is_empty());

    harness.give(Assignment::resume).unwrap();
    assert_eq!(live(&harness), ["t3"]);
    for firing in [2, 3, 9] {
        let cancelled = harness.give(|machine, now| machine.cancel(now, firing));
        assert_eq!(cancelled, Err(Refusal::NotWaiting { firing }));
    }
    harness.give(|machine, now| Ok(machine.close(now))).unwrap();
    let reasons = Vec::from_iter(harness.firings.values().map(|firing| firing.reason));
    assert_eq!(reasons, [None, Some(SkipReason::Cancelled), None, Some(SkipReason::Closed)]);
}

#[test]
fn all_briefs_are_queued_or_none() {
    let mut harness = queued(1, BACKLOG_BRIEFS_MAX - 1);
    let mut queue = |briefs: &[String]| harness.give(|machine, now| machine.queue(now, briefs));
    assert!(queue(&["Fine".into(), " ".into()]).is_err());
    assert_eq!(queue(&briefs(3)).unwrap_err().code(), "queue_full");
    queue(&briefs(2)).unwrap();
    assert_eq!(harness.assignment.view(harness.now).waiting, BACKLOG_BRIEFS_MAX);
}

#[test]
fn a_backlog_takes_no_event_however_long_it_is() {
    let mut harness = queued(1, 200);
    let refusal = Err(InvalidInput::BacklogTakesBriefs.into());
    assert_eq!(harness.give(|machine, now| machine.fire(now, &event("push"))), refusal);
    assert_eq!(harness.give(Assignment::run_now), refusal);
}
