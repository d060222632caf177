//! Tests of editing an assignment in place, and of what ends with one.

use kedalio_testkit::e2e::{ApiResponse, TestServer, column, http_agent, text};
use serde_json::{Value, json};

use crate::assignments::{add, call, firings, lead, reaches, server, yearly};

pub(crate) fn edit(server: &TestServer, id: &str, change: Value) -> ApiResponse {
    server.owner.send("PATCH", &format!("/assignments/{id}"), change)
}

#[test]
fn an_edit_keeps_history_and_followers_and_the_next_team_has_the_new_plan() {
    let mut server = server();
    let id = add(&server, yearly(), json!({"produces": "A report"}));
    let follower = add(&server, json!({"after": id}), json!({}));
    let first = lead(&server, &call(&server, &id, "run").created());
    edit(&server, &id, json!({"when": {"at": "+1s"}, "brief": "Look again", "produces": null}))
        .ok();
    reaches(&server, &id, &["waiting", "started"]);
    first.post("finish", json!({})).ok();
    server.restart();

    assert_eq!(
        lead(&server, &reaches(&server, &id, &["started"; 2])).view()["brief"],
        "Look again"
    );
    reaches(&server, &follower, &["started"]);
    // The date has passed, and stays as it is.
    edit(&server, &id, json!({"budget": {"cost": "1"}})).ok();
    assert_eq!(column(&firings(&server, &id), "number"), [2, 1]);
}

#[test]
fn a_refused_edit_changes_nothing() {
    let server = server();
    let id = add(&server, yearly(), json!({"daily_cap": "20"}));
    let view = || server.owner.get(&format!("/assignments/{id}")).ok();
    let before = view();
    for (change, status, code) in [
        (json!({"brief": "New", "when": {"cron": "every other week"}}), 422, "invalid"),
        (json!({"brief": "New", "budget": {"cost": "21"}}), 422, "invalid"),
        (json!({"brief": "New", "project": "missing"}), 404, "not_found"),
        (json!({"when": {"after": id}}), 422, "invalid"),
        (json!({"when": {"backlog": {"at_once": 2}}}), 422, "invalid"),
        (
            json!({"when": {"mail": {"mailbox": "missing", "from": ["@example.com"]}}}),
            404,
            "not_found",
        ),
    ] {
        edit(&server, &id, change).refused(status, code);
        assert_eq!(view(), before);
    }
}

#[test]
fn a_webhook_keeps_its_address_until_it_is_another_kind() {
    let server = server();
    let id = add(&server, yearly(), json!({}));
    let address = text(&edit(&server, &id, json!({"when": {"webhook": {}}})).ok()["hook_url"]);
    let address = format!("{}{}", server.owner.url, &address[address.find("/hooks/").unwrap()..]);
    let deliver = || http_agent().post(&address).send("Hello").unwrap().status();
    assert_eq!(deliver(), 202);
    edit(&server, &id, json!({"when": {"webhook": {"secret": "hunter2"}}})).ok();
    assert_eq!(deliver(), 401);
    edit(&server, &id, json!({"brief": "Read it"})).ok();
    assert_eq!(deliver(), 401);
    edit(&server, &id, json!({"when": yearly()})).ok();
    assert_eq!(deliver(), 404);
}

#[test]
fn closing_names_the_followers_and_follow_ups_that_end() {
    let server = server();
    let id = add(&server, yearly(), json!({"brief": "Check the links"}));
    let follower = add(&server, json!({"after": id}), json!({"brief": "Mend them"}));
    let lead = lead(&server, &call(&server, &id, "run").created());
    lead.post("follow-ups", json!({"brief": "Look again", "at": "+2d"})).created();
    let leader = || server.owner.get(&format!("/assignments/{follower}")).ok()["leader"].take();
    assert_eq!(leader(), json!({"id": id, "title": "Check the links", "is_gone": false}));

    let closed = call(&server, &id, "close").ok();
    assert_eq!(
        [&closed["followers"][0]["title"], &closed["follow_ups"][0]["brief"]],
        ["Mend them", "Look again"]
    );
    assert_eq!(leader()["is_gone"], true);
    edit(&server, &follower, json!({"brief": "Mend them all"})).ok();
}
