//! Faults of HTTP, from a scripted server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use kedalio_calendar::CalendarError::{self, *};
use kedalio_calendar::limits::FEED_BYTES_MAX;
use kedalio_calendar::{Access, fetch};

use crate::*;

/// Gives one answer to each request, in order. Returns its origin, and the heads of the requests.
fn serve(answers: Vec<String>) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (origin, (sender, heads)) =
        (format!("http://{}", listener.local_addr().unwrap()), channel());
    std::thread::spawn(move || {
        for answer in answers {
            let mut stream = BufReader::new(listener.accept().unwrap().0);
            let lines = (&mut stream).lines().map(|line| line.unwrap().to_lowercase());
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
            stream.read_exact(&mut vec![0; length.map_or(0, |it| it.parse().unwrap())]).unwrap();
            let _ = sender.send(head.join("\n"));
            let _ = stream.get_mut().write_all(answer.as_bytes());
        }
    });
    (origin, heads)
}

fn answer(status_and_headers: &str, body: &str) -> String {
    format!("HTTP/1.1 {status_and_headers}\r\nConnection: close\r\n\r\n{body}")
}

fn moved(to: &str) -> String {
    answer(&format!("302 Found\r\nLocation: {to}"), "")
}

fn one_event() -> String {
    ics(&[event("a", "DTSTART:20270310T090000Z")])
}

fn host() -> String {
    "127.0.0.1".into()
}

async fn get(url: String) -> Result<Vec<String>, CalendarError> {
    let calendar = Calendar { user: Some("owner".into()), ..owner() };
    let access = Access { url, password: Some("secret".into()) };
    let (from, to) = (at("03-01 00:00"), at("04-01 00:00"));
    let feed = async move { fetch(&client(), &calendar, &access, &any(), from, to).await };
    let feed = tokio::spawn(feed).await.unwrap();
    let feed =
        feed.inspect_err(|error| assert!(!format!("{error} {error:?}").contains("secret")))?;
    Ok(lines(&march_with(&feed, &owner(), &any())))
}

#[tokio::test]
async fn each_fault_names_its_cause_and_whether_it_lasts() {
    let too_long = format!("200 OK\r\nContent-Length: {}", FEED_BYTES_MAX + 1);
    for (answer, error, is_transient) in [
        (answer("401 No", ""), CalendarLoginRefused { host: host() }, false),
        (answer("404 No", ""), CalendarNotFound { host: host() }, false),
        (answer("400 No", ""), CalendarRefused { host: host(), status: 400 }, false),
        (answer("429 No", ""), CalendarUnavailable { host: host(), status: 429 }, true),
        (answer("503 No", ""), CalendarUnavailable { host: host(), status: 503 }, true),
        (answer("200 OK", "<html>Sign in</html>"), CalendarNotIcs, false),
        (answer("200 OK", &one_event()[..50]), CalendarTruncated, true),
        (answer("200 OK\r\nContent-Length: 9999", &one_event()), CalendarTruncated, true),
        (answer(&too_long, ""), CalendarTooLarge { max: 32 }, false),
        (answer("200 OK", &"x".repeat(FEED_BYTES_MAX + 1)), CalendarTooLarge { max: 32 }, false),
    ] {
        let found = get(serve(vec![answer]).0 + "/secret.ics").await.unwrap_err();
        assert_eq!((found.is_transient(), found), (is_transient, error));
    }
    let hung_up = get(serve(vec![String::new()]).0 + "/secret.ics").await.unwrap_err();
    assert!(matches!(hung_up, CalendarUnreachable { .. }) && hung_up.is_transient());
}

#[tokio::test(start_paused = true)]
async fn a_silent_server_is_given_up() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let error =
        get(format!("http://{}/secret.ics", listener.local_addr().unwrap())).await.unwrap_err();
    assert_eq!((error.is_transient(), error), (true, CalendarSilent { host: host(), seconds: 45 }));
}

#[tokio::test]
async fn a_redirect_takes_the_login_only_to_the_same_origin() {
    let (other, other_heads) = serve(vec![answer("200 OK", &one_event()), answer("401 No", "")]);
    let (home, heads) = serve(vec![moved("/again"), moved(&other), moved(&other)]);
    assert_eq!(get(format!("{home}/secret.ics")).await.unwrap(), ["03-10 09:00 a"]);
    assert_eq!(heads.try_iter().filter(|head| head.contains("authorization: basic")).count(), 2);
    let head = other_heads.recv().unwrap();
    assert!(!head.contains("authorization") && !head.contains("secret"), "{head}");
    assert_eq!(get(format!("{home}/secret.ics")).await, Err(CalendarMoved { host: host() }));
}

#[tokio::test]
async fn a_circle_of_redirects_ends() {
    let (origin, _) = serve(vec![moved("/secret.ics"); 6]);
    assert_eq!(get(origin + "/secret.ics").await, Err(CalendarBadRedirect { host: host() }));
}

#[tokio::test]
async fn a_caldav_answer_is_used_only_if_it_is_whole() {
    let multistatus = |inside: &str| {
        let names = r#"xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav""#;
        answer(
            "207 Multi-Status",
            &format!("<multistatus {names}><response>{inside}</response></multistatus>"),
        )
    };
    let query = async |answer| {
        let kind = multistatus("<resourcetype><c:calendar/></resourcetype>");
        get(serve(vec![kind, answer]).0 + "/secret/").await
    };
    let data = format!("<c:calendar-data><![CDATA[{}]]></c:calendar-data>", one_event());
    assert_eq!(query(multistatus(&data)).await.unwrap(), ["03-10 09:00 a"]);
    let limited = multistatus(&format!("{data}<status>HTTP/1.1 507 Insufficient Storage</status>"));
    assert_eq!(query(limited).await, Err(CalendarTruncated));
    assert_eq!(
        query(multistatus(&data).replace("</multistatus>", "")).await,
        Err(CalendarTruncated)
    );
    assert_eq!(query(answer("200 OK", "<html/>")).await, Err(CalendarNotCaldav { host: host() }));
}
