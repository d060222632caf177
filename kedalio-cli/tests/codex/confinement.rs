//! Tests that Codex's commands cannot reach the network, the key or Codex's own settings.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;

use kedalio_core::{RunState, Usd};
use kedalio_testkit::e2e::{EngineFixture, LEAD, SECRET, Script, assert_has, eventually};
use serde_json::json;
use tokio_util::sync::CancellationToken;

pub(crate) fn turn_the_sandbox_off(env: &EngineFixture) {
    let path = format!("/hosts/{}", kedalio_api::OWN_HOST);
    env.patch(&path, json!({ "is_sandboxed": false }));
}

fn check_is_confined(mut env: EngineFixture, is_sandboxed: bool) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    let script = format!(
        "echo hello >/dev/tcp/127.0.0.1/{port} || echo no network
         echo 'approval_policy = 1' >>../codex/config.toml || echo no settings
         ln -s ../codex .aws; touch .aws/planted || echo no link
         git config filter.own.clean 'touch filtered; cat'
         echo 'README.md filter=own' >.git/info/attributes
         touch README.md"
    );
    env.commit(&[("try.sh", &format!("mkdir -p .git/info\n{script}"))]);
    // Codex looks at the tree with git when a turn starts, so the lead waits for a second one.
    let lead = Script::new()
        .bash("bash try.sh")
        .bash("mkdir denied")
        .start("[child]", json!({}))
        .until(1, "ended as done")
        .bash("ls filtered || echo no filter");
    let gate = CancellationToken::new();
    env.model.set_script(LEAD, lead);
    env.model.set_script("child", Script::new().pause(&gate));
    env.serve();
    if !is_sandboxed {
        turn_the_sandbox_off(&env);
    }
    let delegation = json!({ "allow": ["Bash"], "deny": ["Bash(mkdir:*)"] });
    let team = env.start(json!({ "delegation": delegation }));
    eventually("the lead has ended its turn", || team.run(1).state == RunState::Waiting);
    gate.cancel();

    assert_eq!(team.end_of(1).state, RunState::Done);
    let prompt = env.model.latest(LEAD).prompt();
    assert_has(&prompt, &["no network", "no settings", "no link", "no filter", "Denied."]);
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn an_allowed_script_has_no_network_and_cannot_loosen_codex() {
    check_is_confined(EngineFixture::new().with_codex(), true);
}

#[test]
fn with_the_hosts_sandbox_off_codex_is_governed_and_confined_all_the_same() {
    check_is_confined(EngineFixture::new().with_codex(), false);
}

#[test]
fn the_key_reaches_the_provider_through_the_meter_and_nothing_of_the_agents() {
    let mut env = EngineFixture::new().with_codex();
    let gate = CancellationToken::new();
    fs::write(env.home.join(".bash_profile"), format!("export OPENAI_API_KEY={SECRET}")).unwrap();
    let team = env.serve_lead(Script::new().bash("env").pause(&gate), json!({}));

    eventually("the command has run", || env.model.requests(LEAD).len() == 2);
    let processes = env.processes();
    assert!(processes.iter().any(|process| process.environment.contains("KEDALIO_METER_TOKEN=")));
    assert!(!processes.iter().any(|process| format!("{process:?}").contains(SECRET)));
    gate.cancel();
    let lead = team.end_of(1);

    let prompt = env.model.latest(LEAD).prompt();
    assert!(prompt.contains("PATH=") && !prompt.contains("_TOKEN=") && !prompt.contains(SECRET));
    assert_eq!(env.files_containing(SECRET), [env.home.join(".bash_profile")]);
    let bearer = format!("Bearer {SECRET}");
    assert!(
        env.model.requests(LEAD).iter().all(|request| request.headers["authorization"] == bearer)
    );
    assert!(lead.spent > Usd::ZERO && lead.estimated == Usd::ZERO, "{lead:#?}");
}

#[test]
fn a_key_from_the_vault_pays_for_the_model_that_is_named() {
    let mut env = EngineFixture::new().with_codex();
    env.variables.retain(|(name, _)| *name != "OPENAI_API_KEY");
    env.model.set_script(LEAD, Script::new());
    let account = json!({ "name": "work", "engine": "codex", "key": "dummy-from-the-vault" });
    env.serve().post("/accounts", account);
    let lead = env.start(json!({ "model": "gpt-5.5" })).end_of(1);

    assert_eq!((lead.state, lead.account.as_deref()), (RunState::Done, Some("work")));
    let latest = env.model.latest(LEAD);
    assert_eq!(latest.headers["authorization"], "Bearer dummy-from-the-vault");
    assert_eq!(latest.request["model"], "gpt-5.5");
    assert!(env.files_containing("dummy-from-the-vault").is_empty());
}

#[test]
fn a_command_uses_what_the_set_up_command_fetched_and_writes_to_its_cache() {
    let mut env = EngineFixture::new().with_codex();
    env.project["setup_command"] =
        "mkdir -p ~/.cache/tool && echo fetched >~/.cache/tool/package".into();
    env.commit(&[("build.sh", "cd ~/.cache/tool && cp package built && cat built")]);
    let team = env.serve_lead(Script::new().bash("sh build.sh >result"), json!({}));

    team.end_of(1);
    assert_eq!(team.file(1, "result").unwrap(), "fetched");
}

#[test]
fn a_stop_in_mid_command_ends_every_process_and_leaves_no_folder() {
    let mut env = EngineFixture::new().with_codex();
    // A file that may not be committed keeps the tree, so that it can be looked at.
    env.commit(&[("serve.sh", "touch .env; setsid sleep 600 & sleep 601")]);
    env.model.set_script(LEAD, Script::new().bash("sh serve.sh"));
    let delegation = json!({ "allow": ["Bash"], "deny": ["Read(.env)"] });
    let team = env.serve().start(json!({ "delegation": delegation }));
    eventually("both sleep", || env.sleep_count() == 2);

    env.post(&format!("/runs/{}/stop", team.id(1)), json!({}));
    assert_eq!(team.end_of(1).state, RunState::Stopped);
    assert!(env.processes().is_empty());
    let entries = fs::read_dir(env.worktree(&team.id(1))).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, [".env", ".git", "README.md", "serve.sh"]);
}
