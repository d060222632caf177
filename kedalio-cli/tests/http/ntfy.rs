//! A real ntfy server, on which only the holder of a token may write.
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::outside::{installed, unused_address};
use crate::support::eventually;

pub(crate) const TOKEN: &str = "tk_dummytokenforthetests00000001";
/// The form of a bcrypt hash. No password is ever used.
const NO_PASSWORD: &str = "$2a$10$.....................................................";

pub(crate) struct Ntfy {
    program: PathBuf,
    address: String,
    process: Option<Child>,
    folder: TempDir,
}

impl Ntfy {
    /// One that has an address, and is down.
    pub(crate) fn new() -> Option<Self> {
        let program = installed("target/ntfy/bin/ntfy", "scripts/install-ntfy")?;
        Some(Self {
            program,
            address: unused_address(),
            process: None,
            folder: TempDir::new().unwrap(),
        })
    }

    pub(crate) fn topic(&self) -> String {
        format!("http://{}/night", self.address)
    }

    pub(crate) fn start(&mut self) {
        let settings = json!({
            "listen-http": self.address,
            "auth-file": self.folder.path().join("users.db"),
            "auth-default-access": "read-only",
            "auth-users": [format!("owner:{NO_PASSWORD}:admin")],
            "auth-tokens": [format!("owner:{TOKEN}")],
            "visitor-request-limit-burst": 1_000_000,
        });
        let file = self.folder.path().join("server.yml");
        std::fs::write(&file, settings.to_string()).unwrap();
        let mut ntfy = Command::new(&self.program);
        ntfy.env_clear().args(["serve", "--config"]).arg(file).stdin(Stdio::null());
        self.process = Some(ntfy.spawn().unwrap());
        eventually("ntfy is ready", || self.poll().is_ok());
    }

    /// What the topic holds, the oldest first.
    pub(crate) fn messages(&self) -> Vec<Value> {
        self.poll().unwrap().lines().map(|line| line.parse().unwrap()).collect()
    }

    fn poll(&self) -> Result<String, ureq::Error> {
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        agent.get(format!("{}/json?poll=1", self.topic())).call()?.body_mut().read_to_string()
    }
}

impl Drop for Ntfy {
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}
