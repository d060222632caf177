//! Tests of the table of engines, and of the choice of a child's engine, account and model.

use kedalio_testkit::team::*;

fn engine_config(engine: &str, account: &str, model: &str) -> Value {
    json!({"engine": engine, "account": account, "model": model, "metered": account != "plan"})
}

fn team_on(account: &str) -> (World, RunId) {
    let (mut world, lead) =
        World::with(json!({"seat": engine_config("claude-code", account, "opus")}));
    let listed = [
        engine_config("claude-code", "plan", "haiku"),
        engine_config("claude-code", "plan", "opus"),
        engine_config("claude-code", "key", "haiku"),
        engine_config("claude-code", "key", "opus"),
        engine_config("codex", "other", "gpt"),
    ];
    world.govern(json!({ "seats": listed }));
    (world, lead)
}

#[test]
fn a_child_keeps_the_engine_account_and_model_that_it_does_not_name() {
    let cases = [
        ("key", json!({}), "claude-code key opus"),
        ("key", json!({"model": "haiku"}), "claude-code key haiku"),
        ("plan", json!({"account": "key"}), "claude-code key opus"),
        ("key", json!({"engine": "codex"}), "codex other gpt"),
    ];
    for (account, named, expected) in cases {
        let (mut world, lead) = team_on(account);
        let child = world.try_child(&lead, named).unwrap();
        let RunView { engine, account, model, .. } = world.run(&child);
        assert_eq!(format!("{engine} {} {}", account.unwrap(), model.unwrap()), expected);
    }
}

#[test]
fn a_config_off_the_projects_list_is_refused_with_the_choices() {
    let (mut world, lead) = team_on("plan");
    let unlisted = [
        json!({"model": "other"}),
        json!({"engine": "external"}),
        json!({"engine": "codex", "account": "key"}),
    ];
    for named in unlisted {
        let refusal = world.try_child(&lead, named).unwrap_err();
        assert_eq!(refusal.code(), "seat");
        assert!(refusal.to_string().contains("codex, other, gpt"), "{refusal}");
    }
}

#[test]
fn a_metered_run_never_starts_an_unmetered_one() {
    let (mut world, lead) = team_on("key");
    let refusal = world.try_child(&lead, json!({"account": "plan"})).unwrap_err();
    assert!(refusal.to_string().contains("cannot start an unmetered one"), "{refusal}");
}

#[test]
fn an_external_team_with_no_project_starts_no_hosted_run() {
    let (mut world, lead) = World::new();
    assert_eq!(code(world.try_child(&lead, json!({"engine": "claude-code"}))), "seat");
}

#[test]
fn each_engine_has_one_name_in_its_table_in_json_and_in_text() {
    for engine in Engine::ALL {
        let name = engine.info().name;
        assert_eq!((json!(engine), engine.to_string()), (json!(name), name.to_owned()));
        assert_eq!(name.parse(), Ok(engine));
    }
    let refusal = "claude".parse::<Engine>().unwrap_err().to_string();
    assert!(refusal.ends_with("write one of claude-code, codex, external"), "{refusal}");
}

#[test]
fn a_model_is_priced_under_its_providers_name() {
    let priced = |engine, model: Option<&str>| {
        let model = model.map(str::to_owned);
        EngineConfig { engine, model, ..EngineConfig::default() }.priced_model().to_owned()
    };
    for engine in Engine::hosted() {
        assert_eq!(priced(engine, engine.info().default_model), priced(engine, None));
    }
    assert_eq!(priced(Engine::ClaudeCode, Some("opus[1m]")), "claude-opus-5-6");
    assert_eq!(priced(Engine::Codex, Some("my-model")), "my-model");
}
