//! Tests of a clock that was ahead and has come back, and of events that are found late.

use kedalio_core::assignment::{Assignment, When};
use kedalio_core::{Outcome, Usd};
use kedalio_testkit::time::at;

use crate::harness::{Harness, cron, event, plan};

/// Sets the clock back, and does what a server does when it notices.
fn rewind(harness: &mut Harness, to: &str) {
    harness.now = at(to);
    harness.firings.retain(|_, firing| !harness.assignment.is_premature(harness.now, firing));
    let latest = harness.firings.values().next_back().cloned();
    harness.give(|machine, now| Ok(machine.rewind(now, latest))).unwrap();
    assert_eq!(Assignment::replay(&harness.log).unwrap(), harness.assignment);
}

#[test]
fn a_schedule_loses_its_false_misses_and_goes_on_once_the_clock_is_right() {
    let mut harness = Harness::new(cron("0 * * * *"), "UTC", "2027-01-04T07:30");
    harness.run_until(at("2027-01-04T08:10"));
    harness.finish(1, Outcome::Done);
    harness.has_host = false;
    harness.down_until(at("2027-03-04T08:10"));
    assert_eq!(harness.firings.len(), 1 + 59 * 24);

    rewind(&mut harness, "2027-01-04T08:11");
    harness.has_host = true;
    harness.run_until(at("2027-01-04T09:30"));
    assert_eq!(harness.history(), ["01-04 08:00 started", "01-04 09:00 started"]);
}

#[test]
fn a_date_that_was_missed_too_early_fires_but_one_that_started_does_not_again() {
    for ahead in ["2027-01-10T08:30", "2028-01-04T08:00"] {
        let date = plan(When::At { at: at("2027-01-10T08:00") });
        let mut harness = Harness::new(date, "UTC", "2027-01-04T08:00");
        harness.down_until(at(ahead));
        rewind(&mut harness, "2027-01-04T08:01");
        harness.run_until(at("2027-01-11T00:00"));
        assert_eq!(harness.history(), ["01-10 08:00 started"]);
    }
}

#[test]
fn a_team_that_started_while_the_clock_was_ahead_counts_today_and_frees_no_later_day() {
    let mut harness = Harness::new(cron("0 8 * * *"), "UTC", "2027-01-04T09:00");
    let charged = |harness: &Harness| harness.assignment.view(harness.now).charged_today;
    harness.down_until(at("2027-02-04T08:10"));
    rewind(&mut harness, "2027-01-04T09:01");
    assert_eq!(charged(&harness), Usd::dollars(10));

    harness.run_until(at("2027-01-05T07:00"));
    harness.give(Assignment::run_now).unwrap();
    harness.finish(31, Outcome::Done);
    assert_eq!(charged(&harness), Usd::dollars(10));
}

#[test]
fn a_late_events_grace_runs_from_when_it_fell_due() {
    for (due, history) in [
        ("2027-01-04T11:01", "01-04 11:01 started"),
        ("2027-01-04T11:00", "01-04 11:00 missed ServerDown"),
        ("2027-01-04T13:00", "01-04 12:00 started"),
    ] {
        let mut harness =
            Harness::new(plan(When::Label { label: "fix".into() }), "UTC", "2027-01-04T08:00");
        harness.now = at("2027-01-04T12:00");
        harness.give(|machine, now| machine.fire_late(now, &event("meeting"), at(due))).unwrap();
        assert_eq!(harness.history(), [history]);
    }
}
