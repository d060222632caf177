//! The fixture for tests with real engines: a repository, a home folder, a scripted model and a
//! `kedalio` server.

mod conversation;
mod host_process;
mod system;
mod team;
mod user;

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, fs, thread};

use kedalio_api::{Client, ClientError, StartedTeam};
use kedalio_core::{Actor, Request, RunId};
use reqwest::Certificate;
use rustix::process::Signal;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

pub use self::team::TeamHandle;
use super::assertions::wait_for;
use super::{
    ChildGuard, CommandOutcome, LEAD, Script, ScriptedModel, eventually, installed, isolated,
    runtime, unused_address,
};

/// The dummy key or token of the account.
pub const SECRET: &str = "dummy-secret-7f3a91";

#[derive(Clone, Copy, Debug)]
pub enum Account {
    Key,
    Subscription,
    None,
}

pub struct EngineFixture {
    pub model: ScriptedModel,
    pub engine: PathBuf,
    pub repository: PathBuf,
    pub home: PathBuf,
    pub data: PathBuf,
    /// The project that the first [`EngineFixture::serve`] adds. It allows every command and edit.
    pub project: Value,
    /// A forge to save before that project is added.
    pub forge: Option<Value>,
    /// Extra environment variables for the program.
    pub variables: Vec<(&'static str, String)>,
    /// Extra arguments for `kedalio serve`.
    pub serve_arguments: Vec<String>,
    account: Account,
    /// The uid that runs the program, if not the current one.
    user: Option<u32>,
    program: PathBuf,
    address: String,
    server: Option<ChildGuard>,
    owner: Option<Client>,
    pub runtime: Arc<Runtime>,
    root: TempDir,
}

impl EngineFixture {
    #[expect(clippy::new_without_default, reason = "it starts servers and creates files")]
    pub fn new() -> Self {
        let engine = installed::engine("claude");
        let root = TempDir::new_in(env::temp_dir().canonicalize().unwrap()).unwrap();
        let [repository, home, data] = ["app", "home", "data"].map(|name| root.path().join(name));
        let runtime = Arc::new(runtime());
        let delegation = json!({ "allow": ["Bash", "Edit(/**)"] });
        let env = Self {
            model: runtime.block_on(ScriptedModel::start()),
            project: json!({ "name": "app", "repository": repository, "delegation": delegation }),
            forge: None,
            variables: vec![("KEDALIO_BUBBLEWRAP", installed::bubblewrap().display().to_string())],
            serve_arguments: Vec::new(),
            account: Account::Key,
            user: None,
            program: installed::kedalio(),
            address: unused_address(),
            server: None,
            owner: None,
            engine,
            repository,
            home,
            data,
            runtime,
            root,
        };
        for folder in [&env.repository, &env.home] {
            fs::create_dir(folder).unwrap();
        }
        env.git("init --quiet --initial-branch dev");
        env.commit(&[("README.md", "An app.")]);
        env
    }

    pub fn with(mut self, account: Account) -> Self {
        self.account = account;
        self
    }

    /// Gives the host Codex and a key for it, and makes Codex the project's engine.
    pub fn with_codex(mut self) -> Self {
        self.variables.extend([
            ("KEDALIO_CODEX", installed::engine("codex").display().to_string()),
            ("OPENAI_BASE_URL", format!("{}/v1", self.model.url)),
            ("OPENAI_API_KEY", SECRET.to_owned()),
        ]);
        self.project["engine"] = "codex".into();
        self
    }

    /// The `kedalio` program, on the server's data folder.
    pub fn kedalio(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(&self.program);
        command.args(arguments).arg("--data").arg(&self.data);
        command
    }

    /// Claude Code by itself, with no Kedalio around it and no traffic but to the scripted model.
    pub fn claude(&self, prompt: &str) -> Command {
        let mut claude = self.command(&self.engine);
        let switches = [
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
            "DISABLE_TELEMETRY",
            "DISABLE_AUTOUPDATER",
        ];
        claude.envs(switches.map(|name| (name, "1")));
        claude.args(["-p", prompt, "--permission-mode", "manual"]);
        claude
    }

    /// Any program, in the repository and with the environment that the server gets.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = isolated(program);
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command.current_dir(&self.repository).env("SHELL", "/bin/bash");
        command.env("HOME", &self.home).env("TMPDIR", &self.home);
        command.env("KEDALIO_CLAUDE_CODE", &self.engine).env("ANTHROPIC_BASE_URL", &self.model.url);
        command.envs(self.variables.clone());
        match self.account {
            Account::Key => command.env("ANTHROPIC_API_KEY", SECRET).env("OTHER_TOKEN", SECRET),
            Account::Subscription => command.env("CLAUDE_CODE_OAUTH_TOKEN", SECRET),
            Account::None => &mut command,
        };
        command
    }

