//! The calls between the server and a host, with the test in the host's place.

use serde_json::{Value, json};

use crate::support::{Client, Run, Server, column, eventually, text};

pub(crate) fn host(server: &Server, name: &str) -> Client {
    let added = server.owner.post("/hosts", json!({"name": name})).created();
    server.owner.with_token(&text(&added["token"]))
}

pub(crate) fn report(host: &Client, mut report: Value) {
    report["engines"] = json!([{"engine": "claude-code", "version": "1"}]);
    report["accounts"] = json!([{"name": "key", "engine": "claude-code", "metered": true}]);
    host.send("PUT", "/host", report).ok();
}

/// Starts a team, and gives its lead.
pub(crate) fn start(server: &Server, host: Option<&str>) -> String {
    let new = json!({"brief": "Work", "project": "site", "host": host});
    text(&server.owner.post("/teams", new).created()["lead"]["id"])
}

pub(crate) fn claim(host: &Client, run: &str) -> Value {
    let context = json!({"worktree": format!("/srv/runs/{run}/work")});
    host.post(&format!("/runs/{run}/claim"), json!({"context": context})).ok()
}

fn obstacle(server: &Server, lead: &str) -> Value {
    server.owner.get(&format!("/teams/{}", lead.trim_end_matches("-1"))).ok()["obstacle"].take()
}

fn server_with_project() -> Server {
    let server = Server::start();
    let project = json!({"name": "site", "repository": server.repository("dev")});
    server.owner.post("/projects", project).created();
    server
}

#[test]
fn a_missing_engine_or_account_starts_nothing() {
    let server = server_with_project();
    let host = host(&server, "desk");
    let start = |engine| {
        host.send("PUT", "/host", json!({"engines": [engine], "accounts": []})).ok();
        server
            .owner
            .post("/teams", json!({"brief": "Work", "project": "site"}))
            .refused(409, "seat")
    };
    let refusal = start(json!({"engine": "claude-code", "problem": "Install it"}));
    assert_eq!(refusal, "on the host desk: Install it");
    assert!(start(json!({"engine": "claude-code", "version": "1"})).contains("ANTHROPIC_API_KEY"));
    assert_eq!(server.owner.get("/teams").ok(), json!({"items": []}));
}

#[test]
fn a_hosted_run_reads_as_stopped_only_once_its_own_host_releases_it() {
    let server = server_with_project();
    let (desk, other) = (host(&server, "desk"), host(&server, "other"));
    let empty = text(&desk.get("/host/runs").ok()["tag"]);
    let listed = std::thread::scope(|scope| {
        let waiter = scope.spawn(|| desk.get(&format!("/host/runs?seen={empty}&wait=60")).ok());
        server.owner.post("/teams", json!({"brief": "Work", "project": "site"})).created();
        waiter.join().unwrap()
    });
    let run = Run { id: text(&listed["items"][0]["id"]), client: desk.clone() };

    let claim = json!({"context": {"worktree": "/srv/runs/a/work"}});
    let claimed = run.post("claim", claim.clone()).ok();
    assert_eq!(run.post("claim", claim.clone()).ok(), claimed);
    run.via(&other).post("claim", claim).refused(403, "forbidden");
    assert_eq!(other.get("/host/runs").ok()["items"], json!([]));
    run.post("release", json!({})).refused(409, "not_ending");

    let stopping = run.via(&server.owner).post("stop", json!({})).ok();
    assert_eq!([&stopping["state"], &stopping["ending"]], ["working", "stopped"]);
    assert_eq!(column(&desk.get("/host/runs").ok(), "ending"), ["stopped"]);
    let agent = run.via(&desk.with_token(&text(&claimed["token"])));
    agent.post("holds", json!({"id": "a", "max": "1"})).refused(409, "ended");
    run.via(&other).post("release", json!({})).refused(403, "forbidden");
    assert_eq!(run.post("release", json!({})).ok()["state"], "stopped");
    assert_eq!(text(&desk.get("/host/runs").ok()["tag"]), empty);
}

