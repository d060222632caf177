//! Scheduling, listing and cancelling follow-ups. They fire with their team's own timers.

use kedalio_api::NewFollowUp;
use kedalio_core::time::parse_date;
use kedalio_core::{Command, FollowUp, FollowUpId, Reply, RunId};

use crate::{Caller, Error, Result, Service, now};

/// How many of those that are over a listing has.
const SETTLED_SHOWN: u32 = 100;

impl Service {
    /// Has a run resumed later, with a new brief.
    pub async fn schedule_follow_up(
        &self,
        caller: &Caller,
        run: &RunId,
        NewFollowUp { brief, at, key }: NewFollowUp,
    ) -> Result<FollowUp> {
        let zone = self.owner_preferences().await?.zone;
        self.acting_as(caller, run, move |team, run| {
            if team.is_assignment_closed {
                return Err(Error::forbidden("the assignment that started this team is closed"));
            }
            let at = parse_date(&at, now(), &zone)?;
            match team.handle(Command::FollowUp { run: run.clone(), brief, at, key })? {
                Reply::Scheduled(id) => Ok(team.follow_up(&id)?.clone()),
                other => unreachable!("a follow-up is answered with {other:?}"),
            }
        })
        .await
    }

    /// Those that are still to start, the next first, and then the latest others.
    pub async fn follow_ups(
        &self,
        caller: &Caller,
        project: Option<&str>,
    ) -> Result<Vec<FollowUp>> {
        caller.owner()?;
        self.store().follow_ups(project, SETTLED_SHOWN).await
    }

    /// Calls off one that has not fired.
    pub async fn cancel_follow_up(&self, caller: &Caller, id: &FollowUpId) -> Result<FollowUp> {
        let (by, follow_up) = (caller.actor()?, id.clone());
        self.change_team(id.team(), move |team| {
            team.handle(Command::CancelFollowUp { by, follow_up: follow_up.clone() })?;
            Ok(team.follow_up(&follow_up)?.clone())
        })
        .await
    }
}
