//! Tests of sign-in links, sessions and API tokens.

use kedalio_testkit::e2e::{CommandOutcome, OwnerDevice, TestServer, column, text};
use serde_json::json;

#[test]
fn a_link_outlasts_its_previews_and_signs_in_once() {
    let server = TestServer::start();
    let link = server.sign_in_link();
    let (origin, code) = link.split_once("/login?code=").unwrap();
    assert_eq!(origin, server.owner.url.replace("127.0.0.1", "localhost"));
    let [mut first, mut second] =
        [(); 2].map(|()| OwnerDevice::stranger(&server.owner.url, origin));
    second.get(link.strip_prefix(origin).unwrap()).shows(200, code);
    assert_eq!(second.get("/system").redirect(), "/login?next=%2Fsystem");

    let welcome = first.post("/login", &[("code", link.as_str()), ("next", "/system")]);
    assert_eq!(welcome.redirect(), "/system");
    assert!(welcome.headers["set-cookie"].to_str().unwrap().contains("HttpOnly; SameSite=Lax"));
    second.post("/login", &[("code", code)]).shows(403, "already used");
    assert!(first.is_signed_in() && !second.is_signed_in());

    let session = first.cookie.split_once('=').unwrap().1;
    assert!(!server.folder.contains(session) && !server.folder.contains(code));
}

#[test]
fn a_link_needs_a_running_server() {
    let mut server = TestServer::start();
    server.kill();
    let output = server.kedalio(&["login"]).output().unwrap();
    assert!(!output.status.success() && output.stdout.is_empty());
    assert!(String::from_utf8_lossy(&output.stderr).contains("kedalio serve"));
}

#[test]
fn signing_out_ends_the_session_on_the_server() {
    let server = TestServer::start();
    let [mut phone, mut laptop, mut tablet] = [(); 3].map(|()| server.device());
    let copied = phone.cookie.clone();
    assert_eq!(phone.press("/logout").redirect(), "/login");
    phone.cookie = copied;
    assert!(!phone.is_signed_in() && laptop.is_signed_in());

    let unused = server.sign_in_link();
    laptop.press("/logout/everywhere").redirect();
    assert!(!tablet.is_signed_in());
    tablet.post("/login", &[("code", unused)]).shows(403, "Make a new one");
}

#[test]
fn a_token_is_shown_once_listed_by_name_and_dead_once_revoked() {
    let server = TestServer::start();
    let mut device = server.device();
    device.post("/system/tokens/new", &[("name", " ")]).shows(422, "aria-invalid");
    let made = device.post("/system/tokens/new", &[("name", "<b>nightly</b>")]);
    let script = server.owner.with_token(&format!("kdl_{}", made.between("kdl_", '<')));
    let lead = server.team(json!({}));
    lead.client.get("/tokens").refused(403, "forbidden");

    let tokens = script.get("/tokens").ok();
    assert_eq!(column(&tokens, "name"), [json!(null), json!("<b>nightly</b>")]);
    let list = device.get("/system/keys");
    assert!(!list.shows(200, "&lt;b&gt;nightly").shows(200, "No name").text.contains("kdl_"));

    let [unnamed, nightly] = [0, 1].map(|place| text(&tokens["items"][place]["id"]));
    device.press(&format!("/system/tokens/{nightly}/revoke")).redirect();
    script.get("/tokens").refused(401, "unauthenticated");
    server.kedalio(&["token", "revoke", &unnamed]).succeeds();
    server.owner.get("/tokens").refused(401, "unauthenticated");
}
