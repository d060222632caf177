//! Tests of projects with several engines, and of the default shell of one with only Codex.

use kedalio_api::pending_changes::{Preview, Relaxation};
use kedalio_api::{Account, Project, ProjectChange};
use kedalio_core::EngineSelector;

use kedalio_testkit::team::*;

fn project(settings: Value) -> Project {
    let base = json!({"name": "site", "repository": "/srv/site"});
    Project::new(changed(from_json::<ProjectChange>(base), settings)).unwrap()
}

fn set(project: Project, mut settings: Value) -> Project {
    settings["name"] = "site".into();
    project.changed(from_json(settings)).unwrap()
}

fn accounts() -> Vec<Account> {
    from_json(json!([
        {"name": "anthropic", "engine": "claude-code", "metered": true},
        {"name": "openai", "engine": "codex", "metered": true},
    ]))
}

fn claim(world: &mut World, run: &RunId) {
    let context = Context::new(format!("/srv/runs/{run}/work"));
    world.give(Command::Claim { run: run.clone(), host: HOST.into(), context }).unwrap();
}

fn allows_the_shell(project: &Project) -> bool {
    project.delegation.rules(Verdict::Allow).iter().any(|rule| rule == "Bash")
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

#[test]
fn the_default_allows_the_shell_only_while_codex_is_the_only_engine() {
    let alone = project(json!({"engine": "codex"}));
    assert!(allows_the_shell(&alone));
    let mixed = set(alone.clone(), json!({"other_engines": ["claude-code"]}));
    assert_eq!(mixed.delegation, project(json!({})).delegation);
    assert_eq!(set(mixed, json!({"other_engines": []})), alone);

    let more = alone.delegation.with_rules(Verdict::Allow, ["Edit(/out)".to_owned()]).unwrap();
    let moved = set(set(alone, json!({"delegation": more})), json!({"engine": "claude-code"}));
    assert!(!allows_the_shell(&moved));
    assert_eq!(moved.delegation.rules(Verdict::Allow).last().unwrap(), "Edit(/out)");
}

#[test]
fn the_owners_own_word_on_the_shell_stands() {
    let default = project(json!({})).delegation;
    let without = set(project(json!({"engine": "codex"})), json!({"delegation": default}));
    assert!(!allows_the_shell(&set(without, json!({"base_branch": "main"}))));
    assert!(!allows_the_shell(&project(json!({"engine": "codex", "delegation": {}}))));

    let own = project(json!({"engine": "codex", "delegation": {"allow": ["Bash"]}}));
    assert!(allows_the_shell(&set(own, json!({"other_engines": ["claude-code"]}))));
}

#[test]
fn the_default_shell_reaches_no_run_of_another_engine_and_none_below_one() {
    let verdicts = |lead_engine, child_engine| {
        let mut governance =
            project(json!({"engine": "codex"})).governance(Restrictions::default(), &[]);
        governance
            .engine_configs
            .push(EngineConfig { engine: Engine::ClaudeCode, ..EngineConfig::default() });
        let config = json!({"seat": {"engine": lead_engine, "metered": false}});
        let (mut world, lead) = World::try_with(config, governance).unwrap();
        claim(&mut world, &lead);
        let child = world.try_child(&lead, json!({"engine": child_engine})).unwrap();
        claim(&mut world, &child);
        [lead, child].map(|run| world.verdict(&run, "make"))
    };
    assert_eq!(verdicts("codex", "codex"), [Verdict::Allow, Verdict::Allow]);
    assert_eq!(verdicts("codex", "claude-code"), [Verdict::Allow, Verdict::Ask]);
    assert_eq!(verdicts("claude-code", "codex"), [Verdict::Ask, Verdict::Deny]);
}

#[test]
fn sharing_a_shell_that_was_codexs_alone_widens_the_project() {
    let own = project(json!({"engine": "codex", "delegation": {"allow": ["Bash"]}}));
    let mixed = set(own.clone(), json!({"other_engines": ["claude-code"]}));
    let preview = Preview::of_project(&mixed, &[own]).unwrap();
    assert_eq!(preview.relaxations, [Relaxation::Allowed { rule: "Bash".into() }]);
}
