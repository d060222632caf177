//! Finding the runs that need this host, and keeping one task on each.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use kedalio_core::RunId;
use kedalio_core::api::{HostReport, HostRun};
use secrecy::SecretString;
use tokio::task::{self, JoinSet};
use tokio_util::sync::CancellationToken;

use crate::client::Client;
use crate::engine::{self, Engine};
use crate::error::HostError;
use crate::folder::Folder;
use crate::git::Store;
use crate::{locked, run};

/// The pause before a run that could not be attended to is tried again.
const RETRY_PAUSE: Duration = Duration::from_secs(2);

/// What a host needs to start.
#[derive(Debug)]
pub struct HostConfig {
    server_url: String,
    token: SecretString,
    folder: PathBuf,
    engines: Vec<Box<dyn Engine>>,
}

impl HostConfig {
    /// A host that works in `folder`, with the engines and accounts that the environment names:
    /// `KEDALIO_CLAUDE_CODE`, `ANTHROPIC_API_KEY`, `CLAUDE_CODE_OAUTH_TOKEN` and
    /// `ANTHROPIC_BASE_URL`. Whatever is wrong with them goes into the host's report.
    pub fn from_env(server_url: impl Into<String>, token: SecretString, folder: PathBuf) -> Self {
        Self { server_url: server_url.into(), token, folder, engines: engine::from_env() }
    }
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
        let HostConfig { server_url, token, folder, engines } = config;
        let (client, folder) = (Client::new(&server_url, token)?, Folder::open(&folder)?);
        let report = report_on(&engines).await;
        client.report_host(&report).await?;
        let site = Site { client, folder, engines, stores: Mutex::default() };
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
    /// Each run's task, and the signal that tells it to wind the run up.
    attended: HashMap<RunId, (task::Id, CancellationToken)>,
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
                    self.attended.retain(|_, (attending, _)| *attending != task);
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
        for (run, (_, wind_up)) in &self.attended {
            if endings.get(run).is_none_or(Option::is_some) {
                wind_up.cancel();
            }
        }
        for HostRun { id, .. } in runs {
            if self.attended.contains_key(id) {
                continue;
            }
            let (site, run, shutdown) = (self.site.clone(), id.clone(), self.shutdown.clone());
            let wind_up = shutdown.child_token();
            let signal = wind_up.clone();
            let task = self.tasks.spawn(async move {
                if let Err(error) = run::attend(&site, &run, &signal).await {
                    tracing::warn!(%run, %error, "could not attend to a run");
                    shutdown.run_until_cancelled(tokio::time::sleep(RETRY_PAUSE)).await;
                }
            });
            self.attended.insert(id.clone(), (task.id(), wind_up));
        }
    }
}
