//! Tests of `kedalio when`, `preferences` and `assignments`.

use kedalio_testkit::e2e::assert_has;
use serde_json::json;

use crate::fixture::{CliFixture, HOSTILE, assert_no_controls};

const AFTER: [&str; 2] = ["--after", "2027-01-02T12:00:00+01:00"];

#[test]
fn when_prints_instants_or_words_and_stores_nothing() {
    let cli = CliFixture::new();
    let when =
        [&["when", "0 8 * * 1-5", "--tz", "Europe/Rome", "--count", "2"], &AFTER[..]].concat();
    assert_eq!(cli.json(&when), json!(["2027-01-04T07:00:00Z", "2027-01-05T07:00:00Z"]));
    assert_eq!(
        cli.kedalio(&[&when[..], &["--language", "it"]].concat()).ok(),
        "Ogni giorno feriale alle 08:00 (Europe/Rome)\n  lun 2027-01-04 08:00 +01:00\n  \
         mar 2027-01-05 08:00 +01:00\n"
    );
    assert_eq!(cli.json(&["when", "+1h30m", AFTER[0], AFTER[1]]), json!(["2027-01-02T12:30:00Z"]));
    assert!(!cli.data.exists());
}

#[test]
fn when_names_the_cause_of_bad_input() {
    let cli = CliFixture::new();
    cli.kedalio(&["when", "0 0 8 * * *"]).fails("6 fields");
    cli.kedalio(&["when", "-1 * * * *"]).fails("its minute");
    cli.kedalio(&["when", "tomorow 9am"]).fails("tomorow");
    cli.kedalio(&["when", "03/11/2026"]).fails("ambiguous");
    cli.kedalio(&["when", "@daily", "--tz", "Mars/Olympus"]).fails("no time zone");
    cli.kedalio(&["when", "@daily", "--after", "2027-01-02"]).fails("an offset");
}

#[test]
fn the_zone_starts_as_the_machines_and_then_stays_as_it_is_set() {
    let mut cli = CliFixture::new();
    cli.variables = vec![("TZ", "Asia/Tokyo".into()), ("LANG", "it_IT.UTF-8".into())];
    assert_has(&cli.kedalio(&["preferences"]).ok(), &["Asia/Tokyo", "it", "07:00"]);
    cli.kedalio(&["preferences", "--tz", "america/new_york", "--report-at", "6.30"]).ok();
    cli.variables.clear();
    assert_eq!(cli.json(&["preferences"])["report_at"], "06:30");
    assert_has(&cli.kedalio(&["when", "@daily"]).ok(), &["alle 00:00 (America/New_York)"]);
}

#[test]
fn assignments_are_listed_in_three_groups() {
    let cli = CliFixture::with_external_project();
    let add = |arguments: &[&str]| cli.kedalio(&[&["assignments", "add"], arguments].concat());
    let added = add(&["Check health", "--cron", "0 8 * * 1-5", "--name", "health"]).ok();
    assert_has(&added, &["Added health: Every weekday at 08:00", "No server is running"]);
    add(&["Mend it", "--after", "health", "--outcomes", "failed,lost"]).ok();
    add(&[&format!("Release {HOSTILE}"), "--at", "2999-11-03 9:00"]).ok();
    add(&["Work", "--at", "03/11/2026"]).fails("ambiguous");
    add(&["Work"]).fails("--schedule");

    let list = cli.kedalio(&["assignments"]).ok();
    let pieces =
        ["Recurring", "health", "Once", "2999-11-03 at 09:00", "On an event", "as failed or lost"];
    let places = pieces.map(|piece| list.find(piece).unwrap_or_else(|| panic!("{piece}: {list}")));
    assert!(places.is_sorted(), "{list}");
    assert_no_controls(&list);
}

#[test]
fn an_assignment_is_run_paused_closed_and_deleted() {
    let cli = CliFixture::with_external_project();
    let add = ["Work", "--cron", "@yearly", "--name", "work", "--budget", "$2", "--daily-cap", "3"];
    cli.kedalio(&[&["assignments", "add"], &add[..]].concat()).ok();
    let command = |name| cli.kedalio(&["assignments", name, "work"]);
    assert_eq!(command("pause").ok(), "work is paused.\n");
    assert_has(&command("run").ok(), &["started, team", "kedalio run --follow"]);
    let capped = command("run");
    assert_eq!(capped.status, 1);
    assert_has(&capped.out, &["skipped: it would pass the daily cap"]);
    assert_has(&command("resume").ok(), &["work is active", "-01-01 00:00"]);
    command("close").ok();
    command("resume").fails("closed");
    assert_has(
        &command("show").ok(),
        &["closed", "$2.00 a team, $3.00 a day", "skipped", "started"],
    );
    command("delete").ok();
    command("show").fails("there is no assignment work");
    assert_eq!(cli.json(&["teams"])["items"].as_array().map(Vec::len), Some(1));
}

