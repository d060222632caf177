//! Watching the clock, and planning anew when one that was ahead has come back.

use std::time::Duration;

use chrono::TimeDelta;
use kedalio_api::clock::{ClockChange, ClockLog};
use kedalio_api::notifications::{Notification, NotificationKind};
use kedalio_core::Timestamp;

use super::Assignments;
use crate::Result;
use crate::background::BackgroundJob;
use crate::clock::{CLOCK_LOG, now, take_jump};
use crate::steps::{Attempt, save_assignment};
use crate::store::Transaction;

const CHECKED_EVERY: Duration = Duration::from_secs(1);

impl Assignments {
    pub(crate) async fn run_clock_watch(&self, mut logged_at: Option<Timestamp>) {
        let (mut job, mut jump) = (BackgroundJob::new(&self.store, "the clock's log"), None);
        loop {
            tokio::time::sleep(CHECKED_EVERY).await;
            jump = take_jump().or(jump);
            if (jump.is_some() || logged_at.is_none_or(|at| ClockLog::is_due(at, now())))
                && let Some(at) = job.attempt(self.log_time(jump)).await
            {
                (logged_at, jump) = (Some(at), None);
            }
        }
    }

    /// Notes the time, and any `jump` that this process has seen. Gives that time.
    pub(crate) async fn log_time(&self, jump: Option<TimeDelta>) -> Result<Timestamp> {
        let mut transaction = self.store.begin().await?;
        let now = transaction.now;
        let mut log: ClockLog = transaction.setting(CLOCK_LOG).await?.unwrap_or_default();
        let change = log.observe(now);
        if let Some(ClockChange::CameBack(_)) = change {
            rewind(&mut transaction).await?;
        }
        let found = change.map(|change| match change {
            ClockChange::CameBack(by) => by,
            ClockChange::Behind(by) => -by,
        });
        if let Some(by) = found.or(jump) {
            tracing::warn!(seconds = by.num_seconds(), "the clock has jumped");
            log.note_jump(now);
            let kind = NotificationKind::ClockJumped { seconds: by.num_seconds() };
            transaction.notify([Notification::alert(None, kind)]).await?;
        }
        transaction.put_setting(CLOCK_LOG, &log).await?;
        transaction.commit().await.map(|()| now)
    }
}

async fn rewind(transaction: &mut Transaction) -> Result<()> {
    let now = transaction.now;
    transaction.rewind_plans().await?;
    for id in transaction.open_assignment_ids().await? {
        let mut assignment = transaction.load_assignment(&id).await?;
        let latest =
            transaction.remove_firings(&id, |firing| assignment.is_premature(now, firing)).await?;
        let events = assignment.rewind(now, latest);
        save_assignment(transaction, &assignment, &events, Attempt::Now).await?;
    }
    Ok(())
}
