//! Tests against a mock GitLab, written from its REST documentation.

use serde_json::json;

use crate::support::{Installation, MockForge, ReceivedRequest, advertise, body, fails, reply};

#[tokio::test]
async fn projects_in_nested_groups_are_listed_through_a_short_rate_limit() {
    let project = |path| json!([{"path_with_namespace": path, "default_branch": null}]);
    let forge = MockForge::start(move |received, earlier| {
        assert!(received.line.starts_with("GET /api/v4/projects?membership=true&"));
        match (earlier, received.line.ends_with("&per_page=100&page=1")) {
            (0, true) => reply(200, &[("link", "<x>; rel=\"next\"")], project("group/sub/site")),
            (1, false) => reply(429, &[("retry-after", "0")], json!({})),
            _ => reply(200, &[], project("group/app")),
        }
    })
    .await;
    let setup = Installation::new().await;
    setup.save_forge("home", "gitlab", &forge.url, "token").await;
    let listed = setup.service.forges().repositories(&setup.owner, "home").await.unwrap();
    assert_eq!(
        listed.iter().map(|repository| &repository.name).collect::<Vec<_>>(),
        ["group/app", "group/sub/site"]
    );
    assert_eq!(forge.received().len(), 3);
}

#[tokio::test]
async fn a_token_that_can_only_read_and_push_starts_teams_and_is_told_what_listing_needs() {
    let forge = MockForge::start(|received, _| {
        if received.is_git() {
            advertise(&["main", "dev"])
        } else if received.line.contains("/repository/files/") {
            reply(404, &[], json!({"message": "404 File Not Found"}))
        } else {
            reply(403, &[], json!({"error": "insufficient_scope", "scope": "api read_api"}))
        }
    })
    .await;
    let setup = Installation::on("gitlab", &forge.url).await;
    let nested = json!({"name": "site", "repository": format!("{}/group/sub/site/", forge.url)});
    let project = setup.service.projects().change(&setup.owner, body(nested)).await.unwrap();
    assert_eq!(project.protected_branches(), ["dev", "main"]);
    setup.start_team().await.unwrap();

    let last = forge.received().into_iter().rfind(ReceivedRequest::is_git).unwrap();
    assert_eq!(last.line, "GET /group/sub/site.git/info/refs?service=git-receive-pack");
    // The base64 of `oauth2:` and the token.
    assert_eq!(last.headers["authorization"], "Basic b2F1dGgyOmZvcmdlLXRva2VuLTQ3MTE=");
    fails(
        setup.service.forges().repositories(&setup.owner, "home").await,
        "forge",
        "the permission api or read_api",
    );
    fails(
        setup.service.forges().pulls(&setup.owner, "site", false, 1).await,
        "forge",
        "only pushes",
    );
}
