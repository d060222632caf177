//! Tests of how requests escalate, and of who may answer them.

use kedalio_testkit::e2e::{RunClient, TestServer, column, text};
use serde_json::json;
use tokio::runtime::Runtime;

use crate::start_server;

/// A lead that may run `make`, and a child that may not.
fn lead_and_narrow_child(server: &TestServer<Runtime>) -> (RunClient, RunClient) {
    let delegation = json!({"allow": ["Bash(make:*)"]});
    let lead = server.team(json!({"delegation": delegation, "answer_within": "5m"}));
    let child = lead.child(json!({"delegation": {}}));
    (lead, child)
}

#[test]
fn a_parent_answers_within_its_own_rules_and_the_rest_reaches_the_owner() {
    let server = start_server();
    let (lead, child) = lead_and_narrow_child(&server);
    let (near, far) = (child.ask("make test"), child.ask("cargo publish"));
    assert_eq!(child.client.request(&near)["holder"], lead.id);
    assert_eq!(column(&lead.get("/inbox").ok(), "request"), [near.as_str()]);
    let waiting = server.owner.get("/requests?state=pending&holder=owner").ok();
    assert_eq!(column(&waiting, "id"), [far.as_str()]);
    assert_eq!(waiting["items"][0]["trail"][0]["beyond"], json!([lead.id]));

    child.client.answer(&near, "allow").refused(403, "forbidden");
    lead.client.answer(&far, "allow").refused(403, "forbidden");
    assert_eq!(lead.client.answer(&near, "session").ok()["state"], "allowed");
    server.owner.answer(&near, "deny").refused(409, "closed");
    assert_eq!(child.bash("again", "make test")["verdict"], "allow");
}

#[test]
fn a_denial_wakes_the_asker_with_its_note() {
    let server = start_server();
    let (_, child) = lead_and_narrow_child(&server);
    let request = child.ask("cargo publish");
    let seen = std::thread::scope(|scope| {
        let waiter = scope.spawn(|| child.client.get(&format!("/requests/{request}?wait=60")).ok());
        let denial = json!({"answer": "deny", "note": "use the fixture"});
        server.owner.post(&format!("/requests/{request}/answer"), denial).ok();
        waiter.join().unwrap()
    });
    assert_eq!([&seen["state"], &seen["note"]], ["denied", "use the fixture"]);
    let again = child.bash("again", "cargo publish");
    assert_eq!([&again["verdict"], &again["request"]], [&json!("deny"), &json!(null)]);
}

#[test]
fn a_request_escalates_when_passed_up_and_is_withdrawn_with_its_run() {
    let server = start_server();
    let (lead, child) = lead_and_narrow_child(&server);
    let request = child.ask("make test");
    let passed =
        lead.client.post(&format!("/requests/{request}/pass"), json!({"note": "Unsure"})).ok();
    assert_eq!([&passed["holder"], &passed["trail"][1]["note"]], ["owner", "Unsure"]);
    child.via(&lead.client).post("stop", json!({})).ok();
    assert_eq!(server.owner.request(&request)["state"], "withdrawn");
}

#[test]
fn a_request_that_nobody_answers_lapses() {
    let server = start_server();
    let lead = server.team(json!({"owner_answer_within": "1s"}));
    let request = lead.ask("make");
    assert_eq!(
        lead.client.get(&format!("/requests/{request}?wait=60")).ok()["state"],
        "unanswered"
    );
    assert_eq!(lead.view()["state"], "working");
}

#[test]
fn no_token_allows_a_serious_request() {
    let server = start_server();
    let context = json!({"worktree": "/srv/runs/a/work", "protected": ["main"]});
    let lead = server.team(json!({"delegation": {"allow": ["Bash(git:*)"]}, "context": context}));
    let ruling = lead.child(json!({})).bash("push", "git push origin HEAD:main");
    assert_eq!(ruling["verdict"], "serious");
    let request = text(&ruling["request"]);
    lead.client.answer(&request, "allow").refused(403, "forbidden");
    server.owner.answer(&request, "allow").refused(403, "passkey");
    server.owner.answer(&request, "session").refused(403, "passkey");
    assert_eq!(server.owner.answer(&request, "deny").ok()["state"], "denied");
}

#[test]
fn a_rule_tightened_while_a_request_waits_wins() {
    let server = start_server();
    let (lead, child) = lead_and_narrow_child(&server);
    let (denied, serious) = (child.ask("make clean"), child.ask("make deploy"));
    let rules = json!({"deny": ["Bash(make clean)"], "serious": ["Bash(make deploy)"]});
    server.owner.send("PUT", "/rules", rules).ok();

    lead.client.answer(&denied, "allow").refused(409, "closed");
    assert_eq!(child.client.request(&denied)["state"], "denied");
    lead.client.answer(&serious, "allow").refused(403, "forbidden");
    server.owner.answer(&serious, "allow").refused(403, "passkey");
    assert_eq!(lead.bash("own", "make clean")["verdict"], "deny");
}
