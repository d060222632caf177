//! Polling mailboxes and calendars.
//!
//! A position is saved only after all before it has fired, and each event fires once by its id. So a
//! crash, or two looks at once, neither lose nor repeat a firing.

use std::collections::HashSet;
use std::sync::Arc;

use chrono::TimeDelta;
use kedalio_api::NewWhen;
use kedalio_api::notifications::{Notification, NotificationKind};
use kedalio_core::Timestamp;
use kedalio_core::assignment::{AssignmentId, CalendarFilter, MailFilter, Plan, When};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::polling::{OUTAGE_NOTIFIED_AFTER, OWNER_WAITS, POLLS_AT_ONCE};
use super::{SetupNotice, Triggers, WatchStatus};
use crate::Result;
use crate::background::BackgroundJob;
use crate::clock::{TICK, now};
use crate::store::{Position, ReaderProgress};

const MAIL_READ_EVERY: TimeDelta = TimeDelta::seconds(30);
const CALENDAR_READ_EVERY: TimeDelta = TimeDelta::seconds(60);
/// A refused login is tried more rarely, since servers lock an account that fails often.
const REFUSAL_RETRIED_AFTER: TimeDelta = TimeDelta::minutes(15);
/// How far ahead a poll looks for the next event.
const HORIZON: TimeDelta = TimeDelta::days(32);
const NOTICES_KEPT: usize = 5;

impl Triggers {
    pub(crate) async fn run_readers(self: &Arc<Self>) {
        let mut job = BackgroundJob::new(&self.store, "mailboxes and calendars");
        job.attempt(self.store.make_readers_due()).await;
        let (mut looks, mut busy) = (JoinSet::new(), HashSet::new());
        loop {
            let due = self.store.readers_due(POLLS_AT_ONCE);
            for id in job.attempt(due).await.unwrap_or_default() {
                if looks.len() < POLLS_AT_ONCE
                    && job.attempt(self.store.take_reader(&id, now() + MAIL_READ_EVERY)).await
                        == Some(true)
                    && busy.insert(id.clone())
                {
                    let look = tokio::spawn(self.clone().look_and_log(id.clone()));
                    looks.spawn(async move { look.await.map_or(id.clone(), |()| id) });
                }
            }
            sleep(TICK).await;
            while let Some(Ok(id)) = looks.try_join_next() {
                busy.remove(&id);
            }
        }
    }

    /// Looks while the owner waits. A slow server is left to finish.
    pub(super) async fn look_now(self: &Arc<Self>, id: &AssignmentId) {
        let _ = timeout(OWNER_WAITS, tokio::spawn(self.clone().look_and_log(id.clone()))).await;
    }

    /// Where a new reader begins, which is now. It fails if the source cannot be read.
    pub(super) async fn first_position(&self, when: &NewWhen) -> Result<Option<Position>> {
        if let Some(filter) = &when.mail {
            return Ok(Some(Position::Mail(self.sources.read_mail(filter, None).await?.cursor)));
        }
        let Some(filter) = &when.calendar else { return Ok(None) };
        let began = now();
        let reading = self.sources.read_calendar(filter, began, began + HORIZON).await?;
        let next = reading.due.first().map(|first| first.at);
        Ok(Some(Position::Calendar { began, through: began, next }))
    }

    /// When an assignment's calendar next fires it, as far as is known.
    pub(crate) async fn next_in_calendar(&self, id: &AssignmentId) -> Result<Option<Timestamp>> {
        Ok(match self.store.reader(id).await?.map(|reader| reader.progress.position) {
            Some(Position::Calendar { next, .. }) => next,
            _ => None,
        })
    }

    pub(super) async fn reader_status(&self, id: &AssignmentId) -> Result<Option<WatchStatus>> {
        let text = |text| SetupNotice::SetupText { text };
        Ok(self.store.reader(id).await?.map(|reader| WatchStatus {
            heard_at: Some(reader.progress.read_at),
            problem: reader.progress.problem.map(text),
            notices: reader.progress.notices.into_iter().map(text).collect(),
        }))
    }

    async fn look_and_log(self: Arc<Self>, id: AssignmentId) {
        if let Err(error) = self.store.abort_on_outage(self.look(&id)).await {
            tracing::error!(assignment = %id, %error, "a mailbox or a calendar cannot be read");
        }
    }

