//! The one place where assignments change.
//!
//! A desk is a transaction that has the store's lock. So on every server a due time or an event
//! fires once, a firing is stored with its team, and a team's end with the firings that it causes.

use std::collections::BTreeMap;
use std::ops::DerefMut;

use chrono::TimeDelta;
use kedalio_api::notifications::Notification;
use kedalio_core::assignment::{
    Assignment, AssignmentEvent, AssignmentId, AssignmentState, Firing, FiringState, When,
};
use kedalio_core::{Digest, Event, Team, Timestamp};
use sqlx::AnyConnection;

use super::assignments::{ids, read};
use super::follow_ups::mark_teams_closed;
use super::team_events::insert_team;
use super::{Store, Transaction, from_json, journal, to_json, triggers};
use crate::{Error, Result};

const RETRY_MIN: TimeDelta = TimeDelta::seconds(1);
const RETRY_MAX: TimeDelta = TimeDelta::seconds(30);

pub(crate) struct Desk<C = Transaction> {
    connection: C,
    /// Read after the lock was taken, so that times follow the order of commits.
    pub(crate) now: Timestamp,
}

/// When to try to start a firing whose turn it is.
#[derive(Clone, Copy)]
pub(crate) enum Attempt {
    Now,
    /// One is under way or has just failed. The wait grows with the time that it has been failing.
    Later,
}

impl Store {
    pub(crate) async fn desk(&self) -> Result<Desk> {
        Ok(Desk { connection: self.begin().await?, now: crate::now() })
    }
}

impl Desk {
    pub(crate) async fn commit(self) -> Result<()> {
        Ok(self.connection.commit().await?)
    }
}

impl<C: DerefMut<Target = AnyConnection>> Desk<C> {
    pub(crate) fn connection(&mut self) -> &mut AnyConnection {
        &mut self.connection
    }

    pub(crate) async fn find(&mut self, id: &AssignmentId) -> Result<Option<Assignment>> {
        read(self.connection(), id).await
    }

    pub(crate) async fn load(&mut self, id: &AssignmentId) -> Result<Assignment> {
        self.find(id).await?.ok_or_else(|| Error::no_assignment(id))
    }

    /// The assignment that a key added, and the fingerprint of that call.
    pub(crate) async fn added_by(&mut self, key: &str) -> Result<Option<(AssignmentId, String)>> {
        let sql = "SELECT id, start_digest FROM assignments WHERE start_key = $1";
        let row: Option<(String, String)> =
            sqlx::query_as(sql).bind(key).fetch_optional(self.connection()).await?;
        row.map(|(id, digest)| Ok((id.parse()?, digest))).transpose()
    }

    /// Each open assignment that comes after another, with that other.
    pub(crate) async fn links(&mut self) -> Result<Vec<(AssignmentId, AssignmentId)>> {
        let sql = "SELECT id, follows FROM assignments WHERE kind = 'after' AND is_open = 1";
        let rows: Vec<(String, String)> = sqlx::query_as(sql).fetch_all(self.connection()).await?;
        rows.into_iter().map(|(id, follows)| Ok((id.parse()?, follows.parse()?))).collect()
    }

    pub(crate) async fn open_ids(&mut self) -> Result<Vec<AssignmentId>> {
        let query = sqlx::query_scalar("SELECT id FROM assignments WHERE is_open = 1");
        ids(query.fetch_all(self.connection()).await?)
    }

    pub(crate) async fn firing_of_event(
        &mut self,
        id: &AssignmentId,
        event: &str,
    ) -> Result<Option<Firing>> {
        let sql = "SELECT body FROM firings WHERE assignment = $1 AND event = $2";
        let query = sqlx::query_scalar::<_, String>(sql).bind(id.as_str()).bind(event);
        query.fetch_optional(self.connection()).await?.map(|body| from_json(&body)).transpose()
    }

