//! Deleting teams that ended long ago, if the owner has set a retention period.

use std::ops::RangeInclusive;
use std::time::Duration;

use chrono::TimeDelta;
use kedalio_api::clock::ClockLog;
use kedalio_core::{RunId, TeamId, Timestamp};

use super::Teams;
use crate::background::BackgroundJob;
use crate::clock::{CLOCK_LOG, now};
use crate::{Caller, Error, InvalidInput, Result};

const CHECK_EVERY: Duration = Duration::from_secs(60 * 60);
/// A team must outlast its morning report, its notifications and a long weekend.
const DAYS: RangeInclusive<i64> = 7..=36_500;

/// How long a team is kept after its end, with its activity, ledger, requests and audit trail.
#[derive(Clone, Copy, Debug)]
pub struct Retention(TimeDelta);

impl std::str::FromStr for Retention {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let days = text.trim().strip_suffix('d').and_then(|days| days.parse().ok());
        let (days, (least, most)) = (days.filter(|days| DAYS.contains(days)), DAYS.into_inner());
        Ok(Self(TimeDelta::days(days.ok_or(InvalidInput::RetentionOutOfRange { least, most })?)))
    }
}

impl Teams {
    /// Removes teams as they pass their retention. It never returns.
    pub async fn run_retention(&self, Retention(span): Retention) {
        let job = BackgroundJob::new(&self.store, "retention");
        job.repeat(CHECK_EVERY, || async {
            // A clock that is ahead must delete nothing.
            let log: ClockLog = self.store.setting(CLOCK_LOG).await?.unwrap_or_default();
            self.forget_teams_ended_before(log.certain_time(now()) - span).await
        })
        .await;
    }

    /// Those of a host's teams that were removed, or were never here.
    pub async fn unknown_among(
        &self,
        caller: &Caller,
        mut ids: Vec<TeamId>,
    ) -> Result<Vec<TeamId>> {
        caller.host()?;
        ids.iter().try_for_each(|id| caller.host_for(&RunId::lead_of(id)).map(drop))?;
        let known = self.store.teams_among(&ids).await?;
        ids.retain(|id| !known.contains(id.as_str()));
        Ok(ids)
    }

    async fn forget_teams_ended_before(&self, cutoff: Timestamp) -> Result<()> {
        let mut after = 0;
        while let Some((id, end_number)) = self.store.next_ended_team(after).await? {
            after = end_number;
            let stored = match self.store.load_team(&id).await {
                // Another server has just removed it, or it is damaged and left for a person.
                Err(Error::NotFound(_) | Error::Damaged(_)) => continue,
                loaded => loaded?,
            };
            match stored.team.settled_at() {
                Some(end) if end >= cutoff => break,
                // A follow-up may have been missed since, which the owner has yet to read of.
                Some(_) if self.store.last_changed_at(&stored).await? < cutoff => {
                    self.store.remove_team(&stored).await?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use kedalio_api::conversation::{NewSteps, Step, StepContent};
    use kedalio_api::{Ending, NewFollowUp};
    use kedalio_core::{Call, ToolCall};

    use super::*;
    use crate::RequestFilter;
    use crate::testing::Installation;

    #[tokio::test]
    async fn only_a_team_that_was_settled_before_the_cutoff_goes_and_nothing_of_it_stays() {
        let setup = Installation::new().await;
        let Installation { service, owner, .. } = &setup;
        let mut leads = Vec::new();
        for _ in 0..5 {
            let lead = setup.start_team().await;
            let call = ToolCall::new("1", Call::bash("make"));
            service.runs().call(owner, &lead, call).await.unwrap();
            let content = StepContent::Said { text: "Hello".into() };
            let items = vec![Step { number: 1, at: crate::clock::now(), content }];
            service.conversations().record(owner, &lead, NewSteps { items }).await.unwrap();
            leads.push(lead);
        }
        let [following_up, changed, old, young, live] = &<[_; 5]>::try_from(leads).unwrap();
        let later = NewFollowUp { brief: "Look again".into(), at: "+7d".into(), key: None };
        service.runs().schedule_follow_up(owner, following_up, later.clone()).await.unwrap();
        let cancelled = service.runs().schedule_follow_up(owner, changed, later).await.unwrap().id;
        service.runs().finish(owner, changed, Ending::default()).await.unwrap();
        service.runs().finish(owner, following_up, Ending::default()).await.unwrap();
        service.runs().finish(owner, old, Ending::default()).await.unwrap();
        let cutoff = service.runs().finish(owner, young, Ending::default()).await.unwrap().ended_at;
        service.runs().cancel_follow_up(owner, &cancelled).await.unwrap();
        assert_eq!(service.runs().verdicts(owner, old, None).await.unwrap().len(), 1);

        service.teams().forget_teams_ended_before(cutoff.unwrap()).await.unwrap();
        for kept in [following_up, changed, young, live] {
            assert_eq!(service.runs().verdicts(owner, kept, None).await.unwrap().len(), 1);
        }
        assert_eq!(service.runs().get(owner, old).await.unwrap_err().code(), "not_found");
        let requests = service.requests().list(owner, &RequestFilter::default()).await;
        assert_eq!(requests.unwrap().len(), 4);
        assert_eq!(service.notifications().report_so_far(owner).await.unwrap().teams.len(), 4);

        let file = setup.folder.path().join("backup");
        crate::back_up(setup.folder.path(), &file).await.unwrap();
        let all = String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned();
        assert_eq!([young, old].map(|lead| all.contains(lead.team().as_str())), [true, false]);
    }

    #[test]
    fn a_retention_is_a_week_or_more_in_days() {
        let days = |text: &str| text.parse().ok().map(|Retention(span)| span.num_days());
        assert_eq!(["7d", "90d", "3650d"].map(days), [7, 90, 3650].map(Some));
        assert_eq!(["6d", "90", "-90d", "200h", "99999999999d"].map(days), [None; 5]);
    }
}
