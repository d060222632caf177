//! Tests of the server-sent event stream.

use std::io::{BufRead, BufReader};

use kedalio_testkit::e2e::{TestServer, text};
use serde_json::{Value, json};

/// Each event's id and data.
pub(crate) fn follow(
    server: &TestServer,
    query: &str,
    last: Option<&str>,
) -> impl Iterator<Item = (String, Value)> + use<> {
    let request = ureq::http::Request::builder();
    let request = last.into_iter().fold(request, |request, id| request.header("Last-Event-ID", id));
    let response = server.owner.open(request, &format!("/events?{query}"), b"").expect("a stream");
    assert_eq!(response.headers()["content-type"], "text/event-stream");
    let mut lines =
        BufReader::new(response.into_body().into_reader()).lines().map_while(Result::ok);
    let mut field =
        move |name: &str| lines.find_map(|line| line.strip_prefix(name).map(String::from));
    std::iter::from_fn(move || Some((field("id: ")?, field("data: ")?.parse().ok()?)))
}

fn types(events: impl Iterator<Item = (String, Value)>, count: usize) -> Vec<String> {
    events.take(count).map(|(_, event)| text(&event["type"])).collect()
}

#[test]
fn the_stream_resumes_from_an_id_across_a_restart() {
    let mut server = TestServer::start();
    let lead = server.team(json!({}));
    let mut live = follow(&server, "", None);
    lead.post("holds", json!({"id": "a", "max": "1"})).ok();
    let (last, held) = live.next().unwrap();
    assert_eq!([&held["type"], &held["run"], &held["max"]], ["held", &lead.id, "1.00"]);

    lead.post("spend", json!({"id": "a", "cost": "1"})).ok();
    server.restart();
    let resumed = follow(&server, "after=0", Some(&last));
    server.find(&lead).post("stop", json!({})).ok();
    assert_eq!(types(resumed, 3), ["spent", "run_ending", "run_ended"]);
    server.owner.get("/events?after=999").refused(422, "invalid");
}

#[test]
fn the_stream_can_follow_one_team_from_its_start() {
    let server = TestServer::start();
    let (other, lead) = (server.team(json!({})), server.team(json!({"budget": {"cost": "1"}})));
    let events = follow(&server, &format!("after=0&team={}", text(&lead.view()["team"])), None);
    other.post("stop", json!({})).ok();
    lead.post("spend", json!({"id": "a", "cost": "1"})).ok();
    let seen = types(events, 5);
    assert_eq!(seen[..3], ["team_started", "run_started", "spent"]);
    assert!(seen.contains(&"exhausted".to_owned()), "{seen:?}");
}

#[test]
fn the_stream_of_a_revoked_token_ends() {
    let server = TestServer::start();
    let (lead, mut events) = (server.team(json!({})), follow(&server, "", None));
    let id = text(&server.owner.get("/tokens").ok()["items"][0]["id"]);
    server.owner.send("DELETE", &format!("/tokens/{id}"), json!({})).ok();
    lead.post("spend", json!({"id": "a", "cost": "1"})).ok();
    assert_eq!(events.next(), None);
}
