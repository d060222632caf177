//! Tests of schedules and dates with `chrono-tz` zones, and of where the built-in zones differ.

use chrono::TimeZone;
use chrono_tz::America::Vancouver;
use chrono_tz::Europe::Rome;
use kedalio_core::Timestamp;
use kedalio_core::time::{ClockChange, Schedule, parse_date};
use kedalio_testkit::time::{at, zone};

fn next(cron: &str, zone: &impl TimeZone, after: &str) -> Timestamp {
    cron.parse::<Schedule>().unwrap().next_after(zone, at(after)).unwrap()
}

#[test]
fn a_schedule_has_the_same_times_through_a_year_of_clock_changes() {
    for name in ["Europe/Rome", "America/New_York", "Australia/Lord_Howe", "Antarctica/Troll"] {
        let (theirs, ours): (chrono_tz::Tz, _) = (name.parse().unwrap(), zone(name));
        for cron in ["30 2 * * *", "*/30 1-2 * * 0"] {
            let (schedule, start): (Schedule, _) = (cron.parse().unwrap(), at("2027-01-01T00:00"));
            let expected = schedule.times_after(&ours, start).take(365);
            assert!(schedule.times_after(&theirs, start).take(365).eq(expected), "{cron} {name}");
        }
    }
}

#[test]
fn each_clock_change_that_meets_a_fixed_time_is_listed_once() {
    let changes =
        |cron: &str| cron.parse::<Schedule>().unwrap().clock_changes(&Rome, at("2027-01-01T00:00"));
    let expected = [
        ClockChange::Skips(at("2027-03-28T02:00").naive_utc()),
        ClockChange::Repeats(at("2027-10-31T02:00").naive_utc()),
    ];
    assert_eq!(changes("0,30 2 * * *"), expected);
    assert_eq!((changes("0 8 * * *"), changes("*/30 2 * * *")), (vec![], vec![]));
}

#[test]
fn a_date_is_read_on_the_zones_clock_and_refused_at_its_changes() {
    let date = |text| parse_date(text, at("2027-01-04T12:00"), &Rome);
    assert_eq!(date("2027-07-03 9:00"), Ok(at("2027-07-03T07:00")));
    assert_eq!(date("13:00"), Ok(at("2027-01-05T12:00")));
    for (text, cause) in [
        ("2027-03-28T02:30", "skip 2027-03-28T02:30"),
        ("2027-10-31T02:30", "T02:30+02:00 for the first or 2027-10-31T02:30+01:00 for the second"),
    ] {
        let refusal = date(text).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

/// If this fails after an update of `chrono-tz`, that crate has caught up in part, and the
/// reasons that docs/assignments.md gives for `Zone` need another look.
#[test]
fn chrono_tz_is_an_hour_off_where_rules_changed_lately_and_after_2099() {
    let (cron, after) = ("0 8 * * *", "2027-01-17T12:00");
    assert_eq!(next(cron, &zone("America/Vancouver"), after), at("2027-01-17T15:00"));
    assert_eq!(next(cron, &Vancouver, after), at("2027-01-17T16:00"));

    let after = "2100-07-01T00:00";
    assert_eq!(next(cron, &zone("Europe/Rome"), after), at("2100-07-01T06:00"));
    assert_eq!(next(cron, &Rome, after), at("2100-07-01T07:00"));
}
