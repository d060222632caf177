//! Tests of `kedalio run` with the pinned, real Claude Code and a scripted model.

use kedalio_testkit::e2e::{LEAD, Script, ScriptedModel, assert_has, eventually, installed};
use rustix::process::Signal;
use serde_json::json;
use tokio::runtime::Runtime;

use crate::fixture::CliFixture;

const KEY: (&str, &str) = ("ANTHROPIC_API_KEY", "dummy");

/// A fixture with the engine and no key, whose lead writes a file and then asks to run `commands`.
fn cli_with_engine(commands: &[&str]) -> (CliFixture, Runtime) {
    let (mut cli, runtime) = (CliFixture::new(), Runtime::new().unwrap());
    let model = runtime.block_on(ScriptedModel::start());
    let drafted = Script::new().write("draft.txt", "A start.");
    model.set_script(
        LEAD,
        commands.iter().fold(drafted, |script, command| script.bash(command)).say("Done."),
    );
    cli.variables.push(("KEDALIO_CLAUDE_CODE", installed::engine("claude").display().to_string()));
    cli.variables.push(("KEDALIO_BUBBLEWRAP", installed::bubblewrap().display().to_string()));
    cli.variables.push(("ANTHROPIC_BASE_URL", model.url));
    (cli, runtime)
}

#[test]
fn from_a_detached_linked_worktree_ctrl_c_keeps_the_work() {
    let (mut cli, _model) = cli_with_engine(&["git push origin side"]);
    cli.kedalio(&["run", "Work"]).fails(KEY.0);
    cli.variables.push((KEY.0, KEY.1.into()));
    cli.git("worktree add -q --detach ../linked");
    cli.repository.set_file_name("linked");
    cli.write("src/only-here.txt", "");
    for arguments in ["add .", "commit -qm Detached"] {
        cli.git(arguments);
    }
    cli.repository.push("src");

    let mut run = cli.spawn(&["run", "Work", "--model", "opus"]);
    let branch = format!("kedalio/{}", cli.lead_of(&mut run).id);
    run.wait_for("Allow it?");
    run.signal(Signal::INT);
    assert_has(&run.ends_with(130), &["opus", &branch]);
    assert_eq!(cli.git(&format!("diff --name-only HEAD {branch}")), "src/draft.txt");
    let project = cli.json(&["project", "show"]);
    assert_eq!(json!([project["name"], project["base_branch"]]), json!(["my-app", "main"]));
}

#[test]
fn work_that_cannot_be_pushed_is_shown_as_such() {
    let (mut cli, _model) = cli_with_engine(&["git push origin side"]);
    cli.variables.push((KEY.0, KEY.1.into()));
    let mut run = cli.spawn(&["run", "Work"]);
    run.wait_for("Allow it?");
    std::fs::rename(cli.repository.join(".git"), cli.repository.join("moved")).unwrap();
    run.send("n\n");
    assert_has(&run.ends_with(6), &["not pushed", "problem │"]);
}

#[test]
fn a_team_whose_run_was_killed_waits_for_its_key_and_can_be_stopped_with_no_server() {
    // It asks twice, so that it still waits, and stays live, when it is resumed after the first.
    let (mut cli, _model) = cli_with_engine(&["git push origin side", "git push origin other"]);
    cli.variables.push((KEY.0, KEY.1.into()));
    let mut run = cli.spawn(&["run", "Work"]);
    let lead = cli.lead_of(&mut run).id;
    run.wait_for("Allow it?");
    drop(run);
    eventually("its server ends", || !cli.has_server());

    let mut next = cli.spawn(&["run", "More", "--deadline", "1s"]);
    next.wait_for(&format!("The older team {} is still live", lead.trim_end_matches("-1")));
    next.ends_with(4);
    cli.variables.pop();
    cli.variables.push(("CLAUDE_CODE_OAUTH_TOKEN", "dummy".into()));
    cli.kedalio(&["run", "More"]).fails("the older team");

    cli.variables.pop();
    assert_eq!(cli.json(&["stop", &lead])["items"][0]["state"], "stopped");
    assert_eq!(cli.git(&format!("show kedalio/{lead}:draft.txt")), "A start.");
}

/// A fixture whose lead runs a script that writes `ci/job`, and the arguments that ask about that.
fn cli_with_a_restricted_edit() -> (CliFixture, Runtime, [&'static str; 4]) {
    let (mut cli, model) = cli_with_engine(&["sh ci.sh"]);
    cli.variables.push((KEY.0, KEY.1.into()));
    cli.write("ci.sh", "mkdir ci; echo job >ci/job");
    for arguments in ["add .", "commit -qm Script"] {
        cli.git(arguments);
    }
    cli.kedalio(&["project", "add"]).ok();
    cli.kedalio(&["project", "set", "--allow", "Bash(sh ci.sh)"]).ok();
    (cli, model, ["run", "Work", "--ask", "Edit(/ci/**)"])
}

#[test]
fn held_back_work_is_named_at_the_end_and_an_answer_pushes_it_with_no_server() {
    let (cli, _model, arguments) = cli_with_a_restricted_edit();
    let mut run = cli.spawn(&arguments);
    let lead = cli.lead_of(&mut run).id;
    let request = format!("{}-q1", lead.trim_end_matches("-1"));
    let how = format!("To have it pushed: kedalio answer {request} allow");
    assert_has(&run.ends_with(6), &["it changes ci/job", &how, "git fetch"]);
    assert!(!cli.has_server());
    assert_has(&cli.kedalio(&["report", "--so-far"]).ok(), &["restricted files", &how]);

    assert_has(&cli.kedalio(&["answer", &request, "allow"]).ok(), &["is pushed to kedalio/"]);
    assert_eq!(cli.git(&format!("show kedalio/{lead}:ci/job")), "job");
}

#[test]
fn a_terminal_is_asked_about_held_back_work_before_the_run_ends() {
    let (cli, _model, arguments) = cli_with_a_restricted_edit();
    let mut run = cli.spawn_in_terminal(&arguments);
    let lead = cli.lead_of(&mut run);
    run.wait_for("Push it?");
    eventually("the team has ended", || lead.view()["state"] == "done");
    run.send("y\n");
    run.ends_with(0);
    assert_eq!(cli.git(&format!("show kedalio/{}:ci/job", lead.id)), "job");
}
