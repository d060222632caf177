//! Tests of dates and times of day as people type them.

use kedalio_core::time::{TimeOfDay, parse_date};
use kedalio_testkit::time::{at, zone};

/// 13:00 in Rome.
const NOW: &str = "2027-01-04T12:00";

#[test]
fn a_date_is_read_however_it_is_typed() {
    let cases = [
        ("2027-11-03T09:00", "2027-11-03T08:00"),
        (" 2027-11-03 9:00\r\n", "2027-11-03T08:00"),
        ("2027/11/3, 9.00", "2027-11-03T08:00"),
        ("2027-07-03t09:00:30", "2027-07-03T07:00:30Z"),
        ("2027-11-03T09:00:00.250000+00:00", "2027-11-03T09:00:00.25Z"),
        ("2027-11-03T09:00Z", "2027-11-03T09:00"),
        ("2027-11-03 09:00 UTC", "2027-11-03T09:00"),
        ("2027-11-03 09:00 -0530", "2027-11-03T14:30"),
        ("2027-11-03T09:00+02", "2027-11-03T07:00"),
        ("2027-10-31T02:30+01:00", "2027-10-31T01:30"),
        ("2027-11-03 9:15 PM", "2027-11-03T20:15"),
        ("13:01", "2027-01-04T12:01"),
        ("13:00", "2027-01-05T12:00"),
        ("9am", "2027-01-05T08:00"),
        ("12:30Z", "2027-01-04T12:30"),
        ("+2h", "2027-01-04T14:00"),
        ("+1H 30m", "2027-01-04T13:30"),
    ];
    for (typed, instant) in cases {
        assert_eq!(parse_date(typed, at(NOW), &zone("Europe/Rome")), Ok(at(instant)), "{typed}");
    }
}

#[test]
fn a_bad_date_is_refused_with_its_cause() {
    let cases = [
        (
            "03/11/2026",
            "ambiguous: it could be 3 November or March 11; write the year first, as 2026-11-03T09:00",
        ),
        ("03.11.27 09:00", "is ambiguous; write year-month-day"),
        ("25/11/2027 09:00", "write the year first, as 2027-11-25T09:00"),
        ("2027-01-04 13:00", "is in the past: it is now 2027-01-04 13:00"),
        ("2027-03-28T02:30", "the clocks go forward and skip 2027-03-28T02:30"),
        (
            "2027-10-31T02:30",
            "comes twice; write 2027-10-31T02:30+02:00 for the first or 2027-10-31T02:30+01:00",
        ),
        ("2027-02-29T09:00", "is not in the calendar"),
        ("2027-11-03", "has no time of day"),
        ("2027-11-03T25:00", "no time from 00:00 to 23:59"),
        ("2027-11-03T09:00+01:00 or so", "an offset that is not understood"),
        ("tomorrow", "write it like 2026-11-03T09:00, 09:00 or +2h"),
        ("", "is not understood"),
        ("+2", "like 90s"),
        ("+0s", "1s or more"),
    ];
    for (typed, cause) in cases {
        let message = parse_date(typed, at(NOW), &zone("Europe/Rome")).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_next_time_of_day_is_refused_when_a_clock_change_meets_it() {
    for (now, cause) in [("2027-03-27T12:00", "skip"), ("2027-10-31T00:45", "comes twice")] {
        let message = parse_date("02:30", at(now), &zone("Europe/Rome")).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_time_of_day_is_read_however_it_is_typed() {
    for typed in ["7", "7:00", "07.00", "7 AM", "07:00:00"] {
        assert_eq!(typed.parse::<TimeOfDay>().unwrap().to_string(), "07:00");
    }
    assert!("24:00".parse::<TimeOfDay>().unwrap_err().to_string().contains("like 07:00"));
}
