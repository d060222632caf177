//! The calendar trigger, from its public functions.
#![cfg(test)]

mod events;
mod feeds;
mod http;
mod invitations;
mod radicale;
mod recurrences;
mod settings;
mod zones;

use kedalio_calendar::{Calendar, CalendarNotice, Feed, Reading, occurrences};
use kedalio_core::Timestamp;
use kedalio_core::assignment::CalendarFilter;

fn owner() -> Calendar {
    Calendar { user: None, email: Some("owner@example.com".into()) }
}

fn any() -> CalendarFilter {
    CalendarFilter { name: "work".into(), title: None, before: None, after: None }
}

/// An instant of 2027, written like `03-01 09:00` in UTC.
fn at(time: &str) -> Timestamp {
    format!("2027-{}:00Z", time.replace(' ', "T")).parse().unwrap()
}

/// An event, with `|` for its line ends. Its title is its UID.
fn event(uid: &str, lines: &str) -> String {
    format!("BEGIN:VEVENT|UID:{uid}|SUMMARY:{uid}|{lines}|END:VEVENT|")
}

fn ics(parts: &[String]) -> String {
    format!("BEGIN:VCALENDAR|VERSION:2.0|{}END:VCALENDAR|", parts.concat()).replace('|', "\r\n")
}

fn feed(parts: &[String]) -> Feed {
    Feed::new(ics(parts).as_bytes()).unwrap()
}

/// March 2027 for an owner in Rome, where the clocks go forward on the 28th.
fn march_with(feed: &Feed, calendar: &Calendar, filter: &CalendarFilter) -> Reading {
    let rome = "Europe/Rome".parse().unwrap();
    occurrences(feed, calendar, filter, &rome, at("03-01 00:00"), at("04-01 00:00")).unwrap()
}

fn march(parts: &[String]) -> Reading {
    march_with(&feed(parts), &owner(), &any())
}

fn lines(reading: &Reading) -> Vec<String> {
    let due = reading.due.iter().map(|it| format!("{} {}", it.at.format("%m-%d %H:%M"), it.title));
    due.chain(reading.notices.iter().map(CalendarNotice::to_string)).collect()
}

#[track_caller]
fn check(parts: &[String], expected: &[&str]) {
    assert_eq!(lines(&march(parts)), expected);
}

/// The event `a` with these lines gets a notice with these words, and another event still fires.
#[track_caller]
fn check_notice(event_lines: &str, words: &str) {
    let found = lines(&march(&[event("a", event_lines), event("b", "DTSTART:20270302T090000Z")]));
    assert_eq!(found.len(), 2, "{event_lines}: {:?}", &found[..found.len().min(4)]);
    assert_eq!(found[0], "03-02 09:00 b");
    assert!(found[1].contains("\"a\"") && found[1].contains(words), "{event_lines}: {found:?}");
}

fn client() -> reqwest::Client {
    #[allow(deprecated, reason = "the workspace uses ring")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    builder.no_proxy().tls_certs_only([]).build().unwrap()
}
