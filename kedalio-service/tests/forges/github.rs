//! Tests against a mock GitHub, written from its REST documentation.

use axum::response::IntoResponse;
use kedalio_api::{PullState, ReviewKind};
use serde_json::{Value, json};

use crate::support::{
    Installation, MockForge, TIP, TOKEN, advertise, body, fails, plain_repository, pull, reply,
};

fn commit(sha: &str) -> Value {
    json!({"sha": sha, "commit": {"message": "Fix", "author": {"name": "A", "date": "2027"}}})
}

#[tokio::test]
async fn repositories_are_listed_past_one_page_with_the_documented_headers() {
    let repository = |name, push| json!({"full_name": name, "permissions": {"push": push}});
    let forge = MockForge::start(move |received, _| match received.line.as_str() {
        "GET /api/v3/user/repos?per_page=100&page=1" => {
            let next = [("link", "<https://other.example/repos?page=2>; rel=\"next\"")];
            reply(200, &next, json!([repository("team/b", true), repository("team/read", false)]))
        }
        "GET /api/v3/user/repos?per_page=100&page=2" => {
            reply(200, &[], json!([repository("team/a", true)]))
        }
        _ => advertise(&["dev"]),
    })
    .await;
    let setup = Installation::on("github", &forge.url).await;
    let listed = setup.service.forges().repositories(&setup.owner, "home").await.unwrap();
    let urls: Vec<_> = listed.into_iter().map(|repository| repository.url).collect();
    assert_eq!(urls, ["a", "b"].map(|name| format!("{}/team/{name}", forge.url)));
    let headers = &forge.api_calls()[0].headers;
    assert_eq!(headers["authorization"], format!("Bearer {TOKEN}"));
    assert_eq!(
        [&headers["user-agent"], &headers["x-github-api-version"]],
        ["kedalio", "2022-11-28"]
    );
}

#[tokio::test]
async fn branches_commits_and_differences_keep_names_as_text() {
    let forge = MockForge::start(|received, _| {
        let call = received.line.trim_start_matches("GET /api/v3/repos/team/site/");
        let wants_diff = received.headers["accept"] == "application/vnd.github.diff";
        match call {
            "branches?per_page=100&page=1" => {
                reply(200, &[], json!([{"name": "dev", "commit": {"sha": TIP}}]))
            }
            "commits?sha=a%2Fb%23c%26d%25&per_page=100&page=2" => reply(
                200,
                &[("link", "<x>; rel=\"next\", <y>; rel=\"last\"")],
                json!([commit("c")]),
            ),
            "commits?sha=none&per_page=100&page=1" => {
                reply(409, &[], json!({"message": "Git Repository is empty."}))
            }
            "compare/dev...a%2Fb%23c&d%25" => {
                let commits = [commit("old"), commit("new")];
                reply(
                    200,
                    &[],
                    json!({"total_commits": 251, "commits": commits, "files": [{"filename": "f"}]}),
                )
            }
            _ if wants_diff => format!("diff of {call}").into_response(),
            _ => advertise(&["dev"]),
        }
    })
    .await;
    let Installation { service, owner, .. } = &Installation::on("github", &forge.url).await;
    assert_eq!(service.forges().branches(owner, "site").await.unwrap()[0].commit, TIP);
    let page = service.forges().commits(owner, "site", "a/b#c&d%", 2).await.unwrap();
    assert_eq!((page.items[0].id.as_str(), page.next), ("c", Some(3)));
    assert_eq!(service.forges().commits(owner, "site", "none", 1).await.unwrap().items, []);

    let compared = service.forges().compare(owner, "site", "dev", "a/b#c&d%").await.unwrap();
    assert_eq!([&compared.commits[0].id, &compared.files[0]], ["new", "f"]);
    assert!(!compared.complete);
    assert_eq!(service.forges().pull_diff(owner, "site", 7).await.unwrap().diff, "diff of pulls/7");
    let diff = service.forges().commit_diff(owner, "site", TIP).await.unwrap().diff;
    assert_eq!(diff, format!("diff of commits/{TIP}"));
    fails(
        service.forges().compare(owner, "site", "dev", "../../../user").await,
        "invalid",
        "no name for a git branch",
    );
    fails(
        service.forges().commit_diff(owner, "site", "../../../user").await,
        "invalid",
        "not a commit",
    );
}

