//! The browser tests' fixture: a server with a project, and a host that the test plays.

use kedalio_testkit::e2e::{ApiClient, RunClient, TestServer, fake_host, text};
use kedalio_testkit::scratch::Scratch;
use serde_json::{Value, json};

pub(crate) const PROJECT: &str = "personal/site";

pub(crate) struct AppFixture {
    pub(crate) server: TestServer,
    pub(crate) host: ApiClient,
}

impl AppFixture {
    /// An empty server, at an address that survives a restart.
    pub(crate) fn bare_server() -> TestServer {
        TestServer::start_at_fixed_address(Scratch::new())
    }

    pub(crate) fn new() -> Self {
        Self::on(Self::bare_server())
    }

    pub(crate) fn on(server: TestServer) -> Self {
        let delegation = json!({"allow": ["Bash(pnpm test:*)", "Edit"], "deny": ["Bash(sudo:*)"]});
        let repository = server.repository("dev");
        let project = json!({"name": PROJECT, "repository": repository, "delegation": delegation});
        server.owner.post("/projects", project).created();
        let host = fake_host::add_host(&server, "studio");
        let report = json!({
            "engines": [{"engine": "claude-code", "version": "1"}],
            "accounts": [{"name": "work", "engine": "claude-code", "metered": true}],
        });
        host.send("PUT", "/host", report).ok();
        server.owner.send("PATCH", "/hosts/studio", json!({"lost_after": "1h"})).ok();
        host.get("/host/runs").ok();
        Self { server, host }
    }

    /// Polls as the host, so that it counts as online.
    pub(crate) fn report(&self) {
        self.host.get("/host/runs").ok();
    }

    /// Starts a team, and returns its lead once the host has claimed it.
    pub(crate) fn team(&self, brief: &str, budget: Value) -> RunClient {
        let new = json!({"brief": brief, "project": PROJECT, "budget": budget});
        self.claim(&text(&self.server.owner.post("/teams", new).created()["lead"]["id"]))
    }

    pub(crate) fn child(&self, parent: &RunClient, brief: &str, mut settings: Value) -> RunClient {
        settings["brief"] = json!(brief);
        self.claim(&text(&parent.post("children", settings).created()["id"]))
    }

    pub(crate) fn claim(&self, run: &str) -> RunClient {
        let (worktree, branch) = (format!("/srv/runs/{run}/work"), format!("kedalio/{run}"));
        let claim = json!({"context": {"worktree": worktree, "branch": branch}});
        let claimed = self.host.post(&format!("/runs/{run}/claim"), claim).ok();
        RunClient { id: run.to_owned(), client: self.host.with_token(&text(&claimed["token"])) }
    }

    pub(crate) fn finish(&self, run: &RunClient, outcome: &str, summary: &str) {
        run.post("finish", json!({"outcome": outcome, "summary": summary})).ok();
        self.release(run);
    }

    /// Completes the end of a run.
    pub(crate) fn release(&self, run: &RunClient) {
        run.via(&self.host).post("release", json!({})).ok();
    }
}
