//! Where a forge's token goes, and what is said when a repository cannot be used.

use serde_json::json;

use crate::support::{Installation, Scripted, TOKEN, advertise, body, fails, pull, reply};

#[tokio::test]
async fn the_token_follows_a_redirect_only_within_its_forge_and_a_write_stays_a_write() {
    let elsewhere = Scripted::start(|_, _| reply(200, &[], json!([]))).await;
    let away = elsewhere.url.clone();
    let forge = Scripted::start(move |heard, _| match heard.line.as_str() {
        "POST /git/api/v1/repos/team/site/pulls" => {
            reply(301, &[("location", "../moved/pulls")], json!({}))
        }
        "POST /git/api/v1/repos/team/moved/pulls" => reply(201, &[], pull(7, "topic", 1)),
        line if line.contains("/branches") => reply(307, &[("location", "/neighbour")], json!({})),
        _ => reply(302, &[("location", &away)], json!({})),
    })
    .await;
    let it = Installation::on("gitea", &format!("{}/git", forge.url)).await;
    let new = body(json!({"head": "topic", "title": "Title"}));
    assert_eq!(it.service.forges().open_pull(&it.owner, "site", new).await.unwrap().number, 7);

    fails(it.service.forges().branches(&it.owner, "site").await, "forge", "redirects away");
    fails(it.service.forges().repositories(&it.owner, "home").await, "forge", "redirects away");
    fails(it.start_team().await, "forge", "redirects away");
    assert!(elsewhere.heard().is_empty());
    assert!(forge.heard().iter().all(|it| it.line.contains(" /git/")));
}

#[tokio::test]
async fn the_token_never_goes_to_a_repository_that_is_elsewhere() {
    let first = Scripted::start(|_, _| advertise(&["dev"])).await;
    let second = Scripted::start(|_, _| advertise(&["dev"])).await;
    let it = Installation::on("gitea", &first.url).await;
    let other =
        json!({"name": "other", "repository": format!("{}/a/b", second.url), "forge": "home"});
    fails(it.service.projects().add(&it.owner, body(other)).await, "forge", "does not go there");

    it.service
        .projects()
        .change(&it.owner, body(json!({"name": "site", "forge": "home"})))
        .await
        .unwrap();
    let (run, host) = (it.start_team().await.unwrap(), it.host("desk").await);
    it.claim(&host, &run).await;
    let heard = first.heard().len();
    it.save_forge("home", "gitea", &second.url, "second-token").await;
    fails(it.start_team().await, "forge", "does not go there");
    fails(it.service.forges().access(&host, &run).await, "forge", "does not go there");
    assert_eq!((first.heard().len(), second.heard().len()), (heard, 0));
}

#[tokio::test]
async fn only_a_runs_own_host_gets_the_token_and_always_the_latest() {
    let forge = Scripted::start(|_, _| advertise(&["dev"])).await;
    let it = Installation::on("gitea", &forge.url).await;
    let (run, host) = (it.start_team().await.unwrap(), it.host("desk").await);
    fails(it.service.forges().access(&host, &run).await, "forbidden", "claim the run first");
    let agent = it.claim(&host, &run).await;
    for stranger in [&it.owner, &agent, &it.host("other").await] {
        fails(it.service.forges().access(stranger, &run).await, "forbidden", "host");
    }
    let token = async || it.service.forges().access(&host, &run).await.unwrap().unwrap().token;
    assert_eq!(token().await.expose(), TOKEN);
    it.save_forge("home", "gitea", &forge.url, "second-token\n").await;
    assert_eq!(token().await.expose(), "second-token");

    let moved = json!({"name": "site", "repository": "/srv/site"});
    fails(
        it.service.projects().change(&it.owner, body(moved)).await,
        "in_use",
        "teams are working",
    );
    fails(it.service.forges().remove(&it.owner, "home").await, "in_use", "the project site uses");
}

#[tokio::test]
async fn a_repository_that_cannot_be_used_starts_nothing_and_says_why() {
    let forge = Scripted::start(|heard, _| match heard.line.split(['/', '.']).nth(2).unwrap() {
        "site" => advertise(&["main", "next", "kedalio/a-1"]),
        "empty" => advertise(&[]),
        "blocked" => advertise(&["dev", "kedalio"]),
        "locked" => reply(401, &[], json!(null)),
        "page" => reply(200, &[], json!("a sign-in page")),
        _ => reply(404, &[], json!(null)),
    })
    .await;
    let it = Installation::on("gitea", &forge.url).await;
    let cases = [
        (
            "site",
            "repository",
            "has no base branch dev; create it, or set the base branch of site to one of: main, next",
        ),
        ("empty", "repository", "is empty; give it a first commit"),
        ("blocked", "repository", "has a branch named kedalio"),
        ("site/src/branch/dev", "repository", "/OWNER/NAME"),
        ("locked", "forge", "does not accept its token"),
        ("gone", "forge", "has no repository team/gone"),
        ("page", "forge_refused", "does not answer as git does"),
    ];
    for (name, code, words) in cases {
        let change = json!({"name": "site", "repository": format!("{}/team/{name}", forge.url)});
        it.service.projects().change(&it.owner, body(change)).await.unwrap();
        fails(it.start_team().await, code, words);
    }
    assert_eq!(it.service.teams().list(&it.owner, None, None, 1).await.unwrap(), []);
}

#[tokio::test]
async fn a_forge_that_is_down_can_be_saved() {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let it = Installation::on("gitea", &format!("http://{}", socket.local_addr().unwrap())).await;
    fails(it.start_team().await, "forge_down", "Connection refused");
    let forge = json!({"name": "a", "kind": "gitea", "url": "https://forge.example", "token": "t", "ca": "x"});
    fails(it.service.forges().save(&it.owner, body(forge)).await, "invalid", "certificates in PEM");
}
