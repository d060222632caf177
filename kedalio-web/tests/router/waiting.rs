//! Today and the report show all that needs the owner, and say whose it is.
#![allow(clippy::unwrap_used, reason = "a failure in a helper should fail its test")]

use std::time::Duration;

use kedalio_api::Ending;
use kedalio_core::{Call, RequestId, RequestState, RunId, ToolCall};
use serde_json::{Value, json};

use crate::app::{App, from_json};

pub(crate) async fn start(app: &App, brief: &str) -> RunId {
    let new = from_json(json!({"brief": brief, "project": "site", "engine": "external"}));
    app.service.teams().start(&app.owner, new).await.unwrap().lead.id
}

pub(crate) async fn child(app: &App, parent: &RunId) -> RunId {
    let new = from_json(json!({"brief": "Help", "budget": {"cost": "2"}}));
    app.service.runs().start_child(&app.owner, parent, new).await.unwrap().id
}

pub(crate) async fn spend(app: &App, run: &RunId, cost: &str) {
    let spend = from_json(json!({"id": cost, "cost": cost}));
    app.service.runs().spend(&app.owner, run, spend).await.unwrap();
}

async fn finish(app: &App, run: &RunId, ending: Value) {
    app.service.runs().finish(&app.owner, run, from_json(ending)).await.unwrap();
}

async fn ask(app: &App, run: &RunId, command: &str) -> RequestId {
    let call = ToolCall::new(command, Call::bash(command));
    app.service.runs().call(&app.owner, run, call).await.unwrap().request.unwrap()
}

/// The part of a page from the element with this id to the next closing `tag`.
pub(crate) async fn part(app: &App, path: &str, id: &str, tag: &str) -> String {
    let page = app.get(path).await.into_body();
    let (_, rest) =
        page.split_once(&format!("id=\"{id}\"")).unwrap_or_else(|| panic!("{id}: {page}"));
    rest.split(&format!("</{tag}>")).next().unwrap().to_owned()
}

#[track_caller]
pub(crate) fn assert_has(html: &str, texts: &[&str]) {
    for text in texts {
        assert!(html.contains(text), "{text:?} is not in {html}");
    }
}

async fn waiting(app: &App) -> String {
    part(app, "/", "waiting", "section").await
}

#[tokio::test]
async fn a_team_that_ran_out_or_failed_waits_until_it_is_resumed_or_dismissed() {
    let app = App::new("en").await;
    let (broke, failed) = (start(&app, "Translate").await, start(&app, "Migrate").await);
    spend(&app, &broke, "10").await;
    finish(&app, &failed, json!({"outcome": "failed"})).await;
    for _ in 0..8 {
        finish(&app, &start(&app, "Routine").await, json!({})).await;
    }
    let shown = waiting(&app).await;
    assert_has(&shown, &["count\">2<", "Translate", "The money ran out", "It could not go on"]);
    assert!(!shown.contains("Routine"));

    app.post(&format!("/runs/{broke}/fund"), &[("cost", "1"), ("resume", "on")]).await;
    assert_has(&waiting(&app).await, &["count\">1<", "Migrate"]);
    app.post("/dismiss", &[("team", failed.team().as_str())]).await;
    assert_has(&waiting(&app).await, &["Nothing waits for you"]);

    // New trouble brings a dismissed team back.
    app.post("/dismiss", &[("team", broke.team().as_str())]).await;
    spend(&app, &broke, "1").await;
    assert_has(&waiting(&app).await, &["count\">1<", "Translate"]);
}

#[tokio::test]
async fn a_child_that_ran_out_does_not_hide_under_a_team_that_is_done() {
    let app = App::new("en").await;
    let lead = start(&app, "Port it").await;
    let (broke, failed) = (child(&app, &lead).await, child(&app, &lead).await);
    spend(&app, &broke, "2").await;
    finish(&app, &failed, json!({"outcome": "failed"})).await;
    assert_has(&waiting(&app).await, &["Nothing waits for you"]);

    finish(&app, &lead, json!({})).await;
    let shown = waiting(&app).await;
    assert_has(&shown, &["count\">1<", "Agent 2</a>: The money ran out"]);
    assert!(!shown.contains("Agent 3"), "the lead has had its say on that one");
    assert_has(app.get(&format!("/teams/{}", lead.team())).await.body(), &["1 agent unfinished"]);
    assert_has(app.get("/report/so-far").await.body(), &["Some of its work needs you"]);
}

#[tokio::test]
async fn a_stopped_team_needs_nobody_and_has_no_summary_while_a_child_works_again() {
    let app = App::new("en").await;
    let lead = start(&app, "Port it").await;
    let broke = child(&app, &lead).await;
    spend(&app, &broke, "2").await;
    let stop: Ending = from_json(json!({"summary": "Enough for tonight"}));
    app.service.runs().stop(&app.owner, &lead, stop).await.unwrap();
    assert_has(&waiting(&app).await, &["Nothing waits for you"]);
    let pages = [format!("/teams/{}", lead.team()), "/report/so-far".to_owned()];
    for path in &pages {
        assert_has(app.get(path).await.body(), &["Enough for tonight"]);
    }
    app.post(&format!("/runs/{broke}/fund"), &[("cost", "1"), ("resume", "on")]).await;
    for path in &pages {
        let page = app.get(path).await.into_body();
        assert!(page.contains("Working") && !page.contains("Enough for tonight"), "{page}");
    }
}

#[tokio::test]
async fn a_new_rule_offers_to_allow_the_waiting_calls_that_it_covers_and_no_others() {
    let app = App::new("en").await;
    let lead = start(&app, "Ship").await;
    let mut last = String::new();
    for file in ["a", "b", "c"] {
        last = format!("/requests/{}", ask(&app, &lead, &format!("pnpm lint {file}")).await);
        app.post(&last, &[("answer", "allow")]).await;
    }
    let (fourth, other) = (ask(&app, &lead, "pnpm lint d").await, ask(&app, &lead, "make").await);
    assert!(!app.get(&last).await.body().contains("id=\"covered\""));
    app.post(&format!("{last}/rule"), &[("project", "site"), ("rule", "Bash(pnpm lint:*)")]).await;

    let offer = part(&app, &last, "covered", "form").await;
    assert_has(&offer, &["pnpm lint d", "Allow it too"]);
    assert!(!offer.contains(&other.to_string()), "{offer}");
    let card = part(&app, "/", &format!("request-{fourth}"), "article").await;
    assert_has(&card, &["A rule now covers this call"]);

    let ids = [fourth.to_string(), other.to_string()];
    app.post(&format!("{last}/covered"), &[("request", &ids[0]), ("request", &ids[1])]).await;
    for (id, state) in [(fourth, RequestState::Allowed), (other, RequestState::Pending)] {
        let request = app.service.requests().get(&app.owner, &id, Duration::ZERO).await.unwrap();
        assert_eq!(request.state, state);
    }
}

#[tokio::test]
async fn a_requests_row_names_its_project_its_team_and_its_command() {
    let app = App::new("en").await;
    let lead = start(&app, "Ship the site").await;
    for number in 1..9 {
        ask(&app, &lead, &format!("make part{number}")).await;
    }
    let ninth = ask(&app, &lead, "make rest").await;
    for path in ["/", "/report/so-far"] {
        let row = part(&app, path, &format!("request-{ninth}"), "li").await;
        assert_has(&row, &[">site<", "Ship the site", "make rest"]);
    }
}
