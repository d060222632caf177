//! What an agent must not see, and what the host must not commit.

use std::fs;

use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::scripted_model::{LEAD, Script};
use crate::world::{Account, SECRET, eventually, world};

#[test]
fn the_key_reaches_the_provider_and_no_agents_environment_or_file() {
    let mut world = world!();
    let gate = CancellationToken::new();
    // Where people really keep it. The engine reads this file to learn the user's shell.
    fs::write(world.home.join(".bashrc"), format!("export ANTHROPIC_API_KEY={SECRET}")).unwrap();
    world.model.cast(LEAD, Script::new().bash("env | tee environment").pause(&gate));
    let team = world.serve().start(json!({}));

    eventually("the command has run", || world.model.requests(LEAD).len() == 2);
    let processes = world.processes();
    assert!(processes.iter().any(|it| it.environment.contains("ANTHROPIC_API_KEY=")));
    assert!(!processes.iter().any(|it| format!("{it:?}").contains(SECRET)));
    gate.cancel();
    team.end_of(1);

    assert!(team.file(1, "environment").unwrap().contains("PATH="));
    assert!(!world.model.latest(LEAD).request.to_string().contains(SECRET));
    assert_eq!(world.files_holding(SECRET), [world.home.join(".bashrc")]);
    assert!(world.model.requests(LEAD).iter().all(|it| it.headers["x-api-key"] == SECRET));
}

#[test]
fn a_subscriptions_token_reaches_the_provider_and_no_command_or_file() {
    let mut world = world!().with(Account::Subscription);
    world.model.cast(LEAD, Script::new().bash("env"));
    world.serve().start(json!({})).end_of(1);

    let latest = world.model.latest(LEAD);
    assert!(latest.heard().contains("PATH=") && !latest.heard().contains(SECRET));
    assert!(world.files_holding(SECRET).is_empty());
    assert_eq!(latest.headers["authorization"], format!("Bearer {SECRET}"));
}

#[test]
fn a_key_from_the_vault_pays_for_a_run_and_touching_the_vault_is_serious() {
    let mut world = world!().with(Account::None);
    let keys = format!("ls {}/vault", world.data.display());
    world.model.cast(LEAD, Script::new().bash("env").bash(&keys));
    let account = json!({ "name": "work", "engine": "claude-code", "key": SECRET });
    world.serve().post("/accounts", account);
    let team = world.start(json!({}));

    let request = world.owners_request();
    assert!(request.serious && request.call.subject() == Some(&keys), "{request:#?}");
    world.answer(&request, json!({ "answer": "deny" }));
    assert_eq!(team.end_of(1).account.as_deref(), Some("work"));
    let latest = world.model.latest(LEAD);
    assert_eq!(latest.headers["x-api-key"], SECRET);
    assert!(!latest.heard().contains(SECRET) && world.files_holding(SECRET).is_empty());
}

#[test]
fn the_meter_forwards_only_known_paths_with_the_runs_token() {
    let mut world = world!();
    let gate = CancellationToken::new();
    world.model.cast(LEAD, Script::new().bash("env").pause(&gate));
    let team = world.serve().start(json!({}));
    eventually("the command has run", || world.model.requests(LEAD).len() == 2);

    let heard = world.model.latest(LEAD).heard();
    let variable = |name| heard.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    let (meter, token) = (variable("ANTHROPIC_BASE_URL="), variable("ANTHROPIC_API_KEY="));
    let status = |path, token, model| {
        let request = world.http().post(format!("{meter}{path}")).header("x-api-key", token);
        world
            .block_on(async { request.json(&json!({ "model": model })).send().await })
            .unwrap()
            .status()
    };
    assert_eq!(status("/v1/messages", "another", "claude-sonnet-5-6"), 401);
    assert_eq!(status("/v1/messages/batches", token, "claude-sonnet-5-6"), 404);
    assert_eq!(status("/v1/messages", token, "claude-sonnet-99"), 402);
    gate.cancel();
    team.end_of(1);
    assert_eq!(world.model.requests(LEAD).len(), 2);
}

#[test]
fn an_untracked_file_under_a_read_deny_is_never_committed_by_the_host() {
    let mut world = world!();
    world.commit(&[("setup.sh", "echo key >.env; echo built >output")]);
    world.model.cast(LEAD, Script::new().bash("sh setup.sh"));
    let delegation = json!({ "allow": ["Bash"], "deny": ["Read(.env)"] });
    let team = world.serve().start(json!({ "delegation": delegation }));

    assert!(team.end_of(1).problem.unwrap().contains(".env"));
    assert_eq!((team.file(1, "output").as_deref(), team.file(1, ".env")), (Some("built"), None));
    assert!(world.worktree(&team.id(1)).join(".env").exists());
}
