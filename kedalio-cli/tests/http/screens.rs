//! What the app's screens send and keep, where no browser is needed to see it.
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

use axum::http::StatusCode;
use serde_json::json;

use crate::listener::Listener;
use crate::support::Server;

#[test]
fn a_remove_button_opens_its_own_form_however_alike_the_names_are() {
    let server = Server::start();
    let names = ["work-key", "work.key", "work_key"];
    for name in names {
        server
            .owner
            .post("/accounts", json!({"name": name, "engine": "codex", "key": "dummy"}))
            .ok();
    }
    let page = server.person().get("/system/keys").text;
    for name in names {
        let after = |text: &str, mark: &str| text.split_once(mark).unwrap().1.to_owned();
        let target = after(&after(&page, &format!(">{name}<")), "popovertarget=\"");
        // As a browser does, this takes the first element with the id.
        let opened = after(&page, &format!(" id=\"{}\"", target.split('"').next().unwrap()));
        assert!(
            after(&opened, "action=\"").starts_with(&format!("/system/accounts/{name}/remove"))
        );
    }
}

#[test]
fn saving_a_projects_settings_changes_only_what_was_edited() {
    let server = Server::start();
    let repository = server.repository("dev");
    let project = json!({
        "name": "site", "repository": repository, "protected": ["dev", "a,b"],
        "accounts": ["lead", "second", "last"], "models": ["my model"],
    });
    let mut expected = server.owner.post("/projects", project).created();
    let mut person = server.person();
    let shown = person.get("/projects/site/settings");
    let fields = [
        ("seen", shown.between("name=\"seen\" value=\"", '"')),
        ("repository", &repository),
        ("base_branch", "dev"),
        ("protected", "dev, a,b"),
        ("engine", "claude-code"),
        ("account", "lead"),
        ("other_accounts", "added"),
        ("other_accounts", "last"),
        ("other_accounts", "second"),
        ("models", "my model"),
        ("data_class", "internal"),
    ];
    person.post("/projects/site/settings", &fields).leads_to();
    expected["accounts"] = json!(["lead", "second", "last", "added"]);
    assert_eq!(server.owner.get("/projects/site").ok(), expected);
}

#[test]
fn what_was_typed_for_a_forge_that_is_down_is_kept() {
    let forge = Listener::start(|_| (StatusCode::BAD_GATEWAY, String::new()));
    let server = Server::start();
    let saved = json!({"name": "home", "kind": "gitea", "url": forge.url, "token": "dummy"});
    assert!(server.owner.post("/forges", saved).status < 300);
    let project = json!({"name": "site", "repository": format!("{}/team/site", forge.url)});
    server.owner.post("/projects", project).created();
    let mut person = server.person();
    for path in ["/projects/site/git/pulls/1", "/projects/site/git/branch?name=fix"] {
        let shown = person.post(path, &[("title", "Fix it"), ("body", "A long review")]);
        shown.says(422, "is not answering").says(422, "A long review</textarea>");
    }
}

#[test]
fn an_optional_secret_is_asked_for_again_when_its_form_is_refused() {
    let server = Server::start();
    let fields = [("url", "ntfy.example/night"), ("token", "hunter2")];
    let shown = server.person().post("/system/notifications/ntfy", &fields);
    assert!(!shown.says(422, "Type the secret again").text.contains("hunter2"));
}

#[test]
fn a_link_chooses_a_new_teams_project_and_writes_none_of_its_brief() {
    let server = Server::start();
    server.owner.post("/projects", json!({"name": "site", "repository": "/srv/site"})).created();
    let shown = server.person().get("/teams/new?project=site&brief=Planted");
    assert!(!shown.says(200, "value=\"site\" selected").text.contains("Planted"));
}

#[test]
fn a_team_links_to_its_project_even_if_that_is_called_new() {
    let server = Server::start();
    let project = json!({"name": "new", "repository": "/srv/site", "engine": "external"});
    server.owner.post("/projects", project).created();
    let (lead, mut person) = (server.team(json!({"project": "new"})), server.person());
    let team = person.get(&format!("/teams/{}", lead.view()["team"].as_str().unwrap()));
    person
        .get(&format!("/projects/{}", team.between("href=\"/projects/", '"')))
        .says(200, "/srv/site");
}
