//! Tests that what looks like a secret is not pushed, unless the owner passes it.

use kedalio_core::{PushFinding, RunState};
use kedalio_testkit::e2e::{CommandOutcome, EngineFixture, LEAD, Script, assert_has, eventually};
use serde_json::{Value, json};

/// A made-up token is put together by this, so that neither this file nor a call holds one.
const LEAK: &str = r#"R=q7Zx2Kv9Wd4Jb6Hn8T; printf 'debug = 1\nkey = "ghp_%s"\n' $R$R >settings.py
git add -A; git commit -qm settings"#;
const MEND: &str = "echo 'debug = 1' >settings.py; git commit -qa --amend --no-edit";
const FOUND: &str = "settings.py:2 seems to hold a secret (github-pat)";

#[test]
fn an_agent_is_told_the_line_at_the_gate_or_as_it_ends_and_mends_its_commit_unasked() {
    let at_the_gate = Script::new().bash(&format!("{LEAK}; git push origin HEAD"));
    for script in [at_the_gate, Script::new().bash(LEAK).say("All done.")] {
        let mut env = EngineFixture::new().with_defaults();
        let team = env.serve_lead(script.bash(MEND), json!({}));

        let lead = team.end_of(1);
        assert_eq!((lead.state, lead.problem), (RunState::Done, None));
        assert_has(&env.model.latest(LEAD).prompt(), &[FOUND]);
        assert_eq!(team.file(1, "settings.py").unwrap(), "debug = 1");
        assert!(!env.git("log --all -p").contains("ghp_"));
        assert_eq!(env.get::<Value>("/requests")["items"], json!([]));
    }
}

#[test]
fn the_owner_alone_passes_a_false_alarm_for_the_whole_team() {
    let mut env = EngineFixture::new().with_defaults();
    env.model.set_script("child", Script::new().bash(LEAK));
    let lead = Script::new().start("[child]", json!({})).until(1, "ended as done").merge(0);
    let team = env.serve_lead(lead, json!({}));
    assert!(team.end_of(1).held_back.is_some() && team.end_of(2).held_back.is_some());
    assert!(env.branches().is_empty());

    let request = env.owners_request();
    assert!(matches!(request.findings[..], [PushFinding::LikelySecretInFile { line: 2, .. }]));
    assert_has(&env.kedalio(&["requests"]).succeeds(), &[FOUND]);
    let mut files = env.files_containing("ghp_q7Zx");
    files.retain(|file| !file.ends_with("settings.py"));
    assert!(files.is_empty(), "{files:?}");
    assert_eq!(env.get::<Value>("/requests")["items"].as_array().unwrap().len(), 1);
    env.answer(&request, json!({ "answer": "allow" }));
    for run in [1, 2] {
        eventually("its work is pushed", || team.run(run).problem.is_none());
        assert!(team.file(run, "settings.py").unwrap().contains("ghp_"));
    }
}
