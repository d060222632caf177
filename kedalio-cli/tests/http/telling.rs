//! The journal, the morning report, and notifications through a real ntfy.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use std::io::Write;
use std::process::Stdio;
use std::thread::sleep;

use chrono::{DurationRound, TimeDelta, Utc};
use serde_json::{Value, json};

use crate::hosts;
use crate::ntfy::{Ntfy, TOKEN};
use crate::support::{Server, column, eventually, kedalio, text};

/// What a command prints: on standard output if it succeeds, and on standard error if not.
fn command(server: &Server, words: &str, input: &str) -> Result<String, String> {
    let mut command = kedalio(&server.data(), &words.split(' ').collect::<Vec<_>>());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut process = command.spawn().unwrap();
    process.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = process.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn channel(server: &Server) -> Value {
    server.owner.get("/channels").ok()["items"][0].clone()
}

/// With the morning report half a day away, so that none is made during a test.
fn server() -> Server {
    let server = Server::start();
    let far = (Utc::now() + TimeDelta::hours(12)).format("%H:%M").to_string();
    prefer(&server, json!({"zone": "UTC", "report_at": far}));
    let project = json!({"name": "site", "repository": server.repository("dev")});
    server.owner.post("/projects", project).created();
    server
}

fn prefer(server: &Server, change: Value) {
    server.owner.send("PATCH", "/preferences", change).ok();
}

fn types(server: &Server) -> Vec<String> {
    let news = column(&server.owner.get("/journal").ok(), "news");
    news.iter().rev().map(|it| text(&it["type"])).collect()
}

#[test]
fn a_request_and_the_morning_report_with_its_missed_firing_reach_an_ntfy_that_was_down() {
    let Some(mut ntfy) = Ntfy::new() else { return };
    let mut server = server();
    command(&server, &format!("notify ntfy {} --token", ntfy.topic()), &format!("{TOKEN}\r\n"))
        .unwrap();
    assert!(command(&server, "notify test", "").unwrap_err().contains("ntfy is not answering"));

    let lead = server.team(json!({"project": "site", "engine": "external"}));
    let answered = lead.ask("make answered");
    let request = lead.ask("TOKEN=hunter2 make upload");
    server.owner.answer(&answered, "deny").ok();
    lead.post("spend", json!({"id": "1", "cost": "1.25"})).ok();
    eventually("a try has failed", || channel(&server)["problem"].is_string());

    // With no host, its grace runs out on the stroke of the report.
    let morning =
        (Utc::now() + TimeDelta::seconds(80)).duration_trunc(TimeDelta::minutes(1)).unwrap();
    let when = json!({"at": (morning - TimeDelta::seconds(10)).to_rfc3339()});
    let new =
        json!({"name": "early", "brief": "Check", "project": "site", "when": when, "grace": "10s"});
    server.owner.post("/assignments", new).created();
    prefer(&server, json!({"report_at": morning.format("%H:%M").to_string()}));
    sleep((morning - Utc::now()).to_std().unwrap_or_default());
    eventually("the report is made", || server.owner.get("/report").status == 200);
    assert_eq!(channel(&server)["waiting"], 2);

    prefer(&server, json!({"zone": "Etc/GMT+12"}));
    server.restart();
    ntfy.start();
    eventually("the outbox is empty", || {
        sleep(std::time::Duration::from_millis(100));
        channel(&server)["waiting"] == 0
    });
    let public = server.owner.url.replace("127.0.0.1", "localhost");
    let fields =
        |it: &Value| ["title", "message", "click", "priority"].map(|name| it[name].clone());
    let asked = format!("{} asks to use Bash, and waits for your answer.", lead.id);
    let summary = "Morning report: 1 thing needs you. 1 team, 1 firing not started, cost $1.25.";
    assert_eq!(
        json!(ntfy.messages().iter().map(fields).collect::<Vec<_>>()),
        json!([
            ["site", asked, format!("{public}/requests/{request}"), 4],
            ["Kedalio", summary, format!("{public}/"), 3],
        ])
    );
    assert_eq!(types(&server), ["asked", "asked", "unstarted", "report"]);

    prefer(&server, json!({"zone": "UTC"}));
    let shown = command(&server, &format!("report {}", morning.date_naive()), "").unwrap();
    let parts =
        ["Needs you", &request, "Teams", "Lead the work", "early  missed: no host", "Cost: $1.25"];
    assert!(parts.map(|part| shown.find(part).expect(&shown)).is_sorted(), "{shown}");
    let since = server.owner.get("/report/so-far").ok();
    assert_eq!((&since["unstarted"], &since["cost"]), (&json!([]), &json!("0.00")));
}

#[test]
fn a_refused_token_is_named_and_loses_nothing_and_the_words_are_the_owners() {
    let Some(mut ntfy) = Ntfy::new() else { return };
    let server = server();
    ntfy.start();
    prefer(&server, json!({"language": "it"}));
    server.owner.send("PUT", "/ntfy", json!({"url": ntfy.topic()})).ok();
    let lead = server.team(json!({"budget": {"cost": "2"}}));
    lead.post("spend", json!({"id": "1", "cost": "2"})).ok();
    eventually("a try has failed", || channel(&server)["problem"].is_string());
    let listed = command(&server, "notify", "").unwrap();
    assert!(listed.contains("403") && listed.contains("--token"), "{listed}");

    let saved =
        server.owner.send("PUT", "/ntfy", json!({"url": ntfy.topic(), "token": TOKEN})).ok();
    assert!(!saved.to_string().contains(TOKEN));
    eventually("it has arrived", || !ntfy.messages().is_empty());
    command(&server, "notify test", "").unwrap();
    let spent = format!("{} ha esaurito il suo budget di 2,00 $.", lead.id);
    let messages: Vec<_> = ntfy.messages().iter().map(|it| text(&it["message"])).collect();
    assert_eq!(messages, [&spent, "Questa è una prova. Le notifiche ti arrivano qui."]);
    assert!(command(&server, "journal", "").unwrap().lines().next().unwrap().ends_with(&spent));

    command(&server, "notify remove ntfy", "").unwrap();
    server.owner.post("/channels/ntfy/test", json!({})).refused(404, "not_found");
}

#[test]
fn a_failing_push_is_told_once_until_one_has_succeeded() {
    let server = server();
    let host = hosts::host(&server, "shed");
    hosts::report(&host, json!({}));
    let lead = hosts::start(&server, None);
    hosts::claim(&host, &lead);
    let publish = |news| host.post(&format!("/runs/{lead}/published"), news).ok();
    for minutes in [2, 4, 6] {
        publish(json!({"problem": format!("hunter2 was refused for {minutes} minutes")}));
    }
    assert_eq!(types(&server), ["push_failing"]);
    assert_eq!(server.owner.get("/report/so-far").ok()["teams"][0]["needs_owner"], true);
    publish(json!({"commit": "1".repeat(40)}));
    publish(json!({"problem": "hunter2 was refused again"}));
    assert_eq!(types(&server), ["push_failing"; 2]);
    assert!(!server.owner.get("/journal").ok().to_string().contains("hunter2"));
}

#[test]
fn only_the_owner_is_told_and_bad_input_says_what_to_write() {
    let server = server();
    let lead = server.team(json!({}));
    for path in ["/journal", "/report", "/report/so-far", "/channels"] {
        lead.client.get(path).refused(403, "forbidden");
    }
    let bare = json!({"url": "https://ntfy.example"});
    lead.client.send("PUT", "/ntfy", bare.clone()).refused(403, "forbidden");
    assert!(
        server.owner.send("PUT", "/ntfy", bare).refused(422, "invalid").contains("name a topic")
    );
    assert!(command(&server, "report", "").unwrap().starts_with("So far"));
    let cases = [
        ("report 03/11/2026", "like 2027-01-04"),
        ("report 2020-01-01", "no morning report for 2020-01-01"),
        ("serve --public-url kedalio.example", "starts with https://"),
        ("notify ntfy https://ntfy.example/night --token tk_hunter2", "never an argument"),
    ];
    for (words, remedy) in cases {
        let complaint = command(&server, words, "").unwrap_err();
        assert!(complaint.contains(remedy) && !complaint.contains("hunter2"), "{complaint}");
    }
}
