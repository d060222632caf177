//! Wakes teams when their time comes. Wake-ups are stored with the events, so they outlive a crash.

use std::time::Duration;

use kedalio_core::TeamId;

use crate::{Result, Service, now};

/// Short enough that a timer fires within a second.
pub(crate) const TICK: Duration = Duration::from_millis(200);

impl Service {
    pub(crate) async fn keep_time(&self) {
        loop {
            match self.teams_due().await {
                Ok(due) => {
                    for team in due {
                        self.bring_up_to_date(&team).await;
                    }
                }
                Err(error) => tracing::error!("timers cannot be read: {error}"),
            }
            tokio::time::sleep(TICK).await;
        }
    }

    async fn teams_due(&self) -> Result<Vec<TeamId>> {
        let mut due = self.store().teams_due(now()).await?;
        if !self.is_lasting() && !due.is_empty() {
            let live = self.store().live_team_ids(None).await?;
            due.retain(|team| live.contains(team));
        }
        Ok(due)
    }

    /// Gives a team the time and the present rules. One team's fault does not hold up others.
    pub(crate) async fn bring_up_to_date(&self, team: &TeamId) {
        if let Err(error) = self.with_team(team, |_| Ok(())).await {
            tracing::error!("team {team} cannot be brought up to date: {error}");
        }
    }
}
