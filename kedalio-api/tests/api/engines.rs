//! Tests of projects with several engines.

use kedalio_api::{Account, Project, ProjectChange};
use kedalio_core::EngineSelector;

use kedalio_testkit::team::*;

fn project(settings: Value) -> Project {
    let base = json!({"name": "site", "repository": "/srv/site"});
    Project::new(changed(from_json::<ProjectChange>(base), settings)).unwrap()
}

fn accounts() -> Vec<Account> {
    from_json(json!([
        {"name": "anthropic", "engine": "claude-code", "metered": true},
        {"name": "openai", "engine": "codex", "metered": true},
    ]))
}

#[test]
fn each_engine_is_paired_with_its_own_accounts_and_models() {
    let configs = |mut settings: Value| {
        settings["other_engines"] = json!(["codex", "claude-code", "codex"]);
        let configs =
            project(settings).governance(Restrictions::default(), &accounts()).engine_configs;
        configs.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
    };
    assert_eq!(configs(json!({})), "claude-code, anthropic, sonnet; codex, openai");
    let named = json!({"accounts": ["openai", "anthropic"], "models": ["codex/gpt", "a/b"]});
    assert_eq!(configs(named), "claude-code, anthropic, a/b; codex, openai, gpt");
    assert_eq!(configs(json!({"accounts": ["anthropic"]})), "claude-code, anthropic, sonnet");
}

#[test]
fn the_owner_names_any_engine_for_a_lead_unless_the_project_lists_its_accounts() {
    let lead = |settings, model| {
        let choice = EngineSelector { engine: Some(Engine::Codex), model, account: None };
        project(settings).lead_engine_config(choice, &accounts()).map(|config| config.to_string())
    };
    assert_eq!(lead(json!({"models": ["opus"]}), None).unwrap(), "codex, openai");
    assert_eq!(lead(json!({"models": ["opus"]}), Some("gpt")).unwrap(), "codex, openai, gpt");
    assert!(lead(json!({"models": ["codex/small"]}), Some("gpt")).is_err());
    assert!(lead(json!({"accounts": ["anthropic"]}), None).is_err());
}

#[test]
fn an_external_engine_mixes_with_no_other() {
    let change = from_json(json!({"name": "site", "other_engines": ["external"]}));
    assert!(project(json!({})).changed(change).is_err());
}
