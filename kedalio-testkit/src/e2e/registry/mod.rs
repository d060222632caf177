//! A registry for every package manager, which stands in for every host of a private network.
//!
//! Every name resolves to it, and it has a certificate for each. So tools with their default
//! settings reach it too. It finds a file by the end of its path, whatever comes before.

mod names;
mod server;

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};

use tempfile::TempDir;

pub use self::server::Link;
use super::{CommandOutcome, EngineFixture, PUBLIC};

/// What the host `private.test` demands, as a bearer token or a password.
pub const REGISTRY_TOKEN: &str = "registry-token-5c1e";

/// Listens with TLS on port 443, and without on port 8080. Start it inside
/// [`in_private_network`](super::in_private_network).
pub struct Registry {
    state: Arc<State>,
    folder: TempDir,
}

struct State {
    files: PathBuf,
    received: Mutex<Vec<Received>>,
    /// Until this is set, nothing is delayed.
    link: OnceLock<Link>,
}

/// A request that reached the registry.
#[derive(Clone, Debug)]
pub struct Received {
    pub method: String,
    /// The `Host` header, and the path.
    pub address: String,
    /// All of it, as it came.
    pub text: String,
}

impl Registry {
    /// Has a package of each name, whose files the indexes place below `files_url`.
    pub fn start(files_url: &str, packages: &[&str]) -> Self {
        Self::with_modules(files_url, packages, 0)
    }

    /// The same, with this many more modules in each package for npm and for Python.
    pub fn with_modules(files_url: &str, packages: &[&str], modules: usize) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let files = folder.path().join("files");
        let mut publish = Command::new("python3");
        publish.args(["-c", include_str!("publish.py")]).arg(&files).arg(files_url);
        publish.arg(modules.to_string()).args(packages).succeeds();

        let state = Arc::new(State { files, received: Mutex::default(), link: OnceLock::new() });
        let (authority, tls) = names::certify_every_name();
        fs::write(folder.path().join("authority.pem"), authority).unwrap();
        names::resolve_every_name(format!("{PUBLIC}.1").parse().unwrap());
        server::listen(443, Some(tls), state.clone());
        server::listen(8080, None, state.clone());
        Self { state, folder }
    }

    /// The file of its authority's certificate.
    pub fn authority(&self) -> String {
        self.folder.path().join("authority.pem").display().to_string()
    }

    /// Makes the fixture's host trust it.
    pub fn trust_in(&self, env: &mut EngineFixture) {
        env.variables.push(("SSL_CERT_FILE", self.authority()));
    }

    /// Serves one more file. One whose name ends in `.redirect` holds where its path leads.
    pub fn add(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.state.files.join(name), content).unwrap();
    }

    pub fn slow_down(&self, link: Link) {
        self.state.link.get_or_init(|| link);
    }

    pub fn received(&self) -> Vec<Received> {
        self.state.received.lock().unwrap().clone()
    }

    /// The addresses that were asked for at one host, in order.
    pub fn addresses_at(&self, host: &str) -> Vec<String> {
        let addresses = self.received().into_iter().map(|request| request.address);
        addresses.filter(|address| address.starts_with(host)).collect()
    }
}
