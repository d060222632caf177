//! Tests of the connector's OAuth flow.

use kedalio_testkit::e2e::{ApiClient, ApiResponse, CommandOutcome, text};
use serde_json::{Value, json};

use super::{CLAUDE, ConnectorFixture, call, form, post, redirect_query, rpc};

#[track_caller]
fn check_error(answer: ApiResponse, status: u16, error: &str) {
    assert_eq!((answer.status, &answer.body["error"]), (status, &json!(error)), "{answer:?}");
}

fn is_authorized(client: &ApiClient) -> bool {
    let status = rpc(client, "tools/list", json!({})).status;
    assert!([200, 401].contains(&status), "{status}");
    status == 200
}

fn refresh(fixture: &ConnectorFixture, client: &str, tokens: &Value) -> ApiResponse {
    let token = text(&tokens["refresh_token"]);
    let fields =
        [("grant_type", "refresh_token"), ("client_id", client), ("refresh_token", &token)];
    fixture.oauth("token", form(&fields, &[]))
}

#[test]
fn consent_takes_the_owner_and_answers_with_the_state_and_the_issuer() {
    let mut fixture = ConnectorFixture::new();
    let client = fixture.client();
    let path = fixture.authorization(&client, &[]);
    let page = fixture.owner.get(&path);
    page.shows(200, "Chat &lt;b&gt;").shows(200, "claude.ai");
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.contains("form-action 'self' https:;"), "{policy}");

    let refused =
        redirect_query(&fixture.owner.post(&path, &[("answer", "deny"), ("scope", "work")]));
    assert_eq!([&refused["error"], &refused["state"]], ["access_denied", "a b&c"]);
    assert_eq!(refused["iss"], fixture.owner.origin);
    fixture.owner.cookie.clear();
    let unsigned = fixture.owner.post(&path, &[("answer", "allow"), ("scope", "work")]);
    assert!(unsigned.redirect().starts_with("/login"));
    assert!(fixture.listed("/connections", "id").is_empty());
}

#[test]
fn a_foreign_redirect_is_neither_registered_nor_sent_to() {
    let mut fixture = ConnectorFixture::new();
    let (foreign, client) = ("https://elsewhere.example/callback", fixture.client());
    check_error(fixture.register(foreign), 400, "invalid_redirect_uri");
    for redirect in [foreign, "http://localhost:1/callback"] {
        let path = fixture.authorization(&client, &[("redirect_uri", redirect)]);
        fixture.owner.get(&path).shows(422, "not one that this client registered");
        fixture.owner.post(&path, &[("answer", "allow"), ("scope", "work")]).shows(422, "redirect");
    }
    for (change, error) in [
        (("code_challenge_method", "plain"), "invalid_request"),
        (("code_challenge", ""), "invalid_request"),
        (("response_type", "token"), "unsupported_response_type"),
        (("resource", "https://elsewhere.example/mcp"), "invalid_target"),
    ] {
        let path = fixture.authorization(&client, &[change]);
        assert_eq!(redirect_query(&fixture.owner.get(&path))["error"], error);
    }
}

#[test]
fn a_code_works_once_and_only_for_whoever_asked_for_it() {
    let mut fixture = ConnectorFixture::new();
    let (client, other) = (fixture.client(), fixture.client());
    let code = fixture.code(&client, "work");
    assert!(!is_authorized(&fixture.server.owner.with_token(&code)));
    for (change, status, error) in [
        (("code_verifier", "another-verifier-of-forty-three-characters-1"), 400, "invalid_grant"),
        (("code_verifier", ""), 400, "invalid_grant"),
        (("redirect_uri", "https://claude.com/api/mcp/auth_callback"), 400, "invalid_grant"),
        (("client_id", &other), 400, "invalid_grant"),
        (("client_id", "unknown"), 401, "invalid_client"),
        (("resource", "https://elsewhere.example/mcp"), 400, "invalid_target"),
        (("grant_type", "password"), 400, "unsupported_grant_type"),
    ] {
        check_error(fixture.redeem(&client, &code, &[change]), status, error);
    }
    let tokens = fixture.redeem(&client, &code, &[]).ok();
    assert!(is_authorized(&fixture.client_with(&tokens)));
    for secret in [code.clone(), text(&tokens["access_token"]), text(&tokens["refresh_token"])] {
        assert!(!fixture.server.folder.contains(&secret));
    }
    check_error(fixture.redeem(&client, &code, &[]), 400, "invalid_grant");
    assert!(!is_authorized(&fixture.client_with(&tokens)));
}

