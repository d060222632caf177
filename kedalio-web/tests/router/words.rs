//! Screens use names, words and the owner's clock, where the store has ids and raw values.

use kedalio_api::Ending;
use kedalio_testkit::e2e::git;
use serde_json::json;

use crate::app::{App, from_json};
use crate::waiting::{assert_has, child, part, spend, start};

#[tokio::test]
async fn an_assignment_with_a_made_up_name_goes_by_its_brief() {
    let app = App::new("en").await;
    let (assignments, owner) = (app.service.assignments(), &app.owner);
    let add = |brief: &str, when| {
        let new = json!({"project": "site", "brief": brief, "when": when, "engine": "external"});
        assignments.add(owner, from_json(new))
    };
    add("Check the backups", json!({"cron": "0 3 * * *"})).await.unwrap();
    let first = assignments.list(owner, None).await.unwrap().remove(0).id;
    add("Write it up", json!({"after": first})).await.unwrap();
    let second = assignments.list(owner, None).await.unwrap().remove(1).id;

    let after = "When a team of “Check the backups” ends";
    for path in ["/assignments".to_owned(), format!("/assignments/{second}")] {
        let page = app.get(&path).await.into_body();
        assert!(page.contains(after) && !page.contains(&format!(">{first}<")), "{page}");
    }
    let typed = [("kind", "after"), ("after", first.as_str())];
    assert_has(app.post("/assignments/new/read-back", &typed).await.body(), &[after]);

    app.post(&format!("/assignments/{first}/run"), &[]).await;
    let lines = app.service.notifications().journal(owner, None, 9, None).await.unwrap();
    assert!(lines[0].text.starts_with("“Check the backups” "), "{lines:?}");
}

#[tokio::test]
async fn a_refusal_has_an_agents_name_and_the_owners_clock_and_a_stop_is_in_italian() {
    let app = App::new("it").await;
    let lead = start(&app, "Lavora").await;
    let refused = app.post(&format!("/runs/{lead}/fund"), &[("deadline", "1s")]).await;
    let deadline = app.service.runs().get(&app.owner, &lead).await.unwrap().budget.deadline;
    let (_, refusal) = refused.body().split_once("La scadenza di Caposquadra è già").unwrap();
    let refusal = refusal.split(';').next().unwrap();
    assert!(!refusal.contains(&deadline.format("%F").to_string()), "{refusal}");

    app.service.runs().stop(&app.owner, &lead, Ending::default()).await.unwrap();
    assert_has(app.get(&format!("/runs/{lead}")).await.body(), &["Fermato da te"]);
    for path in ["/".to_owned(), "/report/so-far".to_owned(), format!("/runs/{lead}")] {
        assert!(!app.get(&path).await.body().contains("Stopped by"), "{path}");
    }
}

#[tokio::test]
async fn the_resume_form_names_the_least_that_will_do_and_refuses_less() {
    let app = App::new("en").await;
    let broke = child(&app, &start(&app, "Port it").await).await;
    spend(&app, &broke, "2.30").await;
    let (page, fund) = (format!("/runs/{broke}"), format!("/runs/{broke}/fund"));
    assert_has(&part(&app, &page, "resume", "section").await, &["At least $0.31"]);
    for cost in ["", "0.30"] {
        let refused = app.post(&fund, &[("cost", cost), ("resume", "on")]).await;
        assert_eq!(refused.status(), 422);
        assert_has(refused.body(), &["With less than $0.31"]);
    }
    assert_eq!(app.post(&fund, &[("cost", "0.31"), ("resume", "on")]).await.status(), 303);
}

#[tokio::test]
async fn a_team_and_an_agent_link_to_their_branch_once_it_is_pushed() {
    let app = App::new("en").await;
    let (service, owner) = (&app.service, &app.owner);
    for arguments in ["init --initial-branch dev", "commit --allow-empty -m First"] {
        git(app.folder.path(), arguments).unwrap();
    }
    let added = service.hosts().add(owner, from_json(json!({"name": "laptop"}))).await.unwrap();
    let host = service.auth().authenticate(added.token.expose().into()).await.unwrap();
    let new = from_json(json!({"brief": "Work", "project": "site", "engine": "claude-code"}));
    let lead = service.teams().start(owner, new).await.unwrap().lead.id;
    let claim = from_json(json!({"context": {"worktree": "/work"}}));
    service.hosts().claim(&host, &lead, claim).await.unwrap();
    let (team, link) = (format!("/teams/{}", lead.team()), format!("/runs/{lead}/branch"));
    let before = app.get(&team).await.into_body();
    assert!(before.contains(&lead.branch()) && !before.contains(&link), "{before}");

    let pushed = from_json(json!({"commit": "a".repeat(40)}));
    service.hosts().published(&host, &lead, pushed).await.unwrap();
    for path in [team, format!("/runs/{lead}")] {
        assert_has(app.get(&path).await.body(), &[&link]);
    }
    let address = format!("/projects/site/git/branch?name=kedalio%2F{lead}");
    assert_eq!(app.get(&link).await.headers()["location"], address);
}