    pub(crate) async fn add(
        &mut self,
        assignment: &Assignment,
        events: &[AssignmentEvent],
        key: Option<&(String, Digest)>,
    ) -> Result<()> {
        let plan = assignment.plan();
        let follows = match &plan.when {
            When::After { after, .. } => Some(after.as_str()),
            _ => None,
        };
        let sql = "INSERT INTO assignments (id, created_at, project, kind, follows, start_key,
                   start_digest, is_open, is_startable, version, body)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, 1, 0, 0, '')";
        sqlx::query(sql)
            .bind(assignment.id().as_str())
            .bind(self.now.timestamp_micros())
            .bind(plan.project.as_str())
            .bind(plan.when.kind())
            .bind(follows)
            .bind(key.map(|it| it.0.as_str()))
            .bind(key.map(|it| it.1.as_str()))
            .execute(self.connection())
            .await?;
        self.save(assignment, events, Attempt::Now).await
    }

    /// Stores the events that have just brought an assignment to its present state.
    pub(crate) async fn save(
        &mut self,
        assignment: &Assignment,
        events: &[AssignmentEvent],
        attempt: Attempt,
    ) -> Result<()> {
        let id = assignment.id().as_str();
        let retry_at = assignment.startable().map(|firing| match attempt {
            Attempt::Now => self.now,
            Attempt::Later => {
                self.now + ((self.now - firing.changed_at) / 4).clamp(RETRY_MIN, RETRY_MAX)
            }
        });
        let wake_at = assignment.poll_timeout().into_iter().chain(retry_at).min();
        let sql = "UPDATE assignments SET is_open = $1, is_startable = $2, wake_at = $3,
                   version = version + $4, body = $5 WHERE id = $6 RETURNING version";
        let version: i64 = sqlx::query_scalar(sql)
            .bind(i64::from(assignment.state() != AssignmentState::Closed))
            .bind(i64::from(retry_at.is_some()))
            .bind(wake_at.map(|it| it.timestamp_micros()))
            .bind(events.len() as i64)
            .bind(to_json(assignment))
            .bind(id)
            .fetch_one(self.connection())
            .await?;

        if assignment.state() == AssignmentState::Closed {
            mark_teams_closed(self.connection(), assignment.id()).await?;
        }

        let mut firings = BTreeMap::new();
        for (event, version) in events.iter().zip(version - events.len() as i64 + 1..) {
            let sql =
                "INSERT INTO assignment_events (assignment, version, body) VALUES ($1, $2, $3)";
            let query = sqlx::query(sql).bind(id).bind(version).bind(to_json(event));
            query.execute(self.connection()).await?;
            firings.extend(event.firing().map(|firing| (firing.number, firing)));
        }
        for firing in firings.values() {
            self.list_firing(firing).await?;
        }
        if assignment.state() == AssignmentState::Closed {
            triggers::retire(self.connection(), assignment.id()).await?;
        }
        journal::record(
            self.connection(),
            Notification::of_firings(assignment, firings.into_values()),
        )
        .await
    }

    /// Stores the `events` of a new firing, with the id and the data of the event that made it.
    pub(crate) async fn save_firing(
        &mut self,
        assignment: &Assignment,
        events: &[AssignmentEvent],
        (event, data): (Option<&str>, Option<String>),
        attempt: Attempt,
    ) -> Result<Firing> {
        self.save(assignment, events, attempt).await?;
        let firing = assignment.latest().expect("a firing was just made");
        let sql = "UPDATE firings SET event = $1, data = $2 WHERE assignment = $3 AND number = $4";
        sqlx::query(sql)
            .bind(event)
            .bind(data.filter(|_| firing.state == FiringState::Waiting).map(|it| to_json(&it)))
            .bind(assignment.id().as_str())
            .bind(firing.number as i64)
            .execute(self.connection())
            .await?;
        Ok(firing.clone())
    }

    pub(crate) async fn add_team(&mut self, team: &Team, events: &[Event]) -> Result<()> {
        insert_team(self.connection(), team, events, None).await?.then_some(()).ok_or(Error::Raced)
    }

    /// Removes an assignment with its history. Its teams stay.
    pub(crate) async fn remove(&mut self, id: &AssignmentId) -> Result<()> {
        for sql in [
            "DELETE FROM firings WHERE assignment = $1",
            "DELETE FROM assignment_events WHERE assignment = $1",
            "DELETE FROM assignments WHERE id = $1",
        ] {
            sqlx::query(sql).bind(id.as_str()).execute(self.connection()).await?;
        }
        Ok(())
    }

    /// Has every firing that waits for a host tried again at once.
    pub(crate) async fn hasten(&mut self) -> Result<()> {
        let query = sqlx::query("UPDATE assignments SET wake_at = 0 WHERE is_startable = 1");
        Ok(query.execute(self.connection()).await.map(drop)?)
    }

    async fn list_firing(&mut self, firing: &Firing) -> Result<()> {
        let sql = "INSERT INTO firings (assignment, number, team, changed_at, body)
                   VALUES ($1, $2, $3, $4, $5) ON CONFLICT (assignment, number) DO UPDATE SET
                   team = excluded.team, changed_at = excluded.changed_at, body = excluded.body,
                   data = CASE WHEN $6 = 1 THEN firings.data END";
        sqlx::query(sql)
            .bind(firing.assignment.as_str())
            .bind(firing.number as i64)
            .bind(firing.team.as_ref().map(|it| it.as_str()))
            .bind(firing.changed_at.timestamp_micros())
            .bind(to_json(firing))
            .bind(i64::from(firing.state == FiringState::Waiting))
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// Fires the assignments that wait for the end of a `team` which `started_by` started.
    async fn fire_followers(&mut self, started_by: &AssignmentId, team: &Team) -> Result<()> {
        let sql = "SELECT id FROM assignments WHERE follows = $1 AND is_open = 1";
        let query = sqlx::query_scalar(sql).bind(started_by.as_str());
        for id in ids(query.fetch_all(self.connection()).await?)? {
            let mut follower = self.load(&id).await?;
            if let Some(end) = follower.end_of(started_by, team)
                && self.firing_of_event(&id, &end.id).await?.is_none()
            {
                let events = follower.fire_or_skip(self.now, &end)?;
                let origin = (Some(end.id.as_str()), end.kept_data());
                self.save_firing(&follower, &events, origin, Attempt::Now).await?;
            }
        }
        Ok(())
    }
}

/// Part of each commit of a team: tells the assignment that started it what has become of it.
pub(super) async fn follow_team(
    connection: &mut AnyConnection,
    team: &Team,
    firing: Option<&Firing>,
) -> Result<()> {
    let Some(firing) = firing.filter(|it| it.lags(team)) else { return Ok(()) };
    let mut desk = Desk { connection, now: crate::now() };
    let mut assignment = desk.load(&firing.assignment).await?;
    let events = assignment.follow(desk.now, firing, team)?;
    desk.save(&assignment, &events, Attempt::Now).await?;
    if firing.live_team().is_some() && !team.is_live() {
        desk.fire_followers(&firing.assignment, team).await?;
    }
    Ok(())
}
