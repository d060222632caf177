//! A repository, a home folder, a scripted model and a `kedalio` server, all a test's own.

mod guest;
mod machine;
#[path = "../../outside/mod.rs"]
mod outside;
mod team;
mod user;

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use kedalio_api::{Client, ClientError, StartedTeam};
use kedalio_core::{Actor, Request, RunId};
use reqwest::Certificate;
use rustix::process::{Pid, Signal, kill_process};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::{self, Runtime};

pub(crate) use self::outside::{installed, unused_address};
pub(crate) use self::team::Team;
use crate::scripted_model::ScriptedModel;

/// The dummy key or token of the account.
pub(crate) const SECRET: &str = "dummy-secret-7f3a91";
/// Only a failing test waits this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(90);

/// A new [`World`], or the end of the test if the engine is not installed.
macro_rules! world {
    () => {
        match $crate::world::World::new() {
            Some(world) => world,
            None => return,
        }
    };
}
pub(crate) use world;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Account {
    Key,
    Subscription,
    None,
}

pub(crate) struct World {
    pub(crate) model: ScriptedModel,
    pub(crate) engine: PathBuf,
    pub(crate) repository: PathBuf,
    pub(crate) home: PathBuf,
    pub(crate) data: PathBuf,
    /// The project that the first [`World::serve`] adds. It allows every command and edit.
    pub(crate) project: Value,
    /// The forge that it saves before that.
    pub(crate) forge: Option<Value>,
    /// More variables for the program.
    pub(crate) environment: Vec<(&'static str, String)>,
    /// More arguments for `kedalio serve`.
    pub(crate) serve_arguments: Vec<String>,
    account: Account,
    /// Who runs the program, if not this user.
    user: Option<u32>,
    program: PathBuf,
    address: String,
    server: Option<Child>,
    owner: Option<Client>,
    pub(crate) runtime: Arc<Runtime>,
    root: TempDir,
}

impl World {
    pub(crate) fn new() -> Option<Self> {
        let engine = installed("engines/node_modules/.bin/claude", "scripts/install-engines")?;
        let root = TempDir::new_in(env::temp_dir().canonicalize().unwrap()).unwrap();
        let [repository, home, data] = ["app", "home", "data"].map(|name| root.path().join(name));
        let runtime = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = Arc::new(runtime.unwrap());
        let delegation = json!({ "allow": ["Bash", "Edit(/**)"] });
        let world = Self {
            model: runtime.block_on(ScriptedModel::start()),
            project: json!({ "name": "app", "repository": repository, "delegation": delegation }),
            forge: None,
            environment: Vec::new(),
            serve_arguments: Vec::new(),
            account: Account::Key,
            user: None,
            program: env!("CARGO_BIN_EXE_kedalio").into(),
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
        for folder in [&world.repository, &world.home] {
            fs::create_dir(folder).unwrap();
        }
        world.git("init --quiet --initial-branch dev");
        world.commit(&[("README.md", "An app.")]);
        Some(world)
    }

    pub(crate) fn with(mut self, account: Account) -> Self {
        self.account = account;
        self
    }

    /// The program, with nothing of this machine's environment but its `PATH`.
    pub(crate) fn kedalio(&self) -> Command {
        let mut command = Command::new(&self.program);
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command.current_dir(&self.repository).stdin(Stdio::null()).env_clear();
        command.env("PATH", env::var_os("PATH").unwrap()).env("SHELL", "/bin/bash");
        command.env("HOME", &self.home).env("TMPDIR", &self.home);
        command.env("KEDALIO_CLAUDE_CODE", &self.engine).env("ANTHROPIC_BASE_URL", &self.model.url);
        command.envs(bubblewrap()).envs(self.environment.clone());
        match self.account {
            Account::Key => command.env("ANTHROPIC_API_KEY", SECRET).env("OTHER_TOKEN", SECRET),
            Account::Subscription => command.env("CLAUDE_CODE_OAUTH_TOKEN", SECRET),
            Account::None => &mut command,
        };
        command
    }

    /// Starts the server, or starts it again, and waits until it is ready.
    pub(crate) fn serve(&mut self) -> &Self {
        if self.owner.is_none() {
            self.hand_over();
        }
        let log = fs::File::options().create(true).append(true).open(self.log()).unwrap();
        let mut serve = self.kedalio();
        serve.args(["serve", "--listen", &self.address, "--data"]).arg(&self.data);
        serve.args(&self.serve_arguments);
        self.server = Some(serve.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());

        let url = self.url();
        let first_time = self.owner.is_none();
        let anonymous = Client::new(&url, "".into()).unwrap();
        eventually("the server is ready", || {
            assert_eq!(self.server.as_mut().unwrap().try_wait().unwrap(), None);
            let health =
                self.block_on(async { self.http().get(format!("{url}/healthz")).send().await });
            health.is_ok_and(|response| response.status() == 200)
        });
        if first_time {
            let token = self.kedalio().args(["token", "create", "--data"]).arg(&self.data).output();
            let token = String::from_utf8(token.unwrap().stdout).unwrap();
            self.owner = Some(anonymous.with_token(token.trim().into()));
            if let Some(forge) = &self.forge {
                self.post("/forges", forge.clone());
            }
            self.post("/projects", self.project.clone());
        }
        self
    }

    /// Where the server listens.
    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub(crate) fn kill_server(&mut self) {
        self.signal_server(Signal::KILL);
    }

    pub(crate) fn shut_down_server(&mut self) {
        self.signal_server(Signal::TERM);
    }

    fn signal_server(&mut self, signal: Signal) {
        if let Some(mut server) = self.server.take()
            && server.try_wait().unwrap().is_none()
        {
            kill_process(Pid::from_child(&server), signal).unwrap();
            server.wait().unwrap();
        }
    }

    fn log(&self) -> PathBuf {
        self.root.path().join("server.log")
    }

    pub(crate) fn worktree(&self, run: &RunId) -> PathBuf {
        self.data.join(format!("host/runs/{run}/work"))
    }

    /// Starts a team in the project, with these settings.
    pub(crate) fn start(&self, mut settings: Value) -> Team {
        settings["project"] = "app".into();
        settings.as_object_mut().unwrap().entry("brief").or_insert("Do the work".into());
        let started: StartedTeam = serde_json::from_value(self.post("/teams", settings)).unwrap();
        Team::new(self, started.id)
    }

    /// Waits for a request to reach the owner.
    pub(crate) fn owners_request(&self) -> Request {
        wait_for("a request for the owner", || {
            let pending = self.block_on(self.owner().pending_requests()).unwrap();
            pending.into_iter().find(|request| request.holder == Actor::Owner)
        })
    }

    pub(crate) fn answer(&self, request: &Request, answer: Value) {
        self.post(&format!("/requests/{}/answer", request.id), answer);
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, path: &str) -> T {
        self.try_get(path).unwrap()
    }

    pub(crate) fn try_get<T: DeserializeOwned>(&self, path: &str) -> Result<T, ClientError> {
        self.block_on(self.owner().get(path))
    }

    pub(crate) fn post(&self, path: &str, body: Value) -> Value {
        self.try_post(path, body).unwrap()
    }

    pub(crate) fn try_post(&self, path: &str, body: Value) -> Result<Value, ClientError> {
        self.block_on(self.owner().post(path, &body))
    }

    pub(crate) fn owner(&self) -> &Client {
        self.owner.as_ref().expect("the server was started")
    }

    pub(crate) fn http(&self) -> reqwest::Client {
        self.http_trusting(None)
    }

    pub(crate) fn http_trusting(&self, authority: Option<Certificate>) -> reqwest::Client {
        // Making one of Kedalio's clients installs the TLS provider that every other needs.
        Client::new(&self.model.url, "".into()).unwrap();
        reqwest::Client::builder().no_proxy().tls_certs_only(authority).build().unwrap()
    }

    pub(crate) fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        self.runtime.block_on(future)
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{}", fs::read_to_string(self.log()).unwrap_or_default());
        }
        self.shut_down_server();
    }
}

/// The bubblewrap that `scripts/install-bubblewrap` has fetched, if the machine had none.
fn bubblewrap() -> Option<(&'static str, PathBuf)> {
    let fetched = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/bubblewrap/bin/bwrap");
    fetched.exists().then_some(("KEDALIO_BUBBLEWRAP", fetched))
}

#[track_caller]
pub(crate) fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

#[track_caller]
fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "waited in vain for this: {what}");
        thread::sleep(Duration::from_millis(25));
    }
}
