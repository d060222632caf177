//! Tests of the journal, the morning report, and notifications through a real ntfy.

use std::fs::{self, File};
use std::thread::sleep;

use chrono::{DurationRound, TimeDelta, Utc};
use kedalio_testkit::e2e::{
    CommandOutcome, NTFY_TOKEN, Ntfy, TestServer, assert_has, column, eventually, fake_host, text,
};
use serde_json::{Value, json};

fn command(server: &TestServer, arguments: &str, input: &str) -> Result<String, String> {
    let file = server.data().with_file_name("input");
    fs::write(&file, input).unwrap();
    let arguments: Vec<_> = arguments.split(' ').collect();
    server.kedalio(&arguments).stdin(File::open(file).unwrap()).outcome()
}

fn channel(server: &TestServer) -> Value {
    server.owner.get("/channels").ok()["items"][0].clone()
}

/// With the morning report half a day away, so that none is made during a test.
fn server() -> TestServer {
    let server = TestServer::start();
    let far = (Utc::now() + TimeDelta::hours(12)).format("%H:%M").to_string();
    set_preferences(&server, json!({"zone": "UTC", "report_at": far}));
    server.with_project(json!({}))
}

fn set_preferences(server: &TestServer, change: Value) {
    server.owner.send("PATCH", "/preferences", change).ok();
}

fn types(server: &TestServer) -> Vec<String> {
    let kinds = column(&server.owner.get("/journal").ok(), "news");
    kinds.iter().rev().map(|kind| text(&kind["type"])).collect()
}

#[test]
fn a_request_and_the_morning_report_with_its_missed_firing_reach_an_ntfy_that_was_down() {
    let mut ntfy = Ntfy::stopped();
    let mut server = server();
    command(
        &server,
        &format!("notify ntfy {} --token", ntfy.topic()),
        &format!("{NTFY_TOKEN}\r\n"),
    )
    .unwrap();
    assert!(command(&server, "notify test", "").unwrap_err().contains("ntfy is not answering"));

    let lead = server.team(json!({"project": "site", "engine": "external"}));
    let answered = lead.ask("make answered");
    let request = lead.ask("TOKEN=hunter2 make upload");
    server.owner.answer(&answered, "deny").ok();
    lead.post("spend", json!({"id": "1", "cost": "1.25"})).ok();
    eventually("a try has failed", || channel(&server)["problem"].is_string());

    // With no host, its grace period ends just when the report is due.
    let morning =
        (Utc::now() + TimeDelta::seconds(80)).duration_trunc(TimeDelta::minutes(1)).unwrap();
    let when = json!({"at": (morning - TimeDelta::seconds(10)).to_rfc3339()});
    let new =
        json!({"name": "early", "brief": "Check", "project": "site", "when": when, "grace": "10s"});
    server.owner.post("/assignments", new).created();
    set_preferences(&server, json!({"report_at": morning.format("%H:%M").to_string()}));
    sleep((morning - Utc::now()).to_std().unwrap_or_default());
    eventually("the report is made", || server.owner.get("/report").status == 200);
    assert_eq!(channel(&server)["waiting"], 2);

    set_preferences(&server, json!({"zone": "Etc/GMT+12"}));
    server.restart();
    ntfy.start();
    eventually("the outbox is empty", || {
        sleep(std::time::Duration::from_millis(100));
        channel(&server)["waiting"] == 0
    });
    let public = server.owner.url.replace("127.0.0.1", "localhost");
    let fields = |message: &Value| {
        ["title", "message", "click", "priority"].map(|name| message[name].clone())
    };
    let asked = format!("{} asks to use Bash, and waits for your answer.", lead.id);
    let summary = "Morning report: 1 thing needs you. 1 team, 1 firing not started, cost $1.25.";
    assert_eq!(
        json!(ntfy.messages().iter().map(fields).collect::<Vec<_>>()),
        json!([
            ["site", asked, format!("{public}/requests/{request}"), 4],
            ["Kedalio", summary, format!("{public}/report?day={}", morning.date_naive()), 3],
        ])
    );
    assert_eq!(types(&server), ["asked", "asked", "unstarted", "report"]);

    set_preferences(&server, json!({"zone": "UTC"}));
    let shown = command(&server, &format!("report {}", morning.date_naive()), "").unwrap();
    let parts =
        ["Needs you", &request, "Teams", "Lead the work", "early  missed: no host", "Cost: $1.25"];
    assert!(parts.map(|part| shown.find(part).expect(&shown)).is_sorted(), "{shown}");
    let since = server.owner.get("/report/so-far").ok();
    assert_eq!((&since["unstarted"], &since["cost"]), (&json!([]), &json!("0.00")));
}

#[test]
fn a_token_that_ntfy_refuses_is_named_and_messages_arrive_later_in_the_owners_language() {
    let mut ntfy = Ntfy::stopped();
    let server = server();
    ntfy.start();
    set_preferences(&server, json!({"language": "it"}));
    server.owner.send("PUT", "/ntfy", json!({"url": ntfy.topic()})).ok();
    let lead = server.team(json!({"budget": {"cost": "2"}}));
    lead.post("spend", json!({"id": "1", "cost": "2"})).ok();
    eventually("a try has failed", || channel(&server)["problem"].is_string());
    let listed = command(&server, "notify", "").unwrap();
    assert_has(&listed, &["403", "--token"]);

    let saved =
        server.owner.send("PUT", "/ntfy", json!({"url": ntfy.topic(), "token": NTFY_TOKEN})).ok();
    assert!(!saved.to_string().contains(NTFY_TOKEN));
    eventually("it has arrived", || !ntfy.messages().is_empty());
    command(&server, "notify test", "").unwrap();
    let spent = format!("{} ha esaurito il suo budget di 2,00\u{a0}$.", lead.id);
    let messages: Vec<_> =
        ntfy.messages().iter().map(|message| text(&message["message"])).collect();
    assert_eq!(messages, [&spent, "Questa è una prova. Le notifiche ti arrivano qui."]);
    assert!(command(&server, "journal", "").unwrap().lines().next().unwrap().ends_with(&spent));

    command(&server, "notify remove ntfy", "").unwrap();
    server.owner.post("/channels/ntfy/test", json!({})).refused(404, "not_found");
}

#[test]
fn a_failing_push_is_reported_once_until_one_has_succeeded() {
    let server = server();
    let host = fake_host::add_host(&server, "shed");
    fake_host::report(&host, json!({}));
    let lead = fake_host::start_team(&server, None);
    fake_host::claim(&host, &lead);
    let publish = |result| host.post(&format!("/runs/{lead}/published"), result).ok();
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
fn only_the_owner_reads_notifications_and_bad_input_says_what_to_write() {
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
    for (arguments, remedy) in cases {
        let error = command(&server, arguments, "").unwrap_err();
        assert!(error.contains(remedy) && !error.contains("hunter2"), "{error}");
    }
}
