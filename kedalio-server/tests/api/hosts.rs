//! Tests of the API calls between the server and a host, with the test playing the host.

use kedalio_testkit::e2e::fake_host::{add_host, claim, report, start_team};
use kedalio_testkit::e2e::{ApiClient, RunClient, TestServer, column, text};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::start_server;

fn obstacle(server: &TestServer<Runtime>, lead: &str) -> Value {
    server.owner.get(&format!("/teams/{}", lead.trim_end_matches("-1"))).ok()["obstacle"].take()
}

#[test]
fn a_missing_engine_or_account_starts_nothing() {
    let server = start_server().with_project(json!({}));
    let host = add_host(&server, "laptop");
    let refusal_with = |engine| {
        host.send("PUT", "/host", json!({"engines": [engine], "accounts": []})).ok();
        let team = json!({"brief": "Work", "project": "site"});
        server.owner.post("/teams", team).refused(409, "seat")
    };
    let refusal = refusal_with(json!({"engine": "claude-code", "problem": "Install it"}));
    assert_eq!(refusal, "on the host laptop: Install it");
    assert!(
        refusal_with(json!({"engine": "claude-code", "version": "1"}))
            .contains("ANTHROPIC_API_KEY")
    );
    assert_eq!(server.owner.get("/teams").ok(), json!({"items": []}));
}

#[test]
fn a_hosted_run_reads_as_stopped_only_once_its_own_host_releases_it() {
    let server = start_server().with_project(json!({}));
    let (laptop, other) = (add_host(&server, "laptop"), add_host(&server, "other"));
    let empty = text(&laptop.get("/host/runs").ok()["tag"]);
    let listed = std::thread::scope(|scope| {
        let waiter = scope.spawn(|| laptop.get(&format!("/host/runs?seen={empty}&wait=60")).ok());
        server.owner.post("/teams", json!({"brief": "Work", "project": "site"})).created();
        waiter.join().unwrap()
    });
    let run = RunClient { id: text(&listed["items"][0]["id"]), client: laptop.clone() };

    let claim = json!({"context": {"worktree": "/srv/runs/a/work"}});
    let claimed = run.post("claim", claim.clone()).ok();
    assert_eq!(run.post("claim", claim.clone()).ok(), claimed);
    run.via(&other).post("claim", claim).refused(403, "forbidden");
    assert_eq!(other.get("/host/runs").ok()["items"], json!([]));
    run.post("release", json!({})).refused(409, "not_ending");

    let stopping = run.via(&server.owner).post("stop", json!({})).ok();
    assert_eq!([&stopping["state"], &stopping["ending"]], ["working", "stopped"]);
    assert_eq!(column(&laptop.get("/host/runs").ok(), "ending"), ["stopped"]);
    let agent = run.via(&laptop.with_token(&text(&claimed["token"])));
    agent.post("holds", json!({"id": "a", "max": "1"})).refused(409, "ended");
    run.via(&other).post("release", json!({})).refused(403, "forbidden");
    assert_eq!(run.post("release", json!({})).ok()["state"], "stopped");
    assert_eq!(text(&laptop.get("/host/runs").ok()["tag"]), empty);
}

#[test]
fn a_team_waits_visibly_until_a_host_that_can_take_it_is_online() {
    let server = start_server().with_project(json!({}));
    let lead = start_team(&server, None);
    assert_eq!(obstacle(&server, &lead), "no_host");
    let laptop = add_host(&server, "laptop");
    assert_eq!(obstacle(&server, &lead), "offline");

    report(&laptop, json!({"sandbox_problem": "Install bubblewrap"}));
    assert_eq!(obstacle(&server, &lead), "unfit");
    assert_eq!(laptop.get("/host/runs").ok()["items"], json!([]));
    server.owner.send("PATCH", "/hosts/laptop", json!({"is_sandboxed": false})).ok();
    assert_eq!(obstacle(&server, &lead), Value::Null);
    assert_eq!(claim(&laptop, &lead)["is_sandboxed"], false);

    laptop.send("DELETE", "/host", json!({})).ok();
    assert_eq!(obstacle(&server, &start_team(&server, Some("laptop"))), "offline");
    let unknown = json!({"brief": "Work", "project": "site", "host": "dsek"});
    assert!(server.owner.post("/teams", unknown).refused(409, "seat").contains("dsek"));
}

#[test]
fn capacity_holds_back_new_teams_and_never_children() {
    let server = start_server().with_project(json!({}));
    let laptop = add_host(&server, "laptop");
    report(&laptop, json!({"capacity": 1}));
    let [first, second] = [(); 2].map(|()| start_team(&server, None));
    assert_eq!(column(&laptop.get("/host/runs").ok(), "id"), [first.as_str()]);

    let agent = laptop.with_token(&text(&claim(&laptop, &first)["token"]));
    let child = agent.post(&format!("/runs/{first}/children"), json!({"brief": "Help"})).created();
    assert_eq!(column(&laptop.get("/host/runs").ok(), "id"), [first.clone(), text(&child["id"])]);
    assert_eq!(obstacle(&server, &second), "full");

    server.owner.post(&format!("/runs/{first}/stop"), json!({})).ok();
    laptop.post(&format!("/runs/{first}/release"), json!({})).ok();
    assert_eq!(column(&laptop.get("/host/runs").ok(), "id"), [second]);
}

#[test]
fn a_host_gets_the_secrets_of_its_own_runs_until_it_is_removed() {
    let server = start_server().with_project(json!({}));
    let account = json!({"name": "saved", "engine": "claude-code", "key": "dummy-key"});
    server.owner.post("/accounts", account).ok();
    let (laptop, other) = (add_host(&server, "laptop"), add_host(&server, "other"));
    let lead = start_team(&server, None);
    let key_for = |host: &ApiClient| host.get(&format!("/runs/{lead}/account"));
    key_for(&laptop).refused(403, "forbidden");
    let agent = laptop.with_token(&text(&claim(&laptop, &lead)["token"]));
    assert_eq!(key_for(&laptop).ok()["key"], "dummy-key");
    key_for(&other).refused(403, "forbidden");
    laptop.post("/hosts", json!({"name": "friend"})).refused(403, "forbidden");

    server.owner.send("DELETE", "/hosts/laptop", json!({})).ok();
    key_for(&laptop).refused(401, "unauthenticated");
    agent.get(&format!("/runs/{lead}")).refused(401, "unauthenticated");
    assert_eq!(server.owner.get(&format!("/runs/{lead}")).ok()["state"], "lost");
}

#[test]
fn of_two_processes_with_one_token_only_the_later_gets_runs() {
    let server = start_server().with_project(json!({}));
    let laptop = add_host(&server, "laptop");
    ["early", "late"]
        .into_iter()
        .for_each(|instance| report(&laptop, json!({"instance": instance})));
    laptop.get("/host/runs?instance=early").refused(409, "in_use");
    laptop.get("/host/runs?instance=late").ok();
}