#[tokio::test]
async fn an_agent_opens_a_pull_request_from_its_own_branch_once() {
    let forge = MockForge::start(|received, _| match received.line.as_str() {
        "POST /api/v3/repos/team/site/pulls" if received.body["title"] == "First" => {
            reply(201, &[], pull(7, received.body["head"].as_str().unwrap(), 1))
        }
        "POST /api/v3/repos/team/site/pulls" => {
            let errors = [json!({"code": "custom", "message": "A pull request already exists"})];
            reply(422, &[], json!({"message": "Validation Failed", "errors": errors}))
        }
        "GET /api/v3/repos/team/site/pulls?state=open&per_page=100&page=1" => {
            reply(200, &[], json!([pull(8, "topic", 2), pull(9, "topic", 1)]))
        }
        _ => plain_repository(received, 0),
    })
    .await;
    let setup = Installation::on("github", &forge.url).await;
    let (run, other) = (setup.start_team().await.unwrap(), setup.start_team().await.unwrap());
    let agent = setup.claim(&setup.host("laptop").await, &run).await;
    let new = json!({"title": "First", "body": "\"$(x)\"\n"});
    assert_eq!(
        setup.service.forges().open_run_pull(&agent, &run, body(new.clone())).await.unwrap().number,
        7
    );
    let sent = json!({"head": run.branch(), "base": "dev", "title": "First", "body": "\"$(x)\"\n"});
    assert_eq!(forge.api_calls().pop().unwrap().body, sent);
    fails(
        setup.service.forges().open_run_pull(&agent, &other, body(new)).await,
        "forbidden",
        "only itself",
    );
    fails(
        setup.service.forges().merge(&agent, "site", 7, body(json!({"commit": TIP}))).await,
        "forbidden",
        "owner",
    );

    let again = |head| {
        setup.service.forges().open_pull(
            &setup.owner,
            "site",
            body(json!({"head": head, "title": "Again"})),
        )
    };
    assert_eq!(again("topic").await.unwrap().number, 9);
    fails(
        again("unlisted").await,
        "forge_refused",
        "Validation Failed: A pull request already exists",
    );
}

#[tokio::test]
async fn a_pull_request_is_commented_on_reviewed_and_merged() {
    let remark = |at: &str, state: Value| json!({"user": null, "body": at, "state": state, "submitted_at": at});
    let forge = MockForge::start(move |received, _| {
        let call = received.line.replace(" /api/v3/repos/team/site/", " ");
        match call.split('?').next().unwrap() {
            "POST issues/7/comments" => reply(201, &[], json!({"body": received.body["body"]})),
            "POST pulls/7/reviews" if received.body["event"] == "APPROVE" => {
                reply(200, &[], json!({"state": "APPROVED"}))
            }
            "GET issues/7/comments" => {
                reply(200, &[], json!([{"created_at": "2027-01-02T00:00:00Z"}]))
            }
            "GET pulls/7/reviews" => {
                let early = remark("2027-01-01T00:00:00Z", json!("CHANGES_REQUESTED"));
                reply(200, &[], json!([early, {"state": "PENDING"}]))
            }
            "GET pulls/7/comments" => {
                let at = "2027-01-03T00:00:00Z";
                reply(
                    200,
                    &[],
                    json!([{"created_at": at, "path": "a.rs", "line": 12, "position": 3}]),
                )
            }
            "PUT pulls/7/merge"
                if received.body == json!({"sha": TIP, "merge_method": "squash"}) =>
            {
                reply(200, &[], json!({"merged": true}))
            }
            "PUT pulls/7/merge" => reply(409, &[], json!({"message": "Head branch was modified."})),
            "GET pulls/7" => {
                let mut merged = pull(7, "topic", 1);
                merged["merged_at"] = json!("2027-01-03T00:00:00Z");
                reply(200, &[], merged)
            }
            _ => advertise(&["dev"]),
        }
    })
    .await;
    let Installation { service, owner, .. } = &Installation::on("github", &forge.url).await;
    assert_eq!(
        service.forges().comment(owner, "site", 7, body(json!({"body": "Hm"}))).await.unwrap().body,
        "Hm"
    );
    let review =
        service.forges().review(owner, "site", 7, body(json!({"review": "approve"}))).await;
    assert_eq!(review.unwrap().review, Some(ReviewKind::Approve));
    let remarks = service.forges().remarks(owner, "site", 7).await.unwrap();
    assert_eq!(
        remarks.iter().map(|remark| remark.review).collect::<Vec<_>>(),
        [Some(ReviewKind::RequestChanges), None, None]
    );
    assert_eq!((remarks[2].path.as_deref(), remarks[2].line), (Some("a.rs"), Some(12)));

    let merge = |commit: &str| {
        service.forges().merge(
            owner,
            "site",
            7,
            body(json!({"commit": commit, "method": "squash"})),
        )
    };
    fails(merge(&"2".repeat(40)).await, "forge_refused", &format!("topic has moved to {TIP}"));
    assert_eq!(merge(TIP).await.unwrap().state, PullState::Merged);
}

