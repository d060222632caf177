//! What OAuth lets in, and what it refuses.

use serde_json::{Value, json};

use super::{CLAUDE, Scene, call, form, rpc, told};
use crate::support::{Answer, Client, kedalio, text};

#[track_caller]
fn check_error(answer: Answer, status: u16, error: &str) {
    assert_eq!((answer.status, &answer.body["error"]), (status, &json!(error)), "{answer:?}");
}

fn is_let_in(client: &Client) -> bool {
    let status = rpc(client, "tools/list", json!({})).status;
    assert!([200, 401].contains(&status), "{status}");
    status == 200
}

fn refresh(scene: &Scene, client: &str, tokens: &Value) -> Answer {
    let token = text(&tokens["refresh_token"]);
    let fields =
        [("grant_type", "refresh_token"), ("client_id", client), ("refresh_token", &token)];
    scene.oauth("token", form(&fields, &[]))
}

#[test]
fn consent_takes_the_owner_and_answers_with_the_state_and_the_issuer() {
    let mut scene = Scene::new();
    let client = scene.client();
    let path = scene.authorization(&client, &[]);
    let page = scene.owner.get(&path);
    page.says(200, "Chat &lt;b&gt;").says(200, "claude.ai");
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.contains("form-action 'self' https:;"), "{policy}");

    let refused = told(&scene.owner.post(&path, &[("answer", "deny"), ("scope", "work")]));
    assert_eq!([&refused["error"], &refused["state"]], ["access_denied", "a b&c"]);
    assert_eq!(refused["iss"], scene.owner.origin);
    scene.owner.cookie.clear();
    let unsigned = scene.owner.post(&path, &[("answer", "allow"), ("scope", "work")]);
    assert!(unsigned.leads_to().starts_with("/login"));
    assert!(scene.listed("/connections", "id").is_empty());
}

#[test]
fn a_foreign_redirect_is_neither_registered_nor_sent_to() {
    let mut scene = Scene::new();
    let (foreign, client) = ("https://elsewhere.example/callback", scene.client());
    check_error(scene.register(foreign), 400, "invalid_redirect_uri");
    for redirect in [foreign, "http://localhost:1/callback"] {
        let path = scene.authorization(&client, &[("redirect_uri", redirect)]);
        scene.owner.get(&path).says(422, "not one that this client registered");
        scene.owner.post(&path, &[("answer", "allow"), ("scope", "work")]).says(422, "redirect");
    }
    for (change, error) in [
        (("code_challenge_method", "plain"), "invalid_request"),
        (("code_challenge", ""), "invalid_request"),
        (("response_type", "token"), "unsupported_response_type"),
        (("resource", "https://elsewhere.example/mcp"), "invalid_target"),
    ] {
        let path = scene.authorization(&client, &[change]);
        assert_eq!(told(&scene.owner.get(&path))["error"], error);
    }
}

#[test]
fn a_code_works_once_and_only_for_whoever_asked_for_it() {
    let mut scene = Scene::new();
    let (client, other) = (scene.client(), scene.client());
    let code = scene.code(&client, "work");
    assert!(!is_let_in(&scene.server.owner.with_token(&code)));
    for (change, status, error) in [
        (("code_verifier", "another-verifier-of-forty-three-characters-1"), 400, "invalid_grant"),
        (("code_verifier", ""), 400, "invalid_grant"),
        (("redirect_uri", "https://claude.com/api/mcp/auth_callback"), 400, "invalid_grant"),
        (("client_id", &other), 400, "invalid_grant"),
        (("client_id", "unknown"), 401, "invalid_client"),
        (("resource", "https://elsewhere.example/mcp"), 400, "invalid_target"),
        (("grant_type", "password"), 400, "unsupported_grant_type"),
    ] {
        check_error(scene.redeem(&client, &code, &[change]), status, error);
    }
    let tokens = scene.redeem(&client, &code, &[]).ok();
    assert!(is_let_in(&scene.holder(&tokens)));
    for secret in [code.clone(), text(&tokens["access_token"]), text(&tokens["refresh_token"])] {
        assert!(!scene.server.folder.holds(&secret));
    }
    check_error(scene.redeem(&client, &code, &[]), 400, "invalid_grant");
    assert!(!is_let_in(&scene.holder(&tokens)));
}

#[test]
fn a_refresh_keeps_the_granted_scope_and_its_reuse_ends_the_connection() {
    let mut scene = Scene::new();
    let client = scene.client();
    let code = scene.code(&client, "propose");
    let first = scene.redeem(&client, &code, &[]).ok();
    assert!(!is_let_in(&scene.server.owner.with_token(&text(&first["refresh_token"]))));
    let second = refresh(&scene, &client, &first).ok();
    let work = json!({"project": "site", "brief": "Go"});
    let refusal = call(&scene.holder(&second), "work_start", work).unwrap_err();
    assert!(refusal.contains("only read and propose"), "{refusal}");

    check_error(refresh(&scene, &client, &first), 400, "invalid_grant");
    check_error(refresh(&scene, &client, &second), 400, "invalid_grant");
    assert!(!is_let_in(&scene.holder(&second)));
}

#[test]
fn the_owner_and_the_client_can_each_end_a_connection() {
    let mut scene = Scene::new();
    let chat = scene.connector();
    let id = text(&scene.listed("/connections", "id")[0]);
    scene.owner.get("/system/connector").says(200, "Chat &lt;b&gt;");
    scene.owner.press(&format!("/system/connector/{id}/revoke")).leads_to();
    assert!(!is_let_in(&chat));

    let client = scene.client();
    let code = scene.code(&client, "work");
    let tokens = scene.redeem(&client, &code, &[]).ok();
    scene.oauth("revoke", form(&[("token", &text(&tokens["refresh_token"]))], &[])).ok();
    assert!(!is_let_in(&scene.holder(&tokens)));
    assert!(scene.listed("/connections", "id").is_empty());

    let chat = scene.connector();
    kedalio(&scene.server.data(), &["passkeys", "reset"]).output().unwrap();
    assert!(!is_let_in(&chat));
}

#[test]
fn a_token_is_good_for_no_other_resource() {
    let mut scene = Scene::new();
    let token = scene.connector().token;
    scene.server.restart_with(&["--public-url", "https://kedalio.example"]);
    assert!(!is_let_in(&scene.server.owner.with_token(&token)));
    assert!(is_let_in(&scene.server.owner));
}

#[test]
fn only_so_many_clients_can_wait_for_consent() {
    let mut scene = Scene::new();
    let clients: Vec<_> = (0..100).map(|_| scene.client()).collect();
    check_error(scene.register(CLAUDE), 429, "temporarily_unavailable");
    scene.code(&clients[0], "work");
    scene.register(CLAUDE).created();
}
