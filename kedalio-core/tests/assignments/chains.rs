//! Tests of assignments that come after others.

use kedalio_core::Outcome;
use kedalio_core::assignment::{Assignment, AssignmentId, When, check_chain};

use crate::harness::{Harness, cron, plan};

fn id(name: &str) -> AssignmentId {
    name.parse().unwrap()
}

#[test]
fn a_cycle_is_refused_with_its_members() {
    let links = [("b", "a"), ("c", "b"), ("d", "a")].map(|(one, other)| (id(one), id(other)));
    let check =
        |new, after| check_chain(&id(new), &id(after), &links).map_err(|error| error.to_string());
    assert!(check("a", "c").unwrap_err().contains(": a after c after b after a;"));
    assert!(check("e", "e").unwrap_err().contains(": e after e;"));
    assert_eq!((check("e", "c"), check("a", "f")), (Ok(()), Ok(())));
}

#[test]
fn only_an_awaited_end_is_an_event_and_its_summary_is_outside_data() {
    let mut first = Harness::new(cron("@daily"), "UTC", "2027-01-04T08:00");
    first.give(Assignment::run_now).unwrap();
    let end = |first: &Harness, outcomes: &[Outcome]| {
        let when = When::After { after: id("nightly"), outcomes: outcomes.to_vec() };
        let follower = Harness::new(plan(when), "UTC", "2027-01-04T08:00").assignment;
        follower.end_of(first.assignment.id(), &first.teams[&1])
    };
    assert_eq!(end(&first, &[]), None);

    first.finish(1, Outcome::Failed);
    assert_eq!(end(&first, &[Outcome::Done]), None);
    assert_eq!(end(&first, &[]), end(&first, &[Outcome::Lost, Outcome::Failed]));
    let event = end(&first, &[]).unwrap();
    assert_eq!(event.about, "the team t1 of nightly ended as failed");
    assert_eq!(event.data.as_deref(), Some("All is well."));
}
