//! Tests of pushes to mock forges: git's `http-backend` behind each forge's documented login.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use kedalio_api::{Forge, ForgeAccess, ForgeKind};
use parking_lot::Mutex;
use tokio::io::AsyncReadExt;
use tokio::net::TcpListener;

use super::{NoSecrets, Project, id, sh};
use crate::git::{GitStore, Remote, WorkTree};

const TOKEN: &str = "dummy-token";
/// `x-access-token:dummy-token` and `oauth2:dummy-token`, as basic authentication.
const AS_ACCESS_TOKEN: &str = "Basic eC1hY2Nlc3MtdG9rZW46ZHVtbXktdG9rZW4=";
const AS_OAUTH: &str = "Basic b2F1dGgyOmR1bW15LXRva2Vu";

struct MockForge {
    project: Project,
    store: Arc<GitStore>,
    forge: Forge,
    /// What the server says in place of git, once it has the right credentials.
    refusal: Arc<Mutex<Option<(u16, &'static str)>>>,
}

impl MockForge {
    async fn new(kind: ForgeKind, credentials: &'static str) -> Self {
        let project = Project::after("git clone -q --bare . ../me/app.git");
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let refusal = Arc::new(Mutex::new(None));
        let (root, refused) = (project.root.path().display().to_string(), refusal.clone());
        let serve = move |request: Request| async move {
            if request.headers().get("authorization").is_none_or(|header| header != credentials) {
                let challenge = [("www-authenticate", "Basic realm=\"forge\"")];
                return (StatusCode::UNAUTHORIZED, challenge).into_response();
            }
            let Some((status, body)) = *refused.lock() else {
                return backend(&root, request).await;
            };
            let elsewhere = [("location", "/moved.git/info/refs?service=git-receive-pack")];
            (StatusCode::from_u16(status).unwrap(), elsewhere, body).into_response()
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(serve)).into_future());
        let store =
            GitStore::new(project.root.path().join("app.git"), format!("{url}/me/app"), None);
        let forge = Forge::new("home".into(), kind, &url, None).unwrap();
        Self { project, store: Arc::new(store), forge, refusal }
    }

    fn remote(&self, token: &str) -> Remote {
        let access =
            ForgeAccess { forge: self.forge.clone(), token: token.to_owned().try_into().unwrap() };
        Remote::new(self.store.clone(), Some(access)).unwrap()
    }

    fn tree(&self) -> WorkTree {
        WorkTree::new(self.store.clone(), id("t-1"), self.project.root.path().join("work"))
    }

    /// Starts the run `t-1` from the forge, and saves some work of its own.
    async fn work(&self) {
        let tree = self.tree();
        self.remote(TOKEN).check_out(&tree, None).await.unwrap();
        sh(tree.path(), "echo two >a");
        tree.save(&NoSecrets).await.unwrap();
    }

    async fn check_fails(&self, token: &str, refusal: Option<(u16, &'static str)>, cause: &str) {
        *self.refusal.lock() = refusal;
        let error = self.remote(token).publish_all(&self.tree()).await.unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains(token), "{error}");
        *self.refusal.lock() = None;
    }
}

async fn backend(root: &str, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap();
    let content_type = head.headers.get("content-type").map_or("", |value| value.to_str().unwrap());
    let mut git = Command::new("git");
    git.arg("http-backend").env_clear().env("PATH", std::env::var_os("PATH").unwrap()).envs([
        ("GIT_PROJECT_ROOT", root),
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REMOTE_USER", "me"),
        ("REQUEST_METHOD", head.method.as_str()),
        ("PATH_INFO", head.uri.path()),
        ("QUERY_STRING", head.uri.query().unwrap_or_default()),
        ("CONTENT_TYPE", content_type),
    ]);
    let mut git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    git.stdin.take().unwrap().write_all(&body).unwrap();
    let output = git.wait_with_output().unwrap().stdout;
    let end = output.windows(4).position(|window| window == b"\r\n\r\n").unwrap();
    let headers = String::from_utf8_lossy(&output[..end]);
    let content_type =
        headers.lines().find_map(|line| line.strip_prefix("Content-Type: ")).unwrap();
    ([("content-type", content_type.to_owned())], output[end + 4..].to_vec()).into_response()
}

