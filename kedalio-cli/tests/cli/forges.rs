//! `kedalio forge` and `kedalio pulls`, against a stand-in for a forge on loopback.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, Method, Uri};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::desk::{Desk, HOSTILE, assert_has};

const TIP: &str = "0123456789abcdef0123456789abcdef01234567";

struct Forge {
    url: String,
    /// The token and the body of each change.
    changes: Arc<Mutex<Vec<(String, Value)>>>,
    _runtime: Runtime,
}

fn answer(method: &Method, uri: &Uri) -> String {
    let side = |branch| json!({ "ref": branch, "sha": TIP });
    let pull = json!({
        "number": 7, "title": format!("Greet {HOSTILE}"), "body": "Why\r\nHow", "state": "open",
        "head": side("kedalio/a-1"), "base": side("dev"), "html_url": "page",
    });
    let remark = json!({ "user": { "login": "owner" }, "body": format!("Fine {HOSTILE}") });
    let is_first_page =
        !uri.query().unwrap_or("").split('&').any(|it| it.starts_with("page=") && it != "page=1");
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

fn desk_with_forge() -> (Desk, Forge) {
    let (runtime, changes) = (Runtime::new().unwrap(), Arc::new(Mutex::new(Vec::new())));
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let (url, noted) = (format!("http://{}", listener.local_addr().unwrap()), changes.clone());
    let respond = async move |method: Method, uri: Uri, headers: HeaderMap, body: String| {
        if let Ok(body) = serde_json::from_str(&body) {
            let token = headers["authorization"].to_str().unwrap().to_owned();
            noted.lock().unwrap().push((token, body));
        }
        answer(&method, &uri)
    };
    runtime.spawn(axum::serve(listener, Router::new().fallback(respond)).into_future());

    let desk = Desk::new();
    desk.piped(&["forge", "add", "home", "--kind", "gitea", "--url", &url], "first\n").ok();
    desk.kedalio(&["project", "add", "personal/site", &format!("{url}/me/site.git")]).ok();
    (desk, Forge { url, changes, _runtime: runtime })
}

#[test]
fn a_forge_is_listed_and_its_name_alone_replaces_its_token() {
    let (desk, forge) = desk_with_forge();
    assert_has(&desk.kedalio(&["forge", "list"]).ok(), &["home", "Gitea", &forge.url]);
    assert_has(
        &desk.kedalio(&["forge", "repos", "home"]).ok(),
        &[&format!("{}/me/site", forge.url)],
    );
    desk.piped(&["forge", "add", "home"], "second").ok();
    desk.kedalio(&["pulls", "comment", "7", "Thanks"]).ok();
    assert!(forge.changes.lock().unwrap()[0].0.ends_with("second"));

    desk.piped(&["forge", "add", "work"], "third").fails("--kind and --url");
    desk.kedalio(&["forge", "remove", "home"]).fails("personal/site");
    desk.kedalio(&["project", "set", "personal/site", "--repository", "."]).ok();
    desk.kedalio(&["forge", "remove", "home"]).ok();
    assert_eq!(desk.json(&["forge"])["items"], json!([]));
}

#[test]
fn a_pull_request_is_opened_shown_reviewed_and_merged_at_the_reviewed_tip() {
    let (desk, forge) = desk_with_forge();
    desk.kedalio(&["pulls", "open", "kedalio/a-1", "--title", "Greet"]).ok();
    assert_has(&desk.kedalio(&["pulls"]).ok(), &["#7 open", "kedalio/a-1 → dev"]);
    assert_has(&desk.kedalio(&["pulls", "show", "7"]).ok(), &[TIP, "│ Why\n", "│ Fine", "+hello"]);
    desk.kedalio(&["pulls", "review", "7", "request_changes", "Add a test"]).ok();
    desk.kedalio(&["pulls", "merge", "7"]).fails("--commit");
    desk.kedalio(&["pulls", "merge", "7", "--commit", "fedcba9"]).fails("its tip is");
    desk.kedalio(&["pulls", "merge", "7", "--commit", &TIP[..7], "--method", "squash"]).ok();

    let bodies: Vec<_> = forge.changes.lock().unwrap().drain(..).map(|(.., body)| body).collect();
    let expected = [
        json!({ "head": "kedalio/a-1", "base": "dev", "title": "Greet", "body": "" }),
        json!({ "event": "REQUEST_CHANGES", "body": "Add a test" }),
        json!({ "Do": "squash", "head_commit_id": TIP }),
    ];
    assert_eq!(bodies, expected);
}
