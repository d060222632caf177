//! `kedalio run` with the pinned, real Claude Code. Only the model is scripted.

use std::io::Write;
use std::path::Path;

use rustix::process::Signal;
use serde_json::json;
use tokio::runtime::Runtime;

use crate::api::eventually;
use crate::desk::{Desk, assert_has};
use crate::scripted_model::{LEAD, Script, ScriptedModel};

const KEY: (&str, &str) = ("ANTHROPIC_API_KEY", "dummy");

/// A desk with the engine and no key, whose lead writes a file and then asks to run `commands`.
fn desk_with_engine(commands: &[&str]) -> Option<(Desk, Runtime)> {
    let engine = Path::new(env!("CARGO_MANIFEST_DIR")).join("../engines/node_modules/.bin/claude");
    if !engine.exists() {
        let missing = "the pinned Claude Code is not installed: run scripts/install-engines";
        assert!(std::env::var("CI").as_deref() != Ok("true"), "{missing}");
        // Unlike `eprintln!`, this is not captured.
        std::io::stderr().write_all(format!("SKIPPED: {missing}\n").as_bytes()).unwrap();
        return None;
    }
    let (mut desk, runtime) = (Desk::new(), Runtime::new().unwrap());
    let model = runtime.block_on(ScriptedModel::start());
    let drafted = Script::new().write("draft.txt", "A start.");
    model.cast(LEAD, commands.iter().fold(drafted, |script, it| script.bash(it)).say("Done."));
    desk.variables.push(("KEDALIO_CLAUDE_CODE", engine.to_str().unwrap().into()));
    let fetched = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/bubblewrap/bin/bwrap");
    if fetched.exists() {
        desk.variables.push(("KEDALIO_BUBBLEWRAP", fetched.display().to_string()));
    }
    desk.variables.push(("ANTHROPIC_BASE_URL", model.url));
    Some((desk, runtime))
}

#[test]
fn from_a_detached_linked_worktree_ctrl_c_keeps_the_work() {
    let Some((mut desk, _model)) = desk_with_engine(&["make"]) else { return };
    desk.kedalio(&["run", "Work"]).fails(KEY.0);
    desk.variables.push((KEY.0, KEY.1.into()));
    desk.git("worktree add -q --detach ../linked");
    desk.repository.set_file_name("linked");
    desk.write("src/only-here.txt", "");
    for words in ["add .", "commit -qm Detached"] {
        desk.git(words);
    }
    desk.repository.push("src");

    let mut run = desk.spawn(&["run", "Work", "--model", "opus"]);
    let branch = format!("kedalio/{}", desk.lead_of(&mut run).id);
    run.wait_for("Allow it?");
    run.signal(Signal::INT);
    assert_has(&run.ends_with(130), &["opus", &branch]);
    assert_eq!(desk.git(&format!("diff --name-only HEAD {branch}")), "draft.txt");
    let project = desk.json(&["project", "show"]);
    assert_eq!(json!([project["name"], project["base_branch"]]), json!(["my-app", "main"]));
}

#[test]
fn work_that_cannot_be_pushed_is_shown_as_such() {
    let Some((mut desk, _model)) = desk_with_engine(&["make"]) else { return };
    desk.variables.push((KEY.0, KEY.1.into()));
    let mut run = desk.spawn(&["run", "Work"]);
    run.wait_for("Allow it?");
    std::fs::rename(desk.repository.join(".git"), desk.repository.join("moved")).unwrap();
    run.send("n\n");
    assert_has(&run.ends_with(6), &["not pushed", "problem │"]);
}

#[test]
fn a_team_whose_run_was_killed_waits_for_its_key_and_can_be_stopped_with_no_server() {
    // It asks twice, so that it still waits, and stays live, when it is resumed after the first.
    let Some((mut desk, _model)) = desk_with_engine(&["make", "make all"]) else { return };
    desk.variables.push((KEY.0, KEY.1.into()));
    let mut run = desk.spawn(&["run", "Work"]);
    let lead = desk.lead_of(&mut run).id;
    run.wait_for("Allow it?");
    drop(run);
    eventually("its server ends", || !desk.has_server());

    let mut next = desk.spawn(&["run", "More", "--deadline", "1s"]);
    next.wait_for(&format!("The older team {} is still live", lead.trim_end_matches("-1")));
    next.ends_with(4);
    desk.variables.pop();
    desk.variables.push(("CLAUDE_CODE_OAUTH_TOKEN", "dummy".into()));
    desk.kedalio(&["run", "More"]).fails("the older team");

    desk.variables.pop();
    assert_eq!(desk.json(&["stop", &lead])["items"][0]["state"], "stopped");
    assert_eq!(desk.git(&format!("show kedalio/{lead}:draft.txt")), "A start.");
}
