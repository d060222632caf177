//! Making and reading morning reports.

use std::collections::BTreeSet;
use std::time::Duration;

use chrono::{NaiveDate, TimeDelta};
use futures_util::future::try_join_all;
use kedalio_api::notifications::{
    LastReport, Notification, Report, ReportedTeam, UnstartedFirings,
};
use kedalio_core::{TeamId, Timestamp};

use super::Notifications;
use crate::background::BackgroundJob;
use crate::clock::now;
use crate::store::FirstRun;
use crate::{Caller, RequestFilter, Result};

const TICK: Duration = Duration::from_secs(1);
/// How long a report waits for assignments that are due.
const ASSIGNMENTS_TIMEOUT: TimeDelta = TimeDelta::minutes(1);
const TEAMS_AT_ONCE: usize = 8;
const FIRST_RUN: &str = "server";

impl Notifications {
    /// The morning report of a day on the owner's clock, or the latest.
    pub async fn report(&self, caller: &Caller, day: Option<NaiveDate>) -> Result<Option<Report>> {
        caller.owner()?;
        self.store.report(day).await
    }

    /// The nearest days before and after `day` that have a report.
    pub async fn report_days_around(
        &self,
        caller: &Caller,
        day: NaiveDate,
    ) -> Result<[Option<NaiveDate>; 2]> {
        caller.owner()?;
        self.store.report_days_around(day).await
    }

    /// What the next morning report would say if it were made now.
    pub async fn report_so_far(&self, caller: &Caller) -> Result<Report> {
        caller.owner()?;
        let (last, last_entry) = self.last_reported().await?;
        Ok(self.build_report(last.until, last_entry).await?.0)
    }

    pub(crate) async fn run_reports(&self) {
        let job = BackgroundJob::new(&self.store, "morning report");
        job.repeat(TICK, || self.report_if_due()).await;
    }

    async fn report_if_due(&self) -> Result<()> {
        let preferences = self.settings.owner_preferences().await?;
        let (last, last_entry) = self.last_reported().await?;
        let Some(day) = last.due(now(), preferences.report_at, &preferences.zone) else {
            return Ok(());
        };
        self.await_assignments().await?;
        let (report, last_entry) = self.build_report(last.until, last_entry).await?;
        let report = Report { day: Some(day), ..report };
        let mut transaction = self.store.begin().await?;
        if !transaction.add_report(day, &report, last_entry).await? {
            return Ok(());
        }
        transaction.notify([Notification::of_report(day, &report)]).await?;
        transaction.commit().await
    }

    /// Waits for due assignments, so that firings missed just now or in a downtime are reported.
    async fn await_assignments(&self) -> Result<()> {
        let until = now();
        while now() < until + ASSIGNMENTS_TIMEOUT
            && !self.store.assignments_due(until).await?.is_empty()
        {
            tokio::time::sleep(TICK).await;
        }
        Ok(())
    }

    async fn last_reported(&self) -> Result<(LastReport, i64)> {
        if let Some(last) = self.store.last_reported().await? {
            return Ok(last);
        }
        let FirstRun(until) = match self.store.setting(FIRST_RUN).await? {
            Some(first_run) => first_run,
            None => {
                let first_run = |known: Option<_>| Ok(known.unwrap_or(FirstRun(now())));
                self.store.change_setting(FIRST_RUN, first_run).await?
            }
        };
        Ok((LastReport { day: None, until }, 0))
    }

    /// The report of the journal's entries after `last_entry`, and the last one that it covers.
    async fn build_report(&self, since: Timestamp, last_entry: i64) -> Result<(Report, i64)> {
        let (until, store) = (now(), &self.store);
        let (entries, last_entry) = store.entries_after(last_entry).await?;
        let mut live = store.live_team_ids(None).await?;
        live.reverse();
        let (mut seen, mut teams) = (BTreeSet::new(), Vec::new());
        let mentioned = entries.iter().filter_map(|entry| entry.kind.team());
        let ids: Vec<_> = mentioned.chain(&live).filter(|id| seen.insert(*id)).collect();
        for ids in ids.chunks(TEAMS_AT_ONCE) {
            teams.extend(try_join_all(ids.iter().map(|id| self.reported_team(id))).await?);
        }
        let requests =
            store.requests(&RequestFilter::awaiting_owner(), u32::MAX, usize::MAX).await?;

        let mut report = Report::new((since, until), &entries, teams, &requests);
        for id in store.startable_assignments().await? {
            let found = store.assignment(&id).await?;
            report.unstarted.extend(found.and_then(|it| UnstartedFirings::held_up(&it, until)));
        }
        for unstarted in &mut report.unstarted {
            if let Some(assignment) = store.assignment(&unstarted.assignment).await? {
                unstarted.set_title(&assignment.plan().brief);
            }
        }
        Ok((report, last_entry))
    }

    async fn reported_team(&self, id: &TeamId) -> Result<ReportedTeam> {
        let view = self.cache.read_team(id, |team| Ok(team.view())).await?;
        let entries = self.store.entries_about(id).await?;
        Ok(ReportedTeam::new(view, &entries, self.store.reported_spend(id).await?))
    }
}

#[cfg(test)]
mod tests {
    use kedalio_api::{Ending, NewFollowUp};

    use super::*;
    use crate::testing::Installation;

    #[tokio::test]
    async fn a_day_leads_to_the_nearest_reports_and_a_notification_to_its_own() {
        let setup = Installation::new().await;
        let (notifications, owner) = (setup.service.notifications(), &setup.owner);
        let day = |day| NaiveDate::from_ymd_opt(2027, 1, day).unwrap();
        let report = notifications.report_so_far(owner).await.unwrap();
        let mut transaction = notifications.store.begin().await.unwrap();
        for reported in [1, 2, 5, 6] {
            let since = report.since + TimeDelta::days(reported.into());
            let report = Report { since, ..report.clone() };
            assert!(transaction.add_report(day(reported), &report, 0).await.unwrap());
        }
        transaction.notify([Notification::of_report(day(6), &report)]).await.unwrap();
        transaction.commit().await.unwrap();
        for (asked, around) in [(3, [Some(2), Some(5)]), (1, [None, Some(2)]), (6, [Some(5), None])]
        {
            let found = notifications.report_days_around(owner, day(asked)).await.unwrap();
            assert_eq!(found, around.map(|found| found.map(day)));
        }
        let lines = notifications.journal(owner, None, 1, None).await.unwrap();
        assert_eq!(lines[0].path, "/report?day=2027-01-06");
    }

    #[tokio::test]
    async fn an_ended_team_is_reported_once_though_it_has_a_follow_up_ahead() {
        let setup = Installation::new().await;
        let (service, owner, lead) =
            (&setup.service, setup.owner.clone(), setup.start_team().await);
        let later = NewFollowUp { brief: "Look again".into(), at: "+7d".into(), key: None };
        service.runs().schedule_follow_up(&owner, &lead, later).await.unwrap();
        service.runs().finish(&owner, &lead, Ending::default()).await.unwrap();

        let (first, last_entry) = service.notifications().build_report(now(), 0).await.unwrap();
        let (second, _) =
            service.notifications().build_report(first.until, last_entry).await.unwrap();
        assert_eq!([first.teams.len(), second.teams.len()], [1, 0]);
    }
}
