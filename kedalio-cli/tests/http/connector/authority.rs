//! Tries every operation with every kind of credential, against the table in `authority.txt`.

use std::collections::BTreeSet;

use kedalio_testkit::e2e::{ApiClient, RunClient, fake_host, text};
use serde_json::{Value, json};
use ureq::http::Request;

use super::{ConnectorFixture, rpc, tools_of};

const TABLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/http/connector/authority.txt");

struct Row<'a> {
    method: &'a str,
    target: &'a str,
    allowed: Vec<&'a str>,
    body: &'a str,
}

impl<'a> Row<'a> {
    fn read(line: &'a str) -> Self {
        let (head, body) = line.split_once(" | ").unwrap_or((line, "{}"));
        let columns: Vec<_> = head.split_whitespace().collect();
        Self { method: columns[0], target: columns[1], allowed: columns[2..].to_vec(), body }
    }

    fn operation(&self) -> String {
        let path = self.target.split('?').next().unwrap();
        format!("{} {}", self.method, path.replace("{hosted}", "{id}"))
    }

    /// Whether the credential gets past the check of authority, and what it was answered.
    fn attempt(&self, client: &ApiClient, run: &str) -> (bool, String) {
        if self.method == "TOOL" {
            let arguments: Value = serde_json::from_str(self.body).unwrap();
            let answer =
                rpc(client, "tools/call", json!({"name": self.target, "arguments": arguments}));
            let content = answer.body["result"]["content"][0]["text"].as_str();
            return (
                content.is_some_and(|content| !content.starts_with("forbidden")),
                format!("{answer:?}"),
            );
        }
        let team = run.trim_end_matches("-1");
        let id = match self.target.split('/').nth(1).unwrap() {
            "runs" => run.to_owned(),
            "teams" => team.to_owned(),
            "requests" => format!("{team}-q1"),
            "follow-ups" => format!("{team}-f1"),
            _ => "missing".to_owned(),
        };
        let path =
            self.target.replace("{hosted}", run).replace("{id}", &id).replace("{number}", "1");
        let (path, request) =
            (path.replace("{commit}", "abc").replace("{name}", "A"), Request::builder());
        let body = if ["GET", "DELETE"].contains(&self.method) { "" } else { self.body };
        let mut response =
            client.open(request.method(self.method), &path, body.as_bytes()).unwrap();
        let status = response.status();
        // A stream of events has no end to read to.
        let problem = (!status.is_success()).then(|| response.body_mut().read_to_string());
        (![401, 403].contains(&status.as_u16()), format!("{status} {problem:?}"))
    }
}

fn described_operations(owner: &ApiClient) -> BTreeSet<String> {
    let tools = tools_of(owner).into_iter().map(|tool| format!("TOOL {}", text(&tool["name"])));
    let mut operations: BTreeSet<_> = tools.collect();
    for (path, methods) in owner.get("/openapi.json").ok()["paths"].as_object().unwrap() {
        let (path, methods) = (path.trim_start_matches("/api/v1"), methods.as_object().unwrap());
        operations.extend(methods.keys().map(|method| format!("{} {path}", method.to_uppercase())));
    }
    operations
}

#[test]
fn every_operation_is_open_to_exactly_the_credentials_that_its_row_names() {
    let table = std::fs::read_to_string(TABLE).unwrap();
    let lines = table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let rows: Vec<_> = lines.map(Row::read).collect();
    let mut fixture = ConnectorFixture::new();
    let owner = fixture.server.owner.clone();
    let (tabled, described) = (rows.iter().map(Row::operation), described_operations(&owner));
    let tabled: BTreeSet<_> = tabled.collect();
    let unmatched = tabled.symmetric_difference(&described);
    let mut faults: Vec<_> =
        unmatched.map(|operation| format!("{operation}: no row, or no operation")).collect();

    let host = fake_host::add_host(&fixture.server, "shed");
    fake_host::report(&host, json!({}));
    let id = fake_host::start_team(&fixture.server, None);
    let hosted =
        RunClient { client: owner.with_token(&text(&fake_host::claim(&host, &id)["token"])), id };
    let (none, agent, connector) = (owner.with_token(""), fixture.agent(), fixture.connector());
    for row in &rows {
        let run = match row.target.split('/').collect::<Vec<_>>()[..] {
            [_, "runs" | "teams" | "requests" | "follow-ups", "{id}", ..] => {
                let lead = fixture.server.team(json!({"delegation": {"allow": ["Bash(make)"]}}));
                lead.child(json!({"delegation": {}})).ask("make");
                lead
            }
            _ => hosted.clone(),
        };
        let credentials = [
            ("none", &none),
            ("agent", &agent),
            ("connector", &connector),
            ("host", &host),
            ("run", &run.client),
            ("owner", &owner),
        ];
        for (kind, client) in credentials {
            let (is_authorized, answer) = row.attempt(client, &run.id);
            if is_authorized != row.allowed.contains(&kind) {
                faults.push(format!("{} as {kind}: {answer}", row.operation()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));

    let listed = tools_of(&agent).into_iter().map(|tool| text(&tool["name"]));
    let open = rows.iter().filter(|row| row.allowed.contains(&"agent"));
    assert_eq!(listed.collect::<BTreeSet<_>>(), open.map(|row| row.target.to_owned()).collect());
}
