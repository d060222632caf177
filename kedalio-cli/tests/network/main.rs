//! Tests of a run's own network, with the real engines. Each runs in a namespace of its own, so it
//! can reach only the servers that it starts. Only the model is scripted.
#![cfg(test)]

mod allowed;
mod closed;
mod faults;

use kedalio_core::RunState;
use kedalio_testkit::e2e::{EngineFixture, Script, TeamHandle};
use serde_json::json;

/// `docs.test` and `other.test` are public, and `inside.test` leads back to the machine.
const HOSTS: &str = "11.0.0.1 docs.test\n11.0.0.2 other.test\n127.0.0.1 inside.test";

/// With a proxy variable or a settings file, curl would test something else.
const PRELUDE: &str = "exec >seen 2>&1; get() { curl -qsS --noproxy '*' -m 20 \"$@\"; }";

fn allow(env: &mut EngineFixture, rules: &[&str]) {
    let allowed = env.project["delegation"]["allow"].as_array_mut().unwrap();
    allowed.extend(rules.iter().map(|rule| json!(rule)));
}

/// Has a lead run a script to its end, and returns the script's output.
fn run_script(env: &mut EngineFixture, script: &str) -> (TeamHandle, String) {
    env.commit(&[("probe.sh", &format!("{PRELUDE}\n{script}"))]);
    let team = env.serve_lead(Script::new().bash("bash probe.sh"), json!({}));
    let lead = team.end_of(1);
    assert_eq!(lead.state, RunState::Done, "{lead:#?}");
    let seen = team.file(1, "seen").unwrap();
    (team, seen)
}
