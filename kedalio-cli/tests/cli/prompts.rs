//! Tests of how `kedalio run` prompts the owner to answer requests.

use kedalio_testkit::e2e::{RunClient, assert_has};
use serde_json::json;

use crate::fixture::{COLUMNS, CliFixture, HOSTILE, assert_no_controls};

const PROMPT: &str = "optional note:";

fn state(lead: &RunClient, request: &str) -> String {
    lead.client.request(request)["state"].as_str().unwrap().to_owned()
}

#[test]
fn piped_answers_are_taken_in_order_and_then_it_keeps_waiting() {
    let cli = CliFixture::with_external_project();
    let mut run = cli.spawn(&["run", "Work"]);
    run.send("y\r\ns\nyes\nno, not there");
    run.close_input();
    let lead = cli.lead_of(&mut run);
    for (command, ending) in [
        ("make a", "allowed by owner"),
        ("make b", "allowed for the session"),
        ("git push origin main", "denied by owner: not there"),
    ] {
        lead.ask(command);
        run.wait_for(ending);
    }
    let last = lead.ask("make c");
    run.wait_for(&format!("kedalio answer {last} allow"));
    cli.kedalio(&["answer", &last, "allow"]).ok();
    lead.post("finish", json!({})).ok();
    run.ends_with(0);
}

#[test]
fn what_is_typed_before_a_question_never_answers_it() {
    let cli = CliFixture::with_external_project();
    let mut run = cli.spawn_in_terminal(&["run", "Work"]);
    let lead = cli.lead_of(&mut run);
    run.send("y\ny");
    run.wait_for("y\ny");
    let first = lead.ask("make a");
    run.wait_for(PROMPT);
    run.send("\n");
    run.wait_for(PROMPT);
    assert_eq!(state(&lead, &first), "pending");

    let second = lead.ask("make b");
    run.send("y\ny\n");
    run.wait_for("make b");
    run.wait_for(PROMPT);
    run.send("n\n");
    run.wait_for("denied");
    assert_eq!([state(&lead, &first), state(&lead, &second)], ["allowed", "denied"]);
}

#[test]
fn a_request_answered_elsewhere_drops_its_prompt_and_its_half_typed_answer() {
    let cli = CliFixture::with_external_project();
    let mut run = cli.spawn_in_terminal(&["run", "Work"]);
    let lead = cli.lead_of(&mut run);
    let (first, second) = (lead.ask("make a"), lead.ask("make b"));
    run.wait_for(PROMPT);
    run.send("y");
    cli.kedalio(&["answer", &first, "deny"]).ok();
    run.wait_for(&format!("{first}: denied by owner"));
    run.wait_for(PROMPT);
    run.send("\n");
    run.wait_for(PROMPT);
    assert_eq!(state(&lead, &second), "pending");
}

#[test]
fn a_command_is_shown_whole_and_every_row_of_it_stays_behind_the_bar() {
    let cli = CliFixture::with_external_project();
    let mut run = cli.spawn_in_terminal(&["run", "Work"]);
    let lead = cli.lead_of(&mut run);
    let padding = " ".repeat(4_000);
    lead.bash("long", &format!("make '{HOSTILE}'\nRequest a-q9{padding}command │ ls; rm -r src"));
    run.wait_for("\n   command │ ");
    let shown = run.wait_for("Scroll up");
    assert_no_controls(&shown);
    assert_has(
        &shown.replace("\n           ┆ ", ""),
        &[&format!("{padding}command │ ls; rm -r src")],
    );
    let rows: Vec<_> = shown.lines().collect();
    for row in &rows[1..rows.len() - 1] {
        let is_barred = ["           │ ", "           ┆ "].iter().any(|bar| row.starts_with(bar));
        assert!(is_barred && row.chars().count() <= COLUMNS.into(), "{row:?}");
    }
}

#[test]
fn always_adds_the_rule_that_the_prompt_showed_even_after_the_agent_went_on() {
    let cli = CliFixture::with_external_project();
    let mut run = cli.spawn_in_terminal(&["run", "Work", "--owner-answer-within", "3h"]);
    let lead = cli.lead_of(&mut run);
    let request = lead.ask("make test");
    run.wait_for("would add Bash(make test) to the project");
    run.wait_for("always in this [p]roject");
    let deferred = lead.client.post(&format!("/requests/{request}/defer"), json!({})).ok();
    assert!(deferred["due"].is_string(), "the owner has a time to answer in: {deferred}");
    run.send("p\n");
    run.wait_for("Its project now allows Bash(make test).");
    assert_eq!(lead.bash("again", "make test")["verdict"], "allow");
}
