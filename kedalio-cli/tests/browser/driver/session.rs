//! Starts ChromeDriver with one Chromium, and sends it WebDriver commands.

use std::path::PathBuf;
use std::process::Stdio;
use std::thread;

use kedalio_testkit::e2e::{ChildGuard, installed, isolated};
use rustix::process::geteuid;
use serde_json::{Value, json};
use tempfile::TempDir;

const INSTALLER: &str = "scripts/install-browser";

const FLAGS: [&str; 11] = [
    "--headless",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--force-prefers-reduced-motion",
    "--hide-scrollbars",
    "--no-first-run",
    "--no-proxy-server",
];

pub(super) struct Session {
    _driver: ChildGuard,
    url: String,
    http: ureq::Agent,
    /// The script of axe-core, which audits a page.
    pub(super) axe: PathBuf,
    _home: TempDir,
}

impl Session {
    /// The browser finds `localhost` at `server_ip`, and no other name anywhere.
    pub(super) fn start(server_ip: &str) -> Self {
        let chromium =
            installed::on_path(&["chromium", "chromium-browser", "google-chrome"], INSTALLER);
        let axe =
            installed::in_repository("target/browser/node_modules/axe-core/axe.min.js", INSTALLER);
        let home = TempDir::new().unwrap();
        let mut command = isolated(installed::on_path(&["chromedriver"], INSTALLER));
        command.arg("--port=0").env("HOME", home.path()).env("TMPDIR", home.path());
        let (driver, mut lines) = ChildGuard::spawn_piped(command.stderr(Stdio::null()));

        let ready = lines.find(|line| line.contains("successfully")).expect("the driver starts");
        let port = ready.trim_end_matches('.').rsplit(' ').next().unwrap();
        thread::spawn(move || lines.for_each(drop));

        let mut flags = FLAGS.map(String::from).to_vec();
        flags.push(format!("--host-resolver-rules=MAP localhost {server_ip}, MAP * ~NOTFOUND"));
        // Chromium's own sandbox does not start as root.
        flags.extend(geteuid().is_root().then(|| "--no-sandbox".to_owned()));
        let wanted = json!({"capabilities": {"alwaysMatch": {
            "goog:chromeOptions": {"binary": chromium, "args": flags},
            "goog:loggingPrefs": {"browser": "SEVERE"},
            "timeouts": {"script": 120_000},
        }}});
        // No timeout here: auditing a long page can take minutes on a busy machine.
        let http = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build();
        let url = format!("http://127.0.0.1:{port}/session");
        let mut session = Self { _driver: driver, url, http: http.new_agent(), axe, _home: home };
        let started = session.send("POST", "", &wanted).expect("Chromium starts");
        session.url += &format!("/{}", started["sessionId"].as_str().unwrap());
        session
    }

    /// Returns the command's value, or the driver's error.
    pub(super) fn send(&self, method: &str, path: &str, body: &Value) -> Result<Value, String> {
        let request = ureq::http::Request::builder().method(method).uri(self.url.clone() + path);
        let request = request.body(if body.is_null() { String::new() } else { body.to_string() });
        let mut response = self.http.run(request.unwrap()).map_err(|error| error.to_string())?;
        let mut answer: Value = serde_json::from_reader(response.body_mut().as_reader()).unwrap();
        let value = answer["value"].take();
        if response.status().is_success() { Ok(value) } else { Err(value["message"].to_string()) }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // This closes Chromium. If it fails, there is nothing left to close.
        let _ = self.send("DELETE", "", &Value::Null);
    }
}
