//! The calls between the server and a host, with the test in the host's place.

use kedalio_service::Service;
use secrecy::ExposeSecret;
use serde_json::json;

use crate::support::{Client, Run, Server, column, text};

fn host(server: &Server, name: &str) -> Client {
    let enrol = async { Service::open(&server.data()).await?.create_host_token(name).await };
    let token = tokio::runtime::Runtime::new().expect("a runtime").block_on(enrol);
    server.owner.with_token(token.expect("a token").expose_secret())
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
    assert_eq!(start(json!({"engine": "claude-code", "problem": "Install it"})), "Install it");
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
