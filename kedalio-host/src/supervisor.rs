//! Polls the server for this host's runs, and keeps one task working on each.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use kedalio_api::HostReport;
use kedalio_core::{HostRun, RunId};
use tokio::task::{self, JoinSet};
use tokio_util::sync::CancellationToken;

use crate::context::HostContext;
use crate::error::Result;
use crate::run;
use crate::sweep::sweep_periodically;

/// The pause before a run whose task failed is tried again.
const RETRY_PAUSE: Duration = Duration::from_secs(2);

pub(crate) struct RunSupervisor {
    host: Arc<HostContext>,
    shutdown: CancellationToken,
    tasks: JoinSet<()>,
    /// A run has at most one task, so nothing cleans up the tree of one that was resumed.
    by_run: HashMap<RunId, Task>,
}

struct Task {
    id: task::Id,
    kind: TaskKind,
    stop: CancellationToken,
}

#[derive(Clone, Copy)]
enum TaskKind {
    /// Executes a run that has been resumed this many times.
    Execute { resumes: u32 },
    /// Pushes the work that an ended run left on this host.
    RetryPush,
}

impl RunSupervisor {
    /// Works until `shutdown` or until the server refuses this host, and then stops every task.
    pub(crate) async fn run(
        host: HostContext,
        report: &HostReport,
        shutdown: CancellationToken,
    ) -> Result<()> {
        let (host, tasks) = (Arc::new(host), JoinSet::new());
        let mut supervisor = Self { host, shutdown, tasks, by_run: HashMap::new() };
        let host = supervisor.host.clone();
        let outcome = tokio::select! {
            outcome = supervisor.poll_server(report) => outcome,
            never = sweep_periodically(&host) => match never {},
        };
        supervisor.shutdown.cancel();
        while supervisor.tasks.join_next().await.is_some() {}
        outcome
    }

    async fn poll_server(&mut self, report: &HostReport) -> Result<()> {
        let mut seen = None;
        loop {
            tokio::select! {
                biased;
                () = self.shutdown.cancelled() => return Ok(()),
                Some(ended) = self.tasks.join_next_with_id() => {
                    let task = ended.map_or_else(|panic| panic.id(), |(task, ())| task);
                    self.by_run.retain(|_, running| running.id != task);
                    // Ask for the whole list at once: the task's run may need a new task.
                    seen = None;
                }
                runs = self.host.client.host_runs(report, seen.as_deref()) => {
                    if self.shutdown.is_cancelled() {
                        return Ok(());
                    }
                    let runs = runs?;
                    self.reconcile(&runs.items);
                    if self.host.is_job && self.by_run.is_empty() {
                        return Ok(());
                    }
                    seen = Some(runs.tag);
                }
            }
        }
    }

    fn reconcile(&mut self, runs: &[HostRun]) {
        let listed: HashMap<_, _> = runs.iter().map(|run| (&run.id, run)).collect();
        for (run, Task { kind, stop, .. }) in &self.by_run {
            let is_over = match kind {
                // The run can be lost and resumed while this host is out of reach.
                TaskKind::Execute { resumes } => listed
                    .get(run)
                    .is_none_or(|current| current.ending.is_some() || current.resumes != *resumes),
                TaskKind::RetryPush => listed.contains_key(run),
            };
            if is_over {
                stop.cancel();
            }
        }
        let live =
            runs.iter().map(|run| (run.id.clone(), TaskKind::Execute { resumes: run.resumes }));
        let unpushed = self.host.folder.runs_with_pending_push();
        let ended = unpushed.into_iter().map(|run| (run, TaskKind::RetryPush));
        for (run, kind) in live.chain(ended) {
            if !self.by_run.contains_key(&run) {
                let task = self.spawn(run.clone(), kind);
                self.by_run.insert(run, task);
            }
        }
    }

    fn spawn(&mut self, run: RunId, kind: TaskKind) -> Task {
        let (host, shutdown) = (self.host.clone(), self.shutdown.clone());
        let stop = shutdown.child_token();
        let signal = stop.clone();
        let task = self.tasks.spawn(async move {
            // A team's set-up is kept for as long as one of its runs is here.
            let _setups = host.setups.of(run.team());
            let outcome = match kind {
                TaskKind::Execute { .. } => run::execute(&host, &run, &signal).await,
                TaskKind::RetryPush => run::retry_push(&host, &run, &signal).await,
            };
            if let Err(error) = outcome {
                tracing::warn!(%run, %error, "a run's task failed");
                shutdown.run_until_cancelled(tokio::time::sleep(RETRY_PAUSE)).await;
            }
        });
        Task { id: task.id(), kind, stop }
    }
}
