//! `kedalio teams`, `requests`, `answer` and `stop`.

use serde_json::json;

use crate::api::{Run, text};
use crate::desk::{Desk, HOSTILE, Session, assert_has};

fn served_team() -> (Desk, Session, Run) {
    let desk = Desk::with_external_project();
    let (server, owner) = (desk.serve(), desk.owner());
    let team = json!({ "brief": format!("Fix {HOSTILE}"), "project": "my-app", "budget": { "cost": "4" } });
    let lead = owner.run(&owner.post("/teams", team).created()["lead"]);
    (desk, server, lead)
}

#[test]
fn a_request_shows_who_asks_for_what_and_why_and_keeps_its_trail() {
    let (desk, _server, lead) = served_team();
    let child = lead.child(json!({}));
    let request = text(&child.bash("a", &format!("make '{HOSTILE}'"))["request"]);
    let shown = desk.kedalio(&["requests"]).ok();
    let beyond = format!("goes beyond the rules of {}", lead.id);
    assert_has(&shown, &[&child.id, r"make '\u{1b}[2J", "no rule covers this", &beyond]);
    assert_eq!(
        desk.json(&["requests"])["items"][0]["call"]["input"]["command"],
        format!("make '{HOSTILE}'")
    );

    desk.kedalio(&["answer", &request, "deny", "--note", "Use cargo"]).ok();
    assert_has(&desk.kedalio(&["requests", &request]).ok(), &["denied by owner: Use cargo"]);
    assert_has(&desk.kedalio(&["requests"]).ok(), &["No request waits"]);
    desk.kedalio(&["answer", &request, "allow"]).fails("denied");
    assert_has(&desk.kedalio(&["teams", "verdicts", &child.id]).ok(), &["ask", "make", &request]);
}

#[test]
fn a_serious_request_is_denied_here_and_allowed_at_its_link() {
    let (desk, _server, lead) = served_team();
    let request = lead.ask("git push origin main");
    let link = desk.kedalio(&["login"]).ok();
    let link = format!("{}/requests/{request}", link.split("/login").next().unwrap());
    desk.kedalio(&["answer", &request, "allow"]).fails(&format!("passkey can allow it, at {link}"));
    assert_has(&desk.kedalio(&["requests"]).ok(), &[&link]);
    assert_eq!(desk.json(&["answer", &request, "deny"])["state"], "denied");
}

#[test]
fn a_request_shows_every_ref_that_allowing_it_would_push() {
    let (desk, _server, lead) = served_team();
    let commits: Vec<_> = (10..22).map(|number| number.to_string().repeat(20)).collect();
    let pushes =
        commits.iter().map(|it| json!({ "name": format!("refs/heads/b{it:.2}"), "commit": it }));
    let pushes: Vec<_> = pushes.collect();
    let (input, context) = (json!({ "command": "git push origin" }), json!({ "pushes": pushes }));
    lead.post("calls", json!({ "id": "a", "tool": "Bash", "input": input, "context": context }))
        .ok();
    let commits: Vec<_> = commits.iter().map(String::as_str).collect();
    assert_has(&desk.kedalio(&["requests"]).ok(), &commits);
}

#[test]
fn a_third_like_approval_offers_a_rule() {
    let (desk, _server, lead) = served_team();
    let allow = |command| desk.kedalio(&["answer", &lead.ask(command), "allow"]).ok();
    assert!(!(allow("cargo test -p a") + &allow("cargo test --lib")).contains("offers"));
    assert_has(&allow("cargo test"), &["Bash(cargo test:*)", "kedalio project offers"]);

    desk.piped(&["project", "offers"], "y\n").ok();
    assert_eq!(lead.bash("piped", "cargo test --doc")["verdict"], "ask");
    let mut offers = desk.spawn_in_terminal(&["project", "offers"]);
    offers.wait_for("[y/N]");
    offers.send("y\n");
    offers.ends_with(0);
    assert_eq!(lead.bash("confirmed", "cargo test --all")["verdict"], "allow");
}

#[test]
fn a_team_that_ran_out_is_resumed_with_more_money() {
    let (desk, _server, lead) = served_team();
    lead.post("spend", json!({ "id": "all", "cost": "4" })).ok();
    assert_has(&desk.kedalio(&["teams"]).ok(), &["out_of_budget", "$4.00 of $4.00", "my-app: Fix"]);
    desk.kedalio(&["teams", "resume", &lead.id, "--budget", "$1,50"]).ok();
    let funded = desk.json(&["teams", "fund", &lead.id, "--budget", "1", "--deadline", "2d"]);
    assert_eq!(json!([funded["state"], funded["available"]]), json!(["working", "2.50"]));
}

#[test]
fn with_no_server_the_stored_teams_are_shown_answered_and_stopped() {
    let (desk, server, lead) = served_team();
    let (first, second) = (lead.child(json!({})), lead.child(json!({})));
    let request = second.ask("make");
    drop(server);

    desk.kedalio(&["answer", &request, "session"]).ok();
    desk.kedalio(&["stop", &first.id]).ok();
    let team = lead.id.strip_suffix("-1").unwrap();
    let tree = [format!("├─ {}  stopped", first.id), format!("└─ {}  working", second.id)];
    assert_has(&desk.kedalio(&["teams", team]).ok(), &[&tree[0], &tree[1]]);
    desk.kedalio(&["stop", team]).ok();
    assert_eq!(desk.json(&["teams", team])["state"], "stopped");
    desk.kedalio(&["stop", "nosuchteam"]).fails("there is no team");
}
