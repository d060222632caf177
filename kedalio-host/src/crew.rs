//! Finding the runs that need this host, and keeping one task on each.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use kedalio_api::HostReport;
use kedalio_core::{HostRun, RunId};
use tokio::task::{self, JoinSet};
use tokio_util::sync::CancellationToken;

use crate::error::HostError;
use crate::host::Site;
use crate::run;

/// The pause before a run that could not be attended to is tried again.
const RETRY_PAUSE: Duration = Duration::from_secs(2);

pub(crate) struct Crew {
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
    /// Working on a run that has been resumed this often.
    Attend { resumes: u32 },
    /// Pushing what an ended one left.
    Repay,
}

impl Crew {
    /// Works until `shutdown` or until the server refuses this host, and then winds up every run.
    pub(crate) async fn work(
        site: Site,
        report: &HostReport,
        shutdown: CancellationToken,
    ) -> Result<(), HostError> {
        let (site, tasks) = (Arc::new(site), JoinSet::new());
        let mut crew = Self { site, shutdown, tasks, attended: HashMap::new() };
        let outcome = crew.follow_the_server(report).await;
        crew.shutdown.cancel();
        while crew.tasks.join_next().await.is_some() {}
        outcome
    }

    async fn follow_the_server(&mut self, report: &HostReport) -> Result<(), HostError> {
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
                runs = self.site.client.host_runs(report, seen.as_deref()) => {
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
        let listed: HashMap<_, _> = runs.iter().map(|run| (&run.id, run)).collect();
        for (run, Task { duty, wind_up, .. }) in &self.attended {
            let is_over = match duty {
                // It can be lost and resumed while this host is out of reach.
                Duty::Attend { resumes } => {
                    listed.get(run).is_none_or(|it| it.ending.is_some() || it.resumes != *resumes)
                }
                Duty::Repay => listed.contains_key(run),
            };
            if is_over {
                wind_up.cancel();
            }
        }
        let live = runs.iter().map(|run| (run.id.clone(), Duty::Attend { resumes: run.resumes }));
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
                Duty::Attend { .. } => run::attend(&site, &run, &signal).await,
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
