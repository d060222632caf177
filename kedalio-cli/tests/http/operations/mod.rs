//! What an operator sees of a server: its description, metrics, log and shutdown.
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

mod description;
mod logs;
mod metrics;
mod shutdown;

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Client, Run, eventually, kedalio};

/// A server whose log is kept, and which takes signals.
struct Operated {
    scratch: TempDir,
    process: Child,
    owner: Client,
}

struct Page {
    status: u16,
    kind: String,
    text: String,
}

impl Operated {
    fn start(options: &[&str]) -> Self {
        Self::start_in(tempfile::tempdir().unwrap(), |serve| serve.arg("--no-host").args(options))
    }

    fn start_in(scratch: TempDir, set_up: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let data = scratch.path().join("data");
        let log = File::create(scratch.path().join("log")).unwrap();
        let mut serve = kedalio(&data, &["serve", "--listen", "127.0.0.1:0"]);
        let mut process = set_up(&mut serve).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let url = fs::read_to_string(data.join("server.lock")).unwrap().trim().to_owned();
        let token = kedalio(&data, &["token", "create"]).output().unwrap().stdout;
        let token = String::from_utf8(token).unwrap().trim().to_owned();
        Self { scratch, process, owner: Client { url, token } }
    }

    fn data(&self) -> PathBuf {
        self.scratch.path().join("data")
    }

    fn log(&self) -> String {
        fs::read_to_string(self.scratch.path().join("log")).unwrap()
    }

    /// The entries of a log in JSON that have this message.
    fn entries(&self, message: &str) -> Vec<Value> {
        let entries = self.log().lines().map(|it| it.parse().unwrap()).collect::<Vec<Value>>();
        entries.into_iter().filter(|entry| entry["message"] == message).collect()
    }

    fn team(&self) -> Run {
        let team = json!({"brief": "Work", "delegation": {"allow": ["Bash(make)"]}});
        self.owner.run(&self.owner.post("/teams", team).created()["lead"])
    }

    /// Any path, with a token or with none.
    fn fetch(&self, method: &str, path: &str, token: Option<&str>) -> Page {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.allow_non_standard_methods(true).max_redirects(0).build().new_agent();
        let mut request = ureq::http::Request::builder().method(method);
        if let Some(token) = token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let request = request.uri(format!("{}{path}", self.owner.url)).body(()).unwrap();
        let (head, mut body) = agent.run(request).unwrap().into_parts();
        let kind = head.headers.get("content-type").map_or("", |it| it.to_str().unwrap()).into();
        Page { status: head.status.as_u16(), kind, text: body.read_to_string().unwrap() }
    }

    /// The value of one series, named with its labels.
    fn metric(&self, series: &str) -> Option<f64> {
        let page = self.fetch("GET", "/metrics", Some(&self.owner.token)).text;
        page.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    fn await_log(&self, words: &str) {
        eventually(words, || self.log().contains(words));
    }

    fn exit_code(&mut self) -> Option<i32> {
        self.process.wait().unwrap().code()
    }
}

impl Drop for Operated {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}
