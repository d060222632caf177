//! Reads a calendar of 10,000 events and one of 1,000, and fails unless the time is linear.

use std::time::{Duration, Instant};

use chrono::TimeDelta;
use kedalio_calendar::{Calendar, Feed, occurrences};
use kedalio_core::Timestamp;
use kedalio_core::assignment::CalendarFilter;

const ROUNDS: usize = 7;

/// Ten times the events may take this many times as long.
const RATIO_MAX: f64 = 13.0;

/// Events over the five years up to a year from `now`. Of each ten, one is a weekly series with an
/// excluded date, one moves an occurrence of it, and one is an invitation.
fn calendar(events: i32, now: Timestamp) -> String {
    let mut text = String::from("BEGIN:VCALENDAR\r\nVERSION:2.0\r\n");
    for nth in 0..events {
        let start = |nth: i32, weeks| {
            let hours = i64::from(nth) * 5 * 365 * 24 / i64::from(events) - 4 * 365 * 24;
            let time = now + TimeDelta::hours(hours) + TimeDelta::weeks(weeks);
            format!(";TZID=Europe/Rome:{}", time.format("%Y%m%dT%H%M%S"))
        };
        let (uid, more) = match nth % 10 {
            0 => (nth, format!("RRULE:FREQ=WEEKLY\r\nEXDATE{}", start(nth, 1))),
            1 => (nth - 1, format!("RECURRENCE-ID{}", start(nth - 1, 2))),
            2 => (nth, "ATTENDEE;PARTSTAT=ACCEPTED:mailto:owner@example.com".into()),
            _ => (nth, "LOCATION:Room 2".into()),
        };
        text += &format!(
            "BEGIN:VEVENT\r\nUID:{uid}@example.com\r\nSUMMARY:Event {nth}\r\nDTSTART{}\r\n\
             {more}\r\nDESCRIPTION:{}\r\nEND:VEVENT\r\n",
            start(nth, 0),
            "A line of the notes, which is folded as long lines are.\r\n ".repeat(4),
        );
    }
    text + "END:VCALENDAR\r\n"
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (now, zone) = ("2027-01-04T00:00:00Z".parse()?, "Europe/Rome".parse()?);
    let owner = Calendar { user: None, email: Some("owner@example.com".into()) };
    let filter = CalendarFilter { name: "work".into(), title: None, before: None, after: None };
    let texts = [1_000, 10_000].map(|events| calendar(events, now));
    for (name, days) in [("a day", 1), ("a year", 365)] {
        let mut best = [Duration::MAX; 2];
        for _ in 0..ROUNDS {
            // Both turns last about as long, so that other work on the machine slows them alike.
            for ((text, best), reads) in texts.iter().zip(&mut best).zip([10, 1]) {
                let began = Instant::now();
                for _ in 0..reads {
                    let (feed, to) = (Feed::new(text.as_bytes())?, now + TimeDelta::days(days));
                    let reading = occurrences(&feed, &owner, &filter, &zone, now, to)?;
                    assert!(!reading.due.is_empty() && reading.notices.is_empty());
                }
                *best = (began.elapsed() / reads).min(*best);
            }
        }
        let ([small, large], ratio) = (best, best[1].div_duration_f64(best[0]));
        println!(
            "the firings of {name}: 1,000 events {small:.1?}, 10,000 {large:.1?}, ratio {ratio:.1}"
        );
        assert!(ratio <= RATIO_MAX, "the time grows faster than the calendar");
    }
    Ok(())
}
