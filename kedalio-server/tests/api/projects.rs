//! Tests of adding and removing projects, and of the rules that they set for their teams.

use kedalio_testkit::e2e::{assert_has, column};
use serde_json::json;

use crate::start_server;

#[test]
fn a_new_project_edits_and_commits_but_asks_before_workflows_and_guards_its_branches() {
    let server = start_server();
    let project = json!({"name": "personal/site", "repository": server.repository("main")});
    server.owner.post("/projects", project).created();
    assert_eq!(server.owner.get("/projects/personal%2Fsite").ok()["base_branch"], "dev");

    let lead = server.team(json!({"project": "personal/site", "engine": "external"}));
    let write = |path: &str| {
        let call =
            json!({"id": path, "tool": "Write", "input": {"file_path": path, "content": ""}});
        lead.post("calls", call).ok()["verdict"].take()
    };
    assert_eq!([write("src/a.rs"), write(".github/workflows/ci.yml")], ["allow", "ask"]);
    let commands = ["git add -A && git commit -m x", "git push origin dev", "git push origin main"];
    assert_eq!(
        commands.map(|command| lead.bash(command, command)["verdict"].take()),
        ["allow", "serious", "serious"]
    );
}

#[test]
fn a_team_does_not_start_without_its_repository_or_base_branch() {
    let server = start_server();
    let repository = server.repository("main");
    let start = |mut project: serde_json::Value| {
        project["name"] = json!("site");
        server.owner.send("PATCH", "/projects", project).ok();
        server.owner.post("/teams", json!({"brief": "Work", "project": "site"}))
    };
    server.owner.post("/projects", json!({"name": "site", "repository": repository})).created();
    let detail = start(json!({})).refused(409, "repository");
    assert_has(&detail, &["no base branch dev", "one of: main"]);
    let detail =
        start(json!({"repository": format!("{repository}/gone")})).refused(409, "repository");
    assert!(detail.contains("cannot be read as a git repository"), "{detail}");
    assert_eq!(server.owner.get("/teams").ok(), json!({"items": []}));

    let started = start(json!({"repository": repository, "base_branch": "main"})).created();
    assert_eq!(started["lead"]["token"], json!(null));
    assert_eq!(column(&server.owner.get("/teams?project=site").ok(), "state"), ["queued"]);
}

#[test]
fn adding_a_project_never_replaces_another() {
    let server = start_server();
    let add =
        |repository| server.owner.post("/projects", json!({"name": "a", "repository": repository}));
    add("/srv/one").created();
    add("/srv/two").refused(409, "conflict");
    assert!(
        !add("https://user:hunter2@forge.example/a").refused(422, "invalid").contains("hunter2")
    );
    assert_eq!(column(&server.owner.get("/projects").ok(), "repository"), ["/srv/one"]);
}

#[test]
fn three_like_approvals_offer_a_rule_that_reaches_the_live_team() {
    let server = start_server().with_project(json!({"repository": "/srv/site"}));
    let lead = server.team(json!({"project": "site", "engine": "external"}));
    for name in ["parser", "lexer", "printer"] {
        assert_eq!(server.owner.get("/offers").ok(), json!({"items": []}));
        server.owner.answer(&lead.ask(&format!("cargo test {name}")), "allow").ok();
    }
    let offer = json!({"project": "site", "rule": "Bash(cargo test:*)"});
    assert_eq!(server.owner.get("/offers").ok(), json!({"items": [offer]}));

    server.owner.post("/offers/accept", offer).ok();
    assert_eq!(lead.bash("next", "cargo test docs")["verdict"], "allow");
    assert_eq!(server.owner.get("/offers").ok(), json!({"items": []}));
}

#[test]
fn an_idle_project_is_removed_and_its_past_team_keeps_its_rules() {
    let server = start_server();
    let rules = json!({"deny": ["Bash(make:*)"]});
    let project = json!({"name": "site", "repository": "/srv/site", "rules": rules});
    server.owner.post("/projects", project).created();
    let team = json!({"brief": "Work", "project": "site", "engine": "external"});
    let lead = server.team(team.clone());
    let remove = || server.owner.send("DELETE", "/projects/site", json!({}));
    assert!(remove().refused(409, "in_use").contains("live teams"));
    lead.post("finish", json!({"outcome": "out_of_budget"})).ok();
    let later = json!({"name": "later", "brief": "Work", "project": "site", "when": {"at": "+2d"}});
    server.owner.post("/assignments", later).created();
    assert!(remove().refused(409, "in_use").contains("the assignment later"));
    server.owner.post("/assignments/later/close", json!({})).ok();

    remove().ok();
    remove().refused(404, "not_found");
    server.owner.post("/teams", team).refused(404, "not_found");
    lead.via(&server.owner).post("resume", json!({"cost": "1"})).ok();
    assert_eq!(lead.bash("again", "make")["verdict"], "deny");
}
