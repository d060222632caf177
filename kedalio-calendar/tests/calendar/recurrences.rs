//! Rules of recurrence.

use calcard::common::timezone::Tz;
use calcard::icalendar::ICalendar;
use chrono::TimeDelta;

use crate::*;

/// Draws from a fixed seed.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }

    fn one_of<'a>(&mut self, choices: &'a str) -> &'a str {
        let choices = Vec::from_iter(choices.split('|'));
        choices[self.below(choices.len())]
    }
}

/// calcard walks each series from its start, and is right in UTC with no exceptions.
#[test]
fn a_jump_into_a_series_agrees_with_a_walk_from_its_start() {
    let shapes = [
        (
            "YEARLY",
            "|;BYMONTH=2,7|;BYDAY=20MO,-1FR|;BYMONTH=3,11;BYDAY=2SU,-2TH|;BYYEARDAY=1,100,-1",
        ),
        ("YEARLY", ";BYWEEKNO=2,20,-2;BYDAY=MO,SU|;BYMONTHDAY=13;BYDAY=FR|;BYDAY=TU;BYSETPOS=3,-3"),
        ("MONTHLY", "|;BYMONTHDAY=31,-3|;BYDAY=5WE,-1MO|;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1,-1"),
        ("WEEKLY", "|;BYDAY=SU,TU|;BYDAY=SA,MO;BYMONTH=1,6,12|;BYHOUR=7,19"),
        ("DAILY", "|;BYDAY=MO,FR|;BYMONTHDAY=1,15|;BYHOUR=9,17;BYMINUTE=0,30;BYSETPOS=2,-1"),
        ("HOURLY", "|;BYMINUTE=10,50|;BYDAY=SA,SU"),
    ];
    let (mut dice, mut compared) = (Dice(21), 0);
    for _ in 0..300 {
        let (frequency, parts) = shapes[dice.below(shapes.len())];
        let (parts, interval) = (dice.one_of(parts), dice.one_of("1|1|2|3|5"));
        let rule =
            format!("FREQ={frequency};INTERVAL={interval};WKST={}{parts}", dice.one_of("MO|SU"));
        let start = at("01-01 00:00") + TimeDelta::minutes(dice.below(2_000_000) as i64);
        let text =
            ics(&[event("a", &format!("DTSTART:{}|RRULE:{rule}", start.format("%Y%m%dT%H%M%SZ")))]);

        let walk = ICalendar::parse(&text).unwrap().expand_dates(Tz::UTC, 40).events;
        let walk = Vec::from_iter(walk.iter().map(|it| it.start.to_utc()).filter(|it| *it > start));
        let [from, ref expected @ .., to] = walk[dice.below(walk.len() / 2)..] else {
            panic!("{rule}")
        };
        let (feed, utc) = (Feed::new(text.as_bytes()).unwrap(), "UTC".parse().unwrap());
        let found = occurrences(&feed, &owner(), &any(), &utc, from, to).unwrap().due;
        let found = Vec::from_iter(found.iter().map(|it| it.at));
        assert_eq!(found, [expected, &[to]].concat(), "{rule} from {start}");
        compared += found.len();
    }
    assert!(compared > 5_000, "{compared}");
}

#[test]
fn a_series_ends_with_its_count_or_its_last_date() {
    for end in [
        "COUNT=62",
        "UNTIL=20270303",
        "UNTIL=20270303T090000Z",
        "UNTIL=20270304T085959Z",
        "UNTIL=20270303T100000",
    ] {
        let series = format!("DTSTART;TZID=Europe/Rome:20270101T100000|RRULE:FREQ=DAILY;{end}");
        check(&[event("a", &series)], &["03-01 09:00 a", "03-02 09:00 a", "03-03 09:00 a"]);
    }
}

#[test]
fn the_start_counts_as_the_first_occurrence_even_off_the_rule() {
    let series = event("a", "DTSTART:20270303T090000Z|RRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=2");
    check(&[series], &["03-03 09:00 a", "03-08 09:00 a"]);
}

#[test]
fn an_ancient_series_is_joined_at_the_window() {
    let series = event("a", "DTSTART:00010101T090000Z|RRULE:FREQ=HOURLY;BYHOUR=9;BYMONTHDAY=5");
    check(&[series], &["03-05 09:00 a"]);
    check(
        &[event("never", "DTSTART:20200101T090000Z|RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30")],
        &[],
    );
}

#[test]
fn a_rule_that_cannot_be_followed_gets_a_notice() {
    for (rule, words) in [
        ("FREQ=SECONDLY", "more than 96 times a day"),
        ("FREQ=MINUTELY;INTERVAL=10", "more than 96 times a day"),
        ("FREQ=SECONDLY;BYSETPOS=2", "too many steps"),
        ("FREQ=HOURLY;COUNT=2000000000", "too many steps"),
        ("FREQ=SOMETIMES", "not valid"),
        ("", "not valid"),
        ("FREQ=DAILY;BYHOUR=265", "not valid"),
        ("FREQ=DAILY;COUNT=0", "not valid"),
        ("FREQ=DAILY;INTERVAL=65537", "not valid"),
        ("FREQ=DAILY;BYWHIM=1", "not valid"),
        ("FREQ=DAILY;BYDAY=XX", "not valid"),
        ("FREQ=DAILY;BYHOUR=25", "not valid"),
        ("FREQ=DAILY;UNTIL=soon", "not valid"),
        ("FREQ=WEEKLY;BYDAY=2MO", "not valid"),
        ("RSCALE=HEBREW;FREQ=YEARLY", "not supported"),
        ("FREQ=DAILY|EXRULE:FREQ=WEEKLY", "not supported"),
    ] {
        check_notice(&format!("DTSTART:19900101T090000Z|RRULE:{rule}"), words);
    }
}

#[test]
fn many_endless_series_leave_an_ordinary_one_its_steps() {
    let endless = "DTSTART:19900101T090000Z|RRULE:FREQ=SECONDLY;BYMONTH=1";
    let mut parts = Vec::from_iter((0..30).map(|nth| event(&format!("endless {nth}"), endless)));
    parts.extend(
        (0..20).map(|nth| event(&format!("{nth}"), "DTSTART:19900310T090000Z|RRULE:FREQ=MONTHLY")),
    );
    let reading = march(&parts);
    assert_eq!(
        (reading.due.len(), reading.notices.len()),
        (20, kedalio_calendar::limits::NOTICES_MAX)
    );
}
