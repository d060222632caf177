//! Tests of what cron expressions mean, and of the errors for bad ones.

use chrono::{TimeDelta, Utc};
use kedalio_core::time::Schedule;
use kedalio_testkit::simulator::walker::{MINUTE, Walker};
use kedalio_testkit::time::{at, zone};
use proptest::prelude::*;

use crate::harness::seeded;

#[track_caller]
fn check(cron: &str, zone_name: &str, after: &str, expected: &[&str]) {
    let (schedule, zone) = (cron.parse::<Schedule>().unwrap(), zone(zone_name));
    let times: Vec<_> = schedule.times_after(&zone, at(after)).take(expected.len()).collect();
    assert_eq!(times, expected.iter().map(|text| at(text)).collect::<Vec<_>>(), "{cron}");
}

#[test]
fn either_day_field_is_enough_unless_one_starts_with_a_star() {
    check("0 9 13 * 5", "UTC", "2027-01-09T00:00", &["2027-01-13T09:00", "2027-01-15T09:00"]);
    check("0 9 */2 * 1", "UTC", "2027-01-01T00:00", &["2027-01-11T09:00", "2027-01-25T09:00"]);
    check("0 9 30 2 1", "UTC", "2027-01-01T00:00", &["2027-02-01T09:00"]);
}

#[test]
fn names_macros_wide_steps_and_both_sundays_are_understood() {
    let start = "2027-01-01T00:00";
    check(" 0\t8 * FEB-mar Sat,7 ", "UTC", start, &["2027-02-06T08:00", "2027-02-07T08:00"]);
    check("@Weekly", "Asia/Kathmandu", start, &["2027-01-02T18:15"]);
    check("*/90 3-9/24 * * *", "UTC", start, &["2027-01-01T03:00", "2027-01-02T03:00"]);
    check("50/5 0 * * *", "UTC", start, &["2027-01-01T00:50", "2027-01-01T00:55"]);
}

#[test]
fn a_fixed_time_comes_once_when_the_clocks_change() {
    check(
        "30 2 * * *",
        "Europe/Rome",
        "2027-03-27T12:00",
        &["2027-03-28T01:00", "2027-03-29T00:30"],
    );
    check(
        "30 2 * * *",
        "Europe/Rome",
        "2027-10-30T12:00",
        &["2027-10-31T00:30", "2027-11-01T01:30"],
    );
    check("30 2 * * *", "Europe/Rome", "2027-10-31T01:10", &["2027-11-01T01:30"]);
    check(
        "0,30 2,3 * * *",
        "Europe/Rome",
        "2027-03-27T12:00",
        &["2027-03-28T01:00", "2027-03-28T01:30"],
    );
    // Samoa skipped the whole of 30 December 2011.
    check("0 9 30 12 *", "Pacific/Apia", "2011-12-01T00:00", &["2011-12-30T10:00"]);
}

#[test]
fn a_star_follows_the_clock_through_its_changes() {
    check("*/30 2 * * *", "Europe/Rome", "2027-03-27T12:00", &["2027-03-29T00:00"]);
    let twice = ["2027-10-31T00:30", "2027-10-31T01:00", "2027-10-31T01:30", "2027-11-01T01:00"];
    check("*/30 2 * * *", "Europe/Rome", "2027-10-31T00:00", &twice);
}

#[test]
fn zone_rules_are_current_and_hold_in_far_years() {
    check("0 8 * * *", "America/Vancouver", "2027-01-17T12:00", &["2027-01-17T15:00"]);
    check(
        "0 8 1 1,7 *",
        "Europe/Rome",
        "2499-12-01T00:00",
        &["2500-01-01T07:00", "2500-07-01T06:00"],
    );
    check("0 0 29 2 *", "UTC", "2096-03-01T00:00", &["2104-02-29T00:00"]);
}

#[test]
fn a_search_ends_when_no_time_is_left() {
    let always_skipped: Schedule = "* 2 25-31 3 */7".parse().unwrap();
    assert_eq!(always_skipped.next_after(&zone("Europe/Rome"), at("2027-01-01T00:00")), None);
    let yearly: Schedule = "@yearly".parse().unwrap();
    assert_eq!(yearly.next_after(&Utc, at("9999-06-01T00:00")), None);
    assert_eq!(yearly.next_after(&zone("Asia/Tokyo"), chrono::DateTime::<Utc>::MAX_UTC), None);
}

