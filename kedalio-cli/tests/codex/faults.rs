//! Tests of restarts, and of a Codex that is missing, of an unknown version or misconfigured.

use std::os::unix::fs::symlink;

use kedalio_core::{RunState, Usd};
use kedalio_testkit::e2e::{
    EngineFixture, LEAD, Script, assert_has, eventually, installed, write_script,
};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::confinement::turn_the_sandbox_off;

#[test]
fn codex_goes_on_with_its_conversation_after_its_host_is_killed() {
    let mut env = EngineFixture::new().with_codex();
    let gate = CancellationToken::new();
    let lead = Script::new().bash("echo before >>log").pause(&gate).bash("echo after >>log");
    let delegation = json!({ "allow": ["Bash", "Edit(/**)"], "deny": ["Bash(mkdir:*)"] });
    let team = env.serve_lead(lead.bash("mkdir denied"), json!({ "delegation": delegation }));
    eventually("the lead thinks", || env.model.requests(LEAD).len() == 2);

    env.kill_server();
    eventually("the engine is gone", || env.processes().is_empty());
    gate.cancel();
    env.serve();

    let lead = team.end_of(1);
    assert_eq!((lead.state, lead.held), (RunState::Done, Usd::ZERO));
    assert_eq!(team.file(1, "log").unwrap(), "before\nafter", "no step is lost or taken twice");
    let prompt = env.model.latest(LEAD).prompt();
    let times =
        ["Do the work", "You were interrupted", "Denied."].map(|text| prompt.matches(text).count());
    assert_eq!(times, [1, 1, 1], "{prompt}");
}

#[test]
fn a_codex_that_ran_out_of_money_is_resumed_with_its_conversation() {
    let mut env = EngineFixture::new().with_codex();
    let first = Script::new().tokens(1_000, 4_000).bash("echo one >>log");
    let steps = (0..8).fold(first, |script, _| script.bash("true"));
    let team = env.serve_lead(steps.bash("echo two >>log"), json!({ "budget": { "cost": "1" } }));

    let lead = team.end_of(1);
    assert_eq!(lead.state, RunState::OutOfBudget, "{lead:#?}");
    assert!(lead.spent <= lead.budget.cost);
    assert_eq!(team.file(1, "log").unwrap(), "one");
    eventually("its tree is gone", || !env.worktree(&team.id(1)).exists());
    env.post(&format!("/runs/{}/resume", team.id(1)), json!({ "cost": "20" }));

    let lead = team.end_of(1);
    assert_eq!((lead.state, lead.resumes), (RunState::Done, 1));
    assert_eq!(team.file(1, "log").unwrap(), "one\ntwo");
}

/// Puts a shell script in Codex's place.
fn replace_codex(env: &mut EngineFixture, script: &str) {
    let program = env.home.join("codex");
    write_script(&program, script);
    env.variables.push(("KEDALIO_CODEX", program.display().to_string()));
}

#[test]
fn a_version_that_is_not_known_starts_nothing() {
    for (version, fault) in [("0.178.0", "is not one that Kedalio knows"), ("0.99.0", "is too old")]
    {
        let mut env = EngineFixture::new().with_codex();
        replace_codex(&mut env, &format!("echo codex-cli {version}"));
        env.check_starts_nothing(&format!("version {version} {fault}"));
    }
}

#[test]
fn a_missing_codex_or_key_starts_nothing() {
    let mut env = EngineFixture::new().with_codex();
    env.variables.push(("KEDALIO_CODEX", env.home.join("none").display().to_string()));
    env.check_starts_nothing("npm install -g @openai/codex@0.177.4");

    let mut env = EngineFixture::new().with_codex();
    env.variables.retain(|(name, _)| *name != "OPENAI_API_KEY");
    env.check_starts_nothing("OPENAI_API_KEY");
}

fn check_fails_at_no_cost(env: &EngineFixture, cause: &str) {
    let lead = env.start(json!({})).end_of(1);
    assert_eq!((lead.state, lead.spent), (RunState::Failed, Usd::ZERO));
    assert_has(&lead.summary.unwrap(), &[cause]);
}

#[test]
fn a_codex_that_would_skip_its_hooks_or_reach_the_network_is_never_prompted() {
    for (option, cause) in [
        ("--disable hooks", "would not put every call to Kedalio"),
        ("-c permissions.kedalio.network.enabled=true", "or reach the network"),
    ] {
        let mut env = EngineFixture::new().with_codex();
        let script = format!("exec {} \"$@\" {option}", installed::engine("codex").display());
        replace_codex(&mut env, &script);
        // The host's sandbox would hide the program that the script starts.
        turn_the_sandbox_off(env.serve());
        check_fails_at_no_cost(&env, cause);
        assert!(env.model.requests(LEAD).is_empty());
    }
}

#[test]
fn a_codex_whose_own_sandbox_cannot_start_is_never_prompted() {
    let mut env = EngineFixture::new().with_codex();
    symlink("docs", env.repository.join(".agents")).unwrap();
    env.commit(&[("docs/guide.md", "A guide.")]);
    check_fails_at_no_cost(env.serve(), "Codex's own sandbox does not start");
    assert!(env.model.requests(LEAD).is_empty());
}

#[test]
fn a_key_that_the_provider_refuses_fails_the_run_at_no_cost() {
    let mut env = EngineFixture::new().with_codex();
    env.model.set_script(LEAD, Script::new().refuse_key());
    check_fails_at_no_cost(env.serve(), "OPENAI_API_KEY");
}

#[test]
fn a_model_with_no_known_price_is_refused() {
    let mut env = EngineFixture::new().with_codex();
    env.project["models"] = json!(["gpt-unheard-of"]);
    check_fails_at_no_cost(env.serve(), "no price is known for the model gpt-unheard-of");
    assert!(env.model.requests(LEAD).is_empty());
}
