//! What the owner looks at: teams at work and ended, their spend, and what a run has been doing.
//! None of it costs more as past teams pile up.

use chrono::TimeDelta;
use kedalio_api::AuditEntry;
use kedalio_core::{Event, RunId, TeamId, TeamView, Timestamp, Usd};

use crate::{Caller, Result, Service, now};

/// The most items that one listing gives.
const PAGE_MAX: u32 = 200;

/// About how many points a history of spend has.
const SPEND_POINTS: i32 = 120;

impl Service {
    /// The teams that have a live run, the newest first.
    pub async fn live_teams(
        &self,
        caller: &Caller,
        project: Option<&str>,
    ) -> Result<Vec<TeamView>> {
        caller.owner()?;
        self.views_of(caller, self.store().live_team_ids(project).await?).await
    }

    /// The teams that ended last, or those that ended before the team `before`.
    pub async fn ended_teams(
        &self,
        caller: &Caller,
        project: Option<&str>,
        before: Option<&TeamId>,
        limit: u32,
    ) -> Result<Vec<TeamView>> {
        caller.owner()?;
        let ids = self.store().ended_team_ids(project, before, limit.min(PAGE_MAX)).await?;
        self.views_of(caller, ids).await
    }

    /// A team's total spend at some moments of its life, oldest first.
    pub async fn spend_history(
        &self,
        caller: &Caller,
        team: &TeamId,
    ) -> Result<Vec<(Timestamp, Usd)>> {
        let lead = self.run_view(caller, &RunId::lead_of(team)).await?;
        let end = self.store().last_spend_at(team).await?.unwrap_or_else(now);
        let step = ((end - lead.started_at) / SPEND_POINTS).max(TimeDelta::milliseconds(1));
        self.store().spend_totals(team, step).await
    }

    /// The latest events that name a run, but for its ledger's entries, the newest first.
    pub async fn activity(&self, caller: &Caller, run: &RunId, limit: u32) -> Result<Vec<Event>> {
        self.seeing(caller, run, |_, _| Ok(())).await?;
        self.store().events_of_run(run, limit.min(PAGE_MAX)).await
    }

    /// A run's latest verdicts, or those given before `before`, the newest first.
    pub async fn latest_verdicts(
        &self,
        caller: &Caller,
        run: &RunId,
        before: Option<Timestamp>,
        limit: u32,
    ) -> Result<Vec<AuditEntry>> {
        self.seeing(caller, run, |_, _| Ok(())).await?;
        self.flush_audit().await?;
        self.store().verdicts_before(run, before, limit.min(PAGE_MAX)).await
    }

    async fn views_of(&self, caller: &Caller, ids: Vec<TeamId>) -> Result<Vec<TeamView>> {
        let mut teams = Vec::with_capacity(ids.len());
        for id in ids {
            teams.push(self.team(caller, &id).await?);
        }
        Ok(teams)
    }
}
