//! Drives Chromium as a person would: by visible text, and by keyboard.

mod audit;
mod session;

use std::path::Path;
use std::time::{Duration, Instant};

use kedalio_testkit::e2e::{CommandOutcome, TIMEOUT, TestServer, kedalio};
use serde_json::{Value, json};

use self::session::Session;

pub(crate) const ENTER: &str = "\u{e007}";
pub(crate) const TAB: &str = "\u{e004}";

/// Finds, within a scope, the one visible control that a keyboard can reach under a name.
const FIND: &str = r#"
    const [scope, kinds, name] = arguments;
    const textOf = (node) => node?.textContent.replace(/\s+/g, " ").trim();
    const names = (node) => [node.ariaLabel, textOf(node), textOf(node.querySelector(".item-title")),
        ...[...node.labels ?? []].map(textOf)];
    const root = document.querySelector(":popover-open") ?? document.querySelector(scope);
    return [...root?.querySelectorAll(kinds) ?? []].find((node) =>
        node.checkVisibility() && node.tabIndex >= 0 && !node.disabled && names(node).includes(name));
"#;

pub(crate) struct Browser {
    session: Session,
    /// Passkeys need a name, so the browser knows the server as `localhost`.
    origin: String,
}

impl Browser {
    /// Starts a browser the size of a phone, in English.
    pub(crate) fn start(server_url: &str) -> Self {
        let (ip, port) = server_url.trim_start_matches("http://").split_once(':').unwrap();
        let origin = format!("http://localhost:{port}");
        let browser = Self { session: Session::start(ip), origin };
        browser.emulate(audit::PHONE, "light");
        browser
    }

    pub(crate) fn signed_in(server: &TestServer) -> Self {
        let browser = Self::start(&server.owner.url);
        browser.sign_in(&server.data());
        browser
    }

    /// Follows the link that `kedalio login` prints for this data folder.
    pub(crate) fn sign_in(&self, data: &Path) {
        let link = kedalio(data, &["login"]).succeeds();
        self.open(&link[link.find("/login").expect("a sign-in link is printed")..]);
        self.until("location.pathname !== '/login'");
    }

    /// Any WebDriver command of this session, such as `("POST", "/refresh", json!({}))`.
    #[track_caller]
    pub(crate) fn command(&self, method: &str, path: &str, body: Value) -> Value {
        self.session.send(method, path, &body).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// A command of the DevTools protocol.
    #[track_caller]
    pub(crate) fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.command("POST", "/goog/cdp/execute", json!({"cmd": command, "params": parameters}))
    }

    /// Runs the body of a function in the page, and awaits what it returns.
    #[track_caller]
    pub(crate) fn run(&self, script: &str) -> Value {
        self.command("POST", "/execute/sync", json!({"script": script, "args": []}))
    }

    #[track_caller]
    pub(crate) fn open(&self, path: &str) {
        self.command("POST", "/url", json!({"url": format!("{}{path}", self.origin)}));
    }

    pub(crate) fn path(&self) -> String {
        self.run("return location.pathname").as_str().unwrap().to_owned()
    }

    /// Presses a button, link, disclosure, radio or checkbox. An open dialog hides all others.
    #[track_caller]
    pub(crate) fn press(&self, name: &str) {
        self.press_in("body", name);
    }

    /// `scope` is a CSS selector.
    #[track_caller]
    pub(crate) fn press_in(&self, scope: &str, name: &str) {
        let control = self.find(scope, "a, button, summary, [type=radio], [type=checkbox]", name);
        let is_input = self.command("GET", &format!("{control}/name"), Value::Null) == "input";
        self.type_into(&control, if is_input { " " } else { ENTER });
    }

    /// Presses a button with the mouse.
    #[track_caller]
    pub(crate) fn click(&self, name: &str) {
        let button = self.find("body", "button", name);
        self.until("document.getAnimations().every((it) => it.animationName !== 'settling')");
        self.command("POST", &format!("{button}/click"), json!({}));
    }

