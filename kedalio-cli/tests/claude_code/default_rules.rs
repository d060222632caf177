//! Tests what a new project's rules let a real agent do unasked, in a closed sandbox and outside.

use kedalio_core::RunState;
use kedalio_testkit::e2e::{EngineFixture, LEAD, Script, assert_has, git};
use serde_json::{Value, json};

fn checked(env: &EngineFixture, command: &str) -> Value {
    let call = json!({ "tool": "Bash", "input": { "command": command } });
    env.post("/projects/app/check", json!({ "call": call }))["verdict"].take()
}

#[test]
fn in_a_closed_sandbox_only_a_push_beyond_the_runs_own_branch_asks() {
    let mut env = EngineFixture::new().with_defaults();
    env.commit(&[("release.sh", "git tag v1; git push origin v1")]);
    let script = Script::new()
        .write("/tmp/note", "Kept aside")
        .bash("cp /tmp/note note && git ls-files | xargs wc -l >count")
        .bash("git add -A && git commit -qm Count && git push -u origin HEAD && echo own: $?")
        .bash("git push origin HEAD:side")
        .bash("sh release.sh");
    let team = env.serve_lead(script, json!({}));
    assert_eq!([checked(&env, "make"), checked(&env, "git push origin side")], ["allow", "ask"]);

    for name in ["refs/heads/side", "refs/tags/v1"] {
        let request = env.owners_request();
        assert_eq!((request.pushes[0].name.as_str(), request.serious), (name, false));
        let answer = if name.ends_with("side") { "allow" } else { "deny" };
        env.answer(&request, json!({ "answer": answer }));
    }
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_has(&env.model.latest(LEAD).prompt(), &["own: 0", "a closed sandbox"]);
    assert_eq!(team.file(1, "note").unwrap(), "Kept aside");
    assert_eq!(env.git("log -1 --format=%s side"), "Count");
    assert!(git(&env.repository, "rev-parse --verify v1").is_err());
    assert_eq!(env.get::<Value>("/requests")["items"].as_array().unwrap().len(), 2);
}

#[test]
fn with_the_sandbox_off_or_open_a_command_asks() {
    let openings = [
        ("/hosts/local", json!({ "is_sandboxed": false })),
        ("/projects", json!({ "name": "app", "sandbox": { "are_files_open": true } })),
    ];
    for (path, change) in openings {
        let mut env = EngineFixture::new().with_defaults();
        env.model.set_script(LEAD, Script::new().bash("touch trace"));
        env.serve().patch(path, change);
        assert_eq!(checked(&env, "touch trace"), "ask");
        let team = env.start(json!({}));
        env.answer(&env.owners_request(), json!({ "answer": "deny" }));
        team.end_of(1);
        assert!(!env.model.latest(LEAD).prompt().contains("a closed sandbox"));
        assert_eq!(env.git("log --all --format=%s -- trace"), "");
    }
}
