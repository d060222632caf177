//! Test fixtures: a service in a scratch folder, and a mock forge that records its requests.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use kedalio_service::{Caller, Result, Service};
use kedalio_testkit::scratch::Scratch;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub(crate) const TOKEN: &str = "forge-token-4711";
pub(crate) const TIP: &str = "1111111111111111111111111111111111111111";

/// One request that reached a scripted forge.
#[derive(Clone, Debug)]
pub(crate) struct ReceivedRequest {
    /// Such as `GET /api/v3/user/repos?page=1`.
    pub(crate) line: String,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Value,
}

pub(crate) struct MockForge {
    pub(crate) url: String,
    received: Arc<Mutex<Vec<ReceivedRequest>>>,
}

impl MockForge {
    /// `script` gets each request, and how many came before it.
    pub(crate) async fn start(
        script: impl Fn(&ReceivedRequest, usize) -> Response + Send + Sync + 'static,
    ) -> Self {
        let (received, script) = (Arc::new(Mutex::new(Vec::new())), Arc::new(script));
        let log = received.clone();
        let answer = move |method: Method, uri: Uri, headers: HeaderMap, body: String| {
            let body = body.parse().unwrap_or_default();
            let request = ReceivedRequest { line: format!("{method} {uri}"), headers, body };
            let mut log = log.lock().unwrap();
            let response = script(&request, log.len());
            log.push(request);
            std::future::ready(response)
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        Self { url, received }
    }

    pub(crate) fn received(&self) -> Vec<ReceivedRequest> {
        self.received.lock().unwrap().clone()
    }

    /// The requests to its API, without git's own.
    pub(crate) fn api_calls(&self) -> Vec<ReceivedRequest> {
        self.received().into_iter().filter(|request| !request.is_git()).collect()
    }
}

impl ReceivedRequest {
    pub(crate) fn is_git(&self) -> bool {
        self.line.contains("/info/refs")
    }
}

pub(crate) fn reply(status: u16, headers: &[(&'static str, &str)], body: Value) -> Response {
    let mut response = (StatusCode::from_u16(status).unwrap(), axum::Json(body)).into_response();
    for (name, value) in headers {
        response.headers_mut().insert(*name, value.parse().unwrap());
    }
    response
}

/// What git's smart protocol first answers. The first branch is the default one.
pub(crate) fn advertise(branches: &[&str]) -> Response {
    let packet = |text: String| format!("{:04x}{text}\n", text.len() + 5);
    let mut body = packet("# service=git-upload-pack".into()) + "0000";
    if let Some(head) = branches.first() {
        body += &packet(format!("{TIP} HEAD\0multi_ack symref=HEAD:refs/heads/{head} agent=git"));
    }
    body.extend(branches.iter().map(|name| packet(format!("{TIP} refs/heads/{name}"))));
    (body + "0000").into_response()
}

/// A repository with the branch `dev`, in which the API finds nothing.
pub(crate) fn plain_repository(received: &ReceivedRequest, _earlier: usize) -> Response {
    if received.is_git() { advertise(&["dev"]) } else { reply(404, &[], json!(null)) }
}

/// A pull request in the shape that GitHub, Gitea and Forgejo share.
pub(crate) fn pull(number: u64, head: &str, head_repository: u64) -> Value {
    json!({
        "number": number, "title": "Title", "body": null, "state": "open", "merged_at": null,
        "user": {"login": "agent"}, "html_url": format!("https://forge.example/pull/{number}"),
        "head": {"ref": head, "sha": TIP, "repo": {"id": head_repository}},
        "base": {"ref": "dev", "sha": TIP, "repo": {"id": 1}},
    })
}

pub(crate) struct Installation {
    pub(crate) folder: Scratch,
    pub(crate) service: Service,
    pub(crate) owner: Caller,
}

impl Installation {
    pub(crate) async fn new() -> Self {
        let folder = Scratch::new();
        let service = Service::open(folder.path()).await.unwrap();
        let token = service.auth().create_owner_token(None).await.unwrap();
        let owner = service.auth().authenticate(token).await.unwrap();
        Self { folder, service, owner }
    }

    /// With the forge `home`, and the project `site` in its repository `team/site`.
    pub(crate) async fn on(kind: &str, url: &str) -> Self {
        let this = Self::new().await;
        this.save_forge("home", kind, url, TOKEN).await;
        let project = json!({"name": "site", "repository": format!("{url}/team/site.git")});
        this.service.projects().add(&this.owner, body(project)).await.unwrap();
        this
    }

    pub(crate) async fn save_forge(&self, name: &str, kind: &str, url: &str, token: &str) {
        let forge = json!({"name": name, "kind": kind, "url": url, "token": token});
        self.service.forges().save(&self.owner, body(forge)).await.unwrap();
    }

    pub(crate) async fn start_team(&self) -> Result<kedalio_core::RunId> {
        let team = body(json!({"brief": "Work", "project": "site"}));
        Ok(self.service.teams().start(&self.owner, team).await?.lead.id)
    }

    pub(crate) async fn host(&self, name: &str) -> Caller {
        let added =
            self.service.hosts().add(&self.owner, body(json!({"name": name}))).await.unwrap();
        self.service.auth().authenticate(added.token.expose().into()).await.unwrap()
    }

    /// Has `host` take a run, and gives that run as a caller.
    pub(crate) async fn claim(&self, host: &Caller, run: &kedalio_core::RunId) -> Caller {
        let claim = body(json!({"context": {"worktree": "/srv/runs/a/work"}}));
        let token = self.service.hosts().claim(host, run, claim).await.unwrap().token;
        self.service.auth().authenticate(token.into()).await.unwrap()
    }
}

pub(crate) fn body<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}

/// Checks an error's code and words, and that the token is not among them.
#[track_caller]
pub(crate) fn fails<T: std::fmt::Debug>(result: Result<T>, code: &str, text: &str) {
    let error = result.unwrap_err();
    assert!(error.code() == code && error.to_string().contains(text), "{}: {error}", error.code());
    assert!(!format!("{error} {error:?}").contains(TOKEN), "{error}");
}
