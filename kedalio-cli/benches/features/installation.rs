//! A server with some of everything, at a multiple of the usual size.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::PathBuf;

use kedalio_testkit::e2e::fake_host::{add_host, report};
use kedalio_testkit::e2e::{
    CommandOutcome, OwnerDevice, RunClient, TestServer, git, isolated, text,
};
use serde_json::{Value, json};

pub(crate) struct Installation {
    pub(crate) server: TestServer,
    pub(crate) phone: OwnerDevice,
    pub(crate) lead: RunClient,
    /// What each placeholder of an operation stands for.
    names: Vec<(&'static str, String)>,
}

impl Installation {
    pub(crate) fn new(scale: usize) -> Self {
        let server = TestServer::start();
        let file = |name: &str, content: String| {
            let path = server.data().with_file_name(name);
            fs::write(&path, content).unwrap();
            path
        };
        let repository = PathBuf::from(server.repository("dev"));
        let mut import = isolated("git");
        import.args(["fast-import", "--quiet", "--force"]).current_dir(&repository);
        import.stdin(File::open(file("history", history(scale))).unwrap()).succeeds();
        let commit = git(&repository, "rev-parse dev").unwrap();

        let rules = Vec::from_iter((0..50 * scale).map(|it| format!("Bash(make part-{it}:*)")));
        let settings = file("settings.json", json!({"permissions": {"allow": rules}}).to_string());
        let transcript = file("session.jsonl", transcript(1_000 * scale));
        let server =
            server.with_project(json!({"repository": repository, "delegation": {"allow": rules}}));
        let assignment = add_settings(&server, scale, &repository);
        (0..50 * scale).for_each(|_| end_a_team(&server));
        let (lead, request) = live_team(&server, scale);
        let names = vec![
            ("TEAM", lead.team_id().to_owned()),
            ("RUN", lead.id.clone()),
            ("REQUEST", request),
            ("ASSIGNMENT", assignment),
            ("COMMIT", commit),
            ("SETTINGS", settings.display().to_string()),
            ("TRANSCRIPT", transcript.display().to_string()),
            ("DATA", server.data().display().to_string()),
        ];
        Self { phone: server.device(), server, lead, names }
    }

    /// `ROUND` stands for a number that no other round has.
    pub(crate) fn fill(&self, template: &str, round: usize) -> String {
        let template = template.replace("ROUND", &round.to_string());
        self.names.iter().fold(template, |text, (name, value)| text.replace(name, value))
    }
}

/// 500 commits to 100 files, and ten branches, for `git fast-import`.
fn history(scale: usize) -> String {
    let mut stream = String::new();
    let commits = (0..500 * scale).map(|_| "dev".to_owned());
    let branches = (0..10 * scale).map(|it| format!("topic-{it}"));
    for (number, branch) in commits.chain(branches).enumerate() {
        let from = if branch == "dev" { "" } else { "from refs/heads/dev\n" };
        let (at, file) = (1_790_000_000 + number, number % (100 * scale));
        write!(
            stream,
            "commit refs/heads/{branch}\ncommitter Owner <owner@example.test> {at} +0000\n\
             data <<END\nChange {number}\nEND\n{from}\
             M 644 inline src/{file}.txt\ndata <<END\nVersion {number}\nEND\n"
        )
        .unwrap();
    }
    stream
}

fn transcript(calls: usize) -> String {
    let line = |id: usize| {
        let input = json!({"command": format!("make part-{} && npm run job-{}", id % 70, id % 9)});
        let call =
            json!({"type": "tool_use", "id": id.to_string(), "name": "Bash", "input": input});
        json!({"type": "assistant", "cwd": "/work/app", "message": {"content": [call]}}).to_string()
    };
    Vec::from_iter((0..calls).map(line)).join("\n")
}

/// Three more projects, five hosts and ten assignments. Gives the last of those.
fn add_settings(server: &TestServer, scale: usize, repository: &std::path::Path) -> String {
    for number in 0..3 * scale {
        let project = json!({"name": format!("other-{number}"), "repository": repository});
        server.owner.post("/projects", project).created();
    }
    for number in 0..5 * scale {
        report(&add_host(server, &format!("host-{number}")), json!({}));
    }
    let add = |number: usize| {
        let when = json!({"cron": format!("{} 3 29 2 *", number % 60)});
        let new = json!({"brief": format!("Chore {number}"), "project": "site", "when": when});
        text(&server.owner.post("/assignments", new).created()["id"])
    };
    Vec::from_iter((0..10 * scale).map(add)).pop().unwrap()
}

fn end_a_team(server: &TestServer) {
    let lead = server.team(json!({"project": "site", "engine": "external"}));
    lead.spend("0.25");
    server.owner.answer(&lead.ask("pnpm install"), "allow").ok();
    lead.post("finish", json!({"summary": "Done"})).ok();
}

/// Ten agents, five pending requests, and 100 steps of the lead. Gives one of the requests too.
fn live_team(server: &TestServer, scale: usize) -> (RunClient, String) {
    let budget = json!({"cost": "10000", "agents": 1_000, "concurrent": 1_000});
    let lead = server.team(json!({"project": "site", "engine": "external", "budget": budget}));
    for _ in 1..10 * scale {
        lead.child(json!({"budget": {"cost": "1"}})).spend("0.10");
    }
    for step in 0..100 * scale {
        lead.spend("0.02");
        lead.bash(&step.to_string(), "make part-1");
        lead.post("steps", json!({"items": [output(step + 1)]})).ok();
    }
    let mut requests = Vec::from_iter((0..5 * scale).map(|it| lead.ask(&format!("deploy {it}"))));
    (lead, requests.swap_remove(0))
}

fn output(number: usize) -> Value {
    let text = "ok 12 - signs in with a passkey\n".repeat(32);
    let at = "2027-01-04T08:00:00Z";
    json!({"number": number, "at": at, "type": "output", "id": "1", "text": text, "is_error": false})
}
