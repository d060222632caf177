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

#[test]
fn a_wait_on_a_slow_owner_defers_the_request_and_its_allow_then_serves_one_call() {
    let server = start_server();
    let spec = json!({"delegation": {"allow": ["Bash(make:*)"]}, "answer_within": "1s", "defer_after": "1s"});
    let lead = server.team(spec);
    let (child, sibling) = (lead.child(json!({"delegation": {}})), lead.child(json!({})));
    let request = child.ask("make");
    let wait =
        |run: &RunClient| run.client.post(&format!("/requests/{request}/wait?wait=60"), json!({}));
    wait(&sibling).refused(403, "forbidden");
    let seen = (0..3).map(|_| wait(&child).ok()).find(|seen| seen["deferred"] == true).unwrap();
    assert_eq!([&seen["state"], &seen["holder"]], ["pending", "owner"]);
    assert_eq!(column(&server.owner.get("/requests").ok(), "deferred"), [true]);
    assert_eq!(child.bash("second", "make")["request"], request);
    assert_eq!(child.post("rest", json!({})).ok()["state"], "waiting");

    server.owner.answer(&request, "allow").ok();
    assert_eq!(column(&child.post("wait?wait=60", json!({})).ok(), "kind"), ["answered"]);
    let verdicts = ["third", "fourth"].map(|id| child.bash(id, "make")["verdict"].clone());
    assert_eq!(verdicts, ["allow", "ask"]);
}

#[test]
fn always_adds_the_narrowest_rule_and_refuses_where_no_rule_would_help() {
    let server = start_server();
    let delegation = json!({"ask": ["Bash(npm publish:*)"]});
    let project = json!({"name": "site", "repository": "/srv/site", "engine": "external", "delegation": delegation});
    server.owner.post("/projects", project).created();
    let lead = server.team(json!({"project": "site"}));
    let always =
        |request: &str| server.owner.post(&format!("/requests/{request}/always"), json!({}));

    let request = lead.ask("make test");
    assert_eq!(
        server.owner.get(&format!("/requests/{request}/rules")).ok()["items"],
        json!(["Bash(make test)"])
    );
    assert_eq!(
        [always(&request).ok()["state"].clone(), always(&request).ok()["state"].clone()],
        ["allowed"; 2]
    );
    assert_eq!(lead.bash("again", "make test")["verdict"], "allow");

    for command in ["npm publish", "git push origin dev", "bash -c \"$X\""] {
        let request = lead.ask(command);
        assert!(always(&request).refused(422, "invalid").contains("no allow rule"), "{command}");
        assert_eq!(server.owner.request(&request)["state"], "pending");
    }
    assert_eq!(
        server.owner.get("/projects/site").ok()["delegation"]["allow"],
        json!(["Bash(make test)"])
    );
}

#[test]
fn a_refused_connection_is_listed_once_and_reaches_the_report() {
    let server = start_server();
    let lead = server.team(json!({"delegation": {"allow": ["WebFetch(domain:docs.test)"]}}));
    let connect = |host: &str| lead.post("connections", json!({"host": host, "port": 443}));
    assert_eq!(connect("docs.test").ok()["access"], "full");
    connect("*.test").refused(422, "invalid");
    let local = json!({"host": "10.0.0.7", "port": 5432, "cause": "local_address"});
    for _ in 0..3 {
        assert_eq!(connect("api.test").ok()["access"], "refused");
        lead.post("connections/refused", local.clone()).ok();
    }
    assert_eq!(lead.get("/verdicts").ok()["items"], json!([]));

    let report = server.owner.get("/report/so-far").ok();
    assert_eq!(report["requests"].as_array().unwrap().len(), 1);
    assert_eq!(report["requests"][0]["host"], "api.test");
    let by_rules = json!({"host": "api.test", "port": 443, "cause": "rules"});
    assert_eq!(report["teams"][0]["refused_connections"], json!([local, by_rules]));
}
