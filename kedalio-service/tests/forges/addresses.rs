//! Tests of where a forge's token is sent, and of the errors for an unusable repository.

use serde_json::json;

use crate::support::{
    Installation, MockForge, TOKEN, advertise, body, fails, plain_repository, pull, reply,
};

#[tokio::test]
async fn the_token_follows_a_redirect_only_within_its_forge_and_a_write_stays_a_write() {
    let elsewhere = MockForge::start(|_, _| reply(200, &[], json!([]))).await;
    let away = elsewhere.url.clone();
    let forge = MockForge::start(move |received, _| match received.line.as_str() {
        "POST /git/api/v1/repos/team/site/pulls" => {
            reply(301, &[("location", "../moved/pulls")], json!({}))
        }
        "POST /git/api/v1/repos/team/moved/pulls" => reply(201, &[], pull(7, "topic", 1)),
        line if line.contains("/branches") => reply(307, &[("location", "/neighbour")], json!({})),
        _ => reply(302, &[("location", &away)], json!({})),
    })
    .await;
    let setup = Installation::on("gitea", &format!("{}/git", forge.url)).await;
    let new = body(json!({"head": "topic", "title": "Title"}));
    assert_eq!(
        setup.service.forges().open_pull(&setup.owner, "site", new).await.unwrap().number,
        7
    );

    fails(setup.service.forges().branches(&setup.owner, "site").await, "forge", "redirects away");
    fails(
        setup.service.forges().repositories(&setup.owner, "home").await,
        "forge",
        "redirects away",
    );
    fails(setup.start_team().await, "forge", "redirects away");
    assert!(elsewhere.received().is_empty());
    assert!(forge.received().iter().all(|request| request.line.contains(" /git/")));
}

#[tokio::test]
async fn the_token_never_goes_to_a_repository_that_is_elsewhere() {
    let first = MockForge::start(plain_repository).await;
    let second = MockForge::start(plain_repository).await;
    let setup = Installation::on("gitea", &first.url).await;
    let other =
        json!({"name": "other", "repository": format!("{}/a/b", second.url), "forge": "home"});
    fails(
        setup.service.projects().add(&setup.owner, body(other)).await,
        "forge",
        "does not go there",
    );

    setup
        .service
        .projects()
        .change(&setup.owner, body(json!({"name": "site", "forge": "home"})))
        .await
        .unwrap();
    let (run, host) = (setup.start_team().await.unwrap(), setup.host("laptop").await);
    setup.claim(&host, &run).await;
    let received = first.received().len();
    setup.save_forge("home", "gitea", &second.url, "second-token").await;
    fails(setup.start_team().await, "forge", "does not go there");
    fails(setup.service.forges().access(&host, &run).await, "forge", "does not go there");
    assert_eq!((first.received().len(), second.received().len()), (received, 0));
}

#[tokio::test]
async fn only_a_runs_own_host_gets_the_token_and_always_the_latest() {
    let forge = MockForge::start(plain_repository).await;
    let setup = Installation::on("gitea", &forge.url).await;
    let (run, host) = (setup.start_team().await.unwrap(), setup.host("laptop").await);
    fails(setup.service.forges().access(&host, &run).await, "forbidden", "claim the run first");
    let agent = setup.claim(&host, &run).await;
    for stranger in [&setup.owner, &agent, &setup.host("other").await] {
        fails(setup.service.forges().access(stranger, &run).await, "forbidden", "host");
    }
    let token = async || setup.service.forges().access(&host, &run).await.unwrap().unwrap().token;
    assert_eq!(token().await.expose(), TOKEN);
    setup.save_forge("home", "gitea", &forge.url, "second-token\n").await;
    assert_eq!(token().await.expose(), "second-token");

    let moved = json!({"name": "site", "repository": "/srv/site"});
    fails(
        setup.service.projects().change(&setup.owner, body(moved)).await,
        "in_use",
        "teams are working",
    );
    fails(
        setup.service.forges().remove(&setup.owner, "home").await,
        "in_use",
        "the project site uses",
    );
}

#[tokio::test]
async fn a_repository_that_cannot_be_used_starts_nothing_and_says_why() {
    let forge =
        MockForge::start(|received, _| match received.line.split(['/', '.']).nth(2).unwrap() {
            "site" => advertise(&["main", "next", "kedalio/a-1"]),
            "empty" => advertise(&[]),
            "blocked" => advertise(&["dev", "kedalio"]),
            "locked" => reply(401, &[], json!(null)),
            "page" => reply(200, &[], json!("a sign-in page")),
            _ => reply(404, &[], json!(null)),
        })
        .await;
    let setup = Installation::on("gitea", &forge.url).await;
    let cases = [
        (
            "site",
            "repository",
            "has no base branch dev; create it, or set the base branch of site to one of: main, next",
        ),
        ("empty", "repository", "is empty; give it a first commit"),
        ("blocked", "repository", "has a branch named kedalio"),
        ("site/src/branch/dev", "repository", "/team/site has no base branch dev"),
        ("", "repository", "/OWNER/NAME"),
        ("locked", "forge", "does not accept its token"),
        ("gone", "forge", "has no repository team/gone"),
        ("page", "forge_refused", "does not answer as git does"),
    ];
    for (name, code, text) in cases {
        let change = json!({"name": "site", "repository": format!("{}/team/{name}", forge.url)});
        setup.service.projects().change(&setup.owner, body(change)).await.unwrap();
        fails(setup.start_team().await, code, text);
    }
    assert_eq!(setup.service.teams().list(&setup.owner, None, None, 1).await.unwrap(), []);
}

#[tokio::test]
async fn a_forge_that_is_down_can_be_saved() {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let setup =
        Installation::on("gitea", &format!("http://{}", socket.local_addr().unwrap())).await;
    fails(setup.start_team().await, "forge_down", "Connection refused");
    let forge = json!({"name": "a", "kind": "gitea", "url": "https://forge.example", "token": "t", "ca": "x"});
    fails(
        setup.service.forges().save(&setup.owner, body(forge)).await,
        "invalid",
        "certificates in PEM",
    );
}
