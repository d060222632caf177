//! A blocking client of the HTTP API that works on plain JSON, with assertions on its responses.

use std::path::Path;

use serde_json::{Value, json};
use ureq::http::request::Builder;
use ureq::http::{Request, Response};
use ureq::{Agent, Body};

use super::{CommandOutcome, TIMEOUT, kedalio};

#[derive(Clone)]
pub struct ApiClient {
    pub url: String,
    pub token: String,
}

/// A run, with a client that holds its token.
#[derive(Clone)]
pub struct RunClient {
    pub id: String,
    pub client: ApiClient,
}

#[derive(Debug, PartialEq)]
pub struct ApiResponse {
    pub status: u16,
    pub body: Value,
}

/// An HTTP agent that uses no proxy, follows no redirect, and treats no status as an error.
pub fn http_agent() -> Agent {
    let config = Agent::config_builder().http_status_as_error(false).proxy(None).max_redirects(0);
    config.allow_non_standard_methods(true).timeout_global(Some(TIMEOUT)).build().new_agent()
}

impl ApiClient {
    /// Creates an owner's token for the server that listens at `url` and stores in `data`.
    pub fn of_owner(url: String, data: &Path) -> Self {
        Self { url, token: kedalio(data, &["token", "create"]).succeeds() }
    }

    pub fn with_token(&self, token: &str) -> Self {
        Self { url: self.url.clone(), token: token.to_owned() }
    }

    pub fn run(&self, started: &Value) -> RunClient {
        RunClient { id: text(&started["id"]), client: self.with_token(&text(&started["token"])) }
    }

    /// Returns the response with its body unread, as a stream needs.
    pub fn open(
        &self,
        request: Builder,
        path: &str,
        body: &[u8],
    ) -> Result<Response<Body>, ureq::Error> {
        let request = request.uri(format!("{}/api/v1{path}", self.url));
        http_agent()
            .run(request.header("Authorization", format!("Bearer {}", self.token)).body(body)?)
    }

    pub fn try_send(
        &self,
        method: &str,
        path: &str,
        body: &[u8],
    ) -> Result<ApiResponse, ureq::Error> {
        let response = self.open(Request::builder().method(method), path, body)?;
        let kind = if response.status().is_success() { "json" } else { "problem+json" };
        assert_eq!(response.headers()["content-type"], format!("application/{kind}"));
        ApiResponse::read(response)
    }

    pub fn send(&self, method: &str, path: &str, body: Value) -> ApiResponse {
        self.try_send(method, path, body.to_string().as_bytes()).unwrap()
    }

    pub fn post(&self, path: &str, body: Value) -> ApiResponse {
        self.send("POST", path, body)
    }

    pub fn get(&self, path: &str) -> ApiResponse {
        self.try_send("GET", path, b"").unwrap()
    }

    pub fn answer(&self, request: &str, answer: &str) -> ApiResponse {
        self.post(&format!("/requests/{request}/answer"), json!({"answer": answer}))
    }

    pub fn request(&self, request: &str) -> Value {
        self.get(&format!("/requests/{request}")).ok()
    }
}

impl RunClient {
    /// The same run, acted on with another token.
    pub fn via(&self, client: &ApiClient) -> Self {
        Self { id: self.id.clone(), client: client.clone() }
    }

    pub fn post(&self, call: &str, body: Value) -> ApiResponse {
        self.client.post(&format!("/runs/{}/{call}", self.id), body)
    }

    pub fn get(&self, rest: &str) -> ApiResponse {
        self.client.get(&format!("/runs/{}{rest}", self.id))
    }

    pub fn team_id(&self) -> &str {
        self.id.split('-').next().unwrap()
    }

    pub fn spend(&self, cost: &str) {
        let id = format!("after {}", self.view()["spent"]);
        self.post("spend", json!({"id": id, "cost": cost})).ok();
    }

    pub fn view(&self) -> Value {
        self.get("").ok()
    }

    pub fn child(&self, mut settings: Value) -> Self {
        settings["brief"] = json!("Help");
        self.client.run(&self.post("children", settings).created())
    }

    pub fn bash(&self, id: &str, command: &str) -> Value {
        self.post("calls", json!({"id": id, "tool": "Bash", "input": {"command": command}})).ok()
    }

    /// Makes a call that opens a request, and returns that request's id.
    pub fn ask(&self, command: &str) -> String {
        text(&self.bash(command, command)["request"])
    }
}

impl ApiResponse {
    pub fn read(mut response: Response<Body>) -> Result<Self, ureq::Error> {
        let body = serde_json::from_slice(&response.body_mut().read_to_vec()?).unwrap();
        Ok(Self { status: response.status().as_u16(), body })
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        self.body
    }

    #[track_caller]
    pub fn created(self) -> Value {
        assert_eq!(self.status, 201, "{}", self.body);
        self.body
    }

    /// Checks that it is this problem, and gives its detail.
    #[track_caller]
    pub fn refused(self, status: u16, code: &str) -> String {
        let problem = (self.status, self.body["code"].as_str());
        assert_eq!(problem, (status, Some(code)), "{}", self.body);
        text(&self.body["detail"])
    }
}

#[track_caller]
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text")).to_owned()
}

/// One field of each of a list's items.
pub fn column(list: &Value, field: &str) -> Vec<Value> {
    list["items"].as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}
