//! Tests that an acknowledged call survives `kill -9`, and that a repeated one takes effect once.

use kedalio_testkit::e2e::{TestServer, column, eventually, text};
use kedalio_testkit::scratch::Scratch;
use serde_json::{Value, json};

use crate::workload::{Workload, kills};

#[test]
fn every_kind_of_command_survives_a_kill_and_repeats_its_answer() {
    let mut server = TestServer::start();
    let owner = server.owner.token.clone();
    // Sends a command, kills the server, and checks that it is stored and is idempotent.
    let mut durable = |method: &str, token: &str, path: &str, body: Value| {
        let state = |server: &TestServer| {
            let lists = ["/teams", "/requests", "/projects", "/rules"];
            let mut state = lists.map(|list| server.owner.get(list).ok()).to_vec();
            for team in state[0]["items"].as_array().unwrap().clone() {
                let runs = team["runs"].as_array().unwrap().iter().map(|run| text(&run["id"]));
                state.extend(runs.map(|run| server.owner.get(&format!("/runs/{run}/inbox")).ok()));
            }
            state
        };
        let before = state(&server);
        let answer = server.owner.with_token(token).send(method, path, body.clone());
        assert!(answer.status < 300, "{path}: {answer:?}");
        let acknowledged = state(&server);
        assert_ne!(acknowledged, before, "{path} changed nothing");
        server.restart();
        assert_eq!(state(&server), acknowledged, "{path} was lost");
        assert_eq!(server.owner.with_token(token).send(method, path, body), answer, "{path}");
        assert_eq!(state(&server), acknowledged, "{path} took effect twice");
        answer.body
    };

    durable("POST", &owner, "/projects", json!({"name": "site", "repository": "/srv/site"}));
    let delegation = json!({"allow": ["Bash(make:*)"]});
    durable("PATCH", &owner, "/projects", json!({"name": "site", "delegation": delegation}));
    durable("POST", &owner, "/offers/accept", json!({"project": "site", "rule": "Bash(just:*)"}));
    durable("PUT", &owner, "/rules", json!({"deny": ["Bash(rm:*)"]}));
    let team = json!({"brief": "Lead", "key": "night", "project": "site", "engine": "external"});
    let lead = durable("POST", &owner, "/teams", team)["lead"].take();
    let (lead, token) = (text(&lead["id"]), text(&lead["token"]));
    let mut post = |path: String, body| durable("POST", &token, &path, body);

    let child = json!({"brief": "Help", "key": "first", "delegation": {}});
    let child = text(&post(format!("/runs/{lead}/children"), child)["id"]);
    let on = |call: &str| format!("/runs/{child}/{call}");
    let make = |id: &str| json!({"id": id, "tool": "Bash", "input": {"command": "make"}});
    let request = text(&post(on("calls"), make("a"))["request"]);
    post(format!("/requests/{request}/answer"), json!({"answer": "allow"}));
    let request = text(&post(on("calls"), make("b"))["request"]);
    post(format!("/requests/{request}/pass"), json!({}));
    post(on("messages"), json!({"text": "Hurry", "key": "m"}));
    post(on("inbox/read"), json!({"through": 1}));
    post(on("holds"), json!({"id": "h", "max": "1"}));
    post(on("fund"), json!({"cost": "0.50", "key": "f"}));
    assert_eq!(post(on("spend"), json!({"id": "h", "cost": "3"}))["state"], "out_of_budget");
    post(on("resume"), json!({"cost": "1", "key": "r"}));
    post(on("finish"), json!({"summary": "Done"}));
    post(format!("/runs/{lead}/stop"), json!({}));
}

#[test]
fn a_key_or_id_with_another_body_is_a_conflict() {
    let server = TestServer::start();
    let lead = server.team(json!({"key": "k"}));
    server.owner.post("/teams", json!({"brief": "Other", "key": "k"})).refused(409, "conflict");
    let repeats = [
        ("children", "brief", json!({"key": "k", "brief": "1"})),
        ("holds", "max", json!({"id": "h", "max": "1"})),
        ("spend", "cost", json!({"id": "s", "cost": "1"})),
        ("calls", "tool", json!({"id": "c", "tool": "mcp__other__tool", "input": {}})),
    ];
    for (call, field, mut body) in repeats {
        assert!(lead.post(call, body.clone()).status < 300);
        body[field] = json!("2");
        lead.post(call, body).refused(409, "conflict");
    }
}

#[test]
fn racing_starts_under_one_key_make_one_team() {
    let server = TestServer::start();
    let ids: Vec<_> = std::thread::scope(|scope| {
        let racers = [(); 8].map(|()| scope.spawn(|| server.team(json!({"key": "night"})).id));
        racers.map(|racer| racer.join().unwrap()).to_vec()
    });
    assert!(ids.iter().all(|id| *id == ids[0]));
    assert_eq!(column(&server.owner.get("/teams").ok(), "id").len(), 1);
}

#[test]
fn kills_under_load_lose_nothing_acknowledged_and_double_nothing() {
    let mut server = TestServer::start_at_fixed_address(Scratch::new());
    let workload = Workload::on(vec![server.owner.clone()]);
    workload.during(|| {
        for round in 0..kills() {
            workload.await_progress(round);
            server.restart();
        }
    });
    assert!(workload.retried() >= kills());
    workload.check();
}

#[test]
fn a_team_opens_from_its_snapshot_and_the_events_after_it() {
    let mut server = TestServer::start();
    let lead = server.team(json!({}));
    for number in 0..5 {
        lead.via(&server.owner)
            .post("messages", json!({"text": format!("{number}{}", "x".repeat(15_000))}))
            .ok();
    }
    let inbox = lead.get("/inbox").ok();
    server.restart();
    assert_eq!(server.find(&lead).get("/inbox").ok(), inbox);
}

#[test]
fn timers_fire_after_a_restart_with_nobody_asking() {
    let mut server = TestServer::start();
    let lead =
        server.team(json!({"delegation": {"allow": ["Bash(make:*)"]}, "answer_within": "2s"}));
    let child = lead.child(json!({"delegation": {}}));
    let request = child.ask("make");
    let doomed = server.team(json!({"budget": {"deadline": "3s"}}));
    let lapsing = doomed.ask("make");
    server.restart();

    // The listing reads only what is stored, so it cannot be what wakes the teams.
    let listed = |query: &str| column(&server.owner.get(&format!("/requests?{query}")).ok(), "id");
    eventually("the deadline comes", || listed("state=withdrawn") == [lapsing.as_str()]);
    eventually("the request escalates", || {
        listed("state=pending&holder=owner") == [request.as_str()]
    });
    assert_eq!(server.find(&doomed).view()["state"], "expired");
}

#[test]
fn a_result_reaches_its_own_parent_once_across_a_restart() {
    let mut server = TestServer::start();
    let lead = server.team(json!({}));
    let parent = lead.child(json!({"budget": {"agents": 2}}));
    let child = parent.child(json!({}));
    assert_eq!(parent.post("rest", json!({})).ok()["state"], "waiting");
    child.post("finish", json!({"summary": "Parsed"})).ok();
    server.restart();

    server.find(&child).post("finish", json!({"summary": "Parsed"})).ok();
    let parent = server.find(&parent);
    assert_eq!(parent.view()["state"], "working");
    assert_eq!(column(&parent.get("/inbox").ok(), "summary"), ["Parsed"]);
    assert_eq!(server.find(&lead).get("/inbox").ok(), json!({"items": []}));
}
