//! The one place where assignments change.
//!
//! A desk is a transaction that has the store's lock. So on every server a due time or an event
//! fires once, a firing is stored with its team, and a team's end with the firings that it causes.

use kedalio_core::assignment::{
    Assignment, AssignmentEvent, AssignmentId, AssignmentState, Firing, FiringState, When,
};
use kedalio_core::{Digest, Timestamp};

use super::assignments::{ids, read_assignment};
use super::transaction::Transaction;
use super::{from_json, to_json};
use crate::error::{NotFound, Result};

impl Transaction {
    pub(crate) async fn assignment(&mut self, id: &AssignmentId) -> Result<Option<Assignment>> {
        read_assignment(self.connection(), id).await
    }

    pub(crate) async fn load_assignment(&mut self, id: &AssignmentId) -> Result<Assignment> {
        Ok(self.assignment(id).await?.ok_or_else(|| NotFound::NoAssignment { id: id.clone() })?)
    }

    /// The assignment that a key added, and the fingerprint of that call.
    pub(crate) async fn assignment_by_key(
        &mut self,
        key: &str,
    ) -> Result<Option<(AssignmentId, String)>> {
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

    pub(crate) async fn open_assignment_ids(&mut self) -> Result<Vec<AssignmentId>> {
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

    pub(crate) async fn add_assignment(
        &mut self,
        assignment: &Assignment,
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
        Ok(())
    }

    /// Stores the events that have just brought an assignment to its present state.
    pub(crate) async fn update_assignment(
        &mut self,
        assignment: &Assignment,
        events: &[AssignmentEvent],
        retry_at: Option<Timestamp>,
    ) -> Result<()> {
        let id = assignment.id().as_str();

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

        for (event, version) in events.iter().zip(version - events.len() as i64 + 1..) {
            let sql =
                "INSERT INTO assignment_events (assignment, version, body) VALUES ($1, $2, $3)";
            let query = sqlx::query(sql).bind(id).bind(version).bind(to_json(event));
            query.execute(self.connection()).await?;
        }

        Ok(())
    }

    /// Removes an assignment with its history. Its teams stay.
    pub(crate) async fn remove_assignment(&mut self, id: &AssignmentId) -> Result<()> {
        for sql in [
            "DELETE FROM firings WHERE assignment = $1",
            "DELETE FROM assignment_events WHERE assignment = $1",
            "DELETE FROM assignments WHERE id = $1",
        ] {
            sqlx::query(sql).bind(id.as_str()).execute(self.connection()).await?;
        }
        Ok(())
    }

    pub(crate) async fn put_firing(&mut self, firing: &Firing) -> Result<()> {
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

    /// The open assignments that come after this one.
    pub(crate) async fn followers(&mut self, id: &AssignmentId) -> Result<Vec<AssignmentId>> {
        let sql = "SELECT id FROM assignments WHERE follows = $1 AND is_open = 1";
        ids(sqlx::query_scalar(sql).bind(id.as_str()).fetch_all(self.connection()).await?)
    }

    /// Records the id of the event that made a firing, and its outside data if the firing waits.
    pub(crate) async fn set_firing_origin(
        &mut self,
        firing: &Firing,
        event: Option<&str>,
        data: Option<String>,
    ) -> Result<()> {
        let sql = "UPDATE firings SET event = $1, data = $2 WHERE assignment = $3 AND number = $4";
        let data = data.filter(|_| firing.state == FiringState::Waiting).map(|data| to_json(&data));
        sqlx::query(sql)
            .bind(event)
            .bind(data)
            .bind(firing.assignment.as_str())
            .bind(firing.number as i64)
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
