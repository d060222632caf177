//! Tests of dates and times of day as people type them.

use kedalio_core::time::{TimeOfDay, looks_like_date, parse_date};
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
        ("Once, on 2027-11-03 at 09:00", "2027-11-03T08:00"),
        ("Una volta, il 2027-11-03 alle 09:00", "2027-11-03T08:00"),
        ("2027-11-03 at 9", "2027-11-03T08:00"),
        ("Wed 3 Nov, 09:00", "2027-11-03T08:00"),
        ("November 3rd, 2027 at 9am", "2027-11-03T08:00"),
        ("mar 2 mar, 09:00", "2027-03-02T08:00"),
        ("lun 3 gen 2028, 09:00", "2028-01-03T08:00"),
        ("3 January at 9", "2028-01-03T08:00"),
        ("29 feb alle 9", "2028-02-29T08:00"),
        ("dom 2027-10-31 02:30 +01:00", "2027-10-31T01:30"),
        ("tomorrow 09:00", "2027-01-05T08:00"),
        ("Tomorrow at 9", "2027-01-05T08:00"),
        ("domani alle 9", "2027-01-05T08:00"),
        ("domani sera alle 8 e 20", "2027-01-05T19:20"),
        ("tonight at 11", "2027-01-04T22:00"),
        ("stanotte alle 2", "2027-01-05T01:00"),
        ("at noon", "2027-01-05T11:00"),
        ("next Monday at 15", "2027-01-11T14:00"),
        ("in 3 days at 9", "2027-01-07T08:00"),
        ("in 90 minutes", "2027-01-04T13:30"),
        ("tra un'ora", "2027-01-04T13:00"),
    ];
    for (typed, instant) in cases {
        assert_eq!(parse_date(typed, at(NOW), &zone("Europe/Rome")), Ok(at(instant)), "{typed}");
        assert!(looks_like_date(typed), "{typed}");
    }
}

#[test]
fn a_day_of_the_week_is_the_next_one_and_otherwise_a_schedule() {
    let cases = [("Monday at 15", "2027-01-04T14:00"), ("lunedì alle 9", "2027-01-11T08:00")];
    for (typed, instant) in cases {
        assert_eq!(parse_date(typed, at(NOW), &zone("Europe/Rome")), Ok(at(instant)), "{typed}");
        assert!(!looks_like_date(typed), "{typed}");
    }
    for typed in ["Mon-Fri 9:00", "9:00 daily", "evry day 9:00", "the 1st, 9:00", "8:00 and 9:30"] {
        assert!(!looks_like_date(typed), "{typed}");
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
        ("tomorrow", "has no time of day; write it like 2027-01-05T09:00"),
        ("tomorow at 9", "the unknown word \"tomorow\""),
        ("every day at 9", "write it like 2026-11-03T09:00, 09:00 or +2h"),
        ("9", "is not understood"),
        ("lunedì 11", "is not understood"),
        ("il 15.08", "is not understood"),
        ("yesterday 09:00", "is in the past"),
        ("Mon 4 Jan, 08:00", "is in the past"),
        ("Tue 3 Nov, 09:00", "a day of the week that 2027-11-03 is not"),
        ("30 February at 9", "is not in the calendar"),
        ("tomorrow at 25", "from 00:00 to 23:59"),
        ("tomorrow night at 2", "that day or the next"),
        ("Once, on 2027-10-31 at 02:30", "comes twice"),
        ("in 31 days", "30 days"),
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

#[test]
fn every_form_of_a_date_in_digits_is_told_from_a_schedule() {
    let spans = ["+3d", "+2h", "+90m", "+1s", "+1h30m", " +1d 2h"];
    let dates =
        ["09:00", "9pm", "9.00", "2030-11-03T09:00", "2030/11/03 9.00", "2030-11-03T08:00Z"];
    for text in spans.into_iter().chain(dates) {
        assert!(kedalio_core::time::looks_like_date(text), "{text}");
    }
}

#[test]
fn a_shorthand_of_cron_is_no_date() {
    for text in ["@midnight", "@hourly", "@daily", "@weekly", "@monthly", "@yearly", "@annually"] {
        assert!(!kedalio_core::time::looks_like_date(text), "{text}");
    }
}
