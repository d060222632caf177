//! CalDAV, against a real Radicale.

use kedalio_calendar::CalendarError::{self, *};
use kedalio_calendar::testing::Radicale;
use kedalio_calendar::{Access, fetch};

use crate::*;

async fn read(
    calendar: &Calendar,
    access: &Access,
    from: &str,
    to: &str,
) -> Result<Vec<String>, CalendarError> {
    let filter = CalendarFilter { before: Some("3d".parse().unwrap()), ..any() };
    let feed = fetch(&client(), calendar, access, &filter, at(from), at(to)).await?;
    let rome = "Europe/Rome".parse().unwrap();
    Ok(lines(&occurrences(&feed, calendar, &filter, &rome, at(from), at(to))?))
}

#[tokio::test]
async fn events_are_read_as_they_are_added_moved_and_deleted() {
    let server = Radicale::start();
    let (calendar, access) = (server.calendar(), server.access());
    let due = async |from, to| read(&calendar, &access, from, to).await.unwrap();
    assert_eq!(due("03-01 00:00", "04-01 00:00").await, [""; 0]);

    server.put("a", "R&D <è>, 1", at("03-10 09:00"));
    assert_eq!(due("03-07 08:59", "03-07 09:00").await, ["03-07 09:00 R&D <è>, 1"]);
    server.put("a", "Moved", at("03-20 09:00"));
    assert_eq!(due("03-01 00:00", "04-01 00:00").await, ["03-17 09:00 Moved"]);
    server.delete("a");

    let series = event("b", "DTSTART;TZID=Europe/Rome:20200110T100000|RRULE:FREQ=MONTHLY");
    let original = "RECURRENCE-ID;TZID=Europe/Rome:20270310T100000";
    let moved =
        event("b", &format!("{original}|SEQUENCE:1|DTSTART;TZID=Europe/Rome:20270330T100000"));
    server.put_ics("b", &ics(&[series, moved]));
    server.put_ics("c", &ics(&[event("c", "DTSTART;VALUE=DATE:20270315")]));
    assert_eq!(due("03-07 08:59", "03-07 09:00").await, [""; 0]);
    assert_eq!(due("03-11 22:59", "03-11 23:00").await, ["03-11 23:00 c"]);
    assert_eq!(due("03-27 07:59", "03-27 08:00").await, ["03-27 08:00 b"]);

    let expected = ["03-11 23:00 c", "03-27 08:00 b"];
    assert_eq!(due("03-01 00:00", "04-01 00:00").await, expected);
    let export = Access { url: format!("{}?export", access.url), ..access.clone() };
    assert_eq!(read(&calendar, &export, "03-01 00:00", "04-01 00:00").await.unwrap(), expected);
}

#[tokio::test]
async fn a_wrong_login_a_wrong_address_and_downtime_each_name_their_cause() {
    let mut server = Radicale::start();
    server.put("a", "a", at("03-10 09:00"));
    let (calendar, access, host) = (server.calendar(), server.access(), || "127.0.0.1".to_owned());
    let march =
        async |calendar, access| read(calendar, &access, "03-01 00:00", "04-01 00:00").await;
    let elsewhere = |path| Access { url: access.url.replace("work/", path), ..access.clone() };

    let wrong = Access { password: Some("wrong".into()), ..access.clone() };
    assert_eq!(march(&calendar, wrong).await, Err(CalendarLoginRefused { host: host() }));
    let (nobody, open) = (owner(), Access { password: None, ..access.clone() });
    assert_eq!(march(&nobody, open).await, Err(CalendarLoginNeeded { host: host() }));
    assert_eq!(march(&calendar, elsewhere("gone/")).await, Err(CalendarNotFound { host: host() }));
    assert_eq!(march(&calendar, elsewhere("")).await, Err(CalendarNotCaldav { host: host() }));

    server.stop();
    let down = march(&calendar, access.clone()).await.unwrap_err();
    assert!(down.is_transient() && down.to_string().contains("refused"), "{down}");
    server.restart();
    assert_eq!(march(&calendar, access.clone()).await.unwrap(), ["03-07 09:00 a"]);
}
