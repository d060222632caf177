//! A server with a project, and a host whose part the test plays through the API.

use std::net::TcpListener;

use serde_json::{Value, json};

use crate::support::{Client, Run, Server, text};

pub(crate) const PROJECT: &str = "personal/site";

pub(crate) struct Scene {
    pub(crate) server: Server,
    host: Client,
}

impl Scene {
    /// A server with nothing on it, at an address of its own that stays free across a restart.
    pub(crate) fn bare_server() -> Server {
        let [_, a, b, c] = std::process::id().to_be_bytes();
        let free = TcpListener::bind(format!("127.{}.{b}.{c}:0", a + 1)).unwrap().local_addr();
        Server::start_at(&free.unwrap().to_string())
    }

    pub(crate) fn new() -> Self {
        Self::on(Self::bare_server())
    }

    pub(crate) fn on(server: Server) -> Self {
        let delegation = json!({"allow": ["Bash(pnpm test:*)", "Edit"], "deny": ["Bash(sudo:*)"]});
        let repository = server.repository("dev");
        let project = json!({"name": PROJECT, "repository": repository, "delegation": delegation});
        server.owner.post("/projects", project).created();
        let added = server.owner.post("/hosts", json!({"name": "studio"})).created();
        let host = server.owner.with_token(&text(&added["token"]));
        let report = json!({
            "engines": [{"engine": "claude-code", "version": "1"}],
            "accounts": [{"name": "work", "engine": "claude-code", "metered": true}],
        });
        host.send("PUT", "/host", report).ok();
        server.owner.send("PATCH", "/hosts/studio", json!({"lost_after": "1h"})).ok();
        host.get("/host/runs").ok();
        Self { server, host }
    }

    /// Has the host heard from, so that it counts as online.
    pub(crate) fn report(&self) {
        self.host.get("/host/runs").ok();
    }

    /// Starts a team, and gives its lead at work.
    pub(crate) fn team(&self, brief: &str, budget: Value) -> Run {
        let new = json!({"brief": brief, "project": PROJECT, "budget": budget});
        self.claim(&text(&self.server.owner.post("/teams", new).created()["lead"]["id"]))
    }

    pub(crate) fn child(&self, parent: &Run, brief: &str, mut settings: Value) -> Run {
        settings["brief"] = json!(brief);
        self.claim(&text(&parent.post("children", settings).created()["id"]))
    }

    pub(crate) fn claim(&self, run: &str) -> Run {
        let (worktree, branch) = (format!("/srv/runs/{run}/work"), format!("kedalio/{run}"));
        let claim = json!({"context": {"worktree": worktree, "branch": branch}});
        let claimed = self.host.post(&format!("/runs/{run}/claim"), claim).ok();
        Run { id: run.to_owned(), client: self.host.with_token(&text(&claimed["token"])) }
    }

    pub(crate) fn finish(&self, run: &Run, outcome: &str, summary: &str) {
        run.post("finish", json!({"outcome": outcome, "summary": summary})).ok();
        self.release(run);
    }

    /// Completes the end of a run.
    pub(crate) fn release(&self, run: &Run) {
        run.via(&self.host).post("release", json!({})).ok();
    }
}

impl Run {
    pub(crate) fn team(&self) -> &str {
        self.id.split('-').next().unwrap()
    }

    pub(crate) fn spend(&self, cost: &str) {
        let id = format!("after {}", self.view()["spent"]);
        self.post("spend", json!({"id": id, "cost": cost})).ok();
    }
}
