//! Proposals, from the agent's call to the owner's answer.

use axum::http::StatusCode;
use serde_json::json;

use super::{Scene, call};
use crate::listener::Listener;
use crate::support::{eventually, kedalio, text};

#[test]
fn a_proposal_starts_nothing_until_it_is_approved_and_then_exactly_one_team() {
    let mut scene = Scene::new();
    let ntfy = Listener::start(|_| (StatusCode::OK, "{}".to_owned()));
    scene.server.owner.send("PUT", "/ntfy", json!({"url": ntfy.url, "topic": "night"})).ok();
    let (agent, work) =
        (scene.agent(), json!({"project": "site", "brief": "Tidy <up>\nAll of it"}));
    let proposed = call(&agent, "work_propose", work.clone()).unwrap();
    assert_eq!(call(&agent, "work_propose", work).unwrap(), proposed);
    let path = format!("/proposals/{}", text(&proposed["proposal"]));

    eventually("the owner is notified", || {
        let posts = ntfy.posts("");
        let mut bodies = posts.iter().map(|(_, body)| String::from_utf8_lossy(body));
        bodies.any(|body| body.contains("Aide proposes “Tidy <up>”") && body.contains(&path))
    });
    scene.owner.get("/").says(200, "Tidy &lt;up&gt;").says(200, &path);
    scene.owner.get(&path).says(200, "All of it");
    let mut edits = [("brief", "Tidy the docs"), ("project", "nowhere"), ("budget", "2,50")];
    scene.owner.post(&path, &edits).says(422, "Tidy the docs");
    assert!(scene.listed("/teams", "id").is_empty());

    edits[1].1 = "site";
    let (api, approve) = (scene.server.owner.clone(), format!("{path}/approve"));
    let same = json!({"brief": "Tidy the docs", "cost": "2.50"});
    let page = std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| api.post(&approve, same.clone()).ok());
        }
        scene.owner.post(&path, &edits).leads_to()
    });
    assert_eq!(scene.owner.post(&path, &edits).leads_to(), page);
    assert_eq!(scene.listed("/teams", "id"), [page.trim_start_matches("/teams/")]);
    let lead = &api.get(&page).ok()["runs"][0];
    assert_eq!([&lead["brief"], &lead["budget"]["cost"]], ["Tidy the docs", "2.50"]);

    api.post(&format!("{path}/decline"), json!({})).refused(409, "in_use");
    let listed = call(&agent, "work_proposals", json!({})).unwrap();
    assert_eq!(listed["proposals"][0]["team"], lead["team"]);
}

#[test]
fn a_declined_proposal_cannot_be_approved() {
    let mut scene = Scene::new();
    let made = scene.owner.post("/system/connector", &[("name", "Aide")]);
    let agent = scene.server.owner.with_token(&format!("kdl_{}", made.between("kdl_", '<')));
    let proposed = call(&agent, "work_propose", json!({"project": "site", "brief": "Rewrite it"}));
    let path = format!("/proposals/{}", text(&proposed.unwrap()["proposal"]));

    assert_eq!(scene.owner.press(&format!("{path}/decline")).leads_to(), "/");
    scene.server.owner.post(&format!("{path}/approve"), json!({})).refused(409, "in_use");
    scene.owner.get(&path).says(200, "nothing started");
    assert!(scene.listed("/teams", "id").is_empty());
}

#[test]
fn an_agents_token_is_listed_and_revoked_on_the_command_line() {
    let scene = Scene::new();
    scene.agent();
    let token = |words: &[&str]| {
        let ended = kedalio(&scene.server.data(), &[&["token"], words].concat()).output().unwrap();
        String::from_utf8(ended.stdout).unwrap()
    };
    let (id, listed) = (text(&scene.listed("/connections", "id")[0]), token(&["list"]));
    assert!(listed.contains(&id) && listed.contains("to propose: Aide"), "{listed}");
    token(&["revoke", &id]);
    assert!(scene.listed("/connections", "id").is_empty());
}
