//! An error or an old link leaves the owner a way on, inside the app.

use std::future::pending;
use std::time::Duration;

use axum::Router;
use axum::http::header::{LOCATION, REFERER};
use axum::http::{Request, StatusCode};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::app::{App, from_json, hidden, shows};

async fn serve(router: Router) -> String {
    let socket = TcpListener::bind("127.0.0.1:0").await.expect("a port is free");
    let url = format!("http://{}", socket.local_addr().expect("it is bound"));
    tokio::spawn(axum::serve(socket, router).into_future());
    url
}

/// An app with the project `remote` on the forge `home`, which has no repository until it is frozen.
async fn app_with_forge() -> (App, watch::Sender<bool>) {
    let (freezer, is_frozen) = watch::channel(false);
    let answer = async move || {
        if *is_frozen.borrow() { pending().await } else { StatusCode::NOT_FOUND }
    };
    let (app, url) = (App::new("en").await, serve(Router::new().fallback(answer)).await);
    let forge = json!({"name": "home", "kind": "gitea", "url": url, "token": "dummy"});
    app.service.forges().save(&app.owner, from_json(forge)).await.expect("the forge is valid");
    let project = json!({"name": "remote", "repository": format!("{url}/team/site")});
    app.service.projects().add(&app.owner, from_json(project)).await.expect("the project is valid");
    (app, freezer)
}

#[tokio::test]
async fn saving_a_rule_does_not_wait_for_the_forge() {
    let ((app, freezer), path) = (app_with_forge().await, "/projects/remote/rules");
    freezer.send(true).unwrap();
    let seen = hidden(&app.get(path).await, "seen");
    let fields = [("seen", seen.as_str()), ("rules.deny", "Bash(rm:*)")];
    shows(&timeout(Duration::from_secs(25), app.post(path, &fields)).await.unwrap(), 303, &[]);
}

#[tokio::test]
async fn a_forge_or_an_account_in_use_stays_listed_with_a_link_to_its_project() {
    let (app, _freezer) = app_with_forge().await;
    let account = json!({"name": "work", "engine": "claude-code", "key": "dummy"});
    app.service.accounts().save(&app.owner, from_json(account)).await.unwrap();
    let change = from_json(json!({"name": "remote", "accounts": ["work"]}));
    app.service.projects().change(&app.owner, change).await.unwrap();
    for path in ["/system/forges/home/remove", "/system/accounts/work/remove"] {
        shows(
            &app.post(path, &[]).await,
            409,
            &["href=\"/projects/remote/settings\"", "New forge"],
        );
    }
}

#[tokio::test]
async fn a_post_that_fails_or_finds_no_session_leads_back_to_its_page() {
    let app = App::new("en").await;
    let post = |from| Request::post("/system/prices/none/remove").header(REFERER, from);
    let from = "http://localhost/system/prices?a=b";
    let failed = app.send(app.signed_in(post(from)), String::new()).await;
    shows(&failed, 404, &["href=\"/system/prices?a=b\">Go back"]);
    for (from, next) in
        [(from, "%2Fsystem%2Fprices%3Fa%3Db"), ("http://localhost//a.example", "%2F")]
    {
        let signed_out = app.send(post(from), String::new()).await;
        assert_eq!(signed_out.headers()[LOCATION], format!("/login?next={next}"));
    }
}

#[tokio::test]
async fn an_error_links_to_the_form_in_place_of_a_command() {
    for language in ["en", "it"] {
        let app = App::new(language).await;
        let project = json!({"name": "far", "repository": "https://forge.example/team/site"});
        app.service.projects().add(&app.owner, from_json(project)).await.unwrap();
        for (path, form) in
            [("/projects/far/git", "/system/forges/new"), ("/projects/x", "/projects/new")]
        {
            let page = app.get(path).await.into_body();
            assert!(
                page.contains(&format!("href=\"{form}\"")) && !page.contains("`kedalio"),
                "{page}"
            );
        }
    }
}

#[tokio::test]
async fn a_failed_test_notification_leaves_its_channel_marked() {
    let (app, page) = (App::new("en").await, "/system/notifications");
    let url = serve(Router::new().fallback(async || StatusCode::FORBIDDEN)).await + "/night";
    app.post(&format!("{page}/ntfy"), &[("url", &url)]).await;
    assert!(!app.get(page).await.body().contains("Failing"));
    app.post(&format!("{page}/channels/ntfy/test"), &[]).await;
    let reloaded = app.get(page).await;
    shows(&reloaded, 200, &["Failing", "403"]);
    assert!(!reloaded.body().contains("`kedalio"));
}

#[tokio::test]
async fn a_link_to_a_removed_project_or_a_deleted_assignment_says_what_became_of_it() {
    let app = App::new("en").await;
    let (service, owner) = (&app.service, &app.owner);
    let team = from_json(json!({"brief": "Old work", "project": "site", "engine": "external"}));
    let lead = service.teams().start(owner, team).await.unwrap().lead.id;
    shows(&app.post(&format!("/runs/{lead}/stop"), &[]).await, 303, &[]);
    shows(&app.post("/projects/site/remove", &[]).await, 303, &[]);
    shows(&app.get("/projects/site/teams").await, 200, &["was removed", "Old work"]);
    assert_eq!(
        app.get("/projects/site/assignments").await.headers()[LOCATION],
        "/projects/site/teams"
    );
    shows(&app.get("/assignments/nightly").await, 404, &["It was deleted", "href=\"/teams\""]);
}
