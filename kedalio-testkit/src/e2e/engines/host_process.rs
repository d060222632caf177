//! A separate `kedalio host` process that joins the fixture's server.

use std::io::Write;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};

use kedalio_api::{HostView, Items};
use kedalio_core::RunId;
use rustix::process::Signal;
use serde_json::json;

use super::EngineFixture;
use crate::e2e::assertions::wait_for;
use crate::e2e::{ChildGuard, eventually};

pub struct HostProcess {
    pub data: PathBuf,
    name: String,
    pub process: ChildGuard,
}

impl EngineFixture {
    /// Registers a host, starts it, and waits until it is online.
    pub fn join(&self, name: &str) -> HostProcess {
        let added = self.post("/hosts", json!({ "name": name }));
        let data = self.root.path().join(name);
        let mut process = self.spawn_host(name, &["--server", &self.url()]);
        writeln!(process.0.stdin.take().unwrap(), "{}", added["token"].as_str().unwrap()).unwrap();
        eventually("the host is online", || self.host(name).is_online);
        HostProcess { data, name: name.to_owned(), process }
    }

    pub fn host(&self, name: &str) -> HostView {
        let hosts: Items<HostView> = self.get("/hosts");
        hosts.items.into_iter().find(|host| host.name == name).unwrap()
    }

    fn spawn_host(&self, name: &str, arguments: &[&str]) -> ChildGuard {
        let mut host = self.command(&self.program);
        host.arg("host").args(arguments).arg("--data").arg(self.root.path().join(name));
        self.spawn_logged(host.stdin(Stdio::piped()))
    }
}

impl HostProcess {
    pub fn kill(&mut self) {
        self.process.stop(Signal::KILL);
    }

    /// Starts it again, with the token that it saved.
    pub fn restart(&mut self, env: &EngineFixture) {
        self.process = env.spawn_host(&self.name, &[]);
    }

    pub fn exit(&mut self) -> ExitStatus {
        wait_for("the host ends", || self.process.0.try_wait().unwrap())
    }

    pub fn worktree(&self, run: &RunId) -> PathBuf {
        self.data.join(format!("joined/runs/{run}/work"))
    }
}