#[test]
fn a_bad_expression_is_told_its_cause() {
    let cases = [
        ("0 0 8 * * 1", "6 fields, and there is none for seconds"),
        ("0 8 * *", "it has 4 fields; write five"),
        (" ", "it is empty"),
        ("0 0 30 2 *", "none of its months has a day 30"),
        ("0 0 31 4,jun */2", "none of its months has a day 31"),
        ("60 * * * *", "its minute \"60\" is out of range; write 0 to 59"),
        ("0 22-2 * * *", "runs backwards; write it as two ranges, such as 22-23,0-2"),
        ("0 8 * * lun", "a value from 0 to 7 or sun to sat"),
        ("0 8 * mon *", "its month \"mon\" is not understood"),
        ("*/0 * * * *", "a step of 0"),
        ("1, * * * *", "a comma too many"),
        ("61/90 * * * *", "out of range"),
        ("0 0 L * *", "not understood"),
        ("@reboot", "no such shorthand; write one of @hourly"),
        (&"1,".repeat(5000), "past the limit"),
    ];
    for (text, cause) in cases {
        let message = text.parse::<Schedule>().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

pub(crate) fn field(min: u32, max: u32) -> impl Strategy<Value = String> {
    let item = (0..6, min..=max, min..=max, 1..max + 9).prop_map(|(form, one, other, step)| {
        let (from, to) = (one.min(other), one.max(other));
        match form {
            0 => "*".to_owned(),
            1 => format!("*/{step}"),
            2 => format!("{from}-{to}"),
            3 => format!("{from}-{to}/{step}"),
            4 => format!("{from}/{step}"),
            _ => from.to_string(),
        }
    });
    prop::collection::vec(item, 1..3).prop_map(|items| items.join(","))
}

/// Changes of an hour, half an hour and two hours, at night and at midnight, both ways.
pub(crate) const CHANGES: [(&str, &str); 8] = [
    ("Europe/Rome", "2027-03-28T01:00"),
    ("Europe/Rome", "2027-10-31T01:00"),
    ("Australia/Lord_Howe", "2027-04-03T15:00"),
    ("Australia/Lord_Howe", "2027-10-02T15:30"),
    ("America/Santiago", "2027-04-04T03:00"),
    ("America/Santiago", "2027-09-05T04:00"),
    ("Antarctica/Troll", "2027-03-28T01:00"),
    ("Antarctica/Troll", "2027-10-31T01:00"),
];

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_schedule_agrees_with_a_walk_through_every_minute(
        fields in (field(0, 59), field(0, 23), field(1, 31), field(0, 7)),
        (zone_name, change) in prop::sample::select(&CHANGES[..]),
        lead in -130..130,
        seconds in 0..60_i64,
    ) {
        let cron = format!("{} {} {} * {}", fields.0, fields.1, fields.2, fields.3);
        let (zone, start) = (zone(zone_name), at(change) + MINUTE * lead);
        let mut walker = Walker::new(&cron, &zone, start, None);
        let minutes = (1..=1500).map(|count| start + MINUTE * count);
        let walked: Vec<_> = minutes.filter(|minute| walker.step(&zone, *minute)).take(200).collect();

        let schedule: Schedule = cron.parse().unwrap();
        let times = schedule.times_after(&zone, start + TimeDelta::seconds(seconds));
        let end = start + MINUTE * 1500;
        let times: Vec<_> = times.take_while(|time| *time <= end).take(200).collect();
        prop_assert_eq!(times, walked, "{}", cron);
        let starless = cron.replace('*', "1");
        prop_assert!(!kedalio_core::time::looks_like_date(&starless), "{}", starless);
        prop_assert_eq!(schedule.to_string().parse::<Schedule>().unwrap(), schedule);
    }

    #[test]
    fn any_text_gives_a_schedule_in_words_or_a_refusal(text in prop::collection::vec(
        prop::sample::select(&["*", "*", " ", " ", " ", "1", "7", "/", "-", ",", "é", "@", "mon"][..]), 0..14,
    )) {
        match text.concat().parse::<Schedule>() {
            Ok(schedule) => prop_assert!(!schedule.describe(Default::default()).is_empty()),
            Err(refusal) => prop_assert!(refusal.to_string().contains("is not a schedule")),
        }
    }
}
