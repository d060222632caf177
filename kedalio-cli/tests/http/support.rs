//! A server in a scratch folder, and a plain HTTP client.
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

#[path = "../../../kedalio-service/tests/scratch/mod.rs"]
mod scratch;

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

pub(crate) use self::scratch::Scratch;

pub(crate) struct Server {
    pub(crate) folder: Scratch,
    process: Child,
    listen: String,
    pub(crate) owner: Client,
}

#[derive(Clone)]
pub(crate) struct Client {
    pub(crate) url: String,
    pub(crate) token: String,
}

/// A run, with a client that holds its token.
#[derive(Clone)]
pub(crate) struct Run {
    pub(crate) id: String,
    pub(crate) client: Client,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) body: Value,
}

pub(crate) fn kedalio(data: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kedalio"));
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    command.args(arguments).arg("--data").arg(data).stdin(Stdio::null());
    command
}

fn serve(data: &Path, listen: &str, options: &[&str]) -> (Child, String) {
    let mut command = kedalio(data, &["serve", "--listen", listen, "--no-host"]);
    let mut process = command.args(options).stdout(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
    (process, line.split_whitespace().last().expect("the server says where it is").to_owned())
}

impl Server {
    pub(crate) fn start() -> Self {
        Self::start_at("127.0.0.1:0")
    }

    pub(crate) fn start_at(listen: &str) -> Self {
        Self::start_in(Scratch::new(), listen)
    }

    pub(crate) fn start_in(folder: Scratch, listen: &str) -> Self {
        let data = folder.path().to_owned();
        let (process, url) = serve(&data, listen, &[]);
        let token = kedalio(&data, &["token", "create"]).output().unwrap().stdout;
        let token = String::from_utf8(token).unwrap().strip_suffix('\n').unwrap().to_owned();
        Self { folder, process, listen: listen.to_owned(), owner: Client { url, token } }
    }

    pub(crate) fn data(&self) -> PathBuf {
        self.folder.path().to_owned()
    }

    #[allow(dead_code, reason = "not every suite that shares this file signals its server")]
    pub(crate) fn pid(&self) -> u32 {
        self.process.id()
    }

    /// As `kill -9` does.
    pub(crate) fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    /// Kills the server and starts another, on a new port unless it was given one.
    pub(crate) fn restart(&mut self) {
        self.restart_with(&[]);
    }

    pub(crate) fn restart_with(&mut self, options: &[&str]) {
        self.kill();
        (self.process, self.owner.url) = serve(&self.data(), &self.listen, options);
    }

    /// The same run, reached at the server's present address.
    pub(crate) fn find(&self, run: &Run) -> Run {
        Run { id: run.id.clone(), client: self.owner.with_token(&run.client.token) }
    }

    /// Starts an external team, and gives its lead.
    pub(crate) fn team(&self, mut settings: Value) -> Run {
        settings["brief"] = json!("Lead the work");
        self.owner.run(&self.owner.post("/teams", settings).created()["lead"])
    }

    /// A repository with one commit on `branch`.
    pub(crate) fn repository(&self, branch: &str) -> String {
        let path = self.data().with_file_name(format!("repository-{branch}"));
        std::fs::create_dir(&path).unwrap();
        let commit =
            "-c user.name=Test -c user.email=test@example.test commit -qm First --allow-empty";
        for arguments in [&format!("init -qb {branch}"), commit] {
            let mut git = Command::new("git");
            git.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
            assert!(git.current_dir(&path).args(arguments.split(' ')).status().unwrap().success());
        }
        path.to_str().unwrap().to_owned()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Client {
    pub(crate) fn with_token(&self, token: &str) -> Self {
        Self { url: self.url.clone(), token: token.to_owned() }
    }

    pub(crate) fn run(&self, started: &Value) -> Run {
        Run { id: text(&started["id"]), client: self.with_token(&text(&started["token"])) }
    }

    pub(crate) fn open(
        &self,
        request: ureq::http::request::Builder,
        path: &str,
        body: &[u8],
    ) -> Result<ureq::http::Response<ureq::Body>, ureq::Error> {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(Duration::from_secs(90))).build().new_agent();
        let request = request.uri(format!("{}/api/v1{path}", self.url));
        agent.run(request.header("Authorization", format!("Bearer {}", self.token)).body(body)?)
    }

    pub(crate) fn try_send(
        &self,
        method: &str,
        path: &str,
        body: &[u8],
    ) -> Result<Answer, ureq::Error> {
        let mut response = self.open(ureq::http::Request::builder().method(method), path, body)?;
        let kind = if response.status().is_success() { "json" } else { "problem+json" };
        assert_eq!(response.headers()["content-type"], format!("application/{kind}"));
        let body = serde_json::from_slice(&response.body_mut().read_to_vec()?).unwrap();
        Ok(Answer { status: response.status().as_u16(), body })
    }

    pub(crate) fn send(&self, method: &str, path: &str, body: Value) -> Answer {
        self.try_send(method, path, body.to_string().as_bytes()).unwrap()
    }

    pub(crate) fn post(&self, path: &str, body: Value) -> Answer {
        self.send("POST", path, body)
    }

    pub(crate) fn get(&self, path: &str) -> Answer {
        self.try_send("GET", path, b"").unwrap()
    }

    pub(crate) fn answer(&self, request: &str, answer: &str) -> Answer {
        self.post(&format!("/requests/{request}/answer"), json!({"answer": answer}))
    }

    pub(crate) fn request(&self, request: &str) -> Value {
        self.get(&format!("/requests/{request}")).ok()
    }
}

impl Run {
    /// The same run, acted on with another token.
    pub(crate) fn via(&self, client: &Client) -> Self {
        Self { id: self.id.clone(), client: client.clone() }
    }

    pub(crate) fn post(&self, call: &str, body: Value) -> Answer {
        self.client.post(&format!("/runs/{}/{call}", self.id), body)
    }

    pub(crate) fn get(&self, rest: &str) -> Answer {
        self.client.get(&format!("/runs/{}{rest}", self.id))
    }

    pub(crate) fn view(&self) -> Value {
        self.get("").ok()
    }

    pub(crate) fn child(&self, mut settings: Value) -> Self {
        settings["brief"] = json!("Help");
        self.client.run(&self.post("children", settings).created())
    }

    pub(crate) fn bash(&self, id: &str, command: &str) -> Value {
        self.post("calls", json!({"id": id, "tool": "Bash", "input": {"command": command}})).ok()
    }

    /// Makes a call that opens a request, and gives that request's id.
    pub(crate) fn ask(&self, command: &str) -> String {
        text(&self.bash(command, command)["request"])
    }
}

impl Answer {
    #[track_caller]
    pub(crate) fn ok(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        self.body
    }

    #[track_caller]
    pub(crate) fn created(self) -> Value {
        assert_eq!(self.status, 201, "{}", self.body);
        self.body
    }

    /// Checks that it is this problem, and gives its detail.
    #[track_caller]
    pub(crate) fn refused(self, status: u16, code: &str) -> String {
        assert_eq!(
            (self.status, self.body["code"].as_str()),
            (status, Some(code)),
            "{}",
            self.body
        );
        text(&self.body["detail"])
    }
}

#[track_caller]
pub(crate) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text")).to_owned()
}

/// One field of each of a list's items.
pub(crate) fn column(list: &Value, field: &str) -> Vec<Value> {
    list["items"].as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[track_caller]
pub(crate) fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..1_200 {
        if holds() {
            return;
        }
        std::thread::sleep(Duration::from_millis(25));
    }
    panic!("this never came to pass: {what}");
}
