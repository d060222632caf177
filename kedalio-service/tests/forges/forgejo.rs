//! Tests against a mock Forgejo, where its source and documentation differ from Gitea's.

use kedalio_api::PullState;
use serde_json::json;

use crate::support::{Installation, MockForge, TIP, TOKEN, advertise, body, fails, pull, reply};

fn lacks(scope: &str) -> axum::response::Response {
    let message = format!("token does not have at least one of required scope(s): [{scope}]");
    reply(403, &[], json!({"message": message}))
}

#[tokio::test]
async fn without_read_user_the_search_lists_what_the_token_can_push_to() {
    let found = |name, push| json!({"ok": true, "data": [{"full_name": name, "permissions": {"push": push}}]});
    let forge = MockForge::start(move |received, _| match received.line.as_str() {
        "GET /api/v1/repos/search?limit=50&page=1" => {
            reply(200, &[("x-total-count", "2")], found("stranger/a", false))
        }
        "GET /api/v1/repos/search?limit=50&page=2" => {
            reply(200, &[("x-total-count", "2")], found("team/site", true))
        }
        _ if received.is_git() => advertise(&["dev"]),
        _ => lacks("read:user"),
    })
    .await;
    let setup = Installation::on("forgejo", &forge.url).await;
    let listed = setup.service.forges().repositories(&setup.owner, "home").await.unwrap();
    assert_eq!(listed.iter().map(|repository| &repository.name).collect::<Vec<_>>(), ["team/site"]);
}

#[tokio::test]
async fn a_missing_scope_is_named_and_an_echoed_token_is_not() {
    let forge = MockForge::start(|received, _| match received.line.as_str() {
        "GET /api/v1/repos/team/site/pulls/7" => reply(200, &[], pull(7, "topic", 1)),
        "POST /api/v1/repos/team/site/issues/7/comments" => lacks("write:issue"),
        line if line.ends_with("git-upload-pack") => advertise(&["dev"]),
        line if line.ends_with("git-receive-pack") => reply(403, &[], json!(null)),
        _ => reply(
            400,
            &[],
            json!({"message": format!("access token does not exist [sha: {TOKEN}]")}),
        ),
    })
    .await;
    let setup = Installation::on("forgejo", &forge.url).await;
    let comment =
        setup.service.forges().comment(&setup.owner, "site", 7, body(json!({"body": "Hm"}))).await;
    fails(
        comment,
        "forge",
        "permission write:issue; add it on the forge, and save the token again",
    );
    fails(setup.start_team().await, "forge", "needs the permission write:repository");
    fails(
        setup.service.forges().branches(&setup.owner, "site").await,
        "forge_refused",
        "[sha: [token]]",
    );
}

#[tokio::test]
async fn a_merge_waits_for_the_forges_own_check() {
    let forge = MockForge::start(|received, earlier| {
        let mut shown = pull(7, "topic", 1);
        match (received.line.ends_with("/merge"), earlier) {
            _ if received.is_git() => return advertise(&["dev"]),
            (true, 2) => return reply(405, &[], json!({"message": "Please try again later"})),
            (true, _) => return reply(200, &[], json!(null)),
            (false, 3) => shown["mergeable"] = json!(false),
            (false, 1) => {}
            (false, _) => shown["merged_at"] = json!("2027-01-01T00:00:00Z"),
        }
        reply(200, &[], shown)
    })
    .await;
    let setup = Installation::on("forgejo", &forge.url).await;
    let merged =
        setup.service.forges().merge(&setup.owner, "site", 7, body(json!({"commit": TIP}))).await;
    assert_eq!(merged.unwrap().state, PullState::Merged);
    assert_eq!(forge.api_calls()[3].body, json!({"Do": "merge", "head_commit_id": TIP}));
}