#[test]
fn a_refresh_keeps_the_granted_scope_and_can_be_made_in_parallel() {
    let mut fixture = ConnectorFixture::new();
    let client = fixture.client();
    let code = fixture.code(&client, "propose");
    let first = fixture.redeem(&client, &code, &[]).ok();
    assert!(!is_authorized(&fixture.server.owner.with_token(&text(&first["refresh_token"]))));
    let second = refresh(&fixture, &client, &first).ok();
    let work = json!({"project": "site", "brief": "Go"});
    let refusal = call(&fixture.client_with(&second), "work_start", work).unwrap_err();
    assert!(refusal.contains("only read and propose"), "{refusal}");

    let (server, token) = (fixture.server.owner.with_token(""), text(&second["refresh_token"]));
    let fields =
        [("grant_type", "refresh_token"), ("client_id", &client), ("refresh_token", &token)];
    let send =
        || post(&server, "/oauth/token", "application/x-www-form-urlencoded", form(&fields, &[]));
    let burst = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(send)).map(|sent| sent.join().unwrap().ok())
    });
    for tokens in burst {
        assert!(is_authorized(&fixture.client_with(&tokens)));
        refresh(&fixture, &client, &tokens).ok();
    }
    assert_eq!(fixture.listed("/connections", "scope"), ["propose"]);
}

#[test]
fn a_client_keeps_its_allowed_redirects_and_loses_the_rest() {
    let mut fixture = ConnectorFixture::new();
    let (foreign, local) = ("https://editor.example/redirect", "http://127.0.0.1:33418/");
    let (to, asked) =
        (fixture.server.owner.with_token(""), json!({"redirect_uris": [foreign, local]}));
    let registered = post(&to, "/oauth/register", "application/json", asked.to_string()).created();
    assert_eq!(registered["redirect_uris"], json!([local]));
    for (redirect, status, shown) in
        [(local, 200, "on this device"), (foreign, 422, "not one that")]
    {
        let path =
            fixture.authorization(&text(&registered["client_id"]), &[("redirect_uri", redirect)]);
        fixture.owner.get(&path).shows(status, shown);
    }
}

#[test]
fn connections_are_listed_once_complete_under_their_own_names_with_their_last_use() {
    let mut fixture = ConnectorFixture::new();
    let client = fixture.client();
    let abandoned = fixture.code(&client, "work");
    assert!(fixture.listed("/connections", "id").is_empty());

    let [_, second] = [fixture.connector(), fixture.connector()];
    let path = fixture.authorization(&client, &[]);
    let answer = |label| [("answer", "allow"), ("scope", "work"), ("label", label)];
    let too_long = "x".repeat(300);
    fixture.owner.post(&path, &answer(&too_long)).shows(422, &too_long);
    let named = redirect_query(&fixture.owner.post(&path, &answer("Laptop")));
    fixture.redeem(&client, &named["code"], &[]).ok();
    assert_eq!(fixture.listed("/connections", "name"), ["Chat <b>", "Chat <b> 2", "Laptop"]);

    assert!(is_authorized(&second));
    let uses = fixture.listed("/connections", "used_at");
    assert_eq!(Vec::from_iter(uses.iter().map(Value::is_string)), [false, true, false]);
    fixture.owner.get("/system/connector").shows(200, "last used").shows(200, "never used");

    fixture.server.kedalio(&["passkeys", "reset"]).succeeds();
    check_error(fixture.redeem(&client, &abandoned, &[]), 400, "invalid_grant");
}

#[test]
fn the_owner_and_the_client_can_each_end_a_connection() {
    let mut fixture = ConnectorFixture::new();
    let chat = fixture.connector();
    let id = text(&fixture.listed("/connections", "id")[0]);
    fixture.owner.get("/system/connector").shows(200, "Chat &lt;b&gt;");
    fixture.owner.press(&format!("/system/connector/{id}/revoke")).redirect();
    assert!(!is_authorized(&chat));

    let client = fixture.client();
    let code = fixture.code(&client, "work");
    let tokens = fixture.redeem(&client, &code, &[]).ok();
    fixture.oauth("revoke", form(&[("token", &text(&tokens["refresh_token"]))], &[])).ok();
    assert!(!is_authorized(&fixture.client_with(&tokens)));
    assert!(fixture.listed("/connections", "id").is_empty());

    let chat = fixture.connector();
    fixture.server.kedalio(&["passkeys", "reset"]).succeeds();
    assert!(!is_authorized(&chat));
}

#[test]
fn a_token_is_good_for_no_other_resource() {
    let mut fixture = ConnectorFixture::new();
    let token = fixture.connector().token;
    fixture.server.restart_with(&["--public-url", "https://kedalio.example"]);
    assert!(!is_authorized(&fixture.server.owner.with_token(&token)));
    assert!(is_authorized(&fixture.server.owner));
}

#[test]
fn only_so_many_clients_can_wait_for_consent() {
    let mut fixture = ConnectorFixture::new();
    let clients: Vec<_> = (0..100).map(|_| fixture.client()).collect();
    check_error(fixture.register(CLAUDE), 429, "temporarily_unavailable");
    fixture.code(&clients[0], "work");
    fixture.register(CLAUDE).created();
}
