//! Finding the runs that need this host, and keeping one task on each.

use std::collections::HashMap;
use std::env;
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use kedalio_core::api::{HostReport, HostRun};
use kedalio_core::{RunId, Span, Timestamp};
use secrecy::SecretString;
use tokio::task::{self, JoinSet};
use tokio_util::sync::CancellationToken;

use crate::client::Client;
use crate::engine::{self, Engine};
use crate::error::HostError;
use crate::folder::Folder;
use crate::git::Store;
use crate::{links_among, locked, run};

/// The pause before a run that could not be attended to is tried again.
const RETRY_PAUSE: Duration = Duration::from_secs(2);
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
}

impl HostConfig {
    /// A host that works in `folder`, with the engines and accounts that the environment names:
    /// `KEDALIO_CLAUDE_CODE`, `ANTHROPIC_API_KEY`, `CLAUDE_CODE_OAUTH_TOKEN` and
    /// `ANTHROPIC_BASE_URL`. Whatever is wrong with them goes into the host's report.
    pub fn from_env(server_url: impl Into<String>, token: SecretString, folder: PathBuf) -> Self {
        let engines = engine::from_env();
        Self { server_url: server_url.into(), token, folder, engines, secrets: None }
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
    let span: Result<Span, _> = setting.trim().parse();
    let span = span.map_err(|error| HostError::Run(format!("{PUSH_PERIOD_VARIABLE}: {error}")))?;
    Ok(Duration::from_secs((Timestamp::UNIX_EPOCH + span).timestamp().unsigned_abs()))
}

/// The engines and accounts that a host would find in this environment.
pub async fn survey() -> HostReport {
    report_on(&engine::from_env()).await
}

async fn report_on(engines: &[Box<dyn Engine>]) -> HostReport {
    let mut report = HostReport::default();
    for engine in engines {
        report.engines.push(engine.probe().await);
        report.accounts.extend(engine.accounts());
    }
    report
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
    pub(crate) push_period: Duration,
    stores: Mutex<HashMap<String, Arc<Store>>>,
}

impl Site {
    pub(crate) fn store(&self, repository: &str) -> Arc<Store> {
        let new = || Arc::new(Store::new(self.folder.store(repository), repository.to_owned()));
        locked(&self.stores).entry(repository.to_owned()).or_insert_with(new).clone()
    }
}

impl Host {
    /// Looks for the engines and accounts, and tells the server. A missing one is no error here:
    /// the server refuses the teams that would need it, and says why.
    pub async fn connect(config: HostConfig) -> Result<Self, HostError> {
        let HostConfig { server_url, token, folder, engines, secrets } = config;
        let push_period = push_period()?;
        let (client, folder) = (Client::new(&server_url, token)?, Folder::open(&folder)?);
        let report = report_on(&engines).await;
        client.report_host(&report).await?;
        let site = Site { client, folder, engines, secrets, push_period, stores: Mutex::default() };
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
            let runs = self.site.client.host_runs(None).await?.items;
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
        let site = Arc::new(Site { client, ..self.site });
        let mut crew = Crew { site, shutdown, tasks: JoinSet::new(), attended: HashMap::new() };
        let outcome = crew.follow_the_server().await;
        crew.shutdown.cancel();
        while crew.tasks.join_next().await.is_some() {}
        outcome
    }
}

struct Crew {
    site: Arc<Site>,
    shutdown: CancellationToken,
    tasks: JoinSet<()>,
    /// A run has at most one task, so nothing cleans up the tree of one that was resumed.
    attended: HashMap<RunId, Task>,
}

struct Task {
    id: task::Id,
    duty: Duty,
    wind_up: CancellationToken,
}

#[derive(Clone, Copy)]
enum Duty {
    /// Working on a live run.
    Attend,
    /// Pushing what an ended one left.
    Repay,
}

impl Crew {
    async fn follow_the_server(&mut self) -> Result<(), HostError> {
        let mut seen = None;
        loop {
            tokio::select! {
                biased;
                () = self.shutdown.cancelled() => return Ok(()),
                Some(ended) = self.tasks.join_next_with_id() => {
                    let task = ended.map_or_else(|panic| panic.id(), |(task, ())| task);
                    self.attended.retain(|_, attending| attending.id != task);
                    // Its run may be on the list still, or again.
                    seen = None;
                }
                runs = self.site.client.host_runs(seen.as_deref()) => {
                    if self.shutdown.is_cancelled() {
                        return Ok(());
                    }
                    let runs = runs?;
                    self.attend_to(&runs.items);
                    seen = Some(runs.tag);
                }
            }
        }
    }

    fn attend_to(&mut self, runs: &[HostRun]) {
        let endings: HashMap<_, _> = runs.iter().map(|run| (&run.id, run.ending)).collect();
        for (run, Task { duty, wind_up, .. }) in &self.attended {
            let is_over = match duty {
                Duty::Attend => endings.get(run).is_none_or(Option::is_some),
                Duty::Repay => endings.contains_key(run),
            };
            if is_over {
                wind_up.cancel();
            }
        }
        let live = runs.iter().map(|run| (run.id.clone(), Duty::Attend));
        let ended = self.site.folder.debtors().into_iter().map(|run| (run, Duty::Repay));
        for (run, duty) in live.chain(ended) {
            if !self.attended.contains_key(&run) {
                let task = self.spawn(run.clone(), duty);
                self.attended.insert(run, task);
            }
        }
    }

    fn spawn(&mut self, run: RunId, duty: Duty) -> Task {
        let (site, shutdown) = (self.site.clone(), self.shutdown.clone());
        let wind_up = shutdown.child_token();
        let signal = wind_up.clone();
        let task = self.tasks.spawn(async move {
            let outcome = match duty {
                Duty::Attend => run::attend(&site, &run, &signal).await,
                Duty::Repay => run::repay(&site, &run, &signal).await,
            };
            if let Err(error) = outcome {
                tracing::warn!(%run, %error, "could not attend to a run");
                shutdown.run_until_cancelled(tokio::time::sleep(RETRY_PAUSE)).await;
            }
        });
        Task { id: task.id(), duty, wind_up }
    }
}
