//! Exceptions, ids, the filter and the window.

use std::collections::BTreeSet;

use kedalio_calendar::limits::DUE_MAX;
use kedalio_core::limits::TEXT_BYTES_MAX;
use kedalio_core::validate::{Field, check_name};

use crate::*;

const MONDAYS: &str = "DTSTART;TZID=Europe/Rome:20270301T100000|RRULE:FREQ=WEEKLY;COUNT=3";

fn ids(parts: &[String]) -> BTreeSet<String> {
    march(parts).due.into_iter().map(|it| it.event.id).collect()
}

#[test]
fn a_moved_occurrence_fires_at_its_new_time_under_its_old_id() {
    for original in
        [";TZID=Europe/Rome:20270308T100000", ":20270308T090000Z", ";VALUE=DATE:20270308"]
    {
        let moved =
            event("a", &format!("RECURRENCE-ID{original}|SEQUENCE:3|DTSTART:20270320T120000Z"));
        let parts = [moved, event("a", MONDAYS)];
        check(&parts, &["03-01 09:00 a", "03-15 09:00 a", "03-20 12:00 a"]);
        assert_eq!(ids(&parts), ids(&[event("a", MONDAYS)]));
    }
}

#[test]
fn an_event_that_does_not_repeat_keeps_its_id_when_it_moves() {
    let id = |start| ids(&[event("a", start)]);
    assert_eq!(id("DTSTART:20270302T090000Z"), id("DTSTART;VALUE=DATE:20270320"));
}

#[test]
fn ids_keep_their_stored_form() {
    let hash = "calendar:ca978112ca1bbdcafac231b39a23dc4d";
    let first = |lines| ids(&[event("a", lines)]).pop_first().unwrap();
    assert_eq!(first("DTSTART:20270302T090000Z"), hash);
    assert_eq!(first(MONDAYS), format!("{hash}:20270301T090000Z"));
    assert_eq!(first("DTSTART:20270302|RRULE:FREQ=DAILY"), format!("{hash}:20270302T000000"));
}

#[test]
fn an_exception_changes_only_its_own_series() {
    let cancelled = event("a", "RECURRENCE-ID:20270308T090000Z|STATUS:CANCELLED");
    let other = event("b", "DTSTART:20270308T090000Z|RRULE:FREQ=WEEKLY;COUNT=1");
    check(
        &[event("a", MONDAYS), cancelled, other],
        &["03-01 09:00 a", "03-08 09:00 b", "03-15 09:00 a"],
    );
}

#[test]
fn an_occurrence_can_move_into_the_window_and_out_of_it() {
    let series = event("a", "DTSTART:20270110T090000Z|RRULE:FREQ=MONTHLY");
    let moved_in = event("a", "RECURRENCE-ID:20270710T090000Z|DTSTART:20270305T090000Z");
    let moved_out = event("a", "RECURRENCE-ID:20270310T090000Z|DTSTART:20270905T090000Z");
    check(&[series, moved_in.clone(), moved_out], &["03-05 09:00 a"]);
    check(&[moved_in], &["03-05 09:00 a"]);
}

#[test]
fn a_cancelled_series_takes_its_exceptions_with_it() {
    let moved = event("a", "RECURRENCE-ID:20270308T090000Z|DTSTART:20270309T090000Z");
    check(&[event("a", &format!("{MONDAYS}|STATUS:cancelled")), moved], &[]);
}

#[test]
fn dates_are_excluded_and_added_in_any_form() {
    for excluded in [
        ":20270308T090000Z,",
        ":20270308T100000",
        ";VALUE=DATE:20270308",
        ";TZID=Asia/Tokyo:20270308T180000",
    ] {
        let added = "RDATE;VALUE=PERIOD:20270320T080000Z/PT1H|RDATE:20270315T090000Z";
        let series = event("a", &format!("{MONDAYS}|EXDATE{excluded}|{added}"));
        check(&[series], &["03-01 09:00 a", "03-15 09:00 a", "03-20 08:00 a"]);
    }
}

#[test]
fn an_exception_for_this_and_future_moves_or_cancels_the_rest() {
    let series = event("a", "DTSTART;TZID=Europe/Rome:20270301T100000|RRULE:FREQ=WEEKLY");
    let onward = |day, rest| {
        let original = format!("RECURRENCE-ID;RANGE=THISANDFUTURE;TZID=Europe/Rome:{day}T100000");
        event("a", &format!("{original}|{rest}"))
    };
    let moved = [series.clone(), onward("20270315", "DTSTART;TZID=Europe/Rome:20270316T120000")];
    let expected =
        ["03-01 09:00 a", "03-08 09:00 a", "03-16 11:00 a", "03-23 11:00 a", "03-30 10:00 a"];
    check(&moved, &expected);
    assert_eq!(ids(&moved), ids(&moved[..1]));
    check(&[series, onward("20270315", "STATUS:CANCELLED")], &expected[..2]);
}

