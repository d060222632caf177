//! Setting a host up, and joining a server.

use std::collections::HashMap;
use std::env;
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use kedalio_api::{Client, HostReport};
use kedalio_core::DurationSpec;
use secrecy::SecretString;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::crew::Crew;
use crate::engine::{self, Engine};
use crate::error::HostError;
use crate::folder::Folder;
use crate::git::Store;
use crate::sandbox::Sandboxes;
use crate::{links_among, locked, run};

/// How long a host that shuts down tries to say so.
const FAREWELL_TIMEOUT: Duration = Duration::from_secs(2);
const PUSH_PERIOD_VARIABLE: &str = "KEDALIO_PUSH_EVERY";
const PUSH_PERIOD: Duration = Duration::from_secs(120);

/// What a host needs to start.
#[derive(Debug)]
pub struct HostConfig {
    server_url: String,
    token: SecretString,
    folder: PathBuf,
    engines: Vec<Box<dyn Engine>>,
    secrets: Option<PathBuf>,
    hidden: Vec<PathBuf>,
    capacity: Option<u32>,
}

impl HostConfig {
    /// A host that works in `folder`, with the engines and accounts that the environment names:
    /// `KEDALIO_CLAUDE_CODE`, `ANTHROPIC_API_KEY`, `CLAUDE_CODE_OAUTH_TOKEN` and
    /// `ANTHROPIC_BASE_URL`, and `KEDALIO_CODEX`, `OPENAI_API_KEY` and `OPENAI_BASE_URL`.
    /// Whatever is wrong with them goes into the host's report.
    pub fn from_env(server_url: impl Into<String>, token: SecretString, folder: PathBuf) -> Self {
        let engines = engine::from_env();
        Self {
            server_url: server_url.into(),
            token,
            folder,
            engines,
            secrets: None,
            hidden: Vec::new(),
            capacity: None,
        }
    }

    /// Replaces every engine and account with the demo's scripted agents.
    pub fn scripted(self) -> Self {
        Self { engines: vec![Box::new(engine::demo::Demo)], ..self }
    }

    /// Limits how many teams it works on at once.
    pub fn with_capacity(self, capacity: Option<u32>) -> Self {
        Self { capacity, ..self }
    }

    /// Hides this file or folder from every run, such as the server's data or the host's token. The
    /// host's own folder is always hidden.
    pub fn hiding(mut self, path: &Path) -> Self {
        self.hidden.push(path.to_owned());
        self
    }

    /// Makes it serious for an agent to touch this file or folder, such as the vault's keys.
    pub fn guarding(self, secrets: &Path) -> Self {
        // Rules compare paths as text, and the folder need not exist yet.
        let path = path::absolute(secrets).unwrap_or_else(|_| secrets.to_owned());
        let real = links_among([path.display().to_string()]).into_values().next();
        Self { secrets: Some(real.map_or(path, PathBuf::from)), ..self }
    }
}

fn push_period() -> Result<Duration, HostError> {
    let setting = env::var(PUSH_PERIOD_VARIABLE).unwrap_or_default();
    if setting.trim().is_empty() {
        return Ok(PUSH_PERIOD);
    }
    let span: Result<DurationSpec, _> = setting.trim().parse();
    let span = span.map_err(|error| HostError::Run(format!("{PUSH_PERIOD_VARIABLE}: {error}")))?;
    Ok(span.into())
}

/// The engines and accounts that a host would find in this environment.
pub async fn survey() -> HostReport {
    report_on(&engine::from_env(), &Sandboxes::new(Vec::new()).await).await
}

async fn report_on(engines: &[Box<dyn Engine>], sandboxes: &Sandboxes) -> HostReport {
    let (git_problem, sandbox_problem) = (git_problem().await, sandboxes.problem());
    let mut report = HostReport { git_problem, sandbox_problem, ..HostReport::default() };
    for engine in engines {
        report.engines.push(engine.probe().await);
        report.accounts.extend(engine.accounts());
    }
    report
}

async fn git_problem() -> Option<String> {
    let found = tokio::process::Command::new("git").arg("version").output().await;
    found.err().map(|error| format!("git cannot be run ({error}); install it, and put it on PATH"))
}

/// A machine that runs agents for one server.
#[derive(Debug)]
pub struct Host {
    site: Site,
    report: HostReport,
}

/// What all of a host's runs share.
#[derive(Debug)]
pub(crate) struct Site {
    pub(crate) client: Client,
    pub(crate) folder: Folder,
    pub(crate) engines: Vec<Box<dyn Engine>>,
    pub(crate) secrets: Option<PathBuf>,
    pub(crate) sandboxes: Sandboxes,
    pub(crate) push_period: Duration,
    stores: Mutex<HashMap<String, Arc<Store>>>,
}

impl Site {
    pub(crate) fn store(&self, repository: &str) -> Arc<Store> {
        let new = || {
            let store = Store::new(self.folder.store(repository), repository.to_owned());
            Arc::new(store.reading_trees_in(self.sandboxes.clone()))
        };
        locked(&self.stores).entry(repository.to_owned()).or_insert_with(new).clone()
    }
}

impl Host {
    /// Looks for the engines and accounts, and tells the server. A missing one is no error here:
    /// the server refuses the teams that would need it, and says why.
    pub async fn connect(config: HostConfig) -> Result<Self, HostError> {
        let HostConfig { server_url, token, folder, engines, secrets, mut hidden, capacity } =
            config;
        let push_period = push_period()?;
        let (client, folder) = (Client::new(&server_url, token)?, Folder::open(&folder)?);
        hidden.push(folder.path().to_owned());
        let (sandboxes, stores) = (Sandboxes::new(hidden).await, Mutex::default());
        let instance = Some(Uuid::new_v4().to_string());
        let report = HostReport { capacity, instance, ..report_on(&engines, &sandboxes).await };
        client.report_host(&report).await?;
        let site = Site { client, folder, engines, secrets, sandboxes, push_period, stores };
        Ok(Self { site, report })
    }

    /// The engines and accounts that it found.
    pub fn report(&self) -> &HostReport {
        &self.report
    }

    /// Saves the work of the runs that are ending, and releases them. It starts no agent.
    pub async fn wind_up(self) -> Result<(), HostError> {
        let at_once = CancellationToken::new();
        at_once.cancel();
        loop {
            let runs = self.site.client.host_runs(&self.report, None).await?.items;
            let Some(ending) = runs.iter().find(|run| run.ending.is_some()) else { return Ok(()) };
            run::attend(&self.site, &ending.id, &at_once).await?;
        }
    }

    /// Runs agents until `shutdown`, or until the server refuses this host. It then ends their
    /// processes and saves their work, which needs the server once more. Their runs stay live, and
    /// the next host in this folder resumes them.
    pub async fn run(self, shutdown: CancellationToken) -> Result<(), HostError> {
        let shutdown = shutdown.child_token();
        let client = self.site.client.retrying_until(shutdown.clone());
        Crew::work(Site { client: client.clone(), ..self.site }, &self.report, shutdown).await?;
        // Unsaid, the server finds out by the silence.
        let _ = tokio::time::timeout(FAREWELL_TIMEOUT, client.leave()).await;
        Ok(())
    }
}
