//! Whose events fire.

use crate::*;

const START: &str = "DTSTART:20270310T090000Z";
const THEIRS: &str = "ORGANIZER:mailto:vendor@example.org";

fn answer(status: &str) -> String {
    format!("ATTENDEE;PARTSTAT={status}:MAILTO:Owner@example.com")
}

#[test]
fn an_invitation_fires_only_once_it_is_accepted() {
    let fires = |people: &str| match &lines(&march(&[event("a", &format!("{START}|{people}"))]))[..]
    {
        [] => false,
        [line] if line == "03-10 09:00 a" => true,
        other => panic!("{people}: {other:?}"),
    };
    assert!(fires(&format!("{THEIRS}|{}", answer("accepted"))));
    for status in ["NEEDS-ACTION", "TENTATIVE", "DECLINED", "DELEGATED", "X-OTHER", ""] {
        assert!(
            !fires(&format!("{THEIRS}|{}", answer(status))) && !fires(&answer(status)),
            "{status}"
        );
    }
    assert!(!fires(&format!("{THEIRS}|ATTENDEE:mailto:owner@example.com")));
    assert!(!fires(&format!("{THEIRS}|{}|{}", answer("ACCEPTED"), answer("NEEDS-ACTION"))));

    let own = "ORGANIZER:mailto:owner@example.com";
    assert!(fires(own) && !fires(&format!("{own}|{}", answer("DECLINED"))));
}

#[test]
fn an_invitation_that_does_not_name_the_owner_gets_a_notice() {
    for people in [
        THEIRS,
        "ORGANIZER;EMAIL=owner@example.com;CN=owner@example.com:mailto:vendor@example.org",
        "ATTENDEE;PARTSTAT=ACCEPTED:mailto:co-owner@example.com",
    ] {
        check_notice(&format!("{START}|{people}"), "neither its organizer nor one of its guests");
    }
}

#[test]
fn with_no_address_known_only_events_without_people_fire() {
    let invited = |uid, start| event(uid, &format!("{start}|{THEIRS}|{}", answer("ACCEPTED")));
    let feed =
        feed(&[invited("a", START), invited("old", "DTSTART:20200101T090000Z"), event("b", START)]);
    let reading = march_with(&feed, &Calendar { user: None, email: None }, &any());
    assert_eq!(lines(&reading)[0], "03-10 09:00 b");
    assert_eq!(reading.due.len(), 1);
    assert_eq!(reading.notices, [CalendarNotice::CalendarEmailUnknown { title: "\"a\"".into() }]);
}

#[test]
fn each_occurrence_has_its_own_answer_or_else_its_series() {
    let parts = |of_series, of_second| {
        let series = format!("{START}|RRULE:FREQ=DAILY;COUNT=3|{THEIRS}|{}", answer(of_series));
        let second = format!("RECURRENCE-ID:20270311T090000Z|{THEIRS}|{}", answer(of_second));
        [event("a", &series), event("a", &second), event("a", "RECURRENCE-ID:20270312T090000Z")]
    };
    check(&parts("ACCEPTED", "DECLINED"), &["03-10 09:00 a", "03-12 09:00 a"]);
    check(&parts("NEEDS-ACTION", "ACCEPTED"), &["03-11 09:00 a"]);
}
