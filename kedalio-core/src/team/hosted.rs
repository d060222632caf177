//! A host's commands: claiming a run, releasing it, and being lost.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::run::{Phase, Run};
use super::{EventKind, Outcome, RunState, Step, Team};
use crate::refusal::ensure;
use crate::validate::{Field, check_commit, check_name, check_text};
use crate::{Context, EngineConfig, Forbidden, Refusal, Result, RunId, TeamId, Timestamp, Usd};

/// A run that needs a host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HostRun {
    /// Its name.
    pub id: RunId,
    /// `queued` until it is claimed, and then `working`. One that was lost has its end's name.
    pub state: RunState,
    /// Set when the host must end its processes, save its work and release it.
    pub ending: Option<Outcome>,
    /// How often it was resumed. An engine that was started before the latest time must end.
    #[serde(default)]
    pub resumes: u32,
    /// What it runs on.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    #[serde(rename = "seat")]
    pub engine_config: Option<EngineConfig>,
}

impl HostRun {
    /// The teams that have a claimed, live run among `runs`.
    pub fn active_teams(runs: &[Self]) -> BTreeSet<TeamId> {
        let working = runs.iter().filter(|run| run.state == RunState::Working);
        working.map(|run| run.id.team().clone()).collect()
    }

    /// Whether it is a child that has never run. Its parent may have ended before any host saw it.
    pub fn is_new_child(&self) -> bool {
        self.id.index() > 0 && self.resumes == 0
    }
}

/// Why no host takes a team just now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum HostObstacle {
    /// The hosts that could take it are at their capacity.
    Full,
    /// The hosts that could take it are not online.
    Offline,
    /// The hosts lack its engine, its account, git or a sandbox.
    Unfit,
    /// There is no host, or none of the name that it asks for.
    NoHost,
}

impl fmt::Display for HostObstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Full => "the hosts that could take it are full",
            Self::Offline => "no host that could take it is online",
            Self::Unfit => "no host can run it",
            Self::NoHost => "there is no host",
        })
    }
}

impl Team {
    /// What a host has still to do for the run: work on it, end it, or save what it left.
    pub fn host_run(&self, id: &RunId) -> Result<Option<HostRun>> {
        let run = self.tree.get(id)?;
        let state = match run.phase {
            _ if !run.is_hosted() => return Ok(None),
            Phase::Queued => RunState::Queued,
            Phase::Ended(outcome) if run.has_unsaved_work => outcome.into(),
            Phase::Ended(_) => return Ok(None),
            Phase::Working | Phase::Waiting(_) | Phase::Ending(_) => RunState::Working,
        };
        let (id, engine_config) = (id.clone(), Some(run.engine_config.clone()));
        Ok(Some(HostRun { id, state, ending: run.outcome(), resumes: run.resumes, engine_config }))
    }

    /// When it ended, if nothing more is to come of it: no follow-up, and no work that a host has
    /// yet to save or push. Only such a team may be forgotten.
    pub fn settled_at(&self) -> Option<Timestamp> {
        let is_open = |run: &Run| {
            run.is_live()
                || run.has_unsaved_work
                || run.end.problem.is_some()
                || !run.publication.is_complete()
        };
        let is_settled = self.poll_timeout().is_none() && !self.tree.runs().any(is_open);
        self.tree.runs().filter_map(|run| run.end.at).max().filter(|_| is_settled)
    }

    /// Whether `host` may take the run: it is hosted, and no other host has its team.
    pub fn may_claim(&self, host: &str, run: &RunId) -> Result<()> {
        self.check_host(self.tree.get(run)?, host)
    }

    /// Whether the team is tied to `host` only because that once took it, and nothing runs there.
    pub fn may_forget_host(&self, host: &str) -> bool {
        self.host.as_deref() == Some(host)
            && self.config.host.is_none()
            && !self.tree.runs().any(|run| run.claimed)
    }

    pub(super) fn check_host(&self, run: &Run, host: &str) -> Result<()> {
        ensure!(
            run.is_hosted() && self.host().is_none_or(|own| own == host),
            Forbidden::OtherHostsRun
        );
        Ok(())
    }
}

impl Step<'_> {
    pub(super) fn claim(&mut self, run: RunId, host: String, context: Context) -> Result<()> {
        let claimed = self.team.tree.get(&run)?;
        check_name(Field::HostName, &host)?;
        self.team.check_host(claimed, &host)?;
        context.validate()?;
        if let Phase::Ended(outcome) = claimed.phase {
            ensure!(claimed.has_unsaved_work, Refusal::RunEnded { run, outcome });
            return Ok(());
        }
        let has_old_delay = claimed.delay.is_some() && !claimed.awaits_check();
        if !claimed.claimed || claimed.context != context || has_old_delay {
            self.record(EventKind::Claimed { run: run.clone(), host, context: Box::new(context) });
        }
        // A host claims only before it starts an engine, so open requests and holds are left over.
        self.withdraw_requests_of(&run);
        if self.team.tree[&run].ledger.money.held > Usd::ZERO {
            self.record(EventKind::HoldsBooked { run });
        }
        Ok(())
    }

    pub(super) fn release(
        &mut self,
        id: RunId,
        host: &str,
        commit: Option<String>,
        problem: Option<String>,
    ) -> Result<()> {
        let run = self.team.tree.get(&id)?;
        self.team.check_host(run, host)?;
        check_commit(commit.as_deref())?;
        check_text(Field::HostProblem, problem.as_deref().unwrap_or_default())?;
        match run.phase {
            Phase::Ending(_) => self.close(id, commit, problem),
            Phase::Ended(_) if run.has_unsaved_work => {
                self.record(EventKind::WorkRecovered { run: id, commit, problem });
            }
            // A repeat, which may come after the run was resumed.
            Phase::Ended(_) => {}
            Phase::Queued if run.resumes > 0 => {}
            _ => return Err(Refusal::NotEnding { run: id }),
        }
        Ok(())
    }

    pub(super) fn forget_host(&mut self, host: String) {
        if !self.team.may_forget_host(&host) {
            return;
        }
        for run in self.run_ids_where(|member| member.has_unsaved_work && !member.is_live()) {
            let problem = Some("Its host was removed, so only what it had pushed is saved".into());
            self.record(EventKind::WorkRecovered { run, commit: None, problem });
        }
        self.record(EventKind::HostForgotten { host });
    }

    pub(super) fn lose_host(&mut self) {
        // Queued runs are lost too, since no other host may take them.
        let needing = self.run_ids_where(|member| member.is_hosted() && member.is_live());
        let Some(host) = self.team.host.clone().filter(|_| !needing.is_empty()) else { return };
        let summary = Some(format!("Its host {host} is gone."));
        self.record(EventKind::HostLost { host });
        for run in needing {
            if self.team.tree[&run].is_active() {
                let summary = summary.clone();
                self.record(EventKind::RunEnding { run, outcome: Outcome::Lost, summary });
            }
        }
        let problem = "Its latest work may not be saved until its host returns";
        for run in self.run_ids_where(|member| member.claimed) {
            self.close(run, None, Some(problem.to_owned()));
        }
    }
}
