//! Plain Claude Code as a client of the connector. A chat can only name a repository on a forge.

use std::fs;
use std::process::{Command, Stdio};

use kedalio_core::{RunState, TeamId};
use serde_json::{Value, json};

use crate::forge::forged_world;
use crate::scripted_model::{LEAD, Script};
use crate::world::Team;

#[test]
fn claude_code_adds_a_project_starts_a_team_and_adds_and_lists_an_assignment() {
    let (mut world, _gitea) = forged_world!();
    // Beside a project with other rules, a second one on its repository would wait for the owner.
    world.project.as_object_mut().unwrap().remove("delegation");
    world.serve();
    let token = world.kedalio().args(["token", "create", "--data"]).arg(&world.data).output();
    let bearer = format!("Bearer {}", String::from_utf8(token.unwrap().stdout).unwrap().trim());
    let url = format!("{}/mcp", world.url());
    let server = json!({ "type": "http", "url": url, "headers": { "Authorization": bearer } });
    let settings = world.home.join("mcp.json");
    fs::write(&settings, json!({ "mcpServers": { "kedalio": server } }).to_string()).unwrap();

    let project = json!({ "name": "personal/site", "repository": world.project["repository"] });
    let work = json!({ "project": "personal/site", "brief": "[writer] Take notes", "budget": 3 });
    let when = json!({ "cron": "0 8 * * 1-5" });
    let daily = json!({ "project": "personal/site", "brief": "Check production", "when": when });
    let chat = Script::new()
        .call("mcp__kedalio__kedalio_project_set", project)
        .call("mcp__kedalio__work_start", work)
        .call("mcp__kedalio__tasks_assignment_add", daily)
        .call("mcp__kedalio__tasks_assignment_list", json!({}));
    world.model.cast(LEAD, chat);
    world.model.cast("writer", Script::new().write("notes.md", "From a chat"));

    let environment = world.kedalio();
    let mut claude = Command::new(&world.engine);
    claude.env_clear().envs(environment.get_envs().filter_map(|(name, it)| Some((name, it?))));
    claude.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1").env("DISABLE_TELEMETRY", "1");
    claude.env("DISABLE_AUTOUPDATER", "1").current_dir(&world.home).stdin(Stdio::null());
    claude.args(["-p", "Set my site up", "--permission-mode", "manual"]);
    claude.args(["--allowedTools", "mcp__kedalio", "--strict-mcp-config", "--mcp-config"]);
    let output = claude.arg(settings).output().unwrap();
    assert!(output.status.success(), "{output:?}");

    let heard = world.model.latest(LEAD).heard();
    let assignment = world.get::<Value>("/assignments")["items"][0].clone();
    assert_eq!(assignment["when"], when, "{heard}");
    let listing = heard.split_once("\"assignments\":[").expect(&heard).1;
    assert!(listing.contains(assignment["id"].as_str().unwrap()), "{listing}");
    let id: TeamId = heard.split("\"team\":\"").nth(1).expect(&heard)[..10].parse().unwrap();
    let team = Team::new(&world, id);
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(team.file(1, "notes.md").unwrap(), "From a chat");
}