#[test]
fn a_report_before_the_first_morning_claims_no_start_and_lists_what_was_skipped() {
    let cli = CliFixture::with_external_project();
    let add = ["Check the links", "--cron", "@yearly", "--name", "work", "--daily-cap", "10"];
    cli.kedalio(&[&["assignments", "add"], &add[..]].concat()).ok();
    assert_eq!([0, 1], [(); 2].map(|()| cli.kedalio(&["assignments", "run", "work"]).status));
    let pieces = ["So far (up to ", "work  skipped", "brief │ Check the links"];
    assert_has(&cli.kedalio(&["report"]).ok(), &pieces);
}

#[test]
fn an_edit_changes_only_what_is_given_and_a_follower_says_when_its_leader_is_gone() {
    let cli = CliFixture::with_external_project();
    let run = |arguments: &[&str]| cli.kedalio(&[&["assignments"], arguments].concat());
    let first = ["add", "Check health", "--schedule", "every weekday at 8", "--produces", "A note"];
    let id = cli.json(&[&["assignments"], &first[..], &["--deadline", "2h"]].concat())["id"].take();
    let id = id.as_str().unwrap();
    let added = run(&["add", "Mend it", "--after", id, "--name", "mend"]).ok();
    assert_has(&added, &["When a team of “Check health” ends"]);

    let edited = run(&["edit", id, "--schedule", "ogni lunedì alle 9:30", "--budget", "2"]).ok();
    assert_has(&edited, &["Every Monday at 09:30"]);
    let shown = || cli.json(&["assignments", "show", id]);
    assert_eq!(shown()["budget"], json!({"cost": "2.00", "deadline": "2h"}));
    assert_eq!([&shown()["daily_cap"], &shown()["produces"]], ["10.00", "A note"]);
    run(&["edit", id, "--produces", ""]).ok();
    assert_eq!(shown()["produces"], json!(null));
    run(&["edit", id]).fails("name a setting");
    run(&["edit", id, "--subject", "Alert"]).fails("go with --mail");
    run(&["edit", id, "--after", "mend"]).fails("cycle");

    assert_has(&run(&["delete", id]).ok(), &["mend came after it"]);
    assert_has(&run(&["list"]).ok(), &["the one that it follows is gone"]);
    run(&["edit", "mend", "--at", "tomorrow at 9"]).ok();
    assert!(!run(&["list"]).ok().contains("gone"));
}

#[test]
fn a_backlog_takes_a_list_however_it_was_saved_and_caps_are_set_and_shown() {
    let cli = CliFixture::with_external_project();
    let list = format!(
        "# Tonight\r\n\r\n- Fix the café page\r\n  and test it\r\n- [x] Done\r\n- Tidy {HOSTILE}"
    );
    let utf16: Vec<_> =
        format!("\u{feff}{list}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let file = cli.data.with_file_name("list.md");
    std::fs::write(&file, utf16).unwrap();
    let queued =
        cli.kedalio(&["backlog", "add", "--file", file.to_str().unwrap(), "--at-once", "3"]).ok();
    assert_has(&queued, &["3 teams at a time", "$10.00 each"]);
    let listed = cli.kedalio(&["backlog"]).ok();
    assert_has(&listed, &["Fix the café page", "Tidy"]);
    assert_no_controls(&listed);
    cli.kedalio(&["backlog", "remove", "1"]).ok();
    cli.kedalio(&["backlog", "remove", "1"]).fails("nothing with the number 1");
    assert!(!cli.kedalio(&["backlog"]).ok().contains("café"));

    assert_has(
        &cli.kedalio(&["caps", "--daily", "$20", "--monthly", "300"]).ok(),
        &["$0.00 of $20.00"],
    );
    assert_has(&cli.kedalio(&["caps", "--daily", "none"]).ok(), &["with no cap", "of $300.00"]);
    assert_has(&cli.kedalio(&["spend"]).ok(), &["$0.00 in the last 30 days", "of $300.00"]);
}
