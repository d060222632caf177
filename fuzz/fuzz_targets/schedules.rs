//! Fuzzes schedules and dates. The input is three lines: a zone, the present, and the text.

#![no_main]

use chrono::{Datelike, Timelike};
use kedalio_core::assignment::When;
use kedalio_core::time::{Language, Schedule, TimeOfDay, Zone, parse_date};
use kedalio_core::{Refusal, Timestamp};
use kedalio_fuzz::is_readable;
use kedalio_testkit::simulator::walker::{MINUTE, Walker};
use kedalio_text::Localizer;

const MINUTES_WALKED: i32 = 240;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let [zone, now, typed] = text.splitn(3, '\n').collect::<Vec<_>>()[..] else { return };
    let zone = ok_or_readable(zone.parse()).unwrap_or_else(Zone::utc);
    assert_eq!(zone.name().parse(), Ok(zone.clone()));
    let now = now.parse().ok().filter(|time: &Timestamp| (2000..9999).contains(&time.year()));
    let now = now.unwrap_or_else(|| "2027-03-28T00:00:00Z".parse().expect("it is a time"));

    if let Some(cron) = ok_or_readable(typed.parse::<Schedule>()) {
        check_schedule(&cron, &zone, now);
        read_back(&When::Cron { cron }, &zone, now);
    }
    if let Some(at) = ok_or_readable(parse_date(typed, now, &zone)) {
        assert!(at > now);
        let when = When::At { at };
        read_back(&when, &zone, now);
        let stored = serde_json::to_string(&when).expect("it prints");
        assert_eq!(serde_json::from_str::<When>(&stored).ok(), Some(when));
    }
    if let Some(time) = ok_or_readable(typed.parse::<TimeOfDay>()) {
        assert_eq!(time.to_string().parse(), Ok(time));
    }
});

fn check_schedule(cron: &Schedule, zone: &Zone, now: Timestamp) {
    let text = cron.to_string();
    assert_eq!(text.parse().as_ref(), Ok(cron));
    let times: Vec<_> = [now].into_iter().chain(cron.times_after(zone, now).take(3)).collect();
    assert!(times.is_sorted_by(|earlier, later| earlier < later), "{times:?}");

    // The walker reads no names.
    if text.bytes().all(|byte| byte.is_ascii_digit() || b" *,-/".contains(&byte)) {
        let start =
            now.with_second(0).and_then(|time| time.with_nanosecond(0)).expect("it is a time");
        let mut walker = Walker::new(&text, zone, start, None);
        let minutes = (1..=MINUTES_WALKED).map(|count| start + MINUTE * count);
        let walked: Vec<_> = minutes.filter(|minute| walker.step(zone, *minute)).take(3).collect();
        let near = times[1..].iter().filter(|time| **time <= start + MINUTE * MINUTES_WALKED);
        assert!(near.eq(&walked), "{times:?} against {walked:?}");
    }
}

fn read_back(when: &When, zone: &Zone, now: Timestamp) {
    ok_or_readable(when.next_times(now, zone, 1));
    for language in [Language::En, Language::It] {
        let localizer = Localizer { language, zone: zone.clone() };
        is_readable(&localizer.when(when));
        localizer.when_notes(when, now).iter().for_each(|note| is_readable(note));
    }
}

fn ok_or_readable<T>(read: Result<T, Refusal>) -> Option<T> {
    read.inspect_err(|refusal| is_readable(&refusal.to_string())).ok()
}
