//! Tests that with a new project's defaults, an agent fixes a bug from start to end unasked.

use kedalio_core::RunState;
use kedalio_testkit::e2e::{LEAD, Registry, Script, assert_has, in_private_network};
use serde_json::json;

use crate::{FILES, HOSTS, fixture};

struct Project {
    /// The first has the bug: it says `wrld`.
    files: &'static [(&'static str, &'static str)],
    install: &'static str,
    test: &'static str,
}

fn check_fix(Project { files, install, test }: Project) {
    let registry = Registry::start(FILES, &["kit1"]);
    let mut env = fixture(&registry, &[]);
    env.project.as_object_mut().unwrap().remove("delegation");
    env.commit(files);
    env.commit(&[(".gitignore", ".venv\n__pycache__\nnode_modules\ntarget\n")]);
    let (source, fixed) = (files[0].0, files[0].1.replace("wrld", "world"));
    let edit = json!({ "file_path": source, "old_string": "wrld", "new_string": "world" });
    let script = Script::new()
        .bash(install)
        .call("Read", json!({ "file_path": source }))
        .call("Edit", edit)
        .bash(&format!("{test} && echo with the fix: $?"))
        .bash("git stash")
        .bash(&format!("{test} || echo without the fix: failed"))
        .bash("git stash pop")
        .bash("git add -A && git commit -m 'Spell the greeting right'")
        .bash("git push -u origin HEAD && echo the push: $?");
    let team = env.serve_lead(script, json!({}));

    assert_eq!(team.end_of(1).state, RunState::Done);
    let prompt = env.model.latest(LEAD).prompt();
    assert_has(&prompt, &["with the fix: 0", "without the fix: failed", "the push: 0"]);
    assert!(!prompt.contains("was refused"), "{prompt}");
    assert_eq!(team.file(1, source).unwrap(), fixed);
    assert_eq!(
        env.git(&format!("log -1 --format=%s {}", team.id(1).branch())),
        "Spell the greeting right"
    );
    assert_eq!(env.get::<serde_json::Value>("/requests")["items"], json!([]));
}

#[test]
fn a_python_project_is_fixed_with_no_request() {
    let files = &[
        ("app.py", "import kit1\nGREETING = kit1.word + ' wrld'"),
        ("check.py", "import app\nassert app.GREETING == 'hello world'"),
        ("requirements.txt", "kit1==1\n"),
    ];
    let install = "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt";
    let test = ".venv/bin/python check.py";
    in_private_network(HOSTS, || check_fix(Project { files, install, test }));
}

#[test]
fn a_node_project_is_fixed_with_no_request() {
    let files = &[
        ("app.js", "module.exports = require('kit1') + ' wrld'"),
        ("check.js", "require('assert').equal(require('./app'), 'hello world')"),
        (
            "package.json",
            r#"{ "scripts": { "test": "node check" }, "dependencies": { "kit1": "1" } }"#,
        ),
    ];
    let (install, test) = ("npm install", "npm test");
    in_private_network(HOSTS, || check_fix(Project { files, install, test }));
}

#[test]
fn a_rust_project_is_fixed_with_no_request() {
    let files = &[
        (
            "src/lib.rs",
            "#[test]\nfn greets() { assert_eq!([kit1::WORD, \"wrld\"].concat(), \"helloworld\") }",
        ),
        ("Cargo.toml", "[package]\nname = 'app'\nedition = '2024'\n[dependencies]\nkit1 = '1'"),
    ];
    let (install, test) = ("cargo fetch", "cargo test --lib");
    in_private_network(HOSTS, || check_fix(Project { files, install, test }));
}
