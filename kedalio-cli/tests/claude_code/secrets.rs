//! Tests that agents see no keys, and that the host commits no secret files.

use std::fs;

use kedalio_core::RunState;
use kedalio_testkit::e2e::{Account, EngineFixture, LEAD, SECRET, Script, eventually};
use serde_json::json;
use tokio_util::sync::CancellationToken;

#[test]
fn the_key_reaches_the_provider_and_no_agents_environment_or_file() {
    let mut env = EngineFixture::new();
    let gate = CancellationToken::new();
    // Where people really keep it. The engine reads this file to learn the user's shell.
    fs::write(env.home.join(".bashrc"), format!("export ANTHROPIC_API_KEY={SECRET}")).unwrap();
    let team = env.serve_lead(Script::new().bash("env").pause(&gate), json!({}));

    eventually("the command has run", || env.model.requests(LEAD).len() == 2);
    let processes = env.processes();
    assert!(processes.iter().any(|process| process.environment.contains("ANTHROPIC_BASE_URL=")));
    assert!(!processes.iter().any(|process| format!("{process:?}").contains(SECRET)));
    gate.cancel();
    team.end_of(1);

    assert!(env.model.latest(LEAD).prompt().contains("PATH="));
    assert!(!env.model.latest(LEAD).request.to_string().contains(SECRET));
    assert_eq!(env.files_containing(SECRET), [env.home.join(".bashrc")]);
    assert!(env.model.requests(LEAD).iter().all(|request| request.headers["x-api-key"] == SECRET));
}

#[test]
fn a_subscriptions_token_reaches_the_provider_and_no_command_or_file() {
    let mut env = EngineFixture::new().with(Account::Subscription);
    env.serve_lead(Script::new().bash("env"), json!({})).end_of(1);

    let latest = env.model.latest(LEAD);
    assert!(latest.prompt().contains("PATH=") && !latest.prompt().contains(SECRET));
    assert!(env.files_containing(SECRET).is_empty());
    assert_eq!(latest.headers["authorization"], format!("Bearer {SECRET}"));
}

#[test]
fn a_key_from_the_vault_pays_for_a_run_and_touching_the_vault_is_serious() {
    let mut env = EngineFixture::new().with(Account::None);
    let keys = format!("ls {}/vault", env.data.display());
    env.model.set_script(LEAD, Script::new().bash("env").bash(&keys));
    let account = json!({ "name": "work", "engine": "claude-code", "key": SECRET });
    env.serve().post("/accounts", account);
    let team = env.start(json!({}));

    let request = env.owners_request();
    assert!(request.serious && request.call.subject() == Some(&keys), "{request:#?}");
    env.answer(&request, json!({ "answer": "deny" }));
    assert_eq!(team.end_of(1).account.as_deref(), Some("work"));
    let latest = env.model.latest(LEAD);
    assert_eq!(latest.headers["x-api-key"], SECRET);
    assert!(!latest.prompt().contains(SECRET) && env.files_containing(SECRET).is_empty());
}

#[test]
fn a_command_finds_no_token_for_the_meter() {
    let mut env = EngineFixture::new();
    let probe = "cat /proc/[0-9]*/environ | tr '\\0' '\\n' | grep -c =kedalio-
                 curl -s -d '{}' $ANTHROPIC_BASE_URL/v1/messages -H \"x-api-key: $ANTHROPIC_API_KEY\"";
    env.commit(&[("probe.sh", probe)]);
    let team = env.serve_lead(Script::new().bash("sh probe.sh >seen"), json!({}));

    team.end_of(1);
    let seen = team.file(1, "seen").unwrap();
    assert!(seen.starts_with("0\n") && seen.contains("this is not the run's token"), "{seen}");
}

#[test]
fn even_with_the_token_only_a_search_that_the_rules_allowed_is_sent() {
    let mut env = EngineFixture::new().with(Account::Subscription);
    env.project["delegation"]["allow"] = json!(["Bash", "WebSearch"]);
    let tools = json!([{ "type": "web_search_20250305", "name": "web_search" }]);
    let messages = json!([{ "role": "user", "content": "[search]" }]);
    let request = json!({ "model": "claude-sonnet-5-6", "tools": tools, "messages": messages });
    let probe = format!(
        "curl -s -d '{request}' $ANTHROPIC_BASE_URL/v1/messages -H 'authorization: Bearer {SECRET}'"
    );
    env.commit(&[("probe.sh", &probe)]);
    env.model.set_script("search", Script::new());
    let lead = Script::new()
        .bash("sh probe.sh")
        .call("WebSearch", json!({ "query": "budgets [search]" }))
        .bash("sh probe.sh");

    assert_eq!(env.serve_lead(lead, json!({})).end_of(1).state, RunState::Done);
    assert_eq!(env.model.latest(LEAD).prompt().matches("allowed no web search").count(), 2);
    assert_eq!(env.model.requests("search").len(), 1);
}

#[test]
fn an_untracked_file_under_a_read_deny_is_never_committed_by_the_host() {
    let mut env = EngineFixture::new();
    env.commit(&[("setup.sh", "echo key >.env; echo built >output")]);
    env.model.set_script(LEAD, Script::new().bash("sh setup.sh"));
    let delegation = json!({ "allow": ["Bash"], "deny": ["Read(.env)"] });
    let team = env.serve().start(json!({ "delegation": delegation }));

    assert!(team.end_of(1).problem.unwrap().contains(".env"));
    assert_eq!((team.file(1, "output").as_deref(), team.file(1, ".env")), (Some("built"), None));
    assert!(env.worktree(&team.id(1)).join(".env").exists());
}
