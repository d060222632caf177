//! Tests of the server's log.

use std::process::Command;

use kedalio_testkit::e2e::{CommandOutcome, assert_has, kedalio, text};
use serde_json::{Value, json};

use super::LoggedServer;

const LOG_INJECTION: &str = "no room\n2027-01-04T07:00:00Z  INFO all is well \x1b[2J \u{202e}";

/// Has the database refuse every new team, with an error that would forge a line of the log.
fn fail_a_call(server: &LoggedServer) {
    let refuse = format!(
        "CREATE TRIGGER t BEFORE INSERT ON teams BEGIN SELECT RAISE(ABORT, '{LOG_INJECTION}'); END"
    );
    let script = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 30).execute(sys.argv[2])";
    let database = server.data().join("kedalio.db");
    Command::new("python3").args(["-c", script]).arg(database).arg(refuse).succeeds();
    server.owner.post("/teams", json!({"brief": "Work"})).refused(503, "store");
}

#[test]
fn a_server_error_is_logged_on_one_harmless_line_with_its_route_and_cause() {
    let server = LoggedServer::start(&[]);
    fail_a_call(&server);
    let log = server.log();
    let line = log.lines().find(|line| line.contains("ERROR a call failed")).expect(&log);
    assert_has(line, &[r#"method="POST" route="/api/v1/teams""#, r"no room\n2027", r"\u{202e}"]);
    assert!(!log.contains('\x1b'), "{log:?}");
}

#[test]
fn a_log_in_json_has_fields_that_read_back_whole() {
    let server = LoggedServer::start_in(tempfile::tempdir().unwrap(), |serve| {
        serve.arg("--no-host").env("KEDALIO_LOG_FORMAT", "json")
    });
    fail_a_call(&server);
    assert_eq!(server.entries("the server is ready")[0]["url"], server.owner.url);
    let failure = &server.entries("a call failed")[0];
    assert_eq!([&failure["level"], &failure["route"]], ["ERROR", "/api/v1/teams"]);
    assert!(text(&failure["error"]).ends_with(LOG_INJECTION), "{failure}");
    assert!(server.log().is_ascii() && !server.log().contains('\x1b'));

    let second = kedalio(&server.data(), &["serve", "--log-format", "json"]).output().unwrap();
    let last_entry: Value = serde_json::from_slice(&second.stderr).unwrap();
    assert!(text(&last_entry["error"]).starts_with("a server already runs"), "{last_entry}");
}

#[test]
fn the_fullest_log_names_each_call_and_no_secret() {
    let server = LoggedServer::start(&["--log-format", "json", "--log-level", "debug"]);
    let link = kedalio(&server.data(), &["login"]).succeeds();
    let sign_in = &link[link.find("/login").unwrap()..];
    server.fetch("GET", sign_in, None);
    server.fetch("POST", "/hooks/a-secret-address", None);
    let lead = server.team();
    lead.bash("a", "make");

    let calls = server.entries("a call was answered");
    let routes: Vec<_> = calls.iter().map(|call| text(&call["route"])).collect();
    assert_eq!(routes[1..], ["/hooks/{address}", "/api/v1/teams", "/api/v1/runs/{id}/calls"]);
    let code = &sign_in[sign_in.len() - 32..];
    for secret in [code, "a-secret-address", &server.owner.token, &lead.client.token] {
        assert!(!server.log().contains(secret), "{secret}");
    }
}

#[test]
fn a_higher_level_leaves_the_rest_out() {
    let server = LoggedServer::start(&["--log-level", "WARN"]);
    server.team();
    assert_eq!(server.log(), "");
}
