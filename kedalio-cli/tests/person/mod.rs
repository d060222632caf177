//! The owner in person, with no browser: a session's cookie, and a passkey in software.
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

use std::process::Command;
use std::time::Duration;

use serde_json::{Value, from_value, json};
use ureq::http::{HeaderMap, Request};
use url::form_urlencoded::Serializer;
use webauthn_authenticator_rs::WebauthnAuthenticator;
use webauthn_authenticator_rs::softpasskey::SoftPasskey;

/// One device of the owner's.
pub(crate) struct Person {
    /// Where the server listens.
    server: String,
    /// The address that the device believes it is at.
    pub(crate) origin: String,
    pub(crate) cookie: String,
    authenticator: SoftPasskey,
}

#[derive(Debug)]
pub(crate) struct Seen {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) text: String,
}

/// The fields that a passkey's answer adds to a form.
pub(crate) type Signed = [(&'static str, String); 2];

/// What `kedalio login` prints.
pub(crate) fn sign_in_link(login: &mut Command) -> String {
    let printed = String::from_utf8(login.output().unwrap().stdout).unwrap();
    printed.strip_suffix('\n').expect("it prints a line").to_owned()
}

impl Person {
    pub(crate) fn stranger(server: &str, origin: &str) -> Self {
        let (server, origin) = (server.to_owned(), origin.to_owned());
        Self { server, origin, cookie: String::new(), authenticator: SoftPasskey::new(true) }
    }

    pub(crate) fn signed_in(server: &str, link: &str) -> Self {
        let (origin, code) = link.split_once("/login?code=").unwrap();
        let mut person = Self::stranger(server, origin);
        assert_eq!(person.post("/login", &[("code", code)]).leads_to(), "/");
        person
    }

    pub(crate) fn get(&mut self, path: &str) -> Seen {
        self.send("GET", path, String::new())
    }

    pub(crate) fn post(&mut self, path: &str, fields: &[(&str, impl AsRef<str>)]) -> Seen {
        self.send("POST", path, Serializer::new(String::new()).extend_pairs(fields).finish())
    }

    /// Presses the button of a form with no fields.
    pub(crate) fn press(&mut self, path: &str) -> Seen {
        self.send("POST", path, String::new())
    }

    pub(crate) fn add_passkey(&mut self, name: &str) -> Seen {
        let challenge = self.post("/system/passkeys/challenge", &[("name", name)]).json();
        let options = from_value(challenge["options"].clone()).unwrap();
        let made = self.authenticator.do_registration(self.origin.parse().unwrap(), options);
        let [id, credential] = signed(&challenge, json!(made.unwrap()));
        self.post("/system/passkeys", &[id, credential, ("name", name.to_owned())])
    }

    /// Has the passkey answer the challenge of the form that posts to `action`.
    pub(crate) fn sign(&mut self, action: &str) -> Signed {
        let challenge = self.press(&format!("{action}/challenge")).json();
        let options = from_value(challenge["options"].clone()).unwrap();
        let made = self.authenticator.do_authentication(self.origin.parse().unwrap(), options);
        signed(&challenge, json!(made.unwrap()))
    }

    pub(crate) fn send_signed(&mut self, action: &str) -> Seen {
        let signed = self.sign(action);
        self.post(action, &signed)
    }

    fn send(&mut self, method: &str, path: &str, form: String) -> Seen {
        let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0);
        let agent = config.proxy(None).timeout_global(Some(Duration::from_secs(90))).build();
        let request = Request::builder().method(method).uri(format!("{}{path}", self.server));
        let request = request.header("Content-Type", "application/x-www-form-urlencoded");
        let request = request.header("Cookie", &self.cookie).body(form).unwrap();
        let (head, mut body) = agent.new_agent().run(request).unwrap().into_parts();
        if let Some(cookie) = head.headers.get("set-cookie") {
            self.cookie = cookie.to_str().unwrap().split(';').next().unwrap().to_owned();
        }
        let text = String::from_utf8_lossy(&body.read_to_vec().unwrap()).into_owned();
        Seen { status: head.status.as_u16(), headers: head.headers, text }
    }
}

fn signed(challenge: &Value, credential: Value) -> Signed {
    let id = challenge["id"].as_str().unwrap().to_owned();
    [("challenge", id), ("credential", credential.to_string())]
}

impl Seen {
    /// Checks that it sends the browser on, and gives the path.
    #[track_caller]
    pub(crate) fn leads_to(&self) -> String {
        assert_eq!(self.status, 303, "{}", self.text);
        self.headers["location"].to_str().unwrap().trim_end_matches("#saved").to_owned()
    }

    #[track_caller]
    pub(crate) fn says(&self, status: u16, words: &str) -> &Self {
        assert!(self.status == status && self.text.contains(words), "{words:?} in {self:?}");
        self
    }

    /// What stands between the first `before` and the next `after`.
    #[track_caller]
    pub(crate) fn between(&self, before: &str, after: char) -> &str {
        let rest = self.text.split_once(before).unwrap_or_else(|| panic!("{before} in {self:?}")).1;
        rest.split(after).next().unwrap()
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("{self:?}"))
    }
}
