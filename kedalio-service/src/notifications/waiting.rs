//! The teams that need the owner now.

use kedalio_api::notifications::Concern;
use kedalio_core::{TeamId, TeamView};

use super::Notifications;
use crate::{Caller, Result};

impl Notifications {
    /// The teams that have had trouble lately and still have concerns, the oldest trouble first.
    pub async fn waiting_teams(&self, caller: &Caller) -> Result<Vec<(TeamView, Vec<Concern>)>> {
        caller.owner()?;
        let mut waiting = Vec::new();
        for id in self.store.troubled_team_ids().await? {
            let records = self.store.entries_about(&id).await?;
            let read = self.cache.read_team(&id, |team| {
                let view = team.view();
                let mut concerns = Concern::of_team(&view, &records);
                // Work that awaits an answer is listed once, as its request.
                for request in team.pending_requests().filter(|it| it.holds_back_work()) {
                    concerns.retain(|it| *it != Concern::UnsavedWork(request.run.clone()));
                }
                Ok((view, concerns))
            });
            waiting.push(read.await?);
        }
        waiting.retain(|(_, concerns)| !concerns.is_empty());
        Ok(waiting)
    }

    /// Takes a team off that list until it has new trouble. The team itself does not change.
    pub async fn dismiss_team(&self, caller: &Caller, team: &TeamId) -> Result<()> {
        caller.owner()?;
        self.store.forget_trouble(team).await
    }
}
