//! Tests of the caps that hold across teams, and of the report of what was spent.

use kedalio_testkit::e2e::{Postgres, RunClient, TestServer, column};
use serde_json::{Value, json};

use crate::assignments::{add, call, lead, server, yearly};
use crate::pending_changes::pending;
use crate::servers::servers;

fn set(server: &TestServer, change: Value) {
    server.owner.send("PATCH", "/caps", change).ok();
}

fn hold(run: &RunClient, id: &str, max: &str) -> u16 {
    run.post("holds", json!({"id": id, "max": max})).status
}

#[test]
fn holds_of_all_teams_share_each_cap_and_a_run_waits_for_room() {
    let mut server = server();
    set(&server, json!({"monthly": "5"}));
    set(&server, json!({"project": "site", "daily": "3"}));
    let [first, second, other] = [json!("site"), json!("site"), json!(null)]
        .map(|project| server.team(json!({"project": project})));
    assert_eq!(
        [hold(&first, "a", "2"), hold(&second, "a", "2"), hold(&other, "a", "2.50")],
        [200, 409, 200]
    );
    server.restart();
    let [first, second] = [&first, &second].map(|run| server.find(run));
    let why = second.post("holds", json!({"id": "b", "max": "1"})).refused(409, "cap");
    assert!(why.contains("cap of $"), "{why}");

    let wait =
        |seconds| second.post(&format!("shortfall?wait={seconds}"), json!({"needs": "2"})).ok();
    assert_eq!(wait(0)["waiting_for"]["cause"], "spending_cap");
    first.post("spend", json!({"id": "a", "cost": "0.25"})).ok();
    assert_eq!(wait(5)["state"], "working");
    assert_eq!(hold(&second, "b", "2.25"), 200);
    let usage = column(&server.owner.get("/caps").ok(), "usage");
    assert_eq!(usage[0], json!({"today": "0.25", "month": "0.25", "held": "4.75"}));
}

#[test]
fn a_cap_that_is_used_up_starts_no_team_and_ends_one_that_spends_with_no_hold() {
    let server = server();
    set(&server, json!({"daily": "2"}));
    let run = server.team(json!({}));
    run.spend("2.50");
    assert_eq!(run.view()["state"], "out_of_budget");
    server.owner.post("/teams", json!({"brief": "More"})).refused(409, "cap");
    assert!(server.owner.get("/journal").ok().to_string().contains("A spending cap has no room"));
}

#[test]
fn two_servers_on_postgres_pass_no_cap_between_them() {
    let postgres = Postgres::start();
    let both: [TestServer; 2] = servers(&postgres);
    set(&both[0], json!({"daily": "10"}));
    let runs = Vec::from_iter(both.iter().cycle().take(8).map(|server| server.team(json!({}))));
    let granted = |run: &RunClient| {
        (0..10).filter(|number| hold(run, &number.to_string(), "0.25") == 200).count()
    };
    let granted: usize = std::thread::scope(|threads| {
        let all = Vec::from_iter(runs.iter().map(|run| threads.spawn(|| granted(run))));
        all.into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    assert_eq!(granted, 40);
}

#[test]
fn raising_or_removing_a_cap_takes_the_passkey_and_lowering_does_not() {
    let server = TestServer::start();
    let mut phone = server.device_with_passkey();
    let caps = || column(&server.owner.get("/caps").ok(), "caps").remove(0);
    set(&server, json!({"daily": "20"}));
    set(&server, json!({"daily": "10", "monthly": "100"}));
    pending(server.owner.send("PATCH", "/caps", json!({"monthly": null})), &phone);
    let change = pending(server.owner.send("PATCH", "/caps", json!({"daily": "11"})), &phone);
    assert_eq!(caps(), json!({"daily": "10.00", "monthly": "100.00"}));
    phone.get(&change).shows(200, "Raises or removes a spending cap");
    phone.send_signed(&format!("{change}/confirm")).redirect();
    assert_eq!(caps(), json!({"daily": "11.00", "monthly": "100.00"}));
}

#[test]
fn the_report_adds_up_to_the_ledgers_also_after_an_estimate_is_corrected() {
    let server = server();
    let id = add(&server, yearly(), json!({}));
    let fired = lead(&server, &call(&server, &id, "run").created());
    fired.spend("1.50");
    fired.child(json!({})).spend("0.25");
    let by_hand = server.team(json!({}));
    assert_eq!(hold(&by_hand, "cut", "4"), 200);
    by_hand.post("finish", json!({})).ok();
    let report = |query| server.owner.get(&format!("/spend{query}")).ok();
    assert_eq!(report("")["total"], "5.75");
    by_hand.via(&server.owner).post("spend", json!({"id": "cut", "cost": "1"})).ok();

    let all = report("");
    assert_eq!((&all["total"], all["days"].as_array().unwrap().len()), (&json!("2.75"), 30));
    let shares = json!([{"name": id, "title": "Check production", "cost": "1.75"}, {"name": null, "title": null, "cost": "1.00"}]);
    assert_eq!(all["assignments"], shares);
    assert_eq!(report("?project=site&days=2")["total"], "1.75");
}
