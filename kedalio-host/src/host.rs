//! [`Host`]: connecting to a server, running its agents, and shutting down.

use kedalio_api::secret_rules;
use std::time::Duration;

use futures_util::future::join_all;
use kedalio_api::{Client, HostReport};
use kedalio_core::DurationSpec;
use kedalio_core::TeamId;
use parking_lot::Mutex;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::config::{HostConfig, setting};
use crate::context::HostContext;
use crate::driver::EngineDriver;
use crate::error::{HostError, Result};
use crate::folder::HostFolder;
use crate::packages::MachinePackages;
use crate::sandbox::SandboxFactory;
use crate::setup::Setups;
use crate::supervisor::RunSupervisor;
use crate::{engine, network, run};

/// How long a host tries to tell the server that it is shutting down.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(2);
const DESCRIPTORS: u64 = 65_536;
const PUSH_PERIOD_VARIABLE: &str = "KEDALIO_PUSH_EVERY";
const PUSH_PERIOD: Duration = Duration::from_secs(120);

/// A machine that runs agents for one server.
#[derive(Debug)]
pub struct Host {
    context: HostContext,
    report: HostReport,
}

impl Host {
    /// Looks for the engines and accounts, and tells the server. A missing one is no error here:
    /// the server refuses the teams that would need it, and says why.
    pub async fn connect(config: HostConfig) -> Result<Self> {
        let HostConfig {
            server_url,
            token,
            folder,
            drivers,
            guarded,
            mut hidden,
            capacity,
            keeps_transcripts,
            is_job,
        } = config;
        let (drivers, push_period) = (drivers.unwrap_or_else(engine::drivers), push_period()?);
        let (client, folder) = (Client::new(&server_url, token)?, HostFolder::open(&folder)?);
        raise_descriptor_limit();
        let packages = MachinePackages::new(folder.path());
        hidden.push(folder.path().to_owned());
        let (sandboxes, stores) = (SandboxFactory::new(hidden).await, Mutex::default());
        let instance = Some(Uuid::new_v4().to_string());
        let report = HostReport { capacity, instance, ..report_on(&drivers, &sandboxes).await };
        client.report_host(&report).await?;
        let context = HostContext {
            client,
            folder,
            drivers,
            guarded,
            sandboxes,
            packages,
            push_period,
            keeps_transcripts,
            is_job,
            setups: Setups::default(),
            stores,
        };
        Ok(Self { context, report })
    }

    /// Saves the work of the runs that are ending, and releases them. It starts no agent.
    pub async fn release_ending_runs(self) -> Result<()> {
        let stopped = CancellationToken::new();
        stopped.cancel();
        loop {
            let runs = self.context.client.host_runs(&self.report, None).await?.items;
            let Some(ending) = runs.iter().find(|run| run.ending.is_some()) else { return Ok(()) };
            run::execute(&self.context, &ending.id, &stopped).await?;
        }
    }

    /// Tries once to push what a team's ended runs have left unpushed. It starts no agent.
    pub async fn push_saved_work(self, team: &TeamId) -> Result<()> {
        // A run that was resumed needs its tree, and pushes everything at its next end.
        let live = self.context.client.host_runs(&self.report, None).await?.items;
        for id in self.context.folder.runs_with_pending_push() {
            if id.team() == team && live.iter().all(|run| run.id != id) {
                run::push_once(&self.context, &id).await?;
            }
        }
        Ok(())
    }

    /// Runs agents until `shutdown`, or until the server refuses this host. It then ends their
    /// processes and saves their work, which needs the server once more. Their runs stay live, and
    /// the next host in this folder resumes them.
    pub async fn run(self, shutdown: CancellationToken) -> Result<()> {
        let shutdown = shutdown.child_token();
        std::thread::spawn(secret_rules::load);
        let client = self.context.client.retrying_until(shutdown.clone());
        let context = HostContext { client: client.clone(), ..self.context };
        RunSupervisor::run(context, &self.report, shutdown).await?;
        // If this fails, the server notices later that the host has stopped polling.
        let _ = tokio::time::timeout(LEAVE_TIMEOUT, client.leave()).await;
        Ok(())
    }
}

/// The engines and accounts that a host would find in this environment.
pub async fn probe() -> HostReport {
    report_on(&engine::drivers(), &SandboxFactory::new(Vec::new()).await).await
}

async fn report_on(drivers: &[Box<dyn EngineDriver>], sandboxes: &SandboxFactory) -> HostReport {
    let (git, sandbox_problem, engines) = tokio::join!(
        tokio::process::Command::new("git").arg("version").output(),
        sandbox_problem(sandboxes),
        join_all(drivers.iter().map(|driver| driver.probe()))
    );
    let missing = |error| format!("git cannot be run ({error}); install it, and put it on PATH");
    let git_problem = git.err().map(missing);
    let accounts = drivers.iter().flat_map(|driver| driver.accounts()).collect();
    HostReport { engines, accounts, git_problem, sandbox_problem, ..HostReport::default() }
}

async fn sandbox_problem(sandboxes: &SandboxFactory) -> Option<String> {
    match sandboxes.bubblewrap() {
        Ok(bubblewrap) => network::problem(bubblewrap).await,
        Err(_) => sandboxes.problem(),
    }
}

/// Each connection of a run takes several descriptors, and the usual soft limit is 1,024.
fn raise_descriptor_limit() {
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.unwrap_or(u64::MAX).min(DESCRIPTORS);
    let current = limit.current.map(|current| current.max(wanted));
    // With fewer, only a busy host is slower.
    let _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
}

fn push_period() -> Result<Duration> {
    let Some(period) = setting(PUSH_PERIOD_VARIABLE) else { return Ok(PUSH_PERIOD) };
    let invalid = |error| HostError::Run(format!("{PUSH_PERIOD_VARIABLE}: {error}"));
    Ok(period.parse::<DurationSpec>().map_err(invalid)?.into())
}
