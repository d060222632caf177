//! Tests that the real package managers download inside a run, and that nothing is uploaded.
//!
//! Each runs the real Claude Code in a network namespace of its own, where one registry stands in
//! for every host. Only the model is scripted.
#![cfg(test)]

mod bug_fixes;
mod children;
mod installs;
mod limits;
mod private;

use std::path::{Path, PathBuf};

use kedalio_api::Items;
use kedalio_core::{Request, RunState};
use kedalio_testkit::e2e::{EngineFixture, LEAD, Registry, Script, assert_has, installed};
use serde_json::json;

/// Any other name has a public address.
const HOSTS: &str = "127.0.0.1 mirror.test private.test";
/// A host that only the indexes name.
const FILES: &str = "https://files.test";
const PRELUDE: &str = r#"exec >seen 2>&1; work=$PWD
# The host would not commit a file with the engine's own token in it.
unset CLAUDE_CODE_MESSAGING_TOKEN
get() { curl -qsS -m 60 "$@"; }
status() { get -o /dev/null -w '%{http_code} ' "$@"; }"#;

/// Each installs the package `kit1` in an empty folder, and prints what it says.
const NPM: &str = r#"echo {} >package.json; npm install kit1; node -p '"npm: " + require("kit1")'"#;
const PIP: &str = r#"python3 -m pip install --disable-pip-version-check --target . kit1
python3 -c 'import kit1; print("pip:", kit1.word)'"#;
const CARGO: &str = r#"cargo init -q --vcs none --name app; echo 'kit1 = "1"' >>Cargo.toml
echo 'fn main() { println!("cargo: {}", kit1::WORD) }' >src/main.rs; cargo run"#;

/// A host that trusts the registry, with cargo and these tools of `scripts/install-…` on its `PATH`.
fn fixture(registry: &Registry, tools: &[&str]) -> EngineFixture {
    let mut env = EngineFixture::new();
    registry.trust_in(&mut env);
    let prefix = |tool: &&str| {
        installed::in_repository(&format!("target/{tool}"), &format!("scripts/install-{tool}"))
    };
    let rust = Path::new(env!("CARGO")).ancestors().nth(2).unwrap().to_owned();
    let prefixes: Vec<PathBuf> = tools.iter().map(prefix).chain([rust]).collect();
    let list = |ending| -> String {
        prefixes.iter().map(|prefix| format!("{}{ending}:", prefix.display())).collect()
    };
    env.variables.push(("PATH", list("/bin") + &std::env::var("PATH").unwrap()));
    env.variables.push(("KEDALIO_SANDBOX_SHOW", list("")));
    env
}

/// A script that runs each of these in a new, empty folder.
fn each_in_a_folder(steps: &[&str]) -> String {
    steps.iter().map(|step| format!("cd $(mktemp -d); {step}\n")).collect()
}

/// What a lead that ran a script saw.
struct Outcome {
    output: String,
    /// Everything that the model was told.
    prompt: String,
    requests: Vec<Request>,
}

impl Outcome {
    /// Checks that the output has these pieces, and that nothing was asked or refused.
    #[track_caller]
    fn check_quiet(&self, pieces: &[&str]) {
        assert_has(&self.output, pieces);
        assert!(self.requests.is_empty(), "{:#?}", self.requests);
        assert!(!self.prompt.contains("was refused"), "{}", self.prompt);
    }
}

fn run_script(env: &mut EngineFixture, script: &str) -> Outcome {
    env.commit(&[("probe.sh", &format!("{PRELUDE}\n{script}"))]);
    env.serve();
    run_lead(env)
}

/// Starts a team whose lead runs the script that is committed.
fn run_lead(env: &EngineFixture) -> Outcome {
    let call = json!({ "command": "bash probe.sh", "timeout": 200_000 });
    env.model.set_script(LEAD, Script::new().call("Bash", call));
    let team = env.start(json!({}));
    let lead = team.end_of(1);
    assert_eq!(lead.state, RunState::Done, "{lead:#?}");
    let requests: Items<Request> = env.get("/requests");
    Outcome {
        output: team.file(1, "seen").unwrap(),
        prompt: env.model.latest(LEAD).prompt(),
        requests: requests.items,
    }
}
