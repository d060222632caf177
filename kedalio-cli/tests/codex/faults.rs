//! Restarts, and a Codex that is missing, unknown or cannot be governed.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use kedalio_core::{RunState, Usd};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::confinement::turn_the_sandbox_off;
use crate::scripted_model::{LEAD, Script};
use crate::world::{World, eventually, world};

#[test]
fn codex_goes_on_with_its_conversation_after_its_host_is_killed() {
    let mut world = world!().with_codex();
    let gate = CancellationToken::new();
    let lead = Script::new().bash("echo before >>log").pause(&gate).bash("echo after >>log");
    world.model.cast(LEAD, lead.bash("mkdir denied"));
    let delegation = json!({ "allow": ["Bash", "Edit(/**)"], "deny": ["Bash(mkdir:*)"] });
    let team = world.serve().start(json!({ "delegation": delegation }));
    eventually("the lead thinks", || world.model.requests(LEAD).len() == 2);

    world.kill_server();
    eventually("the engine is gone", || world.processes().is_empty());
    gate.cancel();
    world.serve();

    let lead = team.end_of(1);
    assert_eq!((lead.state, lead.held), (RunState::Done, Usd::ZERO));
    assert_eq!(team.file(1, "log").unwrap(), "before\nafter", "no step is lost or taken twice");
    let heard = world.model.latest(LEAD).heard();
    let times =
        ["Do the work", "You were interrupted", "Denied."].map(|it| heard.matches(it).count());
    assert_eq!(times, [1, 1, 1], "{heard}");
}

#[test]
fn a_codex_that_ran_out_of_money_is_resumed_with_its_conversation() {
    let mut world = world!().with_codex();
    let first = Script::new().tokens(1_000, 4_000).bash("echo one >>log");
    let steps = (0..8).fold(first, |script, _| script.bash("true"));
    world.model.cast(LEAD, steps.bash("echo two >>log"));
    let team = world.serve().start(json!({ "budget": { "cost": "1" } }));

    let lead = team.end_of(1);
    assert_eq!(lead.state, RunState::OutOfBudget, "{lead:#?}");
    assert!(lead.spent <= lead.budget.cost);
    assert_eq!(team.file(1, "log").unwrap(), "one");
    eventually("its tree is gone", || !world.worktree(&team.id(1)).exists());
    world.post(&format!("/runs/{}/resume", team.id(1)), json!({ "cost": "20" }));

    let lead = team.end_of(1);
    assert_eq!((lead.state, lead.resumes), (RunState::Done, 1));
    assert_eq!(team.file(1, "log").unwrap(), "one\ntwo");
}

/// Puts a shell script in Codex's place.
fn replace_codex(world: &mut World, script: &str) {
    let program = world.home.join("codex");
    fs::write(&program, format!("#!/bin/sh\n{script}")).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    world.environment.push(("KEDALIO_CODEX", program.display().to_string()));
}

fn check_starts_nothing(mut world: World, remedy: &str) {
    let team = json!({ "brief": "Work", "project": "app" });
    let refusal = world.serve().try_post("/teams", team).unwrap_err();
    assert!(refusal.to_string().contains(remedy), "{refusal}");
    assert!(world.model.requests(LEAD).is_empty());
}

#[test]
fn a_version_that_is_not_known_starts_nothing() {
    for (version, fault) in [("0.178.0", "is not one that Kedalio knows"), ("0.99.0", "is too old")]
    {
        let mut world = world!().with_codex();
        replace_codex(&mut world, &format!("echo codex-cli {version}"));
        check_starts_nothing(world, &format!("version {version} {fault}"));
    }
}

#[test]
fn a_missing_codex_or_key_starts_nothing() {
    let mut world = world!().with_codex();
    world.environment.push(("KEDALIO_CODEX", world.home.join("none").display().to_string()));
    check_starts_nothing(world, "npm install -g @openai/codex@0.177.4");

    let mut world = world!().with_codex();
    world.environment.retain(|(name, _)| *name != "OPENAI_API_KEY");
    check_starts_nothing(world, "OPENAI_API_KEY");
}

fn check_fails_at_no_cost(world: &World, cause: &str) {
    let lead = world.start(json!({})).end_of(1);
    assert_eq!((lead.state, lead.spent), (RunState::Failed, Usd::ZERO));
    let summary = lead.summary.unwrap();
    assert!(summary.contains(cause), "{summary}");
}

#[test]
fn a_codex_that_would_skip_its_hooks_or_reach_the_network_is_never_prompted() {
    for (option, cause) in [
        ("--disable hooks", "would not put every call to Kedalio"),
        ("-c permissions.kedalio.network.enabled=true", "or reach the network"),
    ] {
        let mut world = world!().with_codex();
        let script = format!("exec {} \"$@\" {option}", world.codex().display());
        replace_codex(&mut world, &script);
        // The host's sandbox would hide the program that the script starts.
        turn_the_sandbox_off(world.serve());
        check_fails_at_no_cost(&world, cause);
        assert!(world.model.requests(LEAD).is_empty());
    }
}

#[test]
fn a_codex_whose_own_sandbox_cannot_start_is_never_prompted() {
    let mut world = world!().with_codex();
    symlink("docs", world.repository.join(".agents")).unwrap();
    world.commit(&[("docs/guide.md", "A guide.")]);
    check_fails_at_no_cost(world.serve(), "Codex's own sandbox does not start");
    assert!(world.model.requests(LEAD).is_empty());
}

#[test]
fn a_key_that_the_provider_refuses_fails_the_run_at_no_cost() {
    let mut world = world!().with_codex();
    world.model.cast(LEAD, Script::new().refuse_key());
    check_fails_at_no_cost(world.serve(), "OPENAI_API_KEY");
}

#[test]
fn a_model_with_no_known_price_is_refused() {
    let mut world = world!().with_codex();
    world.project["models"] = json!(["gpt-unheard-of"]);
    check_fails_at_no_cost(world.serve(), "no price is known for the model gpt-unheard-of");
    assert!(world.model.requests(LEAD).is_empty());
}
