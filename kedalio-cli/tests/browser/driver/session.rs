//! A ChromeDriver of the test's own, with one Chromium.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{env, thread};

use rustix::process::geteuid;
use serde_json::{Value, json};
use tempfile::TempDir;

pub(super) const AXE: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../target/browser/node_modules/axe-core/axe.min.js");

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
    driver: Child,
    url: String,
    http: ureq::Agent,
    _home: TempDir,
}

fn on_path(names: &[&str]) -> Option<PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH")?).collect();
    names.iter().flat_map(|name| folders.iter().map(move |it| it.join(name))).find(|it| it.exists())
}

fn programs() -> Option<(PathBuf, PathBuf)> {
    let chromium = on_path(&["chromium", "chromium-browser", "google-chrome"]);
    let found = chromium.zip(on_path(&["chromedriver"])).filter(|_| PathBuf::from(AXE).exists());
    if found.is_none() {
        let missing = "Chromium, its driver or axe-core is missing: run scripts/install-browser";
        assert!(env::var("CI").as_deref() != Ok("true"), "{missing}");
        // Unlike `eprintln!`, this is not captured.
        io::stderr().write_all(format!("SKIPPED: {missing}\n").as_bytes()).unwrap();
    }
    found
}

impl Session {
    /// The browser finds `localhost` at `server_ip`, and no other name anywhere.
    pub(super) fn start(server_ip: &str) -> Option<Self> {
        let (chromium, driver) = programs()?;
        let home = TempDir::new().unwrap();
        let mut command = Command::new(driver);
        command.arg("--port=0").env_clear().env("PATH", env::var_os("PATH").unwrap());
        command.env("HOME", home.path()).env("TMPDIR", home.path());
        let mut driver = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines().map_while(Result::ok);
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
        let http = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build();
        let url = format!("http://127.0.0.1:{port}/session");
        let mut session = Self { driver, url, http: http.new_agent(), _home: home };
        let started = session.send("POST", "", &wanted).expect("Chromium starts");
        session.url += &format!("/{}", started["sessionId"].as_str().unwrap());
        Some(session)
    }

    /// Gives the command's value, or the driver's complaint.
    pub(super) fn send(&self, method: &str, path: &str, body: &Value) -> Result<Value, String> {
        let request = ureq::http::Request::builder().method(method).uri(self.url.clone() + path);
        let request = request.body(if body.is_null() { String::new() } else { body.to_string() });
        let mut response = self.http.run(request.unwrap()).map_err(|error| error.to_string())?;
        let mut answer: Value = serde_json::from_reader(response.body_mut().as_reader()).unwrap();
        match response.status().is_success() {
            true => Ok(answer["value"].take()),
            false => Err(answer["value"]["message"].to_string()),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // This closes Chromium. If it fails, there is nothing left to close.
        let _ = self.send("DELETE", "", &Value::Null);
        self.driver.kill().unwrap();
        self.driver.wait().unwrap();
    }
}
