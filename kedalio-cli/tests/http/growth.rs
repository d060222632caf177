//! Tests that what a server keeps and sends follows its live work, and that nothing is lost for it.

use std::io::Write;
use std::net::TcpStream;

use kedalio_testkit::e2e::fake_host::{add_host, report, start_team};
use kedalio_testkit::e2e::{CommandOutcome, RunClient, TestServer, column, http_agent, text};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::{Value, json};

fn write_file(run: &RunClient, id: usize, bytes: usize) -> Value {
    let input = json!({"file_path": format!("/etc/{id}"), "content": "x".repeat(bytes)});
    run.post("calls", json!({"id": id.to_string(), "tool": "Write", "input": input})).ok()
}

#[test]
fn what_has_left_a_teams_snapshot_still_gets_its_first_answer() {
    let mut server = TestServer::start().with_project(json!({}));
    let lead = server.team(json!({"project": "site", "engine": "external"}));
    let (hold, spend) = (json!({"id": "m", "max": "0.50"}), json!({"id": "m", "cost": "0.25"}));
    lead.post("holds", hold.clone()).ok();
    lead.post("spend", spend.clone()).ok();
    let (first, command) = (write_file(&lead, 0, 40_000), lead.ask("make deploy"));
    let request = text(&first["request"]);
    let answered = server.owner.answer(&request, "allow").ok();
    server.owner.answer(&command, "deny").ok();
    let rules = server.owner.get(&format!("/requests/{command}/rules")).ok();
    // Each of these outgrows the last snapshot.
    for id in 1..4 {
        server.owner.answer(&text(&write_file(&lead, id, 100_000)["request"]), "deny").ok();
    }

    for _ in 0..2 {
        let lead = server.find(&lead);
        assert_eq!(lead.post("spend", spend.clone()).ok()["spent"], "0.25");
        assert_eq!(lead.post("holds", hold.clone()).ok()["held"], "0.00");
        lead.post("spend", json!({"id": "m", "cost": "0.30"})).refused(409, "conflict");
        assert_eq!(write_file(&lead, 0, 40_000), first);
        assert_eq!(server.owner.request(&request), answered);
        assert_eq!(server.owner.answer(&request, "allow").ok(), answered);
        assert_eq!(server.owner.get(&format!("/requests/{command}/rules")).ok(), rules);
        lead.post("finish", json!({}));
        server.restart();
    }
}

#[test]
fn large_requests_come_in_several_pages_and_the_command_line_reads_them_all() {
    let server = TestServer::start();
    let lead = server.team(json!({}));
    (0..5).for_each(|id| drop(write_file(&lead, id, 900_000)));
    assert_eq!(column(&server.owner.get("/requests").ok(), "id").len(), 3);
    let listed: Value = server.kedalio(&["requests", "--json"]).succeeds().parse().unwrap();
    assert_eq!(column(&listed, "call_id"), ["4", "3", "2", "1", "0"]);
}

#[test]
fn today_counts_every_request_puts_serious_ones_first_and_leads_to_the_rest() {
    let server = TestServer::start();
    let lead = server.team(json!({"rules": {"serious": ["Bash(deploy:*)"]}}));
    let asked = Vec::from_iter((0..60).map(|number| lead.ask(&format!("make {number}"))));
    let serious = lead.ask("deploy now");
    let mut phone = server.device();
    let today = phone.get("/");
    assert_eq!(today.between(r#"id="request-"#, '"'), serious);
    today.shows(200, r#"<span class="count">61<"#).shows(200, "/requests?from=50");
    let shown = today.text.clone() + &phone.get("/requests?from=50").text;
    assert!(asked.iter().all(|id| shown.matches(&format!(r#"id="request-{id}""#)).count() == 1));
}

#[test]
fn a_large_team_is_drawn_in_part_and_listed_in_pages() {
    let server = TestServer::start();
    let lead = server.team(json!({"budget": {"agents": 200, "concurrent": 200}}));
    (0..120).for_each(|_| drop(lead.child(json!({}))));
    let (mut phone, team) = (server.device(), format!("/teams/{}", lead.team_id()));
    let mut agents =
        |rest: &str| phone.get(&format!("{team}{rest}")).text.matches(r#"id="run-"#).count();
    assert_eq!(["", "/agents", "/agents?from=100"].map(&mut agents), [100, 100, 21]);
    phone.get(&team).shows(200, "All 121 agents");
}

#[test]
fn silent_connections_past_the_limit_on_files_keep_nobody_out() {
    let own = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: Some(256), ..own }).unwrap();
    let server = TestServer::start();
    setrlimit(Resource::Nofile, own).unwrap();
    let connect = |number: usize| {
        let mut socket =
            TcpStream::connect(server.owner.url.trim_start_matches("http://")).unwrap();
        socket.write_all(&b"GET /heal"[..number % 2 * 9]).unwrap();
        socket
    };
    let _silent = Vec::from_iter((0..300).map(connect));
    let health = http_agent().get(format!("{}/healthz", server.owner.url)).call().unwrap();
    assert_eq!(health.status(), 200);
    server.team(json!({})).spend("0.01");
}

#[test]
fn a_waiting_host_hears_of_its_own_runs_and_of_those_that_any_host_may_take() {
    let server = TestServer::start().with_project(json!({}));
    let host = add_host(&server, "one");
    report(&host, json!({}));
    for (count, named) in [(1, Some("one")), (2, None)] {
        let seen = text(&host.get("/host/runs").ok()["tag"]);
        std::thread::scope(|scope| {
            let poll = scope.spawn(|| host.get(&format!("/host/runs?seen={seen}&wait=20")).ok());
            std::thread::sleep(std::time::Duration::from_millis(300));
            start_team(&server, named);
            assert_eq!(column(&poll.join().unwrap(), "id").len(), count);
        });
    }
}
