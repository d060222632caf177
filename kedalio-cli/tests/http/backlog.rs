//! Tests of a project's backlog, with the test playing its teams' agents.

use kedalio_testkit::e2e::{CommandOutcome, TestServer, assert_has, column, eventually};
use serde_json::{Value, json};

use crate::assignments::{call, firings, lead, reaches, server, teams};
use crate::editing::edit;

const ID: &str = "backlog-site";

fn finish(server: &TestServer, number: usize) {
    let all = firings(server, ID)["items"].take();
    let firing = all.as_array().unwrap().iter().find(|firing| firing["number"] == number).unwrap();
    lead(server, firing).post("finish", json!({})).ok();
}

#[test]
fn briefs_start_in_order_and_only_so_many_at_once_across_kills_and_a_pause() {
    let mut server = server();
    let briefs = ["One\nin two lines", "Two", "Three", "Four", "Five"];
    let new = json!({"project": "site", "briefs": briefs, "at_once": 2, "key": "tonight"});
    for _ in 0..2 {
        assert_eq!(server.owner.post("/backlog", new.clone()).created()["id"], ID);
        server.restart();
    }
    reaches(&server, ID, &["waiting", "waiting", "waiting", "started", "started"]);
    assert_eq!(lead(&server, &firings(&server, ID)["items"][4]).view()["brief"], briefs[0]);
    call(&server, ID, "run").refused(422, "invalid");

    call(&server, ID, "pause").ok();
    finish(&server, 1);
    server.owner.post(&format!("/assignments/{ID}/cancel"), json!({"firing": 3})).ok();
    server.restart();
    assert_eq!(teams(&server).len(), 2);
    call(&server, ID, "resume").ok();
    reaches(&server, ID, &["waiting", "started", "skipped", "started", "started"]);
    edit(&server, ID, json!({"when": {"backlog": {"at_once": 3}}, "brief": "Add a test."})).ok();
    let last = reaches(&server, ID, &["started", "started", "skipped", "started", "started"]);
    assert_eq!(lead(&server, &last).view()["brief"], "Five\n\nAdd a test.");
}

#[test]
fn a_list_with_one_bad_brief_or_too_many_queues_none() {
    let server = server();
    let queue =
        |briefs: Value| server.owner.post("/backlog", json!({"project": "site", "briefs": briefs}));
    queue(json!(["One", " "])).refused(422, "invalid");
    queue(json!([])).refused(422, "invalid");
    queue(json!(vec!["Work"; 501])).refused(429, "queue_full");
    assert!(column(&server.owner.get("/assignments").ok(), "id").is_empty());
}

#[test]
fn at_a_cap_the_next_brief_waits_and_the_owner_is_told() {
    let server = server();
    let cap = |amount: &str| {
        server.owner.send("PATCH", "/caps", json!({"project": "site", "daily": amount})).ok()
    };
    cap("3");
    server.owner.post("/backlog", json!({"project": "site", "briefs": ["One", "Two"]})).created();
    reaches(&server, ID, &["waiting", "started"]);
    lead(&server, &firings(&server, ID)["items"][1]).spend("3");
    eventually("the cap holds it", || firings(&server, ID)["items"][0]["reason"] == "spending_cap");
    assert!(
        server
            .owner
            .get("/journal")
            .ok()
            .to_string()
            .contains("The next brief of backlog-site waits")
    );
    assert_has(&server.kedalio(&["report"]).succeeds(), &["backlog-site  waiting: a spending cap"]);
    cap("4");
    reaches(&server, ID, &["started"; 2]);
}
