//! Tests of what a passkey's assertion allows, and of replacing a lost passkey.

use kedalio_testkit::e2e::{CommandOutcome, TestServer, column, text};
use serde_json::json;

const STALE: &str = "too old, already used, or for something else";

/// Two serious requests, each with the action of its form.
fn serious_requests(server: &TestServer) -> [(String, String); 2] {
    let lead = server.team(json!({"context": {"worktree": "/work", "protected": ["main"]}}));
    ["git push origin main", "git push --force origin main"].map(|command| {
        let request = lead.ask(command);
        (format!("/requests/{request}/allow"), request)
    })
}

#[test]
fn an_assertion_allows_only_its_own_request_from_its_own_session_and_only_once() {
    let server = TestServer::start();
    let [(allow_first, first), (allow_second, second)] = serious_requests(&server);
    let state = |request: &str| text(&server.owner.request(request)["state"]);
    server.device().press(&format!("{allow_first}/challenge")).shows(409, "no passkey yet");
    let mut phone = server.device_with_passkey();
    let refused = server.owner.answer(&first, "allow");
    assert_eq!(refused.body["link"], format!("{}/requests/{first}", phone.origin));
    refused.refused(403, "passkey");

    let signed = phone.sign(&allow_first);
    phone.press(&allow_first).shows(403, STALE);
    phone.post(&allow_second, &signed).shows(403, STALE);
    phone.post("/login/passkey", &signed).shows(403, STALE);
    server.device().post(&allow_first, &signed).shows(403, STALE);
    let signing_in = phone.sign("/login/passkey");
    phone.post(&allow_first, &signing_in).shows(403, STALE);
    let [second_challenge, _] = phone.sign(&allow_second);
    phone.post(&allow_second, &[second_challenge, signed[1].clone()]).shows(403, "not accepted");
    assert_eq!([state(&first), state(&second)], ["pending", "pending"]);

    assert_eq!(phone.post(&allow_first, &signed).redirect(), format!("/requests/{first}"));
    assert_eq!(server.owner.request(&first)["closing"]["passkey"], "phone");
    phone.post(&allow_first, &signed).shows(409, "no longer waits");
    phone.post(&allow_second, &signed).shows(403, STALE);
    assert_eq!([state(&first), state(&second)], ["allowed", "pending"]);
}

#[test]
fn an_assertion_made_at_another_address_is_refused() {
    let server = TestServer::start();
    let (mut phone, [(allow, request), _]) =
        (server.device_with_passkey(), serious_requests(&server));
    phone.origin = "http://localhost:1".to_owned();
    phone.send_signed(&allow).shows(403, "not accepted");
    assert_eq!(server.owner.request(&request)["state"], "pending");
}

#[test]
fn a_passkey_signs_in_and_its_answer_cannot_be_replayed() {
    let server = TestServer::start();
    let mut phone = server.device_with_passkey();
    phone.press("/logout").redirect();
    let signed = phone.sign("/login/passkey");
    phone.post("/login/passkey", &signed).redirect();
    assert!(phone.is_signed_in());

    phone.cookie.clear();
    phone.post("/login/passkey", &signed).shows(403, STALE);
    assert!(!phone.is_signed_in());
}

#[test]
fn a_removed_passkey_signs_nothing_more_and_its_sessions_end() {
    let server = TestServer::start();
    let (mut phone, mut laptop) = (server.device_with_passkey(), server.device());
    laptop.post("/system/passkeys/challenge", &[("name", "phone")]).shows(409, "another name");
    phone.send_signed(&format!("{}/confirm", laptop.add_passkey("laptop").redirect())).redirect();
    phone.send_signed("/login/passkey").redirect();
    let early = phone.sign("/login/passkey");

    let id = text(&server.owner.get("/passkeys").ok()["items"][0]["id"]);
    let removal = laptop.press(&format!("/system/passkeys/{id}/remove")).redirect();
    laptop.send_signed(&format!("{removal}/confirm")).redirect();
    phone.post("/login/passkey", &early).shows(403, "not accepted");
    assert!(laptop.is_signed_in() && !phone.is_signed_in());
}

#[test]
fn the_servers_own_terminal_recovers_from_a_lost_passkey() {
    let server = TestServer::start();
    let mut lost = server.device_with_passkey();
    let left_waiting = server.device().add_passkey("finder's").redirect();
    assert!(server.kedalio(&["passkeys", "reset"]).succeeds().contains("Removed 1 passkey"));
    assert!(!lost.is_signed_in());
    assert_eq!(server.owner.get("/journal").ok()["items"][0]["news"]["type"], "passkeys_reset");
    assert_eq!(server.owner.get(&left_waiting).ok()["state"], "declined");

    let (mut new, [(allow, request), _]) =
        (server.device_with_passkey(), serious_requests(&server));
    assert_eq!(column(&server.owner.get("/passkeys").ok(), "name"), ["phone"]);
    new.send_signed(&allow).redirect();
    assert_eq!(server.owner.request(&request)["state"], "allowed");
}

#[test]
fn behind_a_public_https_address_passkeys_and_cookies_belong_to_that_name() {
    let mut server = TestServer::start();
    server.device_with_passkey();
    server.restart_with(&["--public-url", "https://kedalio.example"]);
    server.device().press("/login/passkey/challenge").shows(409, "kedalio passkeys reset");
    server.kedalio(&["passkeys", "reset"]).succeeds();

    let (mut phone, [(allow, request), _]) =
        (server.device_with_passkey(), serious_requests(&server));
    assert_eq!(phone.origin, "https://kedalio.example");
    let welcome = phone.send_signed("/login/passkey");
    let cookie = welcome.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.starts_with("__Host-") && cookie.ends_with("; Secure"), "{cookie}");
    phone.send_signed(&allow).redirect();
    assert_eq!(server.owner.request(&request)["state"], "allowed");
}
