//! Links, sessions and API tokens.
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

use serde_json::json;

use crate::person::{Person, sign_in_link};
use crate::support::{Server, column, kedalio, text};

impl Server {
    pub(crate) fn sign_in_link(&self) -> String {
        sign_in_link(&mut kedalio(&self.data(), &["login"]))
    }

    /// A device that has just signed in with a link.
    pub(crate) fn person(&self) -> Person {
        Person::signed_in(&self.owner.url, &self.sign_in_link())
    }

    /// A device that has made the first passkey.
    pub(crate) fn keyholder(&self) -> Person {
        let mut person = self.person();
        assert_eq!(person.add_passkey("phone").leads_to(), "/system/passkeys");
        person
    }
}

impl Person {
    pub(crate) fn is_signed_in(&mut self) -> bool {
        self.get("/system").status == 200
    }
}

#[test]
fn a_link_outlasts_its_previews_and_signs_in_once() {
    let server = Server::start();
    let link = server.sign_in_link();
    let (origin, code) = link.split_once("/login?code=").unwrap();
    assert_eq!(origin, server.owner.url.replace("127.0.0.1", "localhost"));
    let [mut first, mut second] = [(); 2].map(|()| Person::stranger(&server.owner.url, origin));
    second.get(link.strip_prefix(origin).unwrap()).says(200, code);
    assert_eq!(second.get("/system").leads_to(), "/login?next=%2Fsystem");

    let welcome = first.post("/login", &[("code", link.as_str()), ("next", "/system")]);
    assert_eq!(welcome.leads_to(), "/system");
    assert!(welcome.headers["set-cookie"].to_str().unwrap().contains("HttpOnly; SameSite=Lax"));
    second.post("/login", &[("code", code)]).says(403, "already used");
    assert!(first.is_signed_in() && !second.is_signed_in());

    let session = first.cookie.split_once('=').unwrap().1;
    assert!(!server.folder.holds(session) && !server.folder.holds(code));
}

#[test]
fn a_link_needs_a_running_server() {
    let mut server = Server::start();
    server.kill();
    let output = kedalio(&server.data(), &["login"]).output().unwrap();
    assert!(!output.status.success() && output.stdout.is_empty());
    assert!(String::from_utf8_lossy(&output.stderr).contains("kedalio serve"));
}

#[test]
fn signing_out_ends_the_session_on_the_server() {
    let server = Server::start();
    let [mut phone, mut laptop, mut tablet] = [(); 3].map(|()| server.person());
    let copied = phone.cookie.clone();
    assert_eq!(phone.press("/logout").leads_to(), "/login");
    phone.cookie = copied;
    assert!(!phone.is_signed_in() && laptop.is_signed_in());

    let unused = server.sign_in_link();
    laptop.press("/logout/everywhere").leads_to();
    assert!(!tablet.is_signed_in());
    tablet.post("/login", &[("code", unused)]).says(403, "Make a new one");
}

#[test]
fn a_token_is_shown_once_listed_by_name_and_dead_once_revoked() {
    let server = Server::start();
    let mut person = server.person();
    person.post("/system/tokens/new", &[("name", " ")]).says(422, "aria-invalid");
    let made = person.post("/system/tokens/new", &[("name", "<b>nightly</b>")]);
    let script = server.owner.with_token(&format!("kdl_{}", made.between("kdl_", '<')));
    let lead = server.team(json!({}));
    lead.client.get("/tokens").refused(403, "forbidden");

    let tokens = script.get("/tokens").ok();
    assert_eq!(column(&tokens, "name"), [json!(null), json!("<b>nightly</b>")]);
    let list = person.get("/system/keys");
    assert!(!list.says(200, "&lt;b&gt;nightly").says(200, "No name").text.contains("kdl_"));

    let [unnamed, nightly] = [0, 1].map(|place| text(&tokens["items"][place]["id"]));
    person.press(&format!("/system/tokens/{nightly}/revoke")).leads_to();
    script.get("/tokens").refused(401, "unauthenticated");
    assert!(
        kedalio(&server.data(), &["token", "revoke", &unnamed]).output().unwrap().status.success()
    );
    server.owner.get("/tokens").refused(401, "unauthenticated");
}
