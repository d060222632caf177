//! A `kedalio host` process that joins the world's server.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, ExitStatus, Stdio};

use kedalio_api::{HostView, Items};
use kedalio_core::RunId;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::{World, eventually, wait_for};

pub(crate) struct Guest {
    pub(crate) data: PathBuf,
    name: String,
    process: Child,
}

impl World {
    /// Lets a host in, starts it, and waits until it is online.
    pub(crate) fn join(&self, name: &str) -> Guest {
        let added = self.post("/hosts", json!({ "name": name }));
        let data = self.root.path().join(name);
        let mut process = self.spawn_host(name, &["--server", &format!("http://{}", self.address)]);
        writeln!(process.stdin.take().unwrap(), "{}", added["token"].as_str().unwrap()).unwrap();
        eventually("the host is online", || self.host(name).is_online);
        Guest { data, name: name.to_owned(), process }
    }

    pub(crate) fn host(&self, name: &str) -> HostView {
        let hosts: Items<HostView> = self.get("/hosts");
        hosts.items.into_iter().find(|host| host.name == name).unwrap()
    }

    fn spawn_host(&self, name: &str, arguments: &[&str]) -> Child {
        let log = File::options().create(true).append(true).open(self.log()).unwrap();
        let mut host = self.kedalio();
        host.arg("host").args(arguments).arg("--data").arg(self.root.path().join(name));
        host.stdin(Stdio::piped()).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap()
    }
}

impl Guest {
    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    pub(crate) fn kill(&mut self) {
        self.signal(Signal::KILL);
        self.exit();
    }

    /// Starts it again, with the token that it has kept.
    pub(crate) fn restart(&mut self, world: &World) {
        self.process = world.spawn_host(&self.name, &[]);
    }

    pub(crate) fn exit(&mut self) -> ExitStatus {
        wait_for("the host ends", || self.process.try_wait().unwrap())
    }

    pub(crate) fn worktree(&self, run: &RunId) -> PathBuf {
        self.data.join(format!("joined/runs/{run}/work"))
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