    async fn look(&self, id: &AssignmentId) -> Result<()> {
        let Some(mut reader) = self.store.reader(id).await? else { return Ok(()) };
        let Some(assignment) = self.store.assignment(id).await? else { return Ok(()) };
        let (plan, progress) = (assignment.plan(), &mut reader.progress);
        let known = progress.notices.clone();
        let looked = match &plan.when {
            When::Mail { mail } => self.read_mail(id, mail, progress).await,
            When::Calendar { calendar } => self.read_events(id, plan, calendar, progress).await,
            _ => return Ok(()),
        };
        let alert = |kind| self.store.notify(Notification::alert(Some(&plan.project), kind));
        if progress.notices.iter().any(|notice| !known.contains(notice)) {
            alert(NotificationKind::SourceIgnored { assignment: id.clone() }).await?;
        }
        let next = match looked {
            Ok(next) => {
                (progress.read_at, progress.problem) = (now(), None);
                (progress.failing_since, progress.is_notified) = (None, false);
                next
            }
            Err(error) => {
                progress.problem = Some(format!("it starts nothing for now: {error}"));
                let lasted = now() - *progress.failing_since.get_or_insert(now());
                if (!error.is_transient() || lasted >= OUTAGE_NOTIFIED_AFTER)
                    && !progress.is_notified
                {
                    alert(NotificationKind::SourceUnread { assignment: id.clone() }).await?;
                    progress.is_notified = true;
                }
                let longest =
                    if error.is_transient() { CALENDAR_READ_EVERY } else { REFUSAL_RETRIED_AFTER };
                now() + lasted.clamp(TimeDelta::seconds(2), longest)
            }
        };
        self.store.save_reader(id, &reader, next).await
    }

    /// Gives the time of the next look.
    async fn read_mail(
        &self,
        id: &AssignmentId,
        filter: &MailFilter,
        progress: &mut ReaderProgress,
    ) -> Result<Timestamp> {
        let cursor = match &progress.position {
            Position::Mail(cursor) => Some(cursor),
            Position::Calendar { .. } => None,
        };
        let look = self.sources.read_mail(filter, cursor).await?;
        for event in look.events {
            self.fire(id, event).await?;
        }
        progress.position = Position::Mail(look.cursor);
        progress.notices.splice(..0, look.notices.iter().rev().map(ToString::to_string));
        progress.notices.truncate(NOTICES_KEPT);
        Ok(if look.has_more { now() } else { now() + MAIL_READ_EVERY })
    }

    /// Gives the time of the next look, which is also when the next event is read again and fires.
    async fn read_events(
        &self,
        id: &AssignmentId,
        plan: &Plan,
        filter: &CalendarFilter,
        progress: &mut ReaderProgress,
    ) -> Result<Timestamp> {
        let at = now();
        let (began, through) = match progress.position {
            Position::Calendar { began, through, .. } => (began.min(at), through.min(at)),
            Position::Mail(_) => (at, at),
        };
        // An event that was added, moved or accepted late still fires within the grace.
        let from = through.min(at - std::time::Duration::from(plan.grace)).max(began);
        let mut reading = self.sources.read_calendar(filter, from, at + HORIZON).await?;
        let is_full = |count| count >= kedalio_calendar::limits::DUE_MAX;
        if is_full(reading.due.len()) && reading.due.last().is_some_and(|last| last.at <= through) {
            reading = self.sources.read_calendar(filter, through, at + HORIZON).await?;
        }
        let last = reading.due.last().map(|last| last.at);
        let cut_at = last.filter(|last| *last <= at && is_full(reading.due.len()));
        let mut next = None;
        for due in reading.due {
            if self.store.has_fired(id, &due.event.id).await? {
                continue;
            }
            if due.at > at {
                next = Some(due.at);
                break;
            }
            self.fire_late(id, due.event, Some(due.at)).await?;
        }
        progress.position = Position::Calendar { began, through: cut_at.unwrap_or(at), next };
        progress.notices =
            reading.notices.iter().take(NOTICES_KEPT).map(ToString::to_string).collect();
        Ok(next.or(cut_at).into_iter().fold(at + CALENDAR_READ_EVERY, Timestamp::min))
    }
}

/// Whether a position under one trigger holds under the other. With another title, events that have
/// begun would fire.
pub(super) fn reads_the_same(old: &When, new: &When) -> bool {
    match (old, new) {
        (When::Mail { mail: old }, When::Mail { mail: new }) => {
            (&old.mailbox, &old.folder) == (&new.mailbox, &new.folder)
        }
        (When::Calendar { calendar: old }, When::Calendar { calendar: new }) => {
            (&old.name, &old.title) == (&new.name, &new.title)
        }
        _ => false,
    }
}

/// Moves a calendar's position with its events' times, so that none falls behind it.
pub(super) fn carry_over(kept: &mut Position, fresh: Position, old: &When, new: &When) {
    if let (When::Calendar { calendar: old }, When::Calendar { calendar: new }) = (old, new)
        && let (Position::Calendar { began, through, .. }, Position::Calendar { next, .. }) =
            (&*kept, fresh)
    {
        let [began, through] = [began, through].map(|at| new.moved_from(old, *at));
        *kept = Position::Calendar { began, through, next };
    }
}
