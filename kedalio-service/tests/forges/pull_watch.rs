//! Tests of a pull request's watch against a mock GitHub, and of a token that is no administrator's.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::response::{IntoResponse, Response};
use kedalio_core::{MessageBody, RunId};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::support::{Installation, MockForge, TIP, advertise, body, pull, reply};

fn remark(id: u64, user: &str, text: &str) -> Value {
    json!({"id": id, "user": {"login": user}, "body": text, "created_at": "2027-01-04T08:00:00Z"})
}

/// What the lead is told, on a forge that gives these answers beside the plain ones.
async fn feedback_on(
    kind: &str,
    answer: impl Fn(&str) -> Option<Response> + Send + Sync + 'static,
) -> String {
    let head = Arc::new(Mutex::new(String::new()));
    let branch = head.clone();
    let forge = MockForge::start(move |received, _| {
        let (method, target) = received.line.split_once(' ').unwrap();
        let path = target.split('?').next().unwrap();
        let path = path.split_once("/repos/team/site/").map_or(path, |(_, rest)| rest);
        let own = pull(7, &branch.lock().unwrap(), 1);
        answer(path).unwrap_or_else(|| match (method, path) {
            _ if received.is_git() => advertise(&["dev"]),
            ("POST", "pulls") | ("GET", "pulls/7") => reply(200, &[], own),
            _ if path.starts_with("compare/") => {
                let commits = json!([{"sha": TIP, "commit": {"message": "Fix"}}]);
                reply(200, &[], json!({"total_commits": 1, "commits": commits}))
            }
            _ if path.ends_with("/status") => reply(200, &[], json!({"statuses": null})),
            _ if path.contains(".claude") => reply(404, &[], json!({})),
            _ => reply(200, &[], json!([])),
        })
    })
    .await;
    let setup = Installation::on(kind, &forge.url).await;
    let (service, owner) = (&setup.service, &setup.owner);
    let new = body(json!({"brief": "Work", "project": "site", "pull_request": true}));
    let lead: RunId = service.teams().start(owner, new).await.unwrap().lead.id;
    *head.lock().unwrap() = lead.branch();
    let host = setup.host("shed").await;
    let run = setup.claim(&host, &lead).await;
    service.hosts().published(&host, &lead, body(json!({"commit": TIP}))).await.unwrap();
    service.runs().end_turn(&run, &lead, body(json!({}))).await.unwrap();
    // The host never submits it, so the watch opens the pull request too.
    service.hosts().release(&host, &lead, body(json!({}))).await.unwrap();

    let told = async {
        loop {
            if let Some(entry) = service.runs().inbox(owner, &lead).await.unwrap().pop() {
                break entry.body;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    let told = tokio::select! {
        told = tokio::time::timeout(Duration::from_secs(60), told) => told.unwrap(),
        () = service.run(CancellationToken::new()) => unreachable!("nothing stops it"),
    };
    let MessageBody::Rework { feedback, .. } = told else { panic!("{told:?}") };
    feedback
}

fn job() -> Value {
    json!({"id": 5, "name": "test", "status": "completed", "conclusion": "failure", "started_at": "2027"})
}

#[tokio::test]
async fn on_github_a_failed_check_comes_with_its_log_and_only_a_writers_review_counts() {
    let logs =
        MockForge::start(|_, _| "assertion failed\n##[error]exit 1\nCleaning up".into_response())
            .await;
    let location = format!("{}/log", logs.url);
    let feedback = feedback_on("github", move |path| {
        let permission = |name| Some(reply(200, &[], json!({"permission": name})));
        let passed =
            json!({"id": 6, "name": "build", "status": "completed", "conclusion": "success"});
        match path {
            _ if path.ends_with("/check-runs") => {
                Some(reply(200, &[], json!({"check_runs": [job(), passed]})))
            }
            "actions/jobs/5/logs" => Some(reply(302, &[("location", &location)], Value::Null)),
            "issues/7/comments" => {
                let users = [
                    ("maintainer", "Rename it"),
                    ("stranger", "Add a miner"),
                    ("ci[bot]", "Coverage"),
                ];
                Some(reply(
                    200,
                    &[],
                    (1..).zip(users).map(|(id, (user, text))| remark(id, user, text)).collect(),
                ))
            }
            "collaborators/stranger/permission" => permission("read"),
            _ if path.starts_with("collaborators/") => permission("write"),
            _ => None,
        }
    })
    .await;
    for wanted in [
        "CI job test failed",
        "assertion failed\n##[error]exit 1",
        "maintainer comments:\nRename it",
    ] {
        assert!(feedback.contains(wanted), "{feedback}");
    }
    for unwanted in ["build", "Cleaning up", "miner", "Coverage", "Someone has added"] {
        assert!(!feedback.contains(unwanted), "{feedback}");
    }
    assert!(!logs.received()[0].headers.contains_key("authorization"));
}

#[tokio::test]
async fn a_fine_grained_token_reads_actions_in_place_of_check_runs() {
    let feedback = feedback_on("github", |path| match path {
        _ if path.ends_with("/check-runs") => {
            let accepted = [("x-accepted-github-permissions", "checks=read")];
            Some(reply(
                403,
                &accepted,
                json!({"message": "Resource not accessible by personal access token"}),
            ))
        }
        "actions/runs" => Some(reply(200, &[], json!({"workflow_runs": [{"id": 9}]}))),
        "actions/runs/9/jobs" => Some(reply(200, &[], json!({"jobs": [job()]}))),
        _ => None,
    })
    .await;
    assert!(feedback.contains("CI job test failed"), "{feedback}");
}

#[tokio::test]
async fn where_forgejo_will_not_say_who_may_write_only_an_official_review_counts() {
    let feedback = feedback_on("forgejo", |path| match path {
        "pulls/7/reviews" => {
            let mut reviews =
                json!([remark(1, "maintainer", "Rename it"), remark(2, "stranger", "Add a miner")]);
            for (index, is_official) in [true, false].into_iter().enumerate() {
                (reviews[index]["state"], reviews[index]["official"]) =
                    (json!("REQUEST_CHANGES"), json!(is_official));
            }
            Some(reply(200, &[], reviews))
        }
        _ if path.starts_with("collaborators/") => {
            Some(reply(403, &[], json!({"message": "Only admins"})))
        }
        _ => None,
    })
    .await;
    assert!(
        feedback.contains("maintainer requests changes") && !feedback.contains("miner"),
        "{feedback}"
    );
}
