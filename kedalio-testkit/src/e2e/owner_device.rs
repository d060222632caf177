//! A client of the web app with no browser: a session cookie and a software passkey.

use serde_json::{Value, from_value, json};
use ureq::http::{HeaderMap, Request};
use url::form_urlencoded::Serializer;
use webauthn_authenticator_rs::WebauthnAuthenticator;
use webauthn_authenticator_rs::softpasskey::SoftPasskey;

use super::http_agent;

pub struct OwnerDevice {
    /// Where the server listens.
    server: String,
    /// The origin that the device reports to its passkey.
    pub origin: String,
    pub cookie: String,
    authenticator: SoftPasskey,
}

#[derive(Debug)]
pub struct Page {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

/// The fields that a passkey's assertion adds to a form.
type AssertionFields = [(&'static str, String); 2];

impl OwnerDevice {
    pub fn stranger(server: &str, origin: &str) -> Self {
        let (server, origin) = (server.to_owned(), origin.to_owned());
        Self { server, origin, cookie: String::new(), authenticator: SoftPasskey::new(true) }
    }

    pub fn signed_in(server: &str, link: &str) -> Self {
        let (origin, code) = link.split_once("/login?code=").unwrap();
        let mut device = Self::stranger(server, origin);
        assert_eq!(device.post("/login", &[("code", code)]).redirect(), "/");
        device
    }

    pub fn is_signed_in(&mut self) -> bool {
        self.get("/system").status == 200
    }

    pub fn get(&mut self, path: &str) -> Page {
        self.send("GET", path, String::new())
    }

    pub fn post(&mut self, path: &str, fields: &[(&str, impl AsRef<str>)]) -> Page {
        self.send("POST", path, Serializer::new(String::new()).extend_pairs(fields).finish())
    }

    /// Presses the button of a form with no fields.
    pub fn press(&mut self, path: &str) -> Page {
        self.send("POST", path, String::new())
    }

    pub fn add_passkey(&mut self, name: &str) -> Page {
        let challenge = self.post("/system/passkeys/challenge", &[("name", name)]).json();
        let options = from_value(challenge["options"].clone()).unwrap();
        let response = self.authenticator.do_registration(self.origin.parse().unwrap(), options);
        let [id, credential] = signed(&challenge, json!(response.unwrap()));
        self.post("/system/passkeys", &[id, credential, ("name", name.to_owned())])
    }

    /// Has the passkey answer the challenge of the form that posts to `action`.
    pub fn sign(&mut self, action: &str) -> AssertionFields {
        let challenge = self.press(&format!("{action}/challenge")).json();
        let options = from_value(challenge["options"].clone()).unwrap();
        let response = self.authenticator.do_authentication(self.origin.parse().unwrap(), options);
        signed(&challenge, json!(response.unwrap()))
    }

    pub fn send_signed(&mut self, action: &str) -> Page {
        let signed = self.sign(action);
        self.post(action, &signed)
    }

    fn send(&mut self, method: &str, path: &str, form: String) -> Page {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.server));
        let request = request.header("Content-Type", "application/x-www-form-urlencoded");
        let request = request.header("Cookie", &self.cookie).body(form).unwrap();
        let page = Page::fetch(request);
        if let Some(cookie) = page.headers.get("set-cookie") {
            self.cookie = cookie.to_str().unwrap().split(';').next().unwrap().to_owned();
        }
        page
    }
}

fn signed(challenge: &Value, credential: Value) -> AssertionFields {
    let id = challenge["id"].as_str().unwrap().to_owned();
    [("challenge", id), ("credential", credential.to_string())]
}

impl Page {
    pub fn fetch(request: Request<String>) -> Self {
        let (head, mut body) = http_agent().run(request).unwrap().into_parts();
        let text = String::from_utf8_lossy(&body.read_to_vec().unwrap()).into_owned();
        Self { status: head.status.as_u16(), headers: head.headers, text }
    }

    /// Checks that it is a redirect, and returns its target.
    #[track_caller]
    pub fn redirect(&self) -> String {
        assert_eq!(self.status, 303, "{}", self.text);
        self.headers["location"].to_str().unwrap().trim_end_matches("#saved").to_owned()
    }

    #[track_caller]
    pub fn shows(&self, status: u16, expected: &str) -> &Self {
        assert!(self.status == status && self.text.contains(expected), "{expected:?} in {self:?}");
        self
    }

    /// The text between the first `before` and the next `after`.
    #[track_caller]
    pub fn between(&self, before: &str, after: char) -> &str {
        let rest = self.text.split_once(before).unwrap_or_else(|| panic!("{before} in {self:?}")).1;
        rest.split(after).next().unwrap()
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("{self:?}"))
    }
}
