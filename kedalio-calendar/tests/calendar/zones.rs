//! Zones, clock changes, and times that have no zone.

use crate::*;

/// Central Europe under another name, with the rule for autumn that ended in 1995.
fn made_up(name: &str) -> String {
    let part = |kind, start, from, to, rule| {
        format!(
            "BEGIN:{kind}|DTSTART:{start}|TZOFFSETFROM:{from}|TZOFFSETTO:{to}|\
             RRULE:FREQ=YEARLY;BYDAY=-1SU;{rule}|END:{kind}|"
        )
    };
    let parts = [
        part("DAYLIGHT", "19810329T020000", "+0100", "+0200", "BYMONTH=3"),
        part("STANDARD", "19810927T030000", "+0200", "+0100", "BYMONTH=9;UNTIL=19950924T010000Z"),
        part("STANDARD", "19961027T030000", "+0200", "+0100", "BYMONTH=10"),
    ];
    format!("BEGIN:VTIMEZONE|TZID:{name}|{}END:VTIMEZONE|", parts.concat())
}

#[test]
fn a_series_keeps_its_wall_time_through_a_gap_and_a_fold_however_its_zone_is_named() {
    for zone in [
        ";TZID=Europe/Rome",
        ";TZID=W. Europe Standard Time",
        ";TZID=\"(UTC+01:00) Amsterdam, Berlin, Bern, Rome, Stockholm, Vienna\"",
        ";TZID=/example.org/20050126_1/Europe/Rome",
        ";TZID=\"Made up, 1\"",
        ";TZID=EST",
        "",
    ] {
        let series = event("a", &format!("DTSTART{zone}:20200101T023000|RRULE:FREQ=DAILY"));
        let feed = feed(&[made_up("Made up\\, 1"), made_up("EST"), series]);
        let times = |from, to| {
            let rome = "Europe/Rome".parse().unwrap();
            lines(&occurrences(&feed, &owner(), &any(), &rome, at(from), at(to)).unwrap())
        };
        let spring = ["03-27 01:30 a", "03-28 01:30 a", "03-29 00:30 a"];
        assert_eq!(times("03-27 00:00", "03-30 00:00"), spring, "{zone}");
        let autumn = ["10-30 00:30 a", "10-31 00:30 a", "11-01 01:30 a"];
        assert_eq!(times("10-30 00:00", "11-02 00:00"), autumn, "{zone}");
    }
}

#[test]
fn a_time_that_a_gap_pushes_onto_the_next_fires_once() {
    let hourly = event("a", "DTSTART;TZID=Europe/Rome:20270328T010000|RRULE:FREQ=HOURLY;COUNT=4");
    check(&[hourly], &["03-28 00:00 a", "03-28 01:00 a", "03-28 02:00 a"]);
}

#[test]
fn an_unknown_zone_is_never_guessed() {
    for zone in ["Mars/Olympus", "Customized Time Zone", "(UTC+05:30) Somewhere"] {
        check_notice(
            &format!("DTSTART;TZID=\"{zone}\":20270310T090000"),
            &format!("\"{zone}\" is unknown"),
        );
    }
    check(
        &[event("old", "DTSTART;TZID=Mars/Olympus:20200310T090000|RRULE:FREQ=DAILY;COUNT=9")],
        &[],
    );
}

#[test]
fn each_document_has_its_own_zones() {
    let document = |uid, offset| {
        let zone = format!(
            "BEGIN:VTIMEZONE|TZID:Custom|BEGIN:STANDARD|DTSTART:16010101T000000|\
             TZOFFSETFROM:{offset}|TZOFFSETTO:{offset}|END:STANDARD|END:VTIMEZONE|"
        );
        ics(&[zone, event(uid, "DTSTART;TZID=Custom:20270310T090000")])
    };
    let feed = Feed::new((document("a", "+0545") + &document("b", "-0330")).as_bytes()).unwrap();
    assert_eq!(lines(&march_with(&feed, &owner(), &any())), ["03-10 03:15 a", "03-10 12:30 b"]);
}

#[test]
fn an_all_day_event_follows_the_owner_and_keeps_its_id() {
    let feed = feed(&[event("a", "DTSTART;VALUE=DATE:20270310|RRULE:FREQ=YEARLY")]);
    let [tokyo, lima] = ["Asia/Tokyo", "America/Lima"].map(|zone| {
        let (from, to) = (at("03-01 00:00"), at("04-01 00:00"));
        occurrences(&feed, &owner(), &any(), &zone.parse().unwrap(), from, to)
            .unwrap()
            .due
            .remove(0)
    });
    assert_eq!([tokyo.at, lima.at], [at("03-09 15:00"), at("03-10 05:00")]);
    assert_eq!(tokyo.event, lima.event);
}
