//! The API calls of a host, for tests that play one.

use serde_json::{Value, json};

use super::{ApiClient, TestServer, text};

pub fn add_host<R>(server: &TestServer<R>, name: &str) -> ApiClient {
    let added = server.owner.post("/hosts", json!({"name": name})).created();
    server.owner.with_token(&text(&added["token"]))
}

/// Reports Claude Code and an API key, plus the fields of `report`.
pub fn report(host: &ApiClient, mut report: Value) {
    report["engines"] = json!([{"engine": "claude-code", "version": "1"}]);
    report["accounts"] = json!([{"name": "key", "engine": "claude-code", "metered": true}]);
    host.send("PUT", "/host", report).ok();
}

/// Starts a hosted team in the project `site`, and returns its lead's id.
pub fn start_team<R>(server: &TestServer<R>, host: Option<&str>) -> String {
    let new = json!({"brief": "Work", "project": "site", "host": host});
    text(&server.owner.post("/teams", new).created()["lead"]["id"])
}

pub fn claim(host: &ApiClient, run: &str) -> Value {
    let context = json!({"worktree": format!("/srv/runs/{run}/work")});
    host.post(&format!("/runs/{run}/claim"), json!({"context": context})).ok()
}

/// Starts a team in the project `site` on a new host, and returns the secrets that the host gets.
pub fn secrets_of_a_run(owner: &ApiClient) -> Value {
    let added = owner.post("/hosts", json!({"name": "reader"})).created();
    let host = owner.with_token(&text(&added["token"]));
    report(&host, json!({}));
    let new = json!({"brief": "Work", "project": "site", "host": "reader"});
    let run = text(&owner.post("/teams", new).created()["lead"]["id"]);
    claim(&host, &run);
    host.get(&format!("/runs/{run}/secrets")).ok()
}
