//! Has a cluster start a job for each team that waits for a host, and replaces the jobs that go.
//!
//! Every server may do this at once. A job is stored before it is created, under the store's lock,
//! so only one of them creates it.

mod client;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use kedalio_api::cluster::{CLUSTER_HOST, Job, JobStep};
use kedalio_api::{ApiRefusal, HostReport, HostView};
use kedalio_core::{TeamId, Timestamp};

pub use self::client::ClusterClient;
use crate::background::BackgroundJob;
use crate::clock::now;
use crate::hosts::ABSENCE;
use crate::random::{hash, random_hex, random_token};
use crate::store::Store;
use crate::{Result, Settings};

const ROUND_EVERY: Duration = Duration::from_secs(1);
/// Each round lists all jobs, so rounds are rarer when there are many.
const PAUSE_PER_JOB: Duration = Duration::from_millis(5);

part! {
    /// The jobs on a cluster.
    pub struct Jobs {
        store: Arc<Store>,
        settings: Arc<Settings>,
    }
}

impl Jobs {
    /// Lists the cluster as a host, so that teams can wait for it.
    pub async fn enrol(&self, cluster: &ClusterClient) -> Result<HostView> {
        let report = HostReport { capacity: Some(cluster.jobs_max), ..HostReport::default() };
        let replace = |old: Option<HostReport>| match old {
            // A machine has had this name since before it was reserved.
            Some(old) if old.instance.is_some() => Err(ApiRefusal::ClusterNameTaken.into()),
            _ => Ok(report),
        };
        self.store.change_setting(CLUSTER_HOST, replace).await?;
        if self.settings.host(CLUSTER_HOST).await.is_err() {
            self.store.add_host(CLUSTER_HOST).await?;
        }
        self.settings.host(CLUSTER_HOST).await
    }

    /// Keeps the jobs in step with the teams, for ever.
    pub async fn run(&self, cluster: &ClusterClient) {
        let (mut listening, mut checked) = (now(), now());
        let mut work = BackgroundJob::new(&self.store, "the cluster's jobs");
        loop {
            if now() > checked + ABSENCE {
                listening = now();
            }
            let count = work.attempt(self.round(cluster, listening, &mut checked)).await;
            let slowing = (PAUSE_PER_JOB * count.unwrap_or(0)).min(ABSENCE / 3);
            tokio::time::sleep(ROUND_EVERY + slowing).await;
        }
    }

    /// Gives the number of jobs that it found.
    async fn round(
        &self,
        cluster: &ClusterClient,
        listening: Timestamp,
        checked: &mut Timestamp,
    ) -> Result<u32> {
        let host = match self.settings.host(CLUSTER_HOST).await {
            Ok(host) => host,
            Err(_) => self.enrol(cluster).await?,
        };
        // Before the cluster's list, so that a job which another server creates meanwhile is not
        // missed in that.
        let (at, jobs) = (now(), self.store.jobs().await?);
        let runs = self.store.runs_for_jobs().await?;
        *checked = at;
        let is_fresh = |heard: Timestamp| at < heard + host.settings.longest_wait();
        let has_fresh_contact = host.is_online && host.heard_at.is_some_and(is_fresh);
        if jobs.is_empty() && runs.is_empty() && has_fresh_contact {
            return Ok(0);
        }
        let active = cluster.active_jobs().await?;
        let takes_jobs = !jobs.iter().any(|job| job.failed_to_start(active.contains(&job.name)));
        if takes_jobs && !has_fresh_contact {
            self.store.note_host_contact(CLUSTER_HOST, false).await?;
        }
        if takes_jobs && !host.is_online {
            self.store.retry_waiting_firings().await?;
        }

        let needed = BTreeSet::from_iter(runs.iter().map(|(_, run)| run.id.team()));
        let mut served = BTreeSet::new();
        for job in &jobs {
            let (is_active, is_needed) = (active.contains(&job.name), needed.contains(&job.team));
            let step = job.next_step(is_active, is_needed, &host.settings, listening, at);
            if let Some(step) = step {
                self.take_step(cluster, job, step).await?;
            }
            if step != Some(JobStep::Forget) {
                served.insert(&job.team);
            }
        }
        let room = (cluster.jobs_max as usize).saturating_sub(served.len());
        if room > 0 && !needed.is_subset(&served) {
            let teams = self.settings.fleet().await?.teams_for_jobs(&runs);
            for team in teams.into_iter().filter(|team| !served.contains(team)).take(room) {
                if !self.start(cluster, team).await? {
                    break;
                }
            }
        }
        Ok(jobs.len() as u32)
    }

    async fn take_step(&self, cluster: &ClusterClient, job: &Job, step: JobStep) -> Result<()> {
        let Job { name, team, .. } = job;
        match step {
            JobStep::Revoke(why) => {
                if self.store.revoke_job(name).await? {
                    tracing::warn!(job = name, %team, why, "a job is given up");
                }
                Ok(())
            }
            JobStep::Stop => cluster.stop(name).await,
            JobStep::Forget => {
                cluster.delete_token(name).await?;
                self.store.remove_job(name).await
            }
        }
    }

    /// False if the cluster fails. The job then keeps its place for a while, which spaces attempts.
    async fn start(&self, cluster: &ClusterClient, team: TeamId) -> Result<bool> {
        let (job, token) = (Job::new(team, &random_hex::<4>(), now()), random_token());
        if self.store.add_job(&job, &hash(&token), cluster.jobs_max).await? {
            if let Err(error) = cluster.start(&job.name, &token).await {
                tracing::error!(job = job.name, team = %job.team, %error, "a job cannot be created");
                return Ok(false);
            }
            tracing::info!(job = job.name, team = %job.team, "a job is created");
        }
        Ok(true)
    }
}
