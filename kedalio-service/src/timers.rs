//! Wakes teams when their time comes. Wake-ups are stored with the events, so they outlive a crash.
//!
//! Every server tries every timer. The first to get the store's lock finds something to do.

use std::time::Duration;

use futures_util::future::join_all;
use kedalio_core::TeamId;

use crate::{Result, Service, now};

/// Short enough that a timer fires within a second.
pub(crate) const TICK: Duration = Duration::from_millis(200);

const TEAMS_A_COMMIT: usize = 128;

impl Service {
    pub(crate) async fn keep_time(&self) {
        let mut chore = self.chore("teams' timers");
        loop {
            chore.attempt(self.wake_due_teams()).await;
            tokio::time::sleep(TICK).await;
        }
    }

    async fn wake_due_teams(&self) -> Result<()> {
        let mut due = self.store().teams_due(now()).await?;
        if !self.is_lasting() && !due.is_empty() {
            let live = self.store().live_team_ids(None).await?;
            due.retain(|team| live.contains(team));
        }
        self.bring_up_to_date(&due).await
    }

    /// Gives teams the time and the present rules. One team's fault does not hold up others.
    pub(crate) async fn bring_up_to_date(&self, teams: &[TeamId]) -> Result<()> {
        let mut outcome = Ok(());
        for teams in teams.chunks(TEAMS_A_COMMIT) {
            let changes = teams.iter().map(|team| self.change_team(team, |_| Ok(())));
            outcome = join_all(changes).await.into_iter().fold(outcome, Result::and);
        }
        outcome
    }

    /// The same, for a caller whose own work does not fail with theirs.
    pub(crate) async fn try_to_bring_up_to_date(&self, teams: &[TeamId]) {
        if let Err(error) = self.bring_up_to_date(teams).await {
            tracing::error!(%error, "a team cannot be brought up to date");
        }
    }
}
