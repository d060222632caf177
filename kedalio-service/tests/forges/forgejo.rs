//! Forgejo, where its source and documentation differ from Gitea's.

use kedalio_api::PullState;
use serde_json::json;

use crate::support::{Installation, Scripted, TIP, TOKEN, advertise, body, fails, pull, reply};

fn lacks(scope: &str) -> axum::response::Response {
    let message = format!("token does not have at least one of required scope(s): [{scope}]");
    reply(403, &[], json!({"message": message}))
}

#[tokio::test]
async fn without_read_user_the_search_lists_what_the_token_can_push_to() {
    let found = |name, push| json!({"ok": true, "data": [{"full_name": name, "permissions": {"push": push}}]});
    let forge = Scripted::start(move |heard, _| match heard.line.as_str() {
        "GET /api/v1/repos/search?limit=50&page=1" => {
            reply(200, &[("x-total-count", "2")], found("stranger/a", false))
        }
        "GET /api/v1/repos/search?limit=50&page=2" => {
            reply(200, &[("x-total-count", "2")], found("team/site", true))
        }
        _ if heard.is_git() => advertise(&["dev"]),
        _ => lacks("read:user"),
    })
    .await;
    let it = Installation::on("forgejo", &forge.url).await;
    let listed = it.service.forges().repositories(&it.owner, "home").await.unwrap();
    assert_eq!(listed.iter().map(|it| &it.name).collect::<Vec<_>>(), ["team/site"]);
}

#[tokio::test]
async fn a_missing_scope_is_named_and_an_echoed_token_is_not() {
    let forge = Scripted::start(|heard, _| match heard.line.as_str() {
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
    let it = Installation::on("forgejo", &forge.url).await;
    let comment =
        it.service.forges().comment(&it.owner, "site", 7, body(json!({"body": "Hm"}))).await;
    fails(
        comment,
        "forge",
        "permission write:issue; add it on the forge, and save the token again",
    );
    fails(it.start_team().await, "forge", "needs the permission write:repository");
    fails(it.service.forges().branches(&it.owner, "site").await, "forge_refused", "[sha: [token]]");
}

#[tokio::test]
async fn a_merge_waits_for_the_forges_own_check() {
    let forge = Scripted::start(|heard, earlier| {
        let mut shown = pull(7, "topic", 1);
        match (heard.line.ends_with("/merge"), earlier) {
            _ if heard.is_git() => return advertise(&["dev"]),
            (true, 2) => return reply(405, &[], json!({"message": "Please try again later"})),
            (true, _) => return reply(200, &[], json!(null)),
            (false, 3) => shown["mergeable"] = json!(false),
            (false, 1) => {}
            (false, _) => shown["merged_at"] = json!("2027-01-01T00:00:00Z"),
        }
        reply(200, &[], shown)
    })
    .await;
    let it = Installation::on("forgejo", &forge.url).await;
    let merged =
        it.service.forges().merge(&it.owner, "site", 7, body(json!({"commit": TIP}))).await;
    assert_eq!(merged.unwrap().state, PullState::Merged);
    assert_eq!(forge.api_calls()[3].body, json!({"Do": "merge", "head_commit_id": TIP}));
}
