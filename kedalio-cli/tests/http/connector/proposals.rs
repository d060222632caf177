//! Tests of proposals, from an agent's call to the owner's answer.

use axum::http::StatusCode;
use kedalio_testkit::e2e::{CommandOutcome, Listener, eventually, text};
use serde_json::json;

use super::{ConnectorFixture, call};

#[test]
fn a_proposal_starts_nothing_until_it_is_approved_and_then_exactly_one_team() {
    let mut fixture = ConnectorFixture::new();
    let ntfy = Listener::start(|_| (StatusCode::OK, "{}".to_owned()));
    fixture.server.owner.send("PUT", "/ntfy", json!({"url": ntfy.url, "topic": "night"})).ok();
    let (agent, work) =
        (fixture.agent(), json!({"project": "site", "brief": "Tidy <up>\nAll of it"}));
    let proposed = call(&agent, "work_propose", work.clone()).unwrap();
    assert_eq!(call(&agent, "work_propose", work.clone()).unwrap(), proposed);
    let path = format!("/proposals/{}", text(&proposed["proposal"]));

    eventually("the owner is notified", || {
        let posts = ntfy.posts("");
        let mut bodies = posts.iter().map(|(_, body)| String::from_utf8_lossy(body));
        bodies.any(|body| body.contains("Aide proposes “Tidy <up>”") && body.contains(&path))
    });
    fixture.owner.get("/").shows(200, "Tidy &lt;up&gt;").shows(200, &path);
    fixture.owner.get(&path).shows(200, "All of it");
    let mut edits = [("brief", "Tidy the docs"), ("project", "nowhere"), ("budget", "2,50")];
    fixture.owner.post(&path, &edits).shows(422, "Tidy the docs");
    assert!(fixture.listed("/teams", "id").is_empty());

    edits[1].1 = "site";
    let (api, approve) = (fixture.server.owner.clone(), format!("{path}/approve"));
    let same = json!({"brief": "Tidy the docs", "cost": "2.50"});
    let page = std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| api.post(&approve, same.clone()).ok());
        }
        fixture.owner.post(&path, &edits).redirect()
    });
    assert_eq!(fixture.owner.post(&path, &edits).redirect(), page);
    assert_eq!(fixture.listed("/teams", "id"), [page.trim_start_matches("/teams/")]);
    let lead = &api.get(&page).ok()["runs"][0];
    assert_eq!([&lead["brief"], &lead["budget"]["cost"]], ["Tidy the docs", "2.50"]);

    api.post(&format!("{path}/decline"), json!({})).refused(409, "in_use");
    let listed = call(&agent, "work_proposals", json!({})).unwrap();
    assert_eq!(listed["proposals"][0]["team"], lead["team"]);

    // What stands is what was approved, and the chat's own call can still be repeated.
    assert!(listed.to_string().contains("Tidy the docs"), "{listed}");
    let shown = fixture.owner.get(&path).text;
    let (approved, original) = shown.split_once("id=\"original\"").unwrap();
    assert!(approved.contains("Tidy the docs") && !approved.contains("All of it"), "{shown}");
    assert!(approved.contains("$2.50") && original.contains("All of it"), "{shown}");
    assert_eq!(call(&agent, "work_propose", work).unwrap()["proposal"], proposed["proposal"]);
}

#[test]
fn a_declined_proposal_cannot_be_approved() {
    let mut fixture = ConnectorFixture::new();
    let made = fixture.owner.post("/system/connector", &[("name", "Aide")]);
    let agent = fixture.server.owner.with_token(&format!("kdl_{}", made.between("kdl_", '<')));
    let proposed = call(&agent, "work_propose", json!({"project": "site", "brief": "Rewrite it"}));
    let path = format!("/proposals/{}", text(&proposed.unwrap()["proposal"]));

    fixture.owner.get(&path).shows(200, &format!("popovertarget=\"confirm{path}/decline\""));
    assert_eq!(fixture.owner.press(&format!("{path}/decline")).redirect(), "/");
    fixture.server.owner.post(&format!("{path}/approve"), json!({})).refused(409, "in_use");
    fixture.owner.get(&path).shows(200, "nothing started");
    assert!(fixture.listed("/teams", "id").is_empty());
}

#[test]
fn an_agents_token_is_listed_and_revoked_on_the_command_line() {
    let fixture = ConnectorFixture::new();
    fixture.agent();
    let token =
        |arguments: &[&str]| fixture.server.kedalio(&[&["token"], arguments].concat()).succeeds();
    let (id, listed) = (text(&fixture.listed("/connections", "id")[0]), token(&["list"]));
    assert!(listed.contains(&id) && listed.contains("to propose: Aide"), "{listed}");
    token(&["revoke", &id]);
    assert!(fixture.listed("/connections", "id").is_empty());
}