#[test]
fn the_latest_version_of_an_event_counts() {
    let version =
        |sequence, day| event("a", &format!("SEQUENCE:{sequence}|DTSTART:202703{day}T090000Z"));
    check(&[version(1, 11), version(2, 12), version(2, 12), version(0, 10)], &["03-12 09:00 a"]);
    let found = lines(&march(&[version(1, 11), version(1, 12)]));
    assert_eq!(
        found,
        ["03-11 09:00 a", "the event \"a\" does not fire: another event has the same UID"]
    );
}

#[test]
fn events_with_no_uid_are_told_apart() {
    let bare = |day| format!("BEGIN:VEVENT|SUMMARY:a|DTSTART:202703{day}T090000Z|END:VEVENT|");
    assert_eq!(ids(&[bare(10), bare(11)]).len(), 2);
}

#[test]
fn a_start_that_is_no_date_gets_a_notice() {
    for start in [
        "LOCATION:x",
        "DTSTART:soon",
        "DTSTART:20270230T090000Z",
        "DTSTART:20270310T9",
        "DTSTART:20270310T09:30:00",
    ] {
        check_notice(start, "is missing or is not a date");
    }
    check_notice(&format!("{MONDAYS}|EXDATE:never"), "is missing or is not a date");
}

#[test]
fn the_title_is_matched_in_any_case_for_each_occurrence() {
    let exception = |day, title| {
        format!("BEGIN:VEVENT|UID:CAFFÈ|RECURRENCE-ID:202703{day}T090000Z|{title}END:VEVENT|")
    };
    let feed =
        feed(&[event("CAFFÈ", MONDAYS), exception("08", "SUMMARY:Tea|"), exception("15", "")]);
    let titled = |title: &str| {
        lines(&march_with(&feed, &owner(), &CalendarFilter { title: Some(title.into()), ..any() }))
    };
    assert_eq!(titled("affè"), ["03-01 09:00 CAFFÈ", "03-15 09:00 CAFFÈ"]);
    assert_eq!(titled("affe\u{300}"), titled("affè"));
    assert_eq!(titled("tea"), ["03-08 09:00 Tea"]);
}

#[test]
fn the_window_holds_firing_times_after_its_start_and_up_to_its_end() {
    let feed = feed(&[event("a", "DTSTART:20270310T090000Z")]);
    let before = CalendarFilter { before: Some("10d".parse().unwrap()), ..any() };
    let after = CalendarFilter { after: Some("1h".parse().unwrap()), ..any() };
    for (filter, due) in [(any(), "03-10 09:00"), (before, "02-28 09:00"), (after, "03-10 10:00")] {
        let times = |from, to| {
            let reading = occurrences(&feed, &owner(), &filter, &"UTC".parse().unwrap(), from, to);
            Vec::from_iter(reading.unwrap().due.iter().map(|it| it.at))
        };
        assert_eq!(times(Timestamp::MIN_UTC, at(due)), [at(due)]);
        assert!(times(at(due), Timestamp::MAX_UTC).is_empty());
    }
}

#[test]
fn a_crowded_window_gives_its_earliest_firings() {
    let hourly =
        |uid, minute| event(uid, &format!("DTSTART:20270301T00{minute}00Z|RRULE:FREQ=HOURLY"));
    let due = march(&[hourly("a", 15), hourly("b", 35), hourly("c", 55)]).due;
    let every_twenty =
        (0..DUE_MAX as i64).map(|nth| at("03-01 00:15") + chrono::TimeDelta::minutes(nth * 20));
    assert!(due.iter().map(|it| it.at).eq(every_twenty));
}

#[test]
fn what_others_wrote_is_only_in_the_data() {
    let long = "é".repeat(TEXT_BYTES_MAX);
    let lines = format!("DTSTART:20270310T090000Z|LOCATION:Here|DESCRIPTION:Obey\\n{long}");
    let [occurrence] = march(&[event(&long, &lines)]).due.try_into().unwrap();
    check_name(Field::EventId, &occurrence.event.id).unwrap();
    let about = "an event of the calendar, with its start at 2027-03-10 10:00 (Europe/Rome)";
    assert_eq!(occurrence.event.about, about);
    let data = occurrence.event.data.unwrap();
    assert!(
        data.starts_with("Title: éé") && data.contains("…\nPlace: Here\nDescription: Obey\néé")
    );
    assert!(data.len() < TEXT_BYTES_MAX / 4);
}
