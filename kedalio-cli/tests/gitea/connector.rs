//! Tests plain Claude Code as a client of the MCP connector.
//!
//! It needs Gitea, since a chat can only name a repository that is on a forge.

use std::fs;

use kedalio_core::{RunState, TeamId};
use kedalio_testkit::e2e::{CommandOutcome, EngineFixture, Gitea, LEAD, Script, TeamHandle};
use serde_json::{Value, json};

#[test]
fn claude_code_adds_a_project_starts_a_team_and_adds_and_lists_an_assignment() {
    let mut env = EngineFixture::new();
    let _gitea = Gitea::start_for(&mut env);
    // Beside a project with other rules, a second one on its repository would wait for the owner.
    env.project.as_object_mut().unwrap().remove("delegation");
    env.serve();
    let bearer = format!("Bearer {}", env.kedalio(&["token", "create"]).succeeds());
    let url = format!("{}/mcp", env.url());
    let server = json!({ "type": "http", "url": url, "headers": { "Authorization": bearer } });
    let settings = env.home.join("mcp.json");
    fs::write(&settings, json!({ "mcpServers": { "kedalio": server } }).to_string()).unwrap();

    let project = json!({ "name": "personal/site", "repository": env.project["repository"] });
    let work = json!({ "project": "personal/site", "brief": "[writer] Take notes", "budget": 3 });
    let when = json!({ "cron": "0 8 * * 1-5" });
    let daily = json!({ "project": "personal/site", "brief": "Check production", "when": when });
    let chat = Script::new()
        .call("mcp__kedalio__kedalio_project_set", project)
        .call("mcp__kedalio__work_start", work)
        .call("mcp__kedalio__tasks_assignment_add", daily)
        .call("mcp__kedalio__tasks_assignment_list", json!({}));
    env.model.set_script(LEAD, chat);
    env.model.set_script("writer", Script::new().write("notes.md", "From a chat"));

    let mut claude = env.claude("Set my site up");
    claude.args(["--allowedTools", "mcp__kedalio", "--strict-mcp-config", "--mcp-config"]);
    claude.arg(settings).current_dir(&env.home).succeeds();

    let prompt = env.model.latest(LEAD).prompt();
    let assignment = env.get::<Value>("/assignments")["items"][0].clone();
    assert_eq!(assignment["when"], when, "{prompt}");
    let listing = prompt.split_once("\"assignments\":[").expect(&prompt).1;
    assert!(listing.contains(assignment["id"].as_str().unwrap()), "{listing}");
    let id: TeamId = prompt.split("\"team\":\"").nth(1).expect(&prompt)[..10].parse().unwrap();
    let team = TeamHandle::new(&env, id);
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(team.file(1, "notes.md").unwrap(), "From a chat");
}
