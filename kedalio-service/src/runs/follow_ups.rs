//! Scheduling, listing and cancelling follow-ups. They fire with their team's own timers.

use kedalio_api::NewFollowUp;
use kedalio_core::time::parse_date;
use kedalio_core::{Command, FollowUp, FollowUpId, RunId};

use super::Runs;
use crate::clock::now;
use crate::{Caller, Forbidden, Result};

/// How many settled follow-ups a listing has.
const SETTLED_SHOWN: u32 = 100;

impl Runs {
    /// Has a run resumed later, with a new brief.
    pub async fn schedule_follow_up(
        &self,
        caller: &Caller,
        run: &RunId,
        NewFollowUp { brief, at, key }: NewFollowUp,
    ) -> Result<FollowUp> {
        let zone = self.settings.owner_preferences().await?.zone;
        let changed = self.cache.act_as(caller, run, move |team, run| {
            if team.is_assignment_closed {
                return Err(Forbidden::TeamsAssignmentClosed.into());
            }
            let at = parse_date(&at, now(), &zone)?;
            let id = team.apply(|team, now| team.schedule_follow_up(now, run, brief, at, key))?;
            Ok(team.follow_up(&id)?.clone())
        });
        changed.await
    }

    /// The follow-ups that are still to start, the next first, and then the latest settled ones.
    pub async fn follow_ups(
        &self,
        caller: &Caller,
        project: Option<&str>,
    ) -> Result<Vec<FollowUp>> {
        caller.owner()?;
        self.store.follow_ups(project, SETTLED_SHOWN).await
    }

    /// Cancels a follow-up that has not fired.
    pub async fn cancel_follow_up(&self, caller: &Caller, id: &FollowUpId) -> Result<FollowUp> {
        let (by, follow_up) = (caller.actor()?, id.clone());
        let changed = self.cache.change_team(id.team(), move |team| {
            team.handle(Command::CancelFollowUp { by, follow_up: follow_up.clone() })?;
            Ok(team.follow_up(&follow_up)?.clone())
        });
        changed.await
    }
}
