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
    assert_has(&cli.kedalio(&["when", "tomorrow 9am"]).fails("0 8 * * 1-5"), &["09:00 or +2h"]);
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
    add(&["Work"]).fails("--cron");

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
