//! The test fixture: the app's router over a new service with one project, and a signed-in owner.
#![allow(clippy::unwrap_used, reason = "a fixture fails its test by panicking")]

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::header::{ACCEPT_LANGUAGE, CONTENT_TYPE, COOKIE};
use axum::http::{Request, Response, request};
use kedalio_core::{Call, ToolCall};
use kedalio_service::{Caller, Service};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::ExposeSecret;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;
use tower::ServiceExt;

const PAGES: &str = "/ /journal /report /report/so-far /teams /teams/new /projects /projects/new
    /projects/site/teams /projects/site/assignments /projects/site/git /projects/site/rules
    /projects/site/sandbox /projects/site/sandbox/variables /projects/site/sandbox/secrets
    /projects/site/sandbox/services /projects/site/sandbox/registries /projects/site/sandbox/mcp /system/rules
    /projects/site/settings /assignments /assignments/new /assignments/nightly /system /system/keys
    /system/forges/new /system/accounts/new /system/tokens/new /system/hosts /system/hosts/new
    /system/connector /system/passkeys /system/notifications /system/prices /system/preferences";

pub(crate) struct App {
    pub(crate) service: Service,
    pub(crate) owner: Caller,
    pub(crate) folder: TempDir,
    router: Router,
    cookie: String,
    language: &'static str,
}

impl App {
    /// `language` is the browser's. The project is called `site`.
    pub(crate) async fn new(language: &'static str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let service = Service::open(folder.path()).await.unwrap();
        let auth = service.auth();
        let owner = auth.authenticate(auth.create_owner_token(None).await.unwrap()).await.unwrap();
        let project = from_json(json!({"name": "site", "repository": folder.path()}));
        service.projects().add(&owner, project).await.unwrap();
        let code = auth.create_sign_in_code().await.unwrap();
        let session = auth.sign_in_with_code(&code).await.unwrap();
        let cookie = format!("kedalio_session={}", session.expose_secret());
        let router = kedalio_web::router(&service).with_state(service.clone());
        Self { service, owner, folder, router, cookie, language }
    }

    pub(crate) async fn get(&self, path: &str) -> Response<String> {
        self.send(self.signed_in(Request::get(path)), String::new()).await
    }

    pub(crate) async fn post(&self, path: &str, fields: &[(&str, &str)]) -> Response<String> {
        let encode = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
        let pairs = fields.iter().map(|(name, value)| format!("{name}={}", encode(value)));
        self.send(self.signed_in(Request::post(path)), Vec::from_iter(pairs).join("&")).await
    }

    /// Adds a team with a request, and an assignment, all with this text. Returns every page's path.
    pub(crate) async fn fill_pages(&self, text: &str) -> Vec<String> {
        let (service, owner) = (&self.service, &self.owner);
        let team = from_json(json!({"brief": text, "project": "site", "engine": "external"}));
        let lead = service.teams().start(owner, team).await.unwrap().lead.id;
        let call = ToolCall::new("1", Call::bash(format!("make '{text}'")));
        let request = service.runs().call(owner, &lead, call).await.unwrap().request.unwrap();
        let assignment = json!({
            "name": "nightly", "project": "site", "brief": text, "when": {"cron": "0 3 * * *"},
        });
        service.assignments().add(owner, from_json(assignment)).await.unwrap();
        let of_team = [
            format!("/teams/{}", lead.team()),
            format!("/runs/{lead}"),
            format!("/requests/{request}"),
        ];
        PAGES.split_whitespace().map(str::to_owned).chain(of_team).collect()
    }

    pub(crate) fn signed_in(&self, request: request::Builder) -> request::Builder {
        request.header(COOKIE, &self.cookie)
    }

    pub(crate) async fn send(&self, request: request::Builder, body: String) -> Response<String> {
        let request = request
            .header(ACCEPT_LANGUAGE, self.language)
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let response = self.router.clone().oneshot(request.body(Body::from(body)).unwrap()).await;
        let (parts, body) = response.unwrap().into_parts();
        let body = to_bytes(body, usize::MAX).await.unwrap();
        Response::from_parts(parts, String::from_utf8(body.into()).unwrap())
    }
}

pub(crate) fn from_json<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}

#[track_caller]
pub(crate) fn shows(page: &Response<String>, status: u16, texts: &[&str]) {
    assert_eq!(page.status(), status, "{}", page.body());
    for text in texts {
        assert!(page.body().contains(text), "{text:?} is not in {}", page.body());
    }
}

/// The value of the page's first hidden field of this name.
pub(crate) fn hidden(page: &Response<String>, name: &str) -> String {
    let rest = page.body().split_once(&format!("name=\"{name}\" value=\"")).unwrap().1;
    rest.split('"').next().unwrap().to_owned()
}
