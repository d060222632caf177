//! Teams' timers. Wake-up times are stored with the events, so they survive a crash.
//!
//! Every server tries every timer. The first to get the store's lock does the work.

use std::sync::Arc;

use futures_util::future::join_all;
use kedalio_core::TeamId;

use super::TeamCache;
use crate::Result;
use crate::background::BackgroundJob;
use crate::clock::{TICK, now};

const TEAMS_PER_COMMIT: usize = 128;

impl TeamCache {
    pub(crate) async fn run_timers(self: &Arc<Self>) {
        let job = BackgroundJob::new(&self.store, "teams' timers");
        job.repeat(TICK, || self.wake_due_teams()).await;
    }

    async fn wake_due_teams(self: &Arc<Self>) -> Result<()> {
        let mut due = self.store.teams_due(now()).await?;
        if !self.is_daemon() && !due.is_empty() {
            let live = self.store.live_team_ids(None).await?;
            due.retain(|team| live.contains(team));
        }
        self.update_teams(&due).await
    }

    /// Gives teams the time and the present rules. One team's fault does not hold up others.
    async fn update_teams(self: &Arc<Self>, teams: &[TeamId]) -> Result<()> {
        let mut outcome = Ok(());
        for teams in teams.chunks(TEAMS_PER_COMMIT) {
            let changes = teams.iter().map(|team| self.change_team(team, |_| Ok(())));
            outcome = join_all(changes).await.into_iter().fold(outcome, Result::and);
        }
        outcome
    }

    /// Updates teams, and only logs a failure.
    pub(crate) async fn update_teams_or_log(self: &Arc<Self>, teams: &[TeamId]) {
        if let Err(error) = self.update_teams(teams).await {
            tracing::error!(%error, "a team cannot be brought up to date");
        }
    }
}
