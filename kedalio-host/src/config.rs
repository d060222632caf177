//! The settings with which a host starts.

use std::env;
use std::path::{self, Path, PathBuf};

use secrecy::SecretString;

use crate::driver::EngineDriver;
use kedalio_disk::resolve_links;

/// The settings with which a host starts.
#[derive(Debug)]
pub struct HostConfig {
    pub(crate) server_url: String,
    pub(crate) token: SecretString,
    pub(crate) folder: PathBuf,
    /// With none, the built-in drivers.
    pub(crate) drivers: Option<Vec<Box<dyn EngineDriver>>>,
    pub(crate) guarded: Option<PathBuf>,
    pub(crate) hidden: Vec<PathBuf>,
    pub(crate) capacity: Option<u32>,
    pub(crate) keeps_transcripts: bool,
    pub(crate) is_job: bool,
}

impl HostConfig {
    /// A host that works in `folder`, with the engines and accounts that the environment names:
    /// `KEDALIO_CLAUDE_CODE`, `ANTHROPIC_API_KEY`, `CLAUDE_CODE_OAUTH_TOKEN` and
    /// `ANTHROPIC_BASE_URL`, and `KEDALIO_CODEX`, `OPENAI_API_KEY` and `OPENAI_BASE_URL`.
    /// Whatever is wrong with them goes into the host's report.
    pub fn from_env(server_url: impl Into<String>, token: SecretString, folder: PathBuf) -> Self {
        let (server_url, hidden) = (server_url.into(), Vec::new());
        Self {
            server_url,
            token,
            folder,
            hidden,
            drivers: None,
            guarded: None,
            capacity: None,
            keeps_transcripts: false,
            is_job: false,
        }
    }

    /// Uses these drivers in place of the built-in engines and their accounts.
    pub fn with_drivers(self, drivers: Vec<Box<dyn EngineDriver>>) -> Self {
        Self { drivers: Some(drivers), ..self }
    }

    /// Limits how many teams it works on at once.
    pub fn with_capacity(self, capacity: Option<u32>) -> Self {
        Self { capacity, ..self }
    }

    /// Keeps its engines' conversations with the server too, so that another machine can go on.
    pub fn with_transcripts_on_server(self) -> Self {
        Self { keeps_transcripts: true, ..self }
    }

    /// Makes it a cluster's job, which ends once it has no run left and nothing to push.
    pub fn with_end_when_idle(self) -> Self {
        Self { is_job: true, ..self }
    }

    /// Hides this file or folder from every run, such as the server's data or the host's token. The
    /// host's own folder is always hidden.
    pub fn with_hidden_path(mut self, path: &Path) -> Self {
        self.hidden.push(path.to_owned());
        self
    }

    /// Makes it serious for an agent to touch this file or folder, such as the vault's keys.
    pub fn with_guarded_path(self, path: &Path) -> Self {
        // Rules compare paths as text, and the folder need not exist yet.
        let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let real = resolve_links([path.display().to_string()]).into_values().next();
        Self { guarded: Some(real.map_or(path, PathBuf::from)), ..self }
    }
}

/// A variable of the host's environment, unless it is blank.
pub(crate) fn setting(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