#[tokio::test]
async fn each_forge_gets_its_own_credentials_and_its_refusal_names_the_permission() {
    let forges = [
        (ForgeKind::GitHub, AS_ACCESS_TOKEN, "Write access not granted.", "Contents: write"),
        (ForgeKind::GitLab, AS_OAUTH, "You are not allowed to upload code.", "write_repository"),
        (ForgeKind::Forgejo, AS_ACCESS_TOKEN, "Forbidden", "write:repository"),
    ];
    for (kind, credentials, refusal, permission) in forges {
        let mock = MockForge::new(kind, credentials).await;
        mock.work().await;
        mock.check_fails(TOKEN, Some((403, refusal)), permission).await;
        mock.remote(TOKEN).publish_all(&mock.tree()).await.unwrap();
        assert_eq!(mock.project.sh("git -C ../me/app.git show kedalio/t-1:a"), "two");
        assert_eq!(mock.project.sh(&format!("! grep -rlF {TOKEN} ..")), "");
    }
}

#[tokio::test]
async fn every_other_failure_of_a_push_has_its_cause_and_never_the_token() {
    let mock = MockForge::new(ForgeKind::GitHub, AS_ACCESS_TOKEN).await;
    mock.work().await;
    mock.check_fails("stale-token", None, "does not accept its token").await;
    mock.check_fails(TOKEN, Some((404, "")), "has no repository").await;
    mock.check_fails(TOKEN, Some((429, "")), "limits its requests").await;
    mock.check_fails(TOKEN, Some((503, "")), "is not answering").await;
    mock.check_fails(TOKEN, Some((302, "")), "redirects away").await;
    mock.check_fails(TOKEN, Some((400, "What is dummy-token?")), "What is [token]?").await;

    mock.project.sh(r"hook=../me/app.git/hooks/pre-receive; printf '#!/bin/sh
        echo refusing to allow a Personal Access Token to create or update workflow; exit 1' >$hook
        chmod +x $hook");
    mock.check_fails(TOKEN, None, "Workflows: write").await;
}

#[tokio::test]
async fn giving_up_on_a_silent_forge_ends_git() {
    let mut mock = MockForge::new(ForgeKind::Gitea, AS_ACCESS_TOKEN).await;
    mock.work().await;
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    mock.forge.url = format!("http://{}", silent.local_addr().unwrap());
    let (path, repository) = (mock.store.path().to_owned(), format!("{}/a/b", mock.forge.url));
    mock.store = Arc::new(GitStore::new(path, repository, None));

    let (remote, tree) = (mock.remote(TOKEN), mock.tree());
    let (mut connection, _) = tokio::select! {
        outcome = remote.publish_all(&tree) => panic!("it got an answer: {outcome:?}"),
        accepted = silent.accept() => accepted.unwrap(),
    };
    let mut request = Vec::new();
    // Left alone, git would wait for a minute.
    let hang_up =
        tokio::time::timeout(Duration::from_secs(40), connection.read_to_end(&mut request));
    assert!(hang_up.await.is_ok());
}

#[tokio::test]
async fn a_token_goes_to_no_repository_outside_its_forge() {
    let MockForge { store, .. } = MockForge::new(ForgeKind::Gitea, AS_ACCESS_TOKEN).await;
    let forge =
        Forge::new("other".into(), ForgeKind::Gitea, "https://forge.example", None).unwrap();
    let access = ForgeAccess { forge, token: TOKEN.to_owned().try_into().unwrap() };
    assert!(Remote::new(store, Some(access)).is_err());
}
