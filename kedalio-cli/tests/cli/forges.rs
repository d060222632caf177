//! Tests of `kedalio forge` and `kedalio pulls`, against a mock forge.

use axum::body::Bytes;
use axum::http::{Method, StatusCode, Uri};
use kedalio_testkit::e2e::{Listener, assert_has};
use serde_json::{Value, json};

use crate::fixture::{CliFixture, HOSTILE};

const TIP: &str = "0123456789abcdef0123456789abcdef01234567";

fn answer(method: &Method, uri: &Uri) -> String {
    let side = |branch| json!({ "ref": branch, "sha": TIP });
    let pull = json!({
        "number": 7, "title": format!("Greet {HOSTILE}"), "body": "Why\r\nHow", "state": "open",
        "head": side("kedalio/a-1"), "base": side("dev"), "html_url": "page",
    });
    let remark = json!({ "user": { "login": "owner" }, "body": format!("Fine {HOSTILE}") });
    let is_first_page = !uri
        .query()
        .unwrap_or("")
        .split('&')
        .any(|pair| pair.starts_with("page=") && pair != "page=1");
    let one = match uri.path().rsplit('/').next().unwrap() {
        "7.diff" => return format!("+hello {HOSTILE}\n"),
        "7" | "merge" => return pull.to_string(),
        "repos" => json!({ "full_name": "me/site", "default_branch": "dev" }),
        "pulls" => pull,
        _ => remark,
    };
    if method == Method::GET { json!(Vec::from_iter(is_first_page.then_some(one))) } else { one }
        .to_string()
}

fn cli_with_forge() -> (CliFixture, Listener) {
    let forge = Listener::start(|head| (StatusCode::OK, answer(&head.method, &head.uri)));
    let url = &forge.url;

    let cli = CliFixture::new();
    cli.piped(&["forge", "add", "home", "--kind", "gitea", "--url", url], "first\n").ok();
    cli.kedalio(&["project", "add", "personal/site", &format!("{url}/me/site.git")]).ok();
    (cli, forge)
}

#[test]
fn a_forge_is_listed_and_its_name_alone_replaces_its_token() {
    let (cli, forge) = cli_with_forge();
    assert_has(&cli.kedalio(&["forge", "list"]).ok(), &["home", "Gitea", &forge.url]);
    assert_has(
        &cli.kedalio(&["forge", "repos", "home"]).ok(),
        &[&format!("{}/me/site", forge.url)],
    );
    cli.piped(&["forge", "add", "home"], "second").ok();
    cli.kedalio(&["pulls", "comment", "7", "Thanks"]).ok();
    assert!(forge.posts("")[0].0.headers["authorization"].as_bytes().ends_with(b"second"));

    cli.piped(&["forge", "add", "work"], "third").fails("--kind and --url");
    cli.kedalio(&["forge", "remove", "home"]).fails("personal/site");
    cli.kedalio(&["project", "set", "personal/site", "--repository", "."]).ok();
    cli.kedalio(&["forge", "remove", "home"]).ok();
    assert_eq!(cli.json(&["forge"])["items"], json!([]));
}

#[test]
fn a_pull_request_is_opened_shown_reviewed_and_merged_at_the_reviewed_tip() {
    let (cli, forge) = cli_with_forge();
    cli.kedalio(&["pulls", "open", "kedalio/a-1", "--title", "Greet"]).ok();
    assert_has(&cli.kedalio(&["pulls"]).ok(), &["#7 open", "kedalio/a-1 → dev"]);
    assert_has(&cli.kedalio(&["pulls", "show", "7"]).ok(), &[TIP, "│ Why\n", "│ Fine", "+hello"]);
    cli.kedalio(&["pulls", "review", "7", "request_changes", "Add a test"]).ok();
    cli.kedalio(&["pulls", "merge", "7"]).fails("--commit");
    cli.kedalio(&["pulls", "merge", "7", "--commit", "fedcba9"]).fails("its tip is");
    cli.kedalio(&["pulls", "merge", "7", "--commit", &TIP[..7], "--method", "squash"]).ok();

    let parse = |(_, body): (_, Bytes)| serde_json::from_slice::<Value>(&body).unwrap();
    let bodies: Vec<_> = forge.posts("").into_iter().map(parse).collect();
    let expected = [
        json!({ "head": "kedalio/a-1", "base": "dev", "title": "Greet", "body": "" }),
        json!({ "event": "REQUEST_CHANGES", "body": "Add a test" }),
        json!({ "Do": "squash", "head_commit_id": TIP }),
    ];
    assert_eq!(bodies, expected);
}
