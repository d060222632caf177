//! The Italian app shows the lower crates' refusals, lint findings and reasons in Italian.

use axum::Router;
use axum::http::{Response, StatusCode};
use kedalio_core::{Call, ToolCall};
use kedalio_testkit::e2e::git;
use serde_json::json;
use tokio::net::TcpListener;

use crate::app::{App, from_json};

/// Also checks that no part of the page is marked as English.
#[track_caller]
fn assert_shows(page: Response<String>, italian: &[&str]) {
    let html = page.body();
    for text in italian {
        assert!(html.contains(text), "{text:?} is not in {html}");
    }
    assert!(!html.contains("lang=\"en\""), "{html}");
}

#[tokio::test]
async fn refusals_are_in_italian_on_error_pages_forms_and_fields() {
    let app = App::new("it-IT").await;
    // From the service, as an error page and as a refused form.
    let no_project = ["Non c’è nessun progetto «nowhere»"];
    assert_shows(app.get("/projects/nowhere").await, &no_project);
    let team = [("brief", "Lavora"), ("project", "nowhere")];
    assert_shows(app.post("/teams/new", &team).await, &no_project);

    // From the core, in a preview and under a field.
    let cron = [("kind", "cron"), ("cron", "99 * * * *")];
    assert_shows(app.post("/assignments/new/read-back", &cron).await, &["è fuori intervallo"]);
    assert_shows(app.post("/assignments/new", &cron).await, &["è fuori intervallo"]);

    // From the API's rules, beside the app's own text for a value that is no option.
    let forge = [("name", "home"), ("kind", "cvs"), ("url", "forge"), ("token", "x")];
    let expected = ["L’indirizzo di una forge inizia con https://", "Scegli una delle opzioni."];
    assert_shows(app.post("/system/forges/new", &forge).await, &expected);
}

#[tokio::test]
async fn a_lint_finding_and_a_rule_error_are_in_italian() {
    let app = App::new("it").await;
    let draft = [("delegation.deny", "Bash(git push:*"), ("tool", "Bash"), ("subject", "ls")];
    let editor = app.post("/projects/site/rules/review", &draft).await;
    // Once as the line's finding, and once as why the command cannot be judged.
    assert_eq!(editor.body().matches("non viene mai chiusa").count(), 2, "{}", editor.body());
    assert!(!editor.body().contains("never closed"));
    assert_shows(editor, &["Non si può ancora giudicare:"]);
}

#[tokio::test]
async fn the_reasons_of_serious_requests_are_in_italian() {
    let app = App::new("it").await;
    let new = from_json(json!({"brief": "Lavora", "project": "site", "engine": "external"}));
    let lead = app.service.teams().start(&app.owner, new).await.unwrap().lead.id;
    let cases = [
        ("git push origin dev", "Fa un push sul ramo protetto dev"),
        ("git push --all", "Fa il push di tutti i rami o i tag"),
        ("git push origin $(cat branch)", "Potrebbe fare un push su un ramo protetto"),
        ("claude --dangerously-skip-permissions", "Spegne una sandbox"),
    ];
    for (number, (command, reason)) in cases.into_iter().enumerate() {
        let call = ToolCall::new(number.to_string(), Call::bash(command));
        let ruling = app.service.runs().call(&app.owner, &lead, call).await.unwrap();
        let page = app.get(&format!("/requests/{}", ruling.request.unwrap())).await;
        assert_shows(page, &["Seria", reason]);
    }
}

