//! The fixture for tests of what an operator sees: a server's metrics, log and shutdown.

mod logs;
mod metrics;
mod shutdown;

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use kedalio_testkit::e2e::{ApiClient, ChildGuard, Page, RunClient, eventually, kedalio};
use rustix::process::Signal;
use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::http::Request;

/// A server on SQLite whose log goes to a file.
struct LoggedServer {
    process: ChildGuard,
    scratch: TempDir,
    owner: ApiClient,
}

impl LoggedServer {
    fn start(options: &[&str]) -> Self {
        Self::start_in(tempfile::tempdir().unwrap(), |serve| serve.arg("--no-host").args(options))
    }

    fn start_in(scratch: TempDir, set_up: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let data = scratch.path().join("data");
        let log = File::create(scratch.path().join("log")).unwrap();
        let mut serve = kedalio(&data, &["serve", "--listen", "127.0.0.1:0"]);
        let (process, mut lines) = ChildGuard::spawn_piped(set_up(&mut serve).stderr(log));
        lines.next().unwrap();
        let url = fs::read_to_string(data.join("server.lock")).unwrap().trim().to_owned();
        Self { scratch, process, owner: ApiClient::of_owner(url, &data) }
    }

    fn data(&self) -> PathBuf {
        self.scratch.path().join("data")
    }

    fn log(&self) -> String {
        fs::read_to_string(self.scratch.path().join("log")).unwrap()
    }

    /// The entries of a log in JSON that have this message.
    fn entries(&self, message: &str) -> Vec<Value> {
        let entries = self.log().lines().map(|line| line.parse().unwrap()).collect::<Vec<Value>>();
        entries.into_iter().filter(|entry| entry["message"] == message).collect()
    }

    fn team(&self) -> RunClient {
        let team = json!({"brief": "Work", "delegation": {"allow": ["Bash(make)"]}});
        self.owner.run(&self.owner.post("/teams", team).created()["lead"])
    }

    /// Requests any path, inside the API or not.
    fn fetch(&self, method: &str, path: &str, token: Option<&str>) -> Page {
        let mut request = Request::builder().method(method);
        if let Some(token) = token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        Page::fetch(request.uri(format!("{}{path}", self.owner.url)).body(String::new()).unwrap())
    }

    /// The value of one series, named with its labels.
    fn metric(&self, series: &str) -> Option<f64> {
        let page = self.fetch("GET", "/metrics", Some(&self.owner.token)).text;
        page.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
    }

    fn signal(&self, signal: Signal) {
        self.process.signal(signal);
    }

    fn await_log(&self, expected: &str) {
        eventually(expected, || self.log().contains(expected));
    }

    fn exit_code(&mut self) -> Option<i32> {
        self.process.0.wait().unwrap().code()
    }
}
