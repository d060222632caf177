//! Tests of the calls with which a host has a push's edits judged, with the test playing the host.

use kedalio_testkit::e2e::fake_host::{add_host, claim, report, start_team};
use kedalio_testkit::e2e::{RunClient, TestServer, assert_has, column, text};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::start_server;

/// A run that is ending, with its host's client.
fn ending_run() -> (TestServer<Runtime>, RunClient) {
    let delegation = json!({"ask": ["Edit(/ci/**)"], "deny": ["Edit(/db/**)"]});
    let server = start_server().with_project(json!({"delegation": delegation}));
    let host = add_host(&server, "laptop");
    report(&host, json!({}));
    let run = RunClient { id: start_team(&server, None), client: host.clone() };
    claim(&host, &run.id);
    run.via(&server.owner).post("stop", json!({})).ok();
    (server, run)
}

fn hold_back(run: &RunClient, obstacle: Value) {
    let held_back = json!({"obstacles": [obstacle], "tree": "/work", "fetch": "git fetch"});
    run.post("published", json!({"held_back": held_back})).ok();
}

fn journal(server: &TestServer<Runtime>) -> String {
    json!(column(&server.owner.get("/journal").ok(), "text")).to_string()
}

#[test]
fn held_back_work_is_asked_about_once_and_reported_until_its_host_pushes_it() {
    let (server, run) = ending_run();
    let (paths, ci) = (json!({"paths": ["a", "ci/a", "db/a"]}), json!({"paths": ["ci/a"]}));
    assert_eq!(column(&run.post("edits/check", paths).ok(), "verdict"), ["ask", "deny"]);
    run.via(&add_host(&server, "other")).post("edits", ci.clone()).refused(403, "forbidden");
    let request = text(&run.post("edits", ci.clone()).ok()["request"]);
    hold_back(&run, json!({"kind": "edits_await_answer", "paths": ["ci/a"], "request": request}));
    assert_eq!(run.post("release", json!({})).ok()["state"], "stopped");

    let report = server.owner.get("/report/so-far").ok();
    assert_eq!(report["requests"][0]["holds_back_work"], true);
    assert_eq!(report["teams"][0]["needs_owner"], true);
    assert_eq!(report["teams"][0]["held_back"][0]["obstacles"][0]["request"], *request);
    assert_eq!(journal(&server).matches("The work of").count(), 1);
    assert_has(&journal(&server), &["changes restricted files, and is not pushed until"]);

    let waited = std::thread::scope(|scope| {
        let waiter = scope.spawn(|| run.post("edits/wait?wait=60", json!({"request": request})));
        server.owner.answer(&request, "allow").ok();
        waiter.join().unwrap().ok()
    });
    assert_eq!(waited["state"], "allowed");
    assert_eq!(run.post("edits", ci).ok()["verdict"], "allow");
    let pushed = run.post("published", json!({"commit": "a".repeat(40)})).ok();
    assert_eq!([&pushed["held_back"], &pushed["problem"]], [&Value::Null; 2]);
}

#[test]
fn the_owner_is_told_in_their_language_of_a_secret_but_not_of_their_own_denial() {
    let (server, run) = ending_run();
    let request = text(&run.post("edits", json!({"paths": ["ci/a"]})).ok()["request"]);
    server.owner.answer(&request, "deny").ok();
    hold_back(&run, json!({"kind": "edits_denied_by_answer", "paths": [], "request": request}));
    assert!(!journal(&server).contains("may not be pushed"));

    hold_back(&run, json!({"kind": "secret_in_file", "secret": "TOKEN", "path": "a"}));
    assert_has(&journal(&server), &["may not be pushed. It stays saved on its host."]);
    server.owner.send("PATCH", "/preferences", json!({"language": "it"})).ok();
    assert_has(&journal(&server), &["Resta salvato sul suo host.", "aspetta il tuo consenso"]);
}

#[test]
fn a_change_of_rules_reaches_the_request_of_a_run_that_has_ended() {
    let (server, run) = ending_run();
    let ci = json!({"paths": ["ci/a"]});
    let request = text(&run.post("edits", ci.clone()).ok()["request"]);
    hold_back(&run, json!({"kind": "edits_await_answer", "paths": ["ci/a"], "request": request}));
    run.post("release", json!({})).ok();

    let change = json!({"name": "site", "delegation": {"deny": ["Edit(/ci/**)"]}});
    server.owner.send("PATCH", "/projects", change).ok();
    assert_eq!(run.post("edits", ci).ok()["verdict"], "deny");
    assert_eq!(server.owner.request(&request)["state"], "denied");
}
