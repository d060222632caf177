//! Tests of the calls that give a client what the app's screens show.

use kedalio_testkit::e2e::{column, text};
use serde_json::{Value, json};

use crate::start_server;

#[test]
fn teams_are_listed_by_state_with_their_spend_events_and_latest_verdicts() {
    let server = start_server();
    let get = |path: &str| server.owner.get(path).ok();
    let ended = server.team(json!({"delegation": {"allow": ["Bash(make:*)"]}}));
    ended.bash("a", "make one");
    ended.bash("b", "make two");
    ended.spend("1.25");
    ended.post("finish", json!({})).ok();
    let live = server.team(json!({}));
    assert_eq!(column(&get("/teams?live=true"), "id"), [live.team_id()]);
    assert_eq!(column(&get("/teams?live=false"), "id"), [ended.team_id()]);

    let team = format!("/teams/{}", ended.team_id());
    assert_eq!(column(&get(&format!("{team}/spend")), "spent").last().unwrap(), "1.25");
    assert_eq!(get(&format!("{team}/firing")), Value::Null);

    let run = format!("/runs/{}", ended.id);
    let events = column(&get(&format!("{run}/events")), "type");
    assert!(events.len() > 1, "{events:?}");
    assert_eq!(column(&get(&format!("{run}/events?limit=1")), "type"), events[..1]);
    let latest = get(&format!("{run}/verdicts/latest?limit=1"));
    let before = text(&latest["items"][0]["at"]);
    let older = get(&format!("{run}/verdicts/latest?before={before}"));
    let all = get(&format!("{run}/verdicts"));
    assert_eq!(all["items"], json!([older["items"][0], latest["items"][0]]));
}

#[test]
fn a_project_says_whether_it_has_a_forge_and_which_hosts_a_rule_would_open() {
    let delegation = json!({"deny": ["WebFetch(domain:closed.example)"]});
    let server = start_server().with_project(json!({"delegation": delegation}));
    let get = |path: &str| server.owner.get(path).ok();
    assert_eq!(get("/projects/site/forge")["has_forge"], false);
    let allowable = get("/projects/site/allowable-hosts?hosts=closed.example,open.example");
    assert_eq!(allowable["items"], json!(["open.example"]));
    assert_eq!(get("/server")["public_url"], server.owner.url.replace("127.0.0.1", "localhost"));
    // An uncompressed P-256 point has 65 bytes.
    assert_eq!(text(&get("/web-push/key")["public_key"]).len(), 87);
}

#[test]
fn a_team_that_ran_out_waits_until_it_is_dismissed_and_says_what_a_resume_takes() {
    let server = start_server();
    let get = |path: &str| server.owner.get(path).ok();
    let lead = server.team(json!({"budget": {"cost": "1"}}));
    let request = lead.ask("make");
    assert_eq!(get(&format!("/requests/{request}/coverage"))["is_covered"], false);
    lead.spend("1.5");
    assert_eq!(column(&get("/waiting-teams"), "concerns"), [json!([{"unfinished": lead.id}])]);
    assert_eq!(get(&format!("/runs/{}/resume-cost", lead.id))["least"], "0.51");
    server.owner.post(&format!("/teams/{}/dismiss", lead.team_id()), json!({})).ok();
    assert_eq!(get("/waiting-teams")["items"], json!([]));
    assert_eq!(get("/report/days?day=2027-01-04"), json!({"earlier": null, "later": null}));
}
