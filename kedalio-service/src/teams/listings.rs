//! Listings of teams, and a team's spend over time. None gets slower as past teams pile up.

use chrono::TimeDelta;
use kedalio_core::{TeamId, TeamView, Timestamp, Usd};

use super::Teams;
use crate::clock::now;
use crate::{Caller, Result};

/// The most items that one listing gives.
const PAGE_MAX: u32 = 200;

/// About how many points a history of spend has.
const SPEND_POINTS: i32 = 120;

impl Teams {
    /// The teams that have a live run, the newest first.
    pub async fn live(&self, caller: &Caller, project: Option<&str>) -> Result<Vec<TeamView>> {
        caller.owner()?;
        self.views_of(caller, self.store.live_team_ids(project).await?).await
    }

    /// The teams that ended last, or those that ended before the team `before`.
    pub async fn ended(
        &self,
        caller: &Caller,
        project: Option<&str>,
        before: Option<&TeamId>,
        limit: u32,
    ) -> Result<Vec<TeamView>> {
        caller.owner()?;
        let ids = self.store.ended_team_ids(project, before, limit.min(PAGE_MAX)).await?;
        self.views_of(caller, ids).await
    }

    /// A team's total spend at some moments of its life, oldest first.
    pub async fn spend_history(
        &self,
        caller: &Caller,
        team: &TeamId,
    ) -> Result<Vec<(Timestamp, Usd)>> {
        let lead = self.lead(caller, team).await?;
        let end = self.store.last_spend_at(team).await?.unwrap_or_else(now);
        let step = ((end - lead.started_at) / SPEND_POINTS).max(TimeDelta::milliseconds(1));
        self.store.spend_totals(team, step).await
    }

    async fn views_of(&self, caller: &Caller, ids: Vec<TeamId>) -> Result<Vec<TeamView>> {
        let mut teams = Vec::with_capacity(ids.len());
        for id in ids {
            teams.push(self.get(caller, &id).await?);
        }
        Ok(teams)
    }

    /// The newest teams, or those older than `before`.
    pub async fn list(
        &self,
        caller: &Caller,
        project: Option<&str>,
        before: Option<&TeamId>,
        limit: u32,
    ) -> Result<Vec<TeamView>> {
        caller.owner()?;
        let ids = self.store.team_ids(project, before, limit.min(PAGE_MAX)).await?;
        self.views_of(caller, ids).await
    }
}
