//! Tests of a server whose clock is wrong, by libfaketime.

use std::fs;

use chrono::{DateTime, TimeDelta, Utc};
use kedalio_testkit::e2e::{TestServer, column, eventually, installed, text};
use serde_json::{Value, json};

use crate::assignments::{add, firings, server};

/// Sets the clock of a server that was started by [`with_own_clock`].
fn set_clock(server: &TestServer, offset: &str) {
    let file = server.data().with_file_name("clock");
    fs::write(file.with_extension("new"), offset).unwrap();
    fs::rename(file.with_extension("new"), file).unwrap();
}

fn with_own_clock(mut server: TestServer) -> TestServer {
    server.variables = vec![
        ("LD_PRELOAD", installed::faketime().display().to_string()),
        ("FAKETIME_TIMESTAMP_FILE", server.data().with_file_name("clock").display().to_string()),
        ("FAKETIME_NO_CACHE", "1".into()),
        ("FAKETIME_DONT_FAKE_MONOTONIC", "1".into()),
    ];
    set_clock(&server, "+0");
    server.restart();
    server
}

fn is_told(server: &TestServer) -> bool {
    server.owner.get("/journal").ok().to_string().contains("The server's clock jumped")
}

fn next(server: &TestServer, id: &str) -> Value {
    server.owner.get(&format!("/assignments/{id}")).ok()["next"].take()
}

/// Hourly, and half an hour from now.
fn hourly(server: &TestServer) -> String {
    let minute = (Utc::now() + TimeDelta::minutes(30)).format("%M");
    add(server, json!({"cron": format!("{minute} * * * *")}), json!({"grace": "1m"}))
}

#[test]
fn a_jump_that_does_not_last_changes_nothing_and_the_owner_is_told() {
    let server = with_own_clock(server());
    let (id, run) = (hourly(&server), server.team(json!({})));
    let planned = next(&server, &id);
    set_clock(&server, "+365d");
    eventually("the jump is noticed", || is_told(&server));
    std::thread::sleep(std::time::Duration::from_secs(2));
    set_clock(&server, "+0");

    assert_eq!((next(&server, &id), run.view()["state"].take()), (planned, json!("working")));
    assert!(column(&firings(&server, &id), "state").is_empty());
    let doctor = server.kedalio(&["doctor"]).output().unwrap();
    assert!(String::from_utf8_lossy(&doctor.stdout).contains("jumped at"));
}

#[test]
fn what_a_server_that_started_in_the_future_planned_is_taken_back() {
    let mut server = with_own_clock(server());
    let (id, dated) = (hourly(&server), add(&server, json!({"at": "+2d"}), json!({})));
    let planned = [&id, &dated].map(|id| next(&server, id));
    let has_report = |server: &TestServer| {
        server.owner.get("/journal").ok().to_string().contains("Morning report")
    };
    server.kill();
    set_clock(&server, "+60d");
    server.restart();
    let ahead =
        |at: Value| text(&at).parse::<DateTime<Utc>>().unwrap() > Utc::now() + TimeDelta::days(59);
    eventually("it has missed two months", || ahead(next(&server, &id)));
    eventually("it has made a report", || has_report(&server));
    assert_eq!(column(&firings(&server, &dated), "state"), ["missed"]);

    server.kill();
    set_clock(&server, "+0");
    server.restart();
    eventually("the jump is noticed", || is_told(&server));
    assert_eq!([&id, &dated].map(|id| next(&server, id)), planned);
    assert!([&id, &dated].iter().all(|id| column(&firings(&server, id), "state").is_empty()));
    assert!(
        !has_report(&server) && !server.owner.get("/journal").ok().to_string().contains("missed")
    );

    // The next morning has its report.
    server.kill();
    set_clock(&server, "+1d");
    server.restart();
    eventually("it has made a report", || has_report(&server));
}
