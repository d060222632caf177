//! Tests of briefs from files, of talking to a team from the terminal, and of leaving it working.

use kedalio_testkit::e2e::{RunClient, assert_has, column, eventually};
use rustix::process::Signal;
use serde_json::json;

use crate::fixture::{CliFixture, HOSTILE};

fn detached_lead(cli: &CliFixture, printed: &str) -> RunClient {
    RunClient { id: format!("{}-1", printed.lines().last().unwrap()), client: cli.owner() }
}

#[test]
fn a_brief_comes_from_a_file_or_a_pipe_and_a_detached_team_keeps_its_server() {
    let cli = CliFixture::with_external_project();
    cli.piped(&["run", "-"], " \n").fails("brief");
    cli.piped(&["run", "-"], b"caf\xe9").fails("not text in UTF-8");
    cli.piped(&["run", "-"], "x".repeat(2 << 20)).fails("longer than 256 KiB");
    cli.kedalio(&["run", "--brief-file", "missing.md"]).fails("missing.md cannot be read");
    assert_eq!(cli.json(&["teams"])["items"], json!([]));

    cli.write("brief.md", "\u{feff}Perché\r\nno?\r\n");
    let wide = Vec::from_iter("\u{feff}Perché\nno?".encode_utf16().flat_map(u16::to_le_bytes));
    let started = [
        cli.kedalio(&["run", "-d", "--brief-file", "brief.md"]),
        cli.piped(&["run", "-d", "-"], wide),
    ];
    for output in started {
        assert!(cli.has_server());
        let lead = detached_lead(&cli, &output.ok());
        assert_eq!(lead.view()["brief"], "Perché\nno?");
        let _ = lead.client.try_send("POST", &format!("/runs/{}/finish", lead.id), b"{}");
    }
    eventually("the server ends with its teams", || !cli.has_server());
}

#[test]
fn the_owner_writes_and_answers_by_typing_and_then_leaves() {
    let cli = CliFixture::with_external_project();
    let _server = cli.serve();
    let mut run = cli.spawn_in_terminal(&["run", "Work"]);
    let lead = cli.lead_of(&mut run);
    run.wait_for("Enter writes to the lead");
    run.send("Mind the docs\n");
    run.wait_for("sent │ Mind the docs");
    run.send("\n");
    run.wait_for("Message to the lead");
    run.send("yes\n");
    run.wait_for("sent │ yes");

    let question = json!({ "text": format!("Which? {HOSTILE}"), "choices": ["Tabs", "Spaces"] });
    lead.post("questions", json!({ "id": "1", "question": question })).ok();
    assert_has(&run.wait_for("a choice's number:"), &[r"Which? \u{1b}[2J", "2. Spaces"]);
    run.send("2\n");
    run.wait_for("answered by owner: Spaces");
    assert_eq!(column(&lead.get("/inbox").ok(), "text"), ["Mind the docs", "yes", "Spaces"]);

    run.signal(Signal::QUIT);
    assert_has(&run.ends_with(0), &["The team works on"]);
    assert_eq!(lead.view()["state"], "working");
    cli.kedalio(&["run", "--continue", &lead.id, "More"]).fails("has not ended");
    lead.post("finish", json!({})).ok();
    cli.kedalio(&["message", &lead.id, "Too late"]).fails("kedalio run --continue");
    cli.kedalio(&["run", "--continue", lead.team_id(), "More", "--detach"]).ok();
    assert_eq!(lead.view()["state"], "working");
}

#[test]
fn logs_follows_a_conversation_page_by_page_to_its_end() {
    let cli = CliFixture::with_external_project();
    let _server = cli.serve();
    let lead = detached_lead(&cli, &cli.kedalio(&["run", "-d", "Work"]).ok());
    let say = |numbers: std::ops::RangeInclusive<u32>| {
        let step = |number| json!({ "number": number, "at": "2027-01-04T08:00:00Z", "type": "said", "text": format!("Step {number}. {HOSTILE}") });
        lead.post("steps", json!({ "items": Vec::from_iter(numbers.map(step)) }))
    };
    say(1..=201).refused(422, "invalid");
    for numbers in [1..=200, 150..=250] {
        say(numbers).ok();
    }
    assert_eq!(cli.kedalio(&["logs", &lead.id, "--json"]).ok().lines().count(), 250);
    assert_eq!(cli.kedalio(&["logs", &lead.id, "--tail", "2"]).ok().matches("Step").count(), 2);

    let mut logs = cli.spawn(&["logs", "-f", lead.team_id()]);
    logs.wait_for("Step 250.");
    say(20_100..=20_100).ok();
    logs.wait_for("Step 20100.");
    lead.post("finish", json!({})).ok();
    logs.ends_with(0);
    assert_eq!(
        column(&lead.get("/steps?after=0&limit=1").ok(), "number"),
        [101],
        "the oldest are dropped"
    );
}