#[tokio::test]
async fn a_rate_limit_is_told_from_a_missing_permission() {
    let needs =
        ("x-accepted-github-permissions", "pull_requests=write,contents=read; issues=write");
    let forge = MockForge::start(move |received, _| {
        let said = |status, headers: &[_], message: &str| {
            reply(status, headers, json!({"message": message}))
        };
        match received.line.rsplit('/').next().unwrap() {
            "1" => said(403, &[needs], "Resource not accessible by personal access token"),
            "2" => said(
                404,
                &[("x-accepted-oauth-scopes", "repo"), ("x-oauth-scopes", "gist")],
                "Not Found",
            ),
            "3" => said(
                404,
                &[("x-accepted-oauth-scopes", "repo"), ("x-oauth-scopes", "gist, repo")],
                "Not Found",
            ),
            "4" => said(403, &[needs, ("retry-after", "120")], "Slow down"),
            "5" => said(403, &[needs], "You have exceeded a secondary rate limit."),
            "6" => said(
                403,
                &[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "99999999999")],
                "",
            ),
            "7" => said(401, &[], "Bad credentials"),
            "8" => said(502, &[], ""),
            _ => advertise(&["dev"]),
        }
    })
    .await;
    let setup = Installation::on("github", &forge.url).await;
    let cases = [
        (
            "forge",
            "lacks the permission pull_requests=write and contents=read or issues=write; add it",
        ),
        ("forge", "lacks the permission repo;"),
        ("forge_refused", "Not Found"),
        ("forge_rate", "in 120 seconds"),
        ("forge_rate", "in 60 seconds"),
        ("forge_rate", "limits its requests"),
        ("forge", "does not accept its token"),
        ("forge_down", "502"),
    ];
    for ((code, text), number) in cases.into_iter().zip(1..) {
        fails(setup.service.forges().pull(&setup.owner, "site", number).await, code, text);
    }
    assert_eq!(forge.api_calls().len(), cases.len());
}

#[tokio::test]
async fn a_diff_past_the_forges_limit_is_told_from_a_failure() {
    let forge = MockForge::start(|received, _| match received.is_git() {
        true => advertise(&["dev"]),
        false => reply(406, &[], json!({"message": "Sorry, the diff exceeded the maximum"})),
    })
    .await;
    let Installation { service, owner, .. } = &Installation::on("github", &forge.url).await;
    assert!(service.forges().pull_diff(owner, "site", 7).await.unwrap_err().is_diff_too_large());
    let changes = service.forges().branch_diff(owner, "site", "dev", "topic").await.unwrap();
    assert_eq!((changes.complete, changes.patches), (false, Vec::new()));
}