#[test]
fn a_team_waits_visibly_until_a_host_that_can_take_it_is_online() {
    let server = server_with_project();
    let lead = start(&server, None);
    assert_eq!(obstacle(&server, &lead), "no_host");
    let desk = host(&server, "desk");
    assert_eq!(obstacle(&server, &lead), "offline");

    report(&desk, json!({"sandbox_problem": "Install bubblewrap"}));
    assert_eq!(obstacle(&server, &lead), "unfit");
    assert_eq!(desk.get("/host/runs").ok()["items"], json!([]));
    server.owner.send("PATCH", "/hosts/desk", json!({"is_sandboxed": false})).ok();
    assert_eq!(obstacle(&server, &lead), Value::Null);
    assert_eq!(claim(&desk, &lead)["is_sandboxed"], false);

    desk.send("DELETE", "/host", json!({})).ok();
    assert_eq!(obstacle(&server, &start(&server, Some("desk"))), "offline");
    let unknown = json!({"brief": "Work", "project": "site", "host": "dsek"});
    assert!(server.owner.post("/teams", unknown).refused(409, "seat").contains("dsek"));
}

#[test]
fn capacity_holds_back_new_teams_and_never_children() {
    let server = server_with_project();
    let desk = host(&server, "desk");
    report(&desk, json!({"capacity": 1}));
    let [first, second] = [(); 2].map(|()| start(&server, None));
    assert_eq!(column(&desk.get("/host/runs").ok(), "id"), [first.as_str()]);

    let agent = desk.with_token(&text(&claim(&desk, &first)["token"]));
    let child = agent.post(&format!("/runs/{first}/children"), json!({"brief": "Help"})).created();
    assert_eq!(column(&desk.get("/host/runs").ok(), "id"), [first.clone(), text(&child["id"])]);
    assert_eq!(obstacle(&server, &second), "full");

    server.owner.post(&format!("/runs/{first}/stop"), json!({})).ok();
    desk.post(&format!("/runs/{first}/release"), json!({})).ok();
    assert_eq!(column(&desk.get("/host/runs").ok(), "id"), [second]);
}

#[test]
fn a_host_gets_the_secrets_of_its_own_runs_until_it_is_removed() {
    let server = server_with_project();
    let account = json!({"name": "saved", "engine": "claude-code", "key": "dummy-key"});
    server.owner.post("/accounts", account).ok();
    let (desk, other) = (host(&server, "desk"), host(&server, "other"));
    let lead = start(&server, None);
    let key_for = |host: &Client| host.get(&format!("/runs/{lead}/account"));
    key_for(&desk).refused(403, "forbidden");
    let agent = desk.with_token(&text(&claim(&desk, &lead)["token"]));
    assert_eq!(key_for(&desk).ok()["key"], "dummy-key");
    key_for(&other).refused(403, "forbidden");
    desk.post("/hosts", json!({"name": "friend"})).refused(403, "forbidden");

    server.owner.send("DELETE", "/hosts/desk", json!({})).ok();
    key_for(&desk).refused(401, "unauthenticated");
    agent.get(&format!("/runs/{lead}")).refused(401, "unauthenticated");
    assert_eq!(server.owner.get(&format!("/runs/{lead}")).ok()["state"], "lost");
}

#[test]
fn of_two_processes_with_one_token_only_the_later_gets_runs() {
    let server = server_with_project();
    let desk = host(&server, "desk");
    ["early", "late"].into_iter().for_each(|it| report(&desk, json!({"instance": it})));
    desk.get("/host/runs?instance=early").refused(409, "in_use");
    desk.get("/host/runs?instance=late").ok();
}

#[test]
fn a_temporary_server_loses_no_host_since_none_can_reach_it() {
    let mut server = server_with_project();
    let lead = start(&server, None);
    claim(&host(&server, "desk"), &lead);
    let state = |server: &Server| server.owner.get(&format!("/runs/{lead}")).ok()["state"].take();
    // As a `kedalio run` does, which keeps its server alive.
    let user = std::fs::File::create(server.data().join("users.lock")).unwrap();
    user.lock_shared().unwrap();
    server.restart_with(&["--temporary"]);
    server.owner.send("PATCH", "/hosts/desk", json!({"lost_after": "1s"})).ok();

    let witness = server.team(json!({"budget": {"deadline": "4s"}}));
    eventually("the host has been silent for long", || witness.view()["state"] == "expired");
    assert_eq!(state(&server), "working");

    server.restart();
    eventually("a lasting server loses it", || state(&server) == "lost");
}
