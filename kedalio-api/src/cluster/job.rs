//! Which teams get a job, and when a job is given up.

use std::collections::BTreeSet;
use std::time::Duration;

use kedalio_core::{HostRun, TeamId, Timestamp};

use super::{CLUSTER_HOST, JOB_PREFIX};
use crate::{Fleet, HostSettings, Presence};

/// A job that is this young may not be listed yet, since another server may be creating it. So
/// this is also the pause before a job that fails to start is replaced.
const CREATED_WITHIN: Duration = Duration::from_secs(30);
/// How long a job with no token has to exit by itself.
const EXITS_WITHIN: Duration = Duration::from_secs(5);

/// A job that counts against the ceiling. A team has at most one.
#[derive(Clone, Debug)]
pub struct Job {
    /// Its name in the cluster.
    pub name: String,
    /// The only team that it may work on.
    pub team: TeamId,
    /// When a server began to create it.
    pub created_at: Timestamp,
    /// When its host last asked for work.
    pub heard_at: Option<Timestamp>,
    /// When its token was revoked.
    pub revoked_at: Option<Timestamp>,
}

/// What a server does with a job. Its token goes first, so two jobs never work on one team.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobStep {
    /// Revokes its token, for this reason.
    Revoke(&'static str),
    /// Has the cluster end it.
    Stop,
    /// Frees its place, for its own team or another.
    Forget,
}

impl Job {
    /// A new job. `random` sets it apart from the team's earlier ones.
    pub fn new(team: TeamId, random: &str, now: Timestamp) -> Self {
        let name = format!("{JOB_PREFIX}{team}-{random}");
        Self { name, team, created_at: now, heard_at: None, revoked_at: None }
    }

    /// Whether it is gone from the cluster, or was never there, though its host has not come.
    pub fn failed_to_start(&self, is_active: bool) -> bool {
        !is_active && self.heard_at.is_none()
    }

    /// What is due, given whether the cluster lists it as active and whether its team has runs for
    /// it. As for any host, only the silence since `listening` counts.
    pub fn next_step(
        &self,
        is_active: bool,
        is_needed: bool,
        settings: &HostSettings,
        listening: Timestamp,
        now: Timestamp,
    ) -> Option<JobStep> {
        let has_come = self.heard_at.is_some();
        let presence = Presence { heard_at: self.heard_at, has_left: false };
        match self.revoked_at {
            Some(at) if is_active => (at + EXITS_WITHIN <= now).then_some(JobStep::Stop),
            Some(_) => Some(JobStep::Forget),
            None if !is_active && (has_come || self.created_at + CREATED_WITHIN <= now) => {
                Some(JobStep::Revoke("it has ended, or was never created"))
            }
            // One that has come may still be pushing.
            None if is_active && !has_come && !is_needed => {
                Some(JobStep::Revoke("its team no longer needs it"))
            }
            None => presence
                .is_lost(settings, listening.max(self.created_at), now)
                .then_some(JobStep::Revoke("it is silent")),
        }
    }
}

impl Fleet {
    /// The teams that need a job, in the order of `runs`: those that are the cluster's, and those
    /// of no host that it can run and that no other host would take now.
    pub fn teams_for_jobs(mut self, runs: &[(Option<String>, HostRun)]) -> Vec<TeamId> {
        let Some(place) = self.hosts.iter().position(|host| host.name == CLUSTER_HOST) else {
            return Vec::new();
        };
        let cluster = self.hosts.remove(place);
        let needed = runs.iter().filter(|(host, run)| match (host, &run.engine_config) {
            (Some(host), _) => host == CLUSTER_HOST,
            (None, config) => config.as_ref().is_some_and(|config| {
                cluster.check_supports(config, &self.vault).is_ok()
                    && self.obstacle(config, None).is_some()
            }),
        });
        let mut seen = BTreeSet::new();
        needed.map(|(_, run)| run.id.team()).filter(|team| seen.insert(*team)).cloned().collect()
    }
}
