//! What a passkey's answer is good for.
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

use serde_json::json;

use crate::support::{Server, column, kedalio, text};

const STALE: &str = "too old, already used, or for something else";

/// Two serious requests, each with the action of its form.
fn serious_requests(server: &Server) -> [(String, String); 2] {
    let lead = server.team(json!({"context": {"worktree": "/work", "protected": ["main"]}}));
    ["git push origin main", "git push --force origin main"].map(|command| {
        let request = lead.ask(command);
        (format!("/requests/{request}/allow"), request)
    })
}

#[test]
fn an_assertion_allows_only_its_own_request_from_its_own_session_and_only_once() {
    let server = Server::start();
    let [(allow_first, first), (allow_second, second)] = serious_requests(&server);
    let state = |request: &str| text(&server.owner.request(request)["state"]);
    server.person().press(&format!("{allow_first}/challenge")).says(409, "no passkey yet");
    let mut phone = server.keyholder();
    let refused = server.owner.answer(&first, "allow");
    assert_eq!(refused.body["link"], format!("{}/requests/{first}", phone.origin));
    refused.refused(403, "passkey");

    let signed = phone.sign(&allow_first);
    phone.press(&allow_first).says(403, STALE);
    phone.post(&allow_second, &signed).says(403, STALE);
    phone.post("/login/passkey", &signed).says(403, STALE);
    server.person().post(&allow_first, &signed).says(403, STALE);
    let signing_in = phone.sign("/login/passkey");
    phone.post(&allow_first, &signing_in).says(403, STALE);
    let [second_challenge, _] = phone.sign(&allow_second);
    phone.post(&allow_second, &[second_challenge, signed[1].clone()]).says(403, "not accepted");
    assert_eq!([state(&first), state(&second)], ["pending", "pending"]);

    assert_eq!(phone.post(&allow_first, &signed).leads_to(), format!("/requests/{first}"));
    assert_eq!(server.owner.request(&first)["closing"]["passkey"], "phone");
    phone.post(&allow_first, &signed).says(409, "no longer waits");
    phone.post(&allow_second, &signed).says(403, STALE);
    assert_eq!([state(&first), state(&second)], ["allowed", "pending"]);
}

#[test]
fn an_assertion_made_at_another_address_is_refused() {
    let server = Server::start();
    let (mut phone, [(allow, request), _]) = (server.keyholder(), serious_requests(&server));
    phone.origin = "http://localhost:1".to_owned();
    phone.send_signed(&allow).says(403, "not accepted");
    assert_eq!(server.owner.request(&request)["state"], "pending");
}

#[test]
fn a_passkey_signs_in_and_its_answer_cannot_be_replayed() {
    let server = Server::start();
    let mut phone = server.keyholder();
    phone.press("/logout").leads_to();
    let signed = phone.sign("/login/passkey");
    phone.post("/login/passkey", &signed).leads_to();
    assert!(phone.is_signed_in());

    phone.cookie.clear();
    phone.post("/login/passkey", &signed).says(403, STALE);
    assert!(!phone.is_signed_in());
}

#[test]
fn a_removed_passkey_signs_nothing_more_and_its_sessions_end() {
    let server = Server::start();
    let (mut phone, mut laptop) = (server.keyholder(), server.person());
    laptop.post("/system/passkeys/challenge", &[("name", "phone")]).says(409, "another name");
    phone.send_signed(&format!("{}/confirm", laptop.add_passkey("laptop").leads_to())).leads_to();
    phone.send_signed("/login/passkey").leads_to();
    let early = phone.sign("/login/passkey");

    let id = text(&server.owner.get("/passkeys").ok()["items"][0]["id"]);
    let removal = laptop.press(&format!("/system/passkeys/{id}/remove")).leads_to();
    laptop.send_signed(&format!("{removal}/confirm")).leads_to();
    phone.post("/login/passkey", &early).says(403, "not accepted");
    assert!(laptop.is_signed_in() && !phone.is_signed_in());
}

#[test]
fn the_servers_own_terminal_recovers_from_a_lost_passkey() {
    let server = Server::start();
    let mut lost = server.keyholder();
    let left_waiting = server.person().add_passkey("finder's").leads_to();
    let reset = kedalio(&server.data(), &["passkeys", "reset"]).output().unwrap();
    assert!(String::from_utf8(reset.stdout).unwrap().contains("Removed 1 passkey"));
    assert!(!lost.is_signed_in());
    assert_eq!(server.owner.get("/journal").ok()["items"][0]["news"]["type"], "passkeys_reset");
    assert_eq!(server.owner.get(&left_waiting).ok()["state"], "declined");

    let (mut new, [(allow, request), _]) = (server.keyholder(), serious_requests(&server));
    assert_eq!(column(&server.owner.get("/passkeys").ok(), "name"), ["phone"]);
    new.send_signed(&allow).leads_to();
    assert_eq!(server.owner.request(&request)["state"], "allowed");
}

#[test]
fn behind_a_public_https_address_passkeys_and_cookies_belong_to_that_name() {
    let mut server = Server::start();
    server.keyholder();
    server.restart_with(&["--public-url", "https://kedalio.example"]);
    server.person().press("/login/passkey/challenge").says(409, "kedalio passkeys reset");
    assert!(kedalio(&server.data(), &["passkeys", "reset"]).output().unwrap().status.success());

    let (mut phone, [(allow, request), _]) = (server.keyholder(), serious_requests(&server));
    assert_eq!(phone.origin, "https://kedalio.example");
    let welcome = phone.send_signed("/login/passkey");
    let cookie = welcome.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.starts_with("__Host-") && cookie.ends_with("; Secure"), "{cookie}");
    phone.send_signed(&allow).leads_to();
    assert_eq!(server.owner.request(&request)["state"], "allowed");
}
