//! Tests of the server's graceful shutdown.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::{env, fs, thread};

use kedalio_testkit::e2e::{
    CommandOutcome, RunClient, assert_has, eventually, kedalio, write_script,
};
use rustix::process::Signal;
use serde_json::json;

use super::LoggedServer;

const CALL: &str = r#"{"id": "last", "tool": "Bash", "input": {"command": "make"}}"#;

fn connect(server: &LoggedServer) -> std::io::Result<TcpStream> {
    TcpStream::connect(server.owner.url.trim_start_matches("http://"))
}

/// Sends the head of a call, so that the server waits for its body.
fn begin_call(server: &LoggedServer, run: &RunClient) -> TcpStream {
    let mut call = connect(server).unwrap();
    let (id, token, length) = (&run.id, &run.client.token, CALL.len());
    write!(
        call,
        "POST /api/v1/runs/{id}/calls HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n\
         Authorization: Bearer {token}\r\nContent-Length: {length}\r\n\r\n"
    )
    .unwrap();
    let mut interim = *b"HTTP/1.1 100 Continue\r\n\r\n";
    call.read_exact(&mut interim).unwrap();
    assert!(interim.starts_with(b"HTTP/1.1 100"));
    call
}

#[test]
fn a_call_in_flight_is_answered_and_reaches_the_audit_trail() {
    let mut server = LoggedServer::start(&[]);
    let lead = server.team();
    let mut call = begin_call(&server, &lead);
    server.signal(Signal::TERM);
    eventually("the listener closes", || connect(&server).is_err());

    call.write_all(CALL.as_bytes()).unwrap();
    let answer = std::io::read_to_string(call).unwrap();
    assert!(answer.starts_with("HTTP/1.1 200") && answer.contains(r#""allow""#), "{answer}");
    assert_eq!(server.exit_code(), Some(0));
    assert_has(
        &kedalio(&server.data(), &["teams", "verdicts", &lead.id, "--json"]).succeeds(),
        &[r#""call_id":"last""#],
    );
}

#[test]
fn long_polls_streams_and_idle_connections_do_not_hold_the_exit() {
    let mut server = LoggedServer::start(&[]);
    let (lead, owner) = (server.team(), server.owner.clone());
    let (request, _child) = (lead.ask("deploy"), lead.child(json!({})));
    let _idle = connect(&server).unwrap();
    let stream = owner.open(ureq::http::Request::builder(), "/events", b"").unwrap();
    let for_answer = thread::spawn(move || owner.get(&format!("/requests/{request}?wait=60")));
    let for_message = thread::spawn(move || lead.post("wait?wait=60", json!({})));
    eventually("both wait", || server.metric("kedalio_http_requests_in_flight") == Some(3.0));

    server.signal(Signal::INT);
    assert_eq!(for_answer.join().unwrap().ok()["state"], "pending");
    assert_eq!(for_message.join().unwrap().ok()["waiting"], true);
    stream.into_body().read_to_string().expect("the stream has a proper end");
    assert_eq!(server.exit_code(), Some(0));
    assert!(!server.log().contains("cut off"), "{}", server.log());
}

#[test]
fn a_caller_that_stalls_is_cut_off() {
    let mut server = LoggedServer::start(&[]);
    let _stalled = begin_call(&server, &server.team());
    server.signal(Signal::TERM);
    assert_eq!(server.exit_code(), Some(0));
    assert!(server.log().contains("cut off"), "{}", server.log());
}

#[test]
fn a_second_signal_ends_it_at_once() {
    let mut server = LoggedServer::start(&[]);
    let _stalled = begin_call(&server, &server.team());
    server.signal(Signal::TERM);
    server.await_log("shutting down");
    // A signal that follows at once counts as a duplicate of the first.
    thread::sleep(std::time::Duration::from_millis(200));
    server.signal(Signal::TERM);
    assert_eq!(server.exit_code(), Some(143));
}

#[test]
fn the_api_stays_but_is_not_healthy_while_the_host_saves_its_runs() {
    let scratch = tempfile::tempdir().unwrap();
    let (git, hold) = (scratch.path().join("git"), scratch.path().join("git.hold"));
    let slow = r#"while [ -e "$0.hold" ]; do sleep 0.05; done; PATH=${PATH#*:} exec git "$@""#;
    write_script(&git, slow);
    let path = format!("{}:{}", scratch.path().display(), env::var("PATH").unwrap());
    let mut server = LoggedServer::start_in(scratch, |serve| serve.arg("--demo").env("PATH", path));
    let lead = || server.owner.get("/teams").ok()["items"][0]["runs"][0].take();
    eventually("the lead works", || lead()["spent"] != "0.00");
    assert_eq!(server.fetch("GET", "/healthz", None).status, 200);

    fs::write(&hold, "").unwrap();
    server.signal(Signal::TERM);
    eventually("it is not healthy", || server.fetch("GET", "/healthz", None).status == 503);
    assert!(server.fetch("GET", "/healthz", None).text.contains(r#""code":"stopping""#));
    assert!(lead()["id"].is_string());

    fs::remove_file(&hold).unwrap();
    assert_eq!(server.exit_code(), Some(0));
    assert!(!server.log().contains("could not"), "{}", server.log());
    let hosts = kedalio(&server.data(), &["hosts", "--json"]).succeeds();
    assert!(hosts.contains(r#""is_online":false"#));
}
