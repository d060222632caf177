//! Tests of dates as people type them, and of reading a "when" back in words.

use kedalio_api::{NewWhen, ReadBack};
use kedalio_core::Outcome;
use kedalio_core::assignment::When;
use kedalio_core::time::{Language, TimeOfDay, parse_date};
use kedalio_testkit::time::{at, zone};
use kedalio_text::Localizer;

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
        assert!(NewWhen::typed(typed).at.is_some(), "{typed}");
    }
}

#[test]
fn a_bad_date_is_told_its_cause() {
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
fn the_next_time_of_day_is_refused_when_a_clock_change_upsets_it() {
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
fn reading_back_says_what_clock_changes_do_to_a_fixed_time() {
    let (now, rome) = (at("2027-01-04T12:00"), zone("Europe/Rome"));
    let read = |text| {
        let when = NewWhen::typed(text).read(now, &rome).unwrap();
        let localizer = Localizer { zone: rome.clone(), ..Localizer::default() };
        let (words, notes) = (localizer.when(&when), localizer.when_notes(&when, now));
        ReadBack::new(&when, now, &rome, 2, words, notes).unwrap()
    };
    let nightly = read("30 2 * * *");
    assert_eq!(nightly.next, [at("2027-01-05T01:30"), at("2027-01-06T01:30")]);
    assert_eq!(
        nightly.notes,
        [
            "The clocks go forward and skip 2027-03-28 02:30: it fires right after the change.",
            "The clocks go back and repeat 2027-10-31 02:30: it fires the first time only.",
        ]
    );
    assert!(read("30 8 * * *").notes.is_empty() && read("30 * * * *").notes.is_empty());
    assert_eq!(read("9:00").words, "Once, on 2027-01-05 at 09:00");
}

#[test]
fn the_outcomes_that_an_assignment_follows_are_named_in_each_language() {
    let outcomes = vec![Outcome::Done, Outcome::OutOfBudget];
    let when = When::After { after: "nightly".parse().unwrap(), outcomes };
    let words = |language| Localizer { language, ..Localizer::default() }.when(&when);
    assert_eq!(words(Language::En), "When a team of nightly ends as done or out of budget");
    assert!(words(Language::It).ends_with("di nightly finisce come completata o senza budget"));
}
