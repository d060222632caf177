//! Fixtures for the tests of the MCP connector, and a test with the official MCP SDK.

mod authority;
mod oauth;
mod proposals;
mod tools;

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use kedalio_testkit::e2e::{
    ApiClient, ApiResponse, CommandOutcome, OwnerDevice, Page, TestServer, column, http_agent,
    installed, isolated, text,
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;
use url::form_urlencoded::Serializer;

/// Addresses like this one are only read from a `Location` header, and never followed.
const CLAUDE: &str = "https://claude.ai/api/mcp/auth_callback";
const VERIFIER: &str = "a-verifier-of-forty-three-characters-or-more-1";

/// A server with the project `site`, and its owner signed in.
struct ConnectorFixture {
    server: TestServer,
    owner: OwnerDevice,
}

impl ConnectorFixture {
    fn new() -> Self {
        let server = TestServer::start().with_project(json!({}));
        Self { owner: server.device(), server }
    }

    fn register(&self, redirect: &str) -> ApiResponse {
        let client = json!({"client_name": "Chat <b>", "redirect_uris": [redirect]});
        let to = self.server.owner.with_token("");
        post(&to, "/oauth/register", "application/json", client.to_string())
    }

    fn client(&self) -> String {
        text(&self.register(CLAUDE).created()["client_id"])
    }

    /// The path of a valid authorization request, with `changes` applied to its query.
    fn authorization(&self, client: &str, changes: &[(&str, &str)]) -> String {
        let challenge = URL_SAFE_NO_PAD.encode(Sha256::digest(VERIFIER));
        let resource = format!("{}/mcp", self.owner.origin);
        let query = [
            ("client_id", client),
            ("redirect_uri", CLAUDE),
            ("response_type", "code"),
            ("code_challenge", &challenge),
            ("code_challenge_method", "S256"),
            ("resource", &resource),
            ("state", "a b&c"),
        ];
        format!("/oauth/authorize?{}", form(&query, changes))
    }

    fn code(&mut self, client: &str, scope: &str) -> String {
        let path = self.authorization(client, &[]);
        let answered = self.owner.post(&path, &[("answer", "allow"), ("scope", scope)]);
        redirect_query(&answered).remove("code").unwrap()
    }

    fn oauth(&self, call: &str, form: String) -> ApiResponse {
        let to = self.server.owner.with_token("");
        post(&to, &format!("/oauth/{call}"), "application/x-www-form-urlencoded", form)
    }

    fn redeem(&self, client: &str, code: &str, changes: &[(&str, &str)]) -> ApiResponse {
        let fields = [
            ("grant_type", "authorization_code"),
            ("client_id", client),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("redirect_uri", CLAUDE),
        ];
        self.oauth("token", form(&fields, changes))
    }

    fn client_with(&self, tokens: &Value) -> ApiClient {
        self.server.owner.with_token(&text(&tokens["access_token"]))
    }

    /// A chat that the owner has granted the scope `work`.
    fn connector(&mut self) -> ApiClient {
        let client = self.client();
        let code = self.code(&client, "work");
        self.client_with(&self.redeem(&client, &code, &[]).ok())
    }

    /// The owner's own agent.
    fn agent(&self) -> ApiClient {
        let arguments = ["token", "create", "--propose", "--name", "Aide"];
        self.server.owner.with_token(&self.server.kedalio(&arguments).succeeds())
    }

    fn listed(&self, path: &str, field: &str) -> Vec<Value> {
        column(&self.server.owner.get(path).ok(), field)
    }
}

fn form(fields: &[(&str, &str)], changes: &[(&str, &str)]) -> String {
    let fields: HashMap<_, _> = fields.iter().chain(changes).copied().collect();
    Serializer::new(String::new()).extend_pairs(fields).finish()
}

/// The query parameters of a redirect.
#[track_caller]
fn redirect_query(page: &Page) -> HashMap<String, String> {
    Url::parse(&page.redirect()).unwrap().query_pairs().into_owned().collect()
}

fn post(client: &ApiClient, path: &str, kind: &str, body: String) -> ApiResponse {
    let mut request = http_agent().post(format!("{}{path}", client.url)).content_type(kind);
    if !client.token.is_empty() {
        request = request.header("Authorization", format!("Bearer {}", client.token));
    }
    let request = request.header("Accept", "application/json, text/event-stream");
    let mut response = request.send(body).unwrap();
    let body = response.body_mut().read_to_string().unwrap();
    let body = serde_json::from_str(&body).unwrap_or(body.into());
    ApiResponse { status: response.status().as_u16(), body }
}

/// A request with no handshake and no version header, as Claude sends at times.
fn rpc(client: &ApiClient, method: &str, params: Value) -> ApiResponse {
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    post(client, "/mcp", "application/json", request.to_string())
}

fn tools_of(client: &ApiClient) -> Vec<Value> {
    rpc(client, "tools/list", json!({})).ok()["result"]["tools"].as_array().unwrap().clone()
}

/// A tool's result, or the text of its error.
#[track_caller]
fn call(client: &ApiClient, tool: &str, arguments: Value) -> Result<Value, String> {
    let answer = rpc(client, "tools/call", json!({"name": tool, "arguments": arguments})).ok();
    let content = text(&answer["result"]["content"][0]["text"]);
    if answer["result"]["isError"] == true { Err(content) } else { Ok(content.parse().unwrap()) }
}

#[test]
fn the_official_sdk_signs_in_calls_every_tool_and_refreshes() {
    let python =
        installed::in_repository("target/python/bin/python", "scripts/install-python-tools");
    let fixture = ConnectorFixture::new();
    let mut client = isolated(python);
    client.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/http/connector/sdk_client.py"));
    client.arg(&fixture.owner.origin).arg(installed::kedalio()).arg(fixture.server.data());
    client.env("SESSION_COOKIE", &fixture.owner.cookie).succeeds();

    assert_eq!(fixture.listed("/connections", "name"), ["The SDK"]);
    assert_eq!(fixture.listed("/projects", "name"), ["personal/blog", "site"]);
    assert_eq!(fixture.listed("/assignments", "state"), ["closed", "active"]);
    assert_eq!(fixture.listed("/proposals", "state"), ["pending"]);
    assert!(fixture.listed("/teams", "state").contains(&json!("stopped")));
}
