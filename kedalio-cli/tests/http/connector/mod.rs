//! The connector: its tools and their limits, OAuth, and proposals.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod authority;
mod oauth;
mod proposals;
mod tools;

use std::collections::HashMap;
use std::process::Command;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;
use url::form_urlencoded::Serializer;

use crate::outside::installed;
use crate::person::{Person, Seen, sign_in_link};
use crate::support::{Answer, Client, Server, column, kedalio, text};

/// Addresses like this one are only read from a `Location` header, and never followed.
const CLAUDE: &str = "https://claude.ai/api/mcp/auth_callback";
const VERIFIER: &str = "a-verifier-of-forty-three-characters-or-more-1";

/// A server with the project `site`, and its owner signed in.
struct Scene {
    server: Server,
    owner: Person,
}

impl Scene {
    fn new() -> Self {
        let server = Server::start();
        let project = json!({"name": "site", "repository": server.repository("dev")});
        server.owner.post("/projects", project).created();
        let link = sign_in_link(&mut kedalio(&server.data(), &["login"]));
        Self { owner: Person::signed_in(&server.owner.url, &link), server }
    }

    fn register(&self, redirect: &str) -> Answer {
        let client = json!({"client_name": "Chat <b>", "redirect_uris": [redirect]});
        let to = self.server.owner.with_token("");
        post(&to, "/oauth/register", "application/json", client.to_string())
    }

    fn client(&self) -> String {
        text(&self.register(CLAUDE).created()["client_id"])
    }

    /// The path of a good request for consent, but for these `changes`.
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
        told(&answered).remove("code").unwrap()
    }

    fn oauth(&self, call: &str, form: String) -> Answer {
        let to = self.server.owner.with_token("");
        post(&to, &format!("/oauth/{call}"), "application/x-www-form-urlencoded", form)
    }

    fn redeem(&self, client: &str, code: &str, changes: &[(&str, &str)]) -> Answer {
        let fields = [
            ("grant_type", "authorization_code"),
            ("client_id", client),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("redirect_uri", CLAUDE),
        ];
        self.oauth("token", form(&fields, changes))
    }

    fn holder(&self, tokens: &Value) -> Client {
        self.server.owner.with_token(&text(&tokens["access_token"]))
    }

    /// A chat that the owner has let in to work.
    fn connector(&mut self) -> Client {
        let client = self.client();
        let code = self.code(&client, "work");
        self.holder(&self.redeem(&client, &code, &[]).ok())
    }

    /// The owner's own agent.
    fn agent(&self) -> Client {
        let arguments = ["token", "create", "--propose", "--name", "Aide"];
        let token = kedalio(&self.server.data(), &arguments).output().unwrap().stdout;
        self.server.owner.with_token(String::from_utf8(token).unwrap().trim())
    }

    fn listed(&self, path: &str, field: &str) -> Vec<Value> {
        column(&self.server.owner.get(path).ok(), field)
    }
}

fn form(fields: &[(&str, &str)], changes: &[(&str, &str)]) -> String {
    let fields: HashMap<_, _> = fields.iter().chain(changes).copied().collect();
    Serializer::new(String::new()).extend_pairs(fields).finish()
}

/// What a redirect tells the client.
#[track_caller]
fn told(seen: &Seen) -> HashMap<String, String> {
    Url::parse(&seen.leads_to()).unwrap().query_pairs().into_owned().collect()
}

fn post(client: &Client, path: &str, kind: &str, body: String) -> Answer {
    let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
    let agent = config.timeout_global(Some(Duration::from_secs(90))).build().new_agent();
    let mut request = agent.post(format!("{}{path}", client.url)).content_type(kind);
    if !client.token.is_empty() {
        request = request.header("Authorization", format!("Bearer {}", client.token));
    }
    let request = request.header("Accept", "application/json, text/event-stream");
    let mut response = request.send(body).unwrap();
    let body = response.body_mut().read_to_string().unwrap();
    let body = serde_json::from_str(&body).unwrap_or(body.into());
    Answer { status: response.status().as_u16(), body }
}

/// A request with no handshake and no version header, as Claude sends at times.
fn rpc(client: &Client, method: &str, params: Value) -> Answer {
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    post(client, "/mcp", "application/json", request.to_string())
}

fn tools_of(client: &Client) -> Vec<Value> {
    rpc(client, "tools/list", json!({})).ok()["result"]["tools"].as_array().unwrap().clone()
}

/// A tool's result, or the words of its error.
#[track_caller]
fn call(client: &Client, tool: &str, arguments: Value) -> Result<Value, String> {
    let answer = rpc(client, "tools/call", json!({"name": tool, "arguments": arguments})).ok();
    let said = text(&answer["result"]["content"][0]["text"]);
    match answer["result"]["isError"] == true {
        true => Err(said),
        false => Ok(serde_json::from_str(&said).unwrap()),
    }
}

#[test]
fn the_official_sdk_signs_in_calls_every_tool_and_refreshes() {
    let Some(python) = installed("target/python/bin/python", "scripts/install-python-tools") else {
        return;
    };
    let scene = Scene::new();
    let mut client = Command::new(python);
    client.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    client.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/http/connector/sdk_client.py"));
    client.args([&scene.owner.origin, env!("CARGO_BIN_EXE_kedalio")]).arg(scene.server.data());
    let output = client.env("SESSION_COOKIE", &scene.owner.cookie).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    assert_eq!(scene.listed("/connections", "name"), ["The SDK"]);
    assert_eq!(scene.listed("/projects", "name"), ["personal/blog", "site"]);
    assert_eq!(scene.listed("/assignments", "state"), ["closed"]);
    assert_eq!(scene.listed("/proposals", "state"), ["pending"]);
    assert!(scene.listed("/teams", "state").contains(&json!("stopped")));
}
