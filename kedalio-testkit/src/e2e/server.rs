//! A Kedalio server with no host, on a scratch data folder.

use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use axum::Router;
use rustix::process::Signal;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::{ApiClient, ChildGuard, CommandOutcome, OwnerDevice, RunClient, git, kedalio, runtime};
use crate::scratch::Scratch;

/// By default it runs as `kedalio serve`. A `TestServer<Runtime>` runs inside the test's process.
pub struct TestServer<R = ChildGuard> {
    /// First, so that the server stops before its folder is deleted.
    pub runner: R,
    pub folder: Scratch,
    pub owner: ApiClient,
    /// What `kedalio serve` has in its environment, from its next start.
    pub variables: Vec<(&'static str, String)>,
    listen: String,
}

/// An address that stays free across a restart. The system hands out ports of 127.0.0.1 to anyone,
/// so each test takes a loopback address of its own.
pub fn unused_address() -> String {
    let [_, a, b, c] = std::process::id().to_be_bytes();
    let listener = TcpListener::bind(format!("127.{}.{b}.{c}:0", a + 1)).unwrap();
    listener.local_addr().unwrap().to_string()
}

fn serve(
    data: &Path,
    listen: &str,
    options: &[&str],
    variables: &[(&str, String)],
) -> (ChildGuard, String) {
    let mut command = kedalio(data, &["serve", "--listen", listen, "--no-host"]);
    let (process, mut lines) =
        ChildGuard::spawn_piped(command.args(options).envs(variables.iter().cloned()));
    let ready = lines.next().expect("the server prints its address");
    (process, ready.split_whitespace().last().unwrap().to_owned())
}

impl TestServer<Runtime> {
    /// `open` gets the data folder and the port, and returns the routes and the owner's token.
    pub fn in_process(open: impl AsyncFnOnce(&Path, u16) -> (Router, String)) -> Self {
        let (runner, folder) = (runtime(), Scratch::new());
        let listener = runner.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        let (router, token) = runner.block_on(open(folder.path(), address.port()));
        runner.spawn(axum::serve(listener, router.into_make_service()).into_future());
        let owner = ApiClient { url: format!("http://{address}"), token };
        Self { runner, folder, owner, variables: Vec::new(), listen: address.to_string() }
    }
}

impl TestServer {
    pub fn start() -> Self {
        Self::start_in(Scratch::new())
    }

    pub fn start_in(folder: Scratch) -> Self {
        Self::start_at(folder, "127.0.0.1:0")
    }

    /// Unlike the others, this one keeps its address when it restarts.
    pub fn start_at_fixed_address(folder: Scratch) -> Self {
        Self::start_at(folder, &unused_address())
    }

    fn start_at(folder: Scratch, listen: &str) -> Self {
        let (runner, url) = serve(folder.path(), listen, &[], &[]);
        let owner = ApiClient::of_owner(url, folder.path());
        Self { runner, folder, owner, variables: Vec::new(), listen: listen.to_owned() }
    }

    /// The `kedalio` program on this server's data folder.
    pub fn kedalio(&self, arguments: &[&str]) -> Command {
        kedalio(self.folder.path(), arguments)
    }

    pub fn kill(&mut self) {
        self.runner.stop(Signal::KILL);
    }

    /// Kills the server and starts another on the same folder.
    pub fn restart(&mut self) {
        self.restart_with(&[]);
    }

    pub fn restart_with(&mut self, options: &[&str]) {
        self.kill();
        (self.runner, self.owner.url) = serve(&self.data(), &self.listen, options, &self.variables);
    }

    /// Restarts it the way `kedalio run` starts one. It lives until the returned lock is dropped.
    pub fn restart_as_temporary(&mut self) -> fs::File {
        let lock = fs::File::create(self.data().join("users.lock")).unwrap();
        lock.lock_shared().unwrap();
        self.restart_with(&["--temporary"]);
        lock
    }

    /// The same run, reached at the server's current address.
    pub fn find(&self, run: &RunClient) -> RunClient {
        run.via(&self.owner.with_token(&run.client.token))
    }

    pub fn sign_in_link(&self) -> String {
        self.kedalio(&["login"]).succeeds()
    }

    /// A device that has just signed in with a link.
    pub fn device(&self) -> OwnerDevice {
        OwnerDevice::signed_in(&self.owner.url, &self.sign_in_link())
    }

    /// A device that has registered the first passkey.
    pub fn device_with_passkey(&self) -> OwnerDevice {
        let mut device = self.device();
        assert_eq!(device.add_passkey("phone").redirect(), "/system/passkeys");
        device
    }
}

impl<R> TestServer<R> {
    pub fn data(&self) -> PathBuf {
        self.folder.path().to_owned()
    }

    /// Starts an external team, and returns its lead.
    pub fn team(&self, mut settings: Value) -> RunClient {
        settings["brief"] = json!("Lead the work");
        self.owner.run(&self.owner.post("/teams", settings).created()["lead"])
    }

    /// Creates a repository with one commit on `branch`.
    pub fn repository(&self, branch: &str) -> String {
        let path = self.data().with_file_name(format!("repository-{branch}"));
        fs::create_dir(&path).unwrap();
        git(&path, &format!("init -qb {branch}")).unwrap();
        git(&path, "commit -qm First --allow-empty").unwrap();
        path.to_str().unwrap().to_owned()
    }

    /// Adds the project `site` with these settings, by default on a new repository.
    pub fn with_project(self, mut settings: Value) -> Self {
        settings["name"] = json!("site");
        if settings["repository"].is_null() {
            settings["repository"] = json!(self.repository("dev"));
        }
        self.owner.post("/projects", settings).created();
        self
    }
}