    /// Starts the server, or starts it again, and waits until it is ready.
    pub fn serve(&mut self) -> &Self {
        if self.owner.is_none() {
            self.chown_to_user();
        }
        let mut serve = self.kedalio(&["serve", "--listen", &self.address]);
        self.server = Some(self.spawn_logged(serve.args(&self.serve_arguments)));

        let url = self.url();
        let first_time = self.owner.is_none();
        let anonymous = Client::new(&url, "".into()).unwrap();
        eventually("the server is ready", || {
            assert!(self.server.as_mut().unwrap().is_running());
            let health =
                self.block_on(async { self.http().get(format!("{url}/healthz")).send().await });
            health.is_ok_and(|response| response.status() == 200)
        });
        if first_time {
            let token = self.kedalio(&["token", "create"]).succeeds();
            self.owner = Some(anonymous.with_token(token.into()));
            if let Some(forge) = &self.forge {
                self.post("/forges", forge.clone());
            }
            self.post("/projects", self.project.clone());
        }
        self
    }

    /// Where the server listens.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn kill_server(&mut self) {
        self.server = None;
    }

    pub fn shut_down_server(&mut self) {
        if let Some(server) = &mut self.server {
            server.stop(Signal::TERM);
        }
    }

    fn spawn_logged(&self, command: &mut Command) -> ChildGuard {
        let log = fs::File::options().create(true).append(true).open(self.log()).unwrap();
        ChildGuard::spawn(command.stdout(log.try_clone().unwrap()).stderr(log))
    }

    pub fn log(&self) -> PathBuf {
        self.root.path().join("server.log")
    }

    pub fn worktree(&self, run: &RunId) -> PathBuf {
        self.data.join(format!("host/runs/{run}/work"))
    }

    /// Starts a team in the project, with these settings.
    pub fn start(&self, mut settings: Value) -> TeamHandle {
        settings["project"] = "app".into();
        settings.as_object_mut().unwrap().entry("brief").or_insert("Do the work".into());
        let started: StartedTeam = serde_json::from_value(self.post("/teams", settings)).unwrap();
        TeamHandle::new(self, started.id)
    }

    /// Starts the server, and a team whose lead plays `script`.
    pub fn serve_lead(&mut self, script: Script, settings: Value) -> TeamHandle {
        self.model.set_script(LEAD, script);
        self.serve().start(settings)
    }

    /// Waits for a request to reach the owner.
    pub fn owners_request(&self) -> Request {
        wait_for("a request for the owner", || {
            let pending = self.block_on(self.owner().pending_requests()).unwrap();
            pending.into_iter().find(|request| request.holder == Actor::Owner)
        })
    }

    pub fn answer(&self, request: &Request, answer: Value) {
        self.post(&format!("/requests/{}/answer", request.id), answer);
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> T {
        self.try_get(path).unwrap()
    }

    pub fn try_get<T: DeserializeOwned>(&self, path: &str) -> Result<T, ClientError> {
        self.block_on(self.owner().get(path))
    }

    pub fn post(&self, path: &str, body: Value) -> Value {
        self.try_post(path, body).unwrap()
    }

    pub fn patch(&self, path: &str, body: Value) {
        self.block_on(self.owner().patch::<Value>(path, &body)).unwrap();
    }

    /// Checks that starting a team is refused with `remedy`, before any model call.
    #[track_caller]
    pub fn check_starts_nothing(mut self, remedy: &str) {
        let team = json!({ "brief": "Work", "project": "app" });
        let refusal = self.serve().try_post("/teams", team).unwrap_err();
        assert!(refusal.to_string().contains(remedy), "{refusal}");
        assert_eq!(self.get::<Value>("/teams")["items"], json!([]));
        assert!(self.model.requests(LEAD).is_empty());
    }

    pub fn try_post(&self, path: &str, body: Value) -> Result<Value, ClientError> {
        self.block_on(self.owner().post(path, &body))
    }

    pub fn owner(&self) -> &Client {
        self.owner.as_ref().expect("the server was started")
    }

    pub fn http(&self) -> reqwest::Client {
        self.http_trusting(None)
    }

    pub fn http_trusting(&self, authority: Option<Certificate>) -> reqwest::Client {
        // Making one of Kedalio's clients installs the TLS provider that every other needs.
        Client::new(&self.model.url, "".into()).unwrap();
        reqwest::Client::builder().no_proxy().tls_certs_only(authority).build().unwrap()
    }

    pub fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        self.runtime.block_on(future)
    }
}

impl Drop for EngineFixture {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{}", fs::read_to_string(self.log()).unwrap_or_default());
        }
        self.shut_down_server();
    }
}
