//! Tests of editing an assignment in place.

use kedalio_core::assignment::{Assignment, AssignmentState, Backlog, Plan, When};
use kedalio_core::{InvalidInput, Outcome, Refusal, Usd};
use kedalio_testkit::time::at;

use crate::harness::{Harness, cron, plan};

fn at_eight() -> Harness {
    Harness::new(cron("0 8 * * *"), "UTC", "2027-01-04T07:00")
}

fn edit(harness: &mut Harness, plan: Plan) -> Result<(), Refusal> {
    harness.give(|machine, now| machine.edit(now, plan))?;
    assert_eq!(Assignment::replay(&harness.log).unwrap(), harness.assignment);
    Ok(())
}

#[test]
fn a_time_that_is_due_at_an_edit_fires_once_whether_or_not_the_timer_has_seen_it() {
    for (is_seen, new) in [(true, "0 8,9 * * *"), (false, "0 8,9 * * *"), (false, "0 9 * * *")] {
        let mut harness = at_eight();
        harness.now = at("2027-01-04T08:00");
        if is_seen {
            harness.run_until(harness.now);
        }
        edit(&mut harness, cron(new)).unwrap();
        harness.finish(1, Outcome::Done);
        harness.run_until(at("2027-01-04T23:00"));
        assert_eq!(harness.history(), ["01-04 08:00 started", "01-04 09:00 started"]);
    }
}

#[test]
fn a_new_schedule_makes_up_for_no_earlier_time() {
    let mut harness = at_eight();
    edit(&mut harness, cron("30 6 * * *")).unwrap();
    harness.run_until(at("2027-01-05T07:00"));
    assert_eq!(harness.history(), ["01-05 06:30 started"]);
}

#[test]
fn a_date_that_has_fired_fires_again_only_when_it_is_moved() {
    let on = |date| plan(When::At { at: at(date) });
    let mut harness = Harness::new(on("2027-01-04T08:00"), "UTC", "2027-01-04T07:00");
    harness.run_until(at("2027-01-04T08:30"));
    harness.finish(1, Outcome::Done);
    edit(&mut harness, Plan { brief: "Look again".into(), ..on("2027-01-04T08:00") }).unwrap();
    assert_eq!(harness.assignment.state(), AssignmentState::Done);

    let past = InvalidInput::DueDateInPast { at: at("2027-01-04T08:15") };
    assert_eq!(edit(&mut harness, on("2027-01-04T08:15")), Err(past.into()));
    edit(&mut harness, on("2027-01-04T10:00")).unwrap();
    harness.run_until(at("2027-01-06T00:00"));
    assert_eq!(harness.history(), ["01-04 08:00 started", "01-04 10:00 started"]);
}

#[test]
fn a_waiting_firing_gets_the_new_grace_and_budget_but_a_missed_one_stays_missed() {
    for (edited_at, history, cost) in [
        ("2027-01-04T08:59", "01-04 08:00 started", 3),
        ("2027-01-04T09:00", "01-04 08:00 missed NoHost", 0),
    ] {
        let mut harness = at_eight();
        harness.has_host = false;
        harness.run_until(at("2027-01-04T08:30"));
        let mut plan = Plan { grace: "4h".parse().unwrap(), ..cron("0 8 * * *") };
        (plan.budget.cost, harness.now) = (Some(Usd::dollars(3)), at(edited_at));
        edit(&mut harness, plan).unwrap();
        harness.run_until(at("2027-01-04T11:00"));
        harness.has_host = true;
        harness.start_all();
        assert_eq!(harness.history(), [history]);
        assert_eq!(harness.firings[&1].cost, Usd::dollars(cost));
    }
}

#[test]
fn an_edit_leaves_a_pause_in_place() {
    let mut harness = at_eight();
    harness.give(Assignment::pause).unwrap();
    edit(&mut harness, cron("0 9 * * *")).unwrap();
    harness.run_until(at("2027-01-04T12:00"));
    harness.give(Assignment::resume).unwrap();
    harness.run_until(at("2027-01-05T12:00"));
    assert_eq!(harness.history(), ["01-05 09:00 started"]);
}

#[test]
fn an_edit_makes_no_backlog_and_opens_nothing_that_is_closed() {
    let mut harness = at_eight();
    let backlog = plan(When::Backlog { backlog: Backlog { at_once: 1 } });
    assert_eq!(edit(&mut harness, backlog), Err(InvalidInput::BacklogStaysOne.into()));
    harness.give(|machine, now| Ok(machine.close(now))).unwrap();
    assert_eq!(edit(&mut harness, cron("0 9 * * *")).unwrap_err().code(), "closed");
}
