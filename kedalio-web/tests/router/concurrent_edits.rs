//! Saving the rules or the settings keeps an edit that another client makes at the same time.

use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use axum::http::StatusCode;
use futures_util::future::poll_fn;
use kedalio_api::Project;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::app::{App, from_json};

/// Posts the form at `path` again and again, each time pausing it one step later to apply `edit`.
/// Returns the project after each post that was saved.
async fn interleave(path: &str, fields: &[(&str, &str)], edit: Value) -> Vec<Project> {
    let (mut saved, mut steps) = (Vec::new(), 0);
    loop {
        steps += 1;
        let app = App::new("en").await;
        let form = app.get(path).await.into_body();
        let seen =
            form.split("name=\"seen\" value=\"").nth(1).and_then(|rest| rest.split('"').next());
        let repository = app.folder.path().to_string_lossy();
        let shown = [("seen", seen.expect("the form has a digest")), ("repository", &repository)];
        let fields = [fields, &shown].concat();

        let (mut post, mut steps_left) = (pin!(app.post(path, &fields)), steps);
        let is_finished = poll_fn(|context| {
            steps_left -= 1;
            match post.as_mut().poll(context) {
                Poll::Pending if steps_left > 0 => Poll::Pending,
                poll => Poll::Ready(poll.is_ready()),
            }
        });
        if is_finished.await {
            if !saved.is_empty() {
                return saved;
            }
            // The number of steps varies with load, and no post has been both paused and saved.
            steps = 0;
            continue;
        }
        // If the paused post has the store's lock, the edit can only finish after it.
        let mut edit = pin!(app.service.projects().change(&app.owner, from_json(edit.clone())));
        let (response, edited) = match timeout(Duration::from_millis(50), &mut edit).await {
            Ok(edited) => (post.await, edited),
            Err(_) => tokio::join!(post, edit),
        };
        edited.expect("the edit is valid");
        if response.status() == StatusCode::SEE_OTHER {
            saved.push(app.service.projects().get(&app.owner, "site").await.expect("it exists"));
        } else {
            assert!(response.body().contains("changed elsewhere"), "{}", response.body());
        }
    }
}

#[tokio::test]
async fn saving_the_rules_keeps_a_rule_that_is_added_meanwhile() {
    let edit = json!({"name": "site", "delegation_edit": {"add": {"deny": ["Bash(curl:*)"]}}});
    let fields = [("delegation.deny", "Bash(wget:*)")];
    for project in interleave("/projects/site/rules", &fields, edit).await {
        let deny = json!(project.delegation)["deny"].to_string();
        assert!(deny.contains("curl") && deny.contains("wget"), "{deny}");
    }
}

#[tokio::test]
async fn saving_the_settings_keeps_another_setting_that_is_changed_meanwhile() {
    let edit = json!({"name": "site", "data_class": "confidential"});
    let fields = [
        ("base_branch", "dev"),
        ("protected", "dev"),
        ("engine", "claude-code"),
        ("data_class", "internal"),
        ("models", "opus"),
    ];
    for project in interleave("/projects/site/settings", &fields, edit).await {
        assert_eq!(project.data_class.to_string(), "confidential");
        assert_eq!(project.models, ["opus"]);
    }
}