    /// Types over whatever the field with this label holds.
    #[track_caller]
    pub(crate) fn fill(&self, label: &str, text: &str) {
        self.fill_in("body", label, text);
    }

    #[track_caller]
    pub(crate) fn fill_in(&self, scope: &str, label: &str, text: &str) {
        let field = self.find(scope, "input, textarea", label);
        self.command("POST", &format!("{field}/clear"), json!({}));
        self.type_into(&field, text);
    }

    /// Picks an option of the list with this label, by typing its start.
    #[track_caller]
    pub(crate) fn choose(&self, label: &str, option: &str) {
        self.type_into(&self.find("body", "select", label), option);
    }

    /// What the field with this label holds.
    #[track_caller]
    pub(crate) fn value_of(&self, label: &str) -> String {
        let field = self.find("body", "input, textarea, select", label);
        let value = self.command("GET", &format!("{field}/property/value"), Value::Null);
        value.as_str().unwrap().to_owned()
    }

    /// Sends keys to whatever has the focus.
    pub(crate) fn keys(&self, keys: &str) {
        let strokes = keys.chars().flat_map(|key| {
            ["keyDown", "keyUp"].map(|stroke| json!({"type": stroke, "value": key}))
        });
        let keyboard = json!({"type": "key", "id": "keys", "actions": Vec::from_iter(strokes)});
        self.command("POST", "/actions", json!({"actions": [keyboard]}));
    }

    /// Waits until the page shows this text.
    #[track_caller]
    pub(crate) fn sees(&self, text: &str) {
        self.sees_in("body", text);
    }

    #[track_caller]
    pub(crate) fn sees_in(&self, scope: &str, text: &str) {
        let script =
            "return document.querySelector(arguments[0])?.innerText.includes(arguments[1])";
        self.wait(&format!("{scope} shows {text:?}"), script, json!([scope, text]));
    }

    /// Waits until the page does not show this text.
    #[track_caller]
    pub(crate) fn does_not_see(&self, text: &str) {
        let script = "return !document.body.innerText.includes(arguments[0])";
        self.wait(&format!("{text:?} is gone"), script, json!([text]));
    }

    #[track_caller]
    pub(crate) fn arrives_at(&self, path: &str) {
        let script = "return location.pathname === arguments[0]";
        self.wait(&format!("the address is {path}"), script, json!([path]));
    }

    /// Waits until a JavaScript expression is true.
    #[track_caller]
    pub(crate) fn until(&self, expression: &str) {
        self.wait(expression, &format!("return Boolean({expression})"), json!([]));
    }

    /// Returns the element's path among the session's commands.
    #[track_caller]
    fn find(&self, scope: &str, kinds: &str, name: &str) -> String {
        let found = self.wait(&format!("{scope} has {name:?}"), FIND, json!([scope, kinds, name]));
        let id = found.as_object().and_then(|fields| fields.values().next()?.as_str()).unwrap();
        format!("/element/{id}")
    }

    #[track_caller]
    fn type_into(&self, element: &str, text: &str) {
        self.command("POST", &format!("{element}/value"), json!({"text": text}));
    }

    /// Runs a script in each loaded page until it returns something. A page that is being left may
    /// return an error instead.
    #[track_caller]
    fn wait(&self, what: &str, script: &str, arguments: Value) -> Value {
        let script = format!("if (document.readyState !== 'complete') return; {script}");
        let (body, started) = (json!({"script": script, "args": arguments}), Instant::now());
        loop {
            match self.session.send("POST", "/execute/sync", &body) {
                Ok(found) if !found.is_null() && found != false => return found,
                last if started.elapsed() > TIMEOUT => {
                    let page = self.run("return document.body.innerText");
                    panic!(
                        "timed out waiting for this: {what} ({last:?})\n{}: {page}",
                        self.path()
                    );
                }
                _ => std::thread::sleep(Duration::from_millis(150)),
            }
        }
    }
}
