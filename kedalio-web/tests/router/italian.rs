//! The Italian app shows the lower crates' refusals, lint findings and reasons in Italian.

use axum::http::Response;
use kedalio_core::{Call, ToolCall};
use serde_json::json;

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
