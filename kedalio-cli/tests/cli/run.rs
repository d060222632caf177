//! Tests of how `kedalio run` starts, ends and manages its server. The tests play the agents.

use kedalio_testkit::e2e::{assert_has, eventually};
use rustix::process::Signal;
use serde_json::json;

use crate::fixture::{CliFixture, HOSTILE, assert_no_controls};

#[test]
fn what_cannot_start_says_why_and_stores_nothing() {
    let cli = CliFixture::new();
    let run = |options: &[&str]| cli.kedalio(&[&["run", "Work"], options].concat());
    run(&["--budget", "-1"]).fails("cannot be negative");
    run(&["--budget", "1e400"]).fails("plain digits");
    run(&["--budget", "0"]).fails("above zero");
    run(&["--deadline", "31d"]).fails("30 days");
    run(&["--depth", "0"]).fails("from 1 to");
    run(&["--deny", "Bash(rm"]).fails("never closed");
    run(&["--repo", "/"]).fails("git init");
    run(&["--project", "other"]).fails("no project named other");
    cli.kedalio(&["run", " "]).fails("brief");
    cli.git("init -q empty");
    run(&["--repo", "empty"]).fails("make a first commit");
    run(&[]).fails("Install it with");
    cli.write(".claude/settings.json", json!({ "permissions": { "deny": ["Bash(rm"] } }));
    run(&[]).fails("settings.json");

    assert_eq!(cli.json(&["project"])["items"], json!([]));
    assert_eq!(cli.json(&["teams"])["items"], json!([]));
    assert!(!cli.data.join("server.log").exists());
}

#[test]
fn run_prints_what_applies_follows_the_team_and_ends_with_the_total() {
    let cli = CliFixture::with_external_project();
    let rules = json!({ "allow": ["Bash(make:*)"], "deny": ["Bash(git commit:*)"] });
    cli.write(".claude/settings.json", json!({ "permissions": rules }));
    cli.write(&format!("notes {HOSTILE}"), "");
    cli.write("README.md", "An app.");
    let index = || std::fs::read(cli.repository.join(".git/index")).unwrap();
    let before = index();

    let mut run = cli.spawn(&["run", "Work", "--budget", "10,50", "--deny", "Bash(mkdir:*)"]);
    run.send("y\n");
    let lead = cli.lead_of(&mut run);
    let verdicts = ["make", "git commit", "mkdir a"].map(|command| {
        let calls = json!({ "calls": [{ "tool": "Bash", "input": { "command": command } }] });
        lead.post("checks", calls).ok()["items"][0]["verdict"].clone()
    });
    assert_eq!(verdicts, ["ask", "deny", "deny"]);
    let child = lead.child(json!({ "budget": { "cost": "1" } }));
    child.post("spend", json!({ "id": "a", "cost": "1.25" })).ok();
    run.wait_for(&format!("kedalio teams resume {} --budget", child.id));
    lead.post("finish", json!({ "summary": format!("All done {HOSTILE}") })).ok();

    let output = run.ends_with(0);
    assert_no_controls(&output);
    assert_has(
        &output,
        &["will not see", "notes", "--trust-settings", "All done", "Total $1.25 of $10.50"],
    );
    assert_eq!(index(), before);
    assert!(!cli.has_server());
}

#[test]
fn the_settings_allow_rules_count_after_a_yes_or_the_flag() {
    let cli = CliFixture::with_external_project();
    let allowed = || cli.json(&["project", "show"])["delegation"]["allow"].to_string();
    let allow =
        |rule| cli.write(".claude/settings.json", json!({ "permissions": { "allow": [rule] } }));
    allow("Bash(make:*)");
    for (answer, counts) in [("\n", false), ("y\n", true)] {
        let mut run = cli.spawn_in_terminal(&["run", "Work"]);
        assert_has(&run.wait_for("[y/N]"), &["Bash(make:*)"]);
        run.send(answer);
        cli.lead_of(&mut run).post("finish", json!({})).ok();
        run.ends_with(0);
        assert_eq!(allowed().contains("make"), counts);
    }
    allow("Bash(cargo:*)");
    cli.lead_of(&mut cli.spawn(&["run", "Work", "--trust-settings"]));
    assert_has(&allowed(), &["make", "cargo"]);
    eventually("the server of a killed run ends", || !cli.has_server());
}

#[test]
fn the_exit_status_follows_the_outcome() {
    let cli = CliFixture::with_external_project();
    for (call, body, status) in [
        ("finish", json!({ "outcome": "failed" }), 3),
        ("spend", json!({ "id": "a", "cost": "10" }), 4),
        ("stop", json!({}), 5),
    ] {
        let mut run = cli.spawn(&["run", "Work"]);
        cli.lead_of(&mut run).post(call, body).ok();
        run.ends_with(status);
    }
    assert_has(&cli.spawn(&["run", "Work", "--deadline", "1s"]).ends_with(4), &["its deadline"]);
}

#[test]
fn of_two_runs_at_once_the_first_to_end_leaves_the_other_its_server() {
    let cli = CliFixture::with_external_project();
    for first_to_end in [0, 1] {
        let mut runs = vec![cli.spawn(&["run", "One"]), cli.spawn(&["run", "Two"])];
        let mut leads: Vec<_> = runs.iter_mut().map(|run| cli.lead_of(run)).collect();
        for index in [first_to_end, 0] {
            leads.remove(index).post("finish", json!({})).ok();
            assert!(!runs.remove(index).ends_with(0).contains("went away"));
        }
        assert!(!cli.has_server());
    }
}

#[test]
fn run_waits_for_its_server_to_come_back_and_asks_again() {
    let cli = CliFixture::with_external_project();
    let server = cli.serve();
    let mut run = cli.spawn(&["run", "Work"]);
    let mut lead = cli.lead_of(&mut run);
    lead.ask("make");
    run.wait_for("Allow it?");
    drop(server);
    run.wait_for("went away");

    let _server = cli.serve();
    run.wait_for("Allow it?");
    run.send("y\n");
    run.wait_for("allowed by owner");
    lead.client = cli.owner();
    lead.post("finish", json!({})).ok();
    run.ends_with(0);
}

#[test]
fn ctrl_c_stops_the_team_even_while_its_server_is_away() {
    let cli = CliFixture::with_external_project();
    let server = cli.serve();
    let mut run = cli.spawn(&["run", "Work"]);
    cli.lead_of(&mut run).child(json!({}));
    drop(server);
    run.wait_for("went away");
    run.signal(Signal::INT);
    assert_has(&run.ends_with(130), &["stopped. Total", "2 agents"]);
}
