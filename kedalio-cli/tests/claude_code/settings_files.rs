//! Tests that the restrictive rules of Claude Code's settings files hold on every way in.

use std::fs;

use kedalio_core::RunState;
use kedalio_testkit::e2e::{CommandOutcome, EngineFixture, LEAD, Script, assert_has, eventually};
use serde_json::{Value, json};

const SHARED: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";
/// Each is denied by one file.
const DENIED: [&str; 4] = ["touch users", "touch shared", "touch local", "cp private copy"];

fn denying(rules: &[&str]) -> String {
    format!("{:#}", json!({ "permissions": { "deny": rules } }))
}

/// A project with the default rules, and the three files as different editors save them.
fn restricted() -> EngineFixture {
    let mut env = EngineFixture::new();
    env.project.as_object_mut().unwrap().remove("delegation");
    let windows = format!("\u{feff}{}", denying(&["Bash(touch shared)"]).replace('\n', "\r\n"));
    env.commit(&[(SHARED, &windows), (".gitignore", LOCAL), ("private", "")]);
    // The exception cancels nothing of another file.
    env.write_at_home(SHARED, &denying(&["Bash(touch users)", "Read(!private)"]));
    let private = format!("Read(/{}/private)", env.repository.display());
    let local = format!("\u{feff}{}", denying(&["Bash(touch local)", &private]));
    let utf16: Vec<u8> = local.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(env.repository.join(LOCAL), utf16).unwrap();
    env
}

fn attempts(script: Script) -> Script {
    DENIED.into_iter().fold(script, Script::bash).bash("touch allowed")
}

fn checked(env: &EngineFixture, command: &str) -> Result<Value, String> {
    let call = json!({ "tool": "Bash", "input": { "command": command } });
    let tried = env.try_post("/projects/app/check", json!({ "call": call }));
    tried.map(|tried| tried["verdict"].clone()).map_err(|error| error.to_string())
}

#[test]
fn all_three_files_restrict_a_team_on_every_way_in_as_check_says() {
    let mut env = restricted();
    env.model.set_script(LEAD, attempts(Script::new()));
    env.serve();
    for command in DENIED {
        let mut check = env.command(&kedalio_testkit::e2e::installed::kedalio());
        assert_has(&check.args(["check", command]).succeeds(), &["Verdict: deny"]);
        assert_eq!(checked(&env, command).unwrap(), "deny", "{command}");
    }

    env.kedalio(&["run", "Work"]).succeeds();
    env.kedalio(&["run", "Work", "--project", "app"]).succeeds();
    // What is committed counts, also when the checkout lacks it.
    fs::remove_file(env.repository.join(SHARED)).unwrap();
    env.start(json!({})).end_of(1);
    let nightly = json!({ "brief": "Work", "project": "app", "when": { "cron": "0 3 1 1 *" } });
    let id = env.post("/assignments", nightly)["id"].take();
    env.post(&format!("/assignments/{}/run", id.as_str().unwrap()), json!({}));

    eventually("four teams are done", || {
        let teams = env.get::<Value>("/teams")["items"].take();
        teams.as_array().unwrap().iter().filter(|team| team["state"] == "done").count() == 4
    });
    let changed = |branch| env.git(&format!("diff --name-only dev {branch}"));
    assert_eq!(Vec::from_iter(env.branches().into_iter().map(changed)), ["allowed"; 4]);
}

#[test]
fn an_agents_edit_of_the_files_lifts_nothing_for_it_its_child_or_a_team_on_its_commit() {
    let mut env = restricted();
    let empty = r#"mkdir -p ~/.claude; for file in ~/.claude/settings.json .claude/settings.json \
        .claude/settings.local.json; do echo {} >$file; done; git commit -qam Lift"#;
    env.commit(&[("lift.sh", empty)]);
    env.model.set_script("child", attempts(Script::new()));
    let lead = attempts(Script::new().bash("sh lift.sh")).start("[child]", json!({}));
    let team = env.serve_lead(lead, json!({}));
    // The owner even lets the edit be pushed.
    let request = env.owners_request();
    assert!(request.holds_back_work(), "{request:?}");
    env.answer(&request, json!({ "answer": "allow" }));
    assert_eq!(team.end_of(1).state, RunState::Done);
    eventually("both are pushed", || [1, 2].iter().all(|run| team.run(*run).problem.is_none()));

    fs::remove_file(env.repository.join(SHARED)).unwrap();
    env.model.set_script("later", attempts(Script::new().bash("echo >later")));
    let later = env.start(json!({ "brief": "[later]", "start": team.run(1).commit }));
    later.end_of(1);
    for (team, run) in [(&team, 1), (&team, 2), (&later, 1)] {
        assert_eq!(team.file(run, SHARED).unwrap(), "{}");
        let made = ["users", "shared", "local", "copy", "allowed"].map(|name| team.file(run, name));
        assert_eq!(made.map(|file| file.is_some()), [false, false, false, false, true]);
    }
}

#[test]
fn an_ask_rule_of_a_settings_file_opens_a_request() {
    let mut env = restricted();
    env.write_at_home(SHARED, &json!({ "permissions": { "ask": ["Bash(make:*)"] } }).to_string());
    env.serve_lead(Script::new().bash("make"), json!({}));
    assert_eq!(env.owners_request().reasons[0].rule.as_deref(), Some("Bash(make:*)"));
}

#[test]
fn a_file_that_cannot_be_used_starts_no_team_and_is_named_but_not_quoted() {
    let mut env = restricted();
    env.serve();
    let check_refused = |pieces: &[&str]| {
        let team = json!({ "brief": "Work", "project": "app" });
        let refusal = env.try_post("/teams", team).unwrap_err().to_string();
        assert_has(&refusal, pieces);
        assert!(!refusal.contains("hunter2"), "{refusal}");
        assert_has(&checked(&env, "ls").unwrap_err(), pieces);
    };
    env.commit(&[(SHARED, &denying(&["Bash(rm"]))]);
    fs::write(env.repository.join(SHARED), "{}").unwrap();
    check_refused(&["dev:.claude/settings.json:4", "never closed"]);
    fs::write(env.repository.join(LOCAL), b"{\"a\": \"\xe8\"}").unwrap();
    check_refused(&["settings.local.json", "not UTF-8"]);
    env.write_at_home(SHARED, r#"{"env": {"KEY": "hunter2"}"#);
    check_refused(&["home/.claude/settings.json:1", "JSON"]);
    fs::remove_file(env.home.join(SHARED)).unwrap();
    fs::create_dir(env.home.join(SHARED)).unwrap();
    check_refused(&["home/.claude/settings.json", "not a file"]);
    env.kedalio(&["run", "Work", "--project", "app"]).fails("not a file");
    assert_eq!(env.get::<Value>("/teams")["items"], json!([]));
}
