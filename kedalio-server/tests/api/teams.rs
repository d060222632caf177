//! Tests of a team's tree of runs, its budget and its audit trail.

use kedalio_testkit::e2e::{column, eventually, text};
use serde_json::json;

use crate::start_server;

#[test]
fn an_external_team_shares_holds_spends_and_gets_unused_money_back() {
    let server = start_server();
    let lead = server.team(json!({}));
    let children = [(); 3].map(|()| lead.child(json!({})));
    assert_eq!(children.each_ref().map(|child| text(&child.view()["budget"]["cost"])), ["2.50"; 3]);
    assert_eq!(lead.view()["available"], "2.50");
    lead.post("children", json!({"brief": "One too many"})).refused(409, "concurrent");

    let child = &children[0];
    child.post("children", json!({"brief": "Deeper"})).refused(409, "concurrent");
    child.post("holds", json!({"id": "a", "max": "2.51"})).refused(409, "cost");
    assert_eq!(child.post("holds", json!({"id": "a", "max": "2"})).ok()["available"], "0.50");
    child.post("finish", json!({"summary": "Tried"})).ok();
    assert_eq!([&lead.view()["spent"], &lead.view()["estimated"]], ["2.00", "2.00"]);

    child.post("spend", json!({"id": "a", "cost": "0.75"})).ok();
    let view = lead.view();
    assert_eq!([&view["spent"], &view["estimated"], &view["available"]], ["0.75", "0.00", "4.25"]);
    assert_eq!(column(&lead.get("/tree").ok(), "state"), ["working", "done", "working", "working"]);
}

#[test]
fn each_limit_refuses_a_start_by_its_name() {
    let server = start_server();
    let budgets = [
        ("depth", json!({"depth": 1}), json!({})),
        ("concurrent", json!({"concurrent": 1}), json!({})),
        ("agents", json!({"agents": 1}), json!({})),
        ("cost", json!({"cost": "1"}), json!({"cost": "1.01"})),
        ("deadline", json!({"deadline": "1h"}), json!({"deadline": "2h"})),
    ];
    for (limit, team, child) in budgets {
        let lead = server.team(json!({"budget": team}));
        let before = lead.view();
        let start = lead.post("children", json!({"brief": "Help", "budget": child}));
        assert!(start.refused(409, limit).contains(&lead.id));
        assert_eq!(lead.view(), before);
    }
}

#[test]
fn racing_holds_never_pass_the_cap() {
    let server = start_server();
    let lead = server.team(json!({"budget": {"cost": "1"}}));
    let granted = std::thread::scope(|scope| {
        let hold =
            |id: u32| lead.post("holds", json!({"id": id.to_string(), "max": "0.15"})).status;
        let racers: Vec<_> = (0..16).map(|id| scope.spawn(move || hold(id))).collect();
        let statuses = racers.into_iter().map(|racer| racer.join().unwrap());
        statuses.filter(|status| *status == 200).count()
    });
    assert_eq!(granted, 6);
    assert_eq!(lead.view()["available"], "0.10");
}

#[test]
fn a_run_that_ran_out_is_funded_and_resumed_once() {
    let server = start_server();
    let lead = server.team(json!({}));
    let child = lead.child(json!({"budget": {"cost": "1"}}));
    assert_eq!(child.post("spend", json!({"id": "a", "cost": "1"})).ok()["state"], "out_of_budget");
    child
        .post("calls", json!({"id": "c", "tool": "Bash", "input": {"command": "ls"}}))
        .refused(409, "ended");

    for _ in 0..2 {
        let resumed = child.via(&lead.client).post("resume", json!({"cost": "2", "key": "k"})).ok();
        assert_eq!([&resumed["state"], &resumed["available"]], ["working", "2.00"]);
    }
    assert_eq!(lead.view()["available"], "7.00");
}

#[test]
fn a_run_short_of_money_waits_for_what_its_child_leaves() {
    let server = start_server();
    let lead = server.team(json!({}));
    let child = lead.child(json!({"budget": {"cost": "9"}}));
    std::thread::scope(|scope| {
        let waiter = scope.spawn(|| lead.post("shortfall?wait=60", json!({"needs": "5"})).ok());
        eventually("the lead waits", || lead.view()["state"] == "waiting");
        child.post("finish", json!({})).ok();
        assert_eq!(waiter.join().unwrap()["state"], "working");
    });
    assert_eq!(
        lead.post("shortfall?wait=60", json!({"needs": "11"})).ok()["state"],
        "out_of_budget"
    );
}

#[test]
fn a_wait_ends_with_a_message_or_when_nobody_could_send_one() {
    let server = start_server();
    let lead = server.team(json!({}));
    assert_eq!(lead.post("wait?wait=60", json!({})).ok(), json!({"items": [], "waiting": false}));

    let child = lead.child(json!({}));
    assert_eq!(child.post("wait?wait=0.05", json!({})).ok()["waiting"], true);
    std::thread::scope(|scope| {
        let waiter = scope.spawn(|| child.post("wait?wait=60", json!({})).ok());
        child.via(&lead.client).post("messages", json!({"text": "Use the fixture"})).ok();
        assert_eq!(column(&waiter.join().unwrap(), "text"), ["Use the fixture"]);
    });
}

#[test]
fn teams_are_listed_newest_first_in_pages() {
    let server = start_server();
    let ids = [(); 3].map(|()| text(&server.team(json!({})).view()["team"]));
    let page = |query: &str| column(&server.owner.get(&format!("/teams?{query}")).ok(), "id");
    assert_eq!(page("limit=2"), [ids[2].as_str(), &ids[1]]);
    assert_eq!(page(&format!("before={}", ids[1])), [ids[0].as_str()]);
}

#[test]
fn every_verdict_is_on_the_audit_trail() {
    let server = start_server();
    let lead =
        server.team(json!({"delegation": {"allow": ["Bash(make:*)"], "deny": ["Bash(rm:*)"]}}));
    for command in ["make", "rm notes", "cargo build"] {
        lead.bash(command, command);
    }
    let trail = lead.get("/verdicts").ok();
    assert_eq!(column(&trail, "subject"), ["make", "rm notes", "cargo build"]);
    let verdicts: Vec<_> =
        column(&trail, "ruling").iter().map(|ruling| text(&ruling["verdict"])).collect();
    assert_eq!(verdicts, ["allow", "deny", "ask"]);
    let rest = lead.get(&format!("/verdicts?after={}", text(&trail["items"][1]["at"]))).ok();
    assert_eq!(column(&rest, "subject"), ["cargo build"]);
}
