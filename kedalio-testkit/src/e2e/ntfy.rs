//! A real ntfy server for one test, which needs a token for writing.

use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{ChildGuard, eventually, http_agent, installed, isolated, unused_address};

pub const NTFY_TOKEN: &str = "tk_dummytokenforthetests00000001";
/// Shaped like a bcrypt hash. No password is ever used.
const NO_PASSWORD: &str = "$2a$10$.....................................................";

pub struct Ntfy {
    program: PathBuf,
    address: String,
    process: Option<ChildGuard>,
    folder: TempDir,
}

impl Ntfy {
    /// Reserves an address. Nothing listens there until [`Ntfy::start`].
    pub fn stopped() -> Self {
        let program = installed::in_repository("target/ntfy/bin/ntfy", "scripts/install-ntfy");
        Self { program, address: unused_address(), process: None, folder: TempDir::new().unwrap() }
    }

    pub fn topic(&self) -> String {
        format!("http://{}/night", self.address)
    }

    pub fn start(&mut self) {
        let settings = json!({
            "listen-http": self.address,
            "auth-file": self.folder.path().join("users.db"),
            "auth-default-access": "read-only",
            "auth-users": [format!("owner:{NO_PASSWORD}:admin")],
            "auth-tokens": [format!("owner:{NTFY_TOKEN}")],
            "visitor-request-limit-burst": 1_000_000,
        });
        let file = self.folder.path().join("server.yml");
        std::fs::write(&file, settings.to_string()).unwrap();
        let mut ntfy = isolated(&self.program);
        self.process = Some(ChildGuard::spawn(ntfy.args(["serve", "--config"]).arg(file)));
        eventually("ntfy is ready", || self.poll().is_ok());
    }

    /// The topic's messages, oldest first.
    pub fn messages(&self) -> Vec<Value> {
        self.poll().unwrap().lines().map(|line| line.parse().unwrap()).collect()
    }

    fn poll(&self) -> Result<String, ureq::Error> {
        let url = format!("{}/json?poll=1", self.topic());
        http_agent().get(url).call()?.body_mut().read_to_string()
    }
}