/// An app with the project `remote`, on a scripted forge of this kind that refuses every call.
async fn app_with_refusing_forge(kind: &str) -> App {
    let socket = TcpListener::bind("127.0.0.1:0").await.expect("a port is free");
    let url = format!("http://{}", socket.local_addr().expect("it is bound"));
    let refuse = async || (StatusCode::UNPROCESSABLE_ENTITY, r#"{"message": "Archived"}"#);
    tokio::spawn(axum::serve(socket, Router::new().fallback(refuse)).into_future());

    let app = App::new("it").await;
    let forge = json!({"name": "casa", "kind": kind, "url": url, "token": "dummy"});
    app.service.forges().save(&app.owner, from_json(forge)).await.expect("the forge is valid");
    let project = json!({"name": "remote", "repository": format!("{url}/team/site")});
    app.service.projects().add(&app.owner, from_json(project)).await.expect("the project is valid");
    app
}

#[tokio::test]
async fn a_forges_refusal_is_in_italian_around_the_forges_own_words() {
    let app = app_with_refusing_forge("gitea").await;
    let refusal = ["a forge casa ha rifiutato: Archived"];
    // In the tab, in the picker of repositories, as an error page, and above a refused form.
    for path in ["/projects/remote/git", "/projects/new", "/projects/remote/git/pulls/1"] {
        assert_shows(app.get(path).await, &refusal);
    }
    assert_shows(app.post("/projects/remote/git/pulls/1", &[("body", "Bene")]).await, &refusal);
}

#[tokio::test]
async fn the_steps_and_warnings_for_setting_up_a_webhook_are_in_italian() {
    let app = app_with_refusing_forge("gitlab").await;
    let fields =
        [("brief", "Lavora"), ("project", "remote"), ("kind", "label"), ("label", "agente")];
    let expected = ["/team/site/-/hooks, aggiungi un webhook", "Solo questa macchina raggiunge"];
    assert_shows(app.post("/assignments/new", &fields).await, &expected);
}

#[tokio::test]
async fn no_page_has_a_common_english_word() {
    let app = App::new("it").await;
    let english = ["the", "and", "of", "is", "to", "for", "with", "not", "your", "this", "has"];
    for path in app.fill_pages("Lavora").await {
        let html = app.get(&path).await.into_body();
        let texts = html.split('<').filter_map(|tag| Some(tag.split_once('>')?.1));
        // The project's folder is no repository, and git says so in its own words.
        for text in texts.filter_map(|text| text.split("fatal: ").next()) {
            let is_english = |word: &str| english.contains(&word.to_lowercase().as_str());
            assert!(!text.split(' ').any(is_english), "{path}: {text}");
        }
    }
}

#[tokio::test]
async fn held_back_work_is_in_italian_and_an_agents_file_name_stays_text() {
    let app = App::new("it").await;
    let (service, owner) = (&app.service, &app.owner);
    for arguments in ["init --initial-branch dev", "commit --allow-empty -m First"] {
        git(app.folder.path(), arguments).unwrap();
    }
    let added = service.hosts().add(owner, from_json(json!({"name": "laptop"}))).await.unwrap();
    let host = service.auth().authenticate(added.token.expose().into()).await.unwrap();
    let new = from_json(json!({"brief": "Lavora", "project": "site", "engine": "claude-code"}));
    let lead = service.teams().start(owner, new).await.unwrap().lead.id;
    let claim = from_json(json!({"context": {"worktree": "/work"}}));
    service.hosts().claim(&host, &lead, claim).await.unwrap();
    let paths = [".claude/<b>"];
    let ruling = service.hosts().decide_edits(&host, &lead, from_json(json!({"paths": paths})));
    let request = ruling.await.unwrap().request.unwrap();
    let obstacles = json!([
        {"kind": "edits_await_answer", "paths": paths, "request": request},
        {"kind": "secret_in_file", "secret": "TOKEN", "path": "config"},
    ]);
    let held =
        json!({"held_back": {"obstacles": obstacles, "tree": "/work", "fetch": "git fetch"}});
    service.hosts().published(&host, &lead, from_json(held)).await.unwrap();

    let shown = ["Lavoro trattenuto", "Modifica .claude/&lt;b&gt;", "segreto TOKEN", "git fetch"];
    assert_shows(app.get(&format!("/runs/{lead}")).await, &shown);
    let asked = [&shown[..], &["chiede il push di modifiche"]].concat();
    for path in
        [format!("/teams/{}", lead.team()), format!("/requests/{request}"), "/report/so-far".into()]
    {
        assert_shows(app.get(&path).await, &asked);
    }
}
