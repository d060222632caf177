//! Tests of `kedalio teams`, `requests`, `answer` and `stop`.

use kedalio_testkit::e2e::{RunClient, assert_has, column, text};
use serde_json::json;

use crate::fixture::{CliFixture, HOSTILE, RunningCommand};

fn served_team() -> (CliFixture, RunningCommand, RunClient) {
    let cli = CliFixture::with_external_project();
    let (server, owner) = (cli.serve(), cli.owner());
    let team = json!({ "brief": format!("Fix {HOSTILE}"), "project": "my-app", "budget": { "cost": "4" } });
    let lead = owner.run(&owner.post("/teams", team).created()["lead"]);
    (cli, server, lead)
}

#[test]
fn a_request_shows_who_asks_for_what_and_why_and_keeps_its_trail() {
    let (cli, _server, lead) = served_team();
    let child = lead.child(json!({}));
    let request = text(&child.bash("a", &format!("make '{HOSTILE}'"))["request"]);
    let shown = cli.kedalio(&["requests"]).ok();
    let beyond = format!("goes beyond the rules of {}", lead.id);
    assert_has(&shown, &[&child.id, r"make '\u{1b}[2J", "no rule covers this", &beyond]);
    assert_eq!(
        cli.json(&["requests"])["items"][0]["call"]["input"]["command"],
        format!("make '{HOSTILE}'")
    );

    cli.kedalio(&["answer", &request, "deny", "--note", "Use cargo"]).ok();
    assert_has(&cli.kedalio(&["requests", &request]).ok(), &["denied by owner: Use cargo"]);
    assert_has(&cli.kedalio(&["requests"]).ok(), &["No request waits"]);
    cli.kedalio(&["answer", &request, "allow"]).fails("denied");
    assert_has(&cli.kedalio(&["teams", "verdicts", &child.id]).ok(), &["ask", "make", &request]);
}

#[test]
fn a_request_spells_out_characters_that_look_like_spaces() {
    let (cli, _server, lead) = served_team();
    lead.bash("a", "make a\u{3164}b\u{a0}c");
    let shown = cli.kedalio(&["requests"]).ok();
    assert!(!shown.contains(['\u{3164}', '\u{a0}']), "{shown:?}");
    assert_has(&shown, &[r"make a\u{3164}b\u{a0}c"]);
}

#[test]
fn the_audit_trail_names_the_input_that_was_judged() {
    let (_cli, _server, lead) = served_team();
    let input = json!({ "command": "ls", "file_path": "/data/payroll.csv" });
    lead.post("calls", json!({ "id": "a", "tool": "Read", "input": input })).ok();
    assert_eq!(column(&lead.get("/verdicts").ok(), "subject"), ["/data/payroll.csv"]);
}

#[test]
fn a_serious_request_is_denied_here_and_allowed_at_its_link() {
    let (cli, _server, lead) = served_team();
    let request = lead.ask("git push origin main");
    let link = cli.kedalio(&["login"]).ok();
    let link = format!("{}/requests/{request}", link.split("/login").next().unwrap());
    cli.kedalio(&["answer", &request, "allow"]).fails(&format!("passkey can allow it, at {link}"));
    assert_has(&cli.kedalio(&["requests"]).ok(), &[&link]);
    assert_eq!(cli.json(&["answer", &request, "deny"])["state"], "denied");
}

#[test]
fn a_request_shows_every_ref_that_allowing_it_would_push() {
    let (cli, _server, lead) = served_team();
    let commits: Vec<_> = (10..22).map(|number| number.to_string().repeat(20)).collect();
    let pushes = commits
        .iter()
        .map(|commit| json!({ "name": format!("refs/heads/b{commit:.2}"), "commit": commit }));
    let pushes: Vec<_> = pushes.collect();
    let (input, context) = (json!({ "command": "git push origin" }), json!({ "pushes": pushes }));
    lead.post("calls", json!({ "id": "a", "tool": "Bash", "input": input, "context": context }))
        .ok();
    let commits: Vec<_> = commits.iter().map(String::as_str).collect();
    assert_has(&cli.kedalio(&["requests"]).ok(), &commits);
}

#[test]
fn a_third_like_approval_offers_a_rule() {
    let (cli, _server, lead) = served_team();
    let allow = |command| cli.kedalio(&["answer", &lead.ask(command), "allow"]).ok();
    assert!(!(allow("cargo test -p a") + &allow("cargo test --lib")).contains("offers"));
    assert_has(&allow("cargo test"), &["Bash(cargo test:*)", "kedalio project offers"]);

    cli.piped(&["project", "offers"], "y\n").ok();
    assert_eq!(lead.bash("piped", "cargo test --doc")["verdict"], "ask");
    let mut offers = cli.spawn_in_terminal(&["project", "offers"]);
    offers.wait_for("[y/N]");
    offers.send("y\n");
    offers.ends_with(0);
    assert_eq!(lead.bash("confirmed", "cargo test --all")["verdict"], "allow");
}

#[test]
fn a_team_that_ran_out_is_resumed_with_more_money() {
    let (cli, _server, lead) = served_team();
    lead.post("spend", json!({ "id": "all", "cost": "4" })).ok();
    assert_has(&cli.kedalio(&["teams"]).ok(), &["out_of_budget", "$4.00 of $4.00", "my-app: Fix"]);
    cli.kedalio(&["teams", "resume", &lead.id, "--budget", "$1,50"]).ok();
    let funded = cli.json(&["teams", "fund", &lead.id, "--budget", "1", "--deadline", "2d"]);
    assert_eq!(json!([funded["state"], funded["available"]]), json!(["working", "2.50"]));
}

#[test]
fn with_no_server_the_stored_teams_are_shown_answered_and_stopped() {
    let (cli, server, lead) = served_team();
    let (first, second) = (lead.child(json!({})), lead.child(json!({})));
    let request = second.ask("make");
    drop(server);

    cli.kedalio(&["answer", &request, "session"]).ok();
    cli.kedalio(&["stop", &first.id]).ok();
    let team = lead.id.strip_suffix("-1").unwrap();
    let tree = [format!("├─ {}  stopped", first.id), format!("└─ {}  working", second.id)];
    assert_has(&cli.kedalio(&["teams", team]).ok(), &[&tree[0], &tree[1]]);
    cli.kedalio(&["stop", team]).ok();
    assert_eq!(cli.json(&["teams", team])["state"], "stopped");
    cli.kedalio(&["stop", "nosuchteam"]).fails("there is no team");
}

#[test]
fn a_refused_host_is_asked_for_listed_and_allowed_for_the_project() {
    let (cli, _server, lead) = served_team();
    let connect = |host| lead.post("connections", json!({ "host": host, "port": 443 })).ok();
    let request = text(&connect("api.test")["ruling"]["request"]);
    assert_has(&cli.kedalio(&["requests"]).ok(), &["api.test", "send anything", "or always"]);
    assert_has(&cli.kedalio(&["answer", &request, "always"]).ok(), &["WebFetch(domain:api.test)"]);
    assert_eq!(connect("api.test")["access"], "full");

    connect("late.test");
    assert_has(
        &cli.kedalio(&["report", "--so-far"]).ok(),
        &["to connect to late.test", "api.test:443"],
    );
    lead.post("finish", json!({})).ok();
    let remedy = "kedalio project set my-app --allow 'WebFetch(domain:late.test)'";
    assert_has(
        &cli.kedalio(&["teams", lead.team_id()]).ok(),
        &["late.test:443 (not allowed)", remedy],
    );
    cli.kedalio(&["project", "set", "my-app", "--allow", "WebFetch(domain:late.test)"]).ok();
}
