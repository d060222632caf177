//! The test fixture: the app's router over a new service with one project, and a signed-in owner.
#![allow(clippy::unwrap_used, reason = "a fixture fails its test by panicking")]

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::header::{ACCEPT_LANGUAGE, CONTENT_TYPE, COOKIE};
use axum::http::{Method, Request, Response};
use kedalio_service::{Caller, Service};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::ExposeSecret;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;
use tower::ServiceExt;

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
        self.send(Method::GET, path, String::new()).await
    }

    pub(crate) async fn post(&self, path: &str, fields: &[(&str, &str)]) -> Response<String> {
        let encode = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
        let pairs = fields.iter().map(|(name, value)| format!("{name}={}", encode(value)));
        self.send(Method::POST, path, Vec::from_iter(pairs).join("&")).await
    }

    async fn send(&self, method: Method, path: &str, body: String) -> Response<String> {
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header(COOKIE, &self.cookie)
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
