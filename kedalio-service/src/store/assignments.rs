//! SQL for assignments, their events and their firings.

use kedalio_api::notifications::assignment_title;
use kedalio_core::assignment::{
    Assignment, AssignmentEvent, AssignmentId, AssignmentState, Firing, FiringState, Plan,
};
use kedalio_core::{Digest, TeamId, Timestamp};

use super::{Connection, Store, Transaction, from_json, to_json};
use crate::{Error, NotFound, Result};

const FIRING_OF_EVENT: &str = "SELECT body FROM firings WHERE assignment = $1 AND event = $2";
const FOLLOWERS: &str = "SELECT id FROM assignments WHERE follows = $1 AND is_open = 1 ORDER BY id";

impl Store {
    pub(crate) async fn assignment(&self, id: &AssignmentId) -> Result<Option<Assignment>> {
        read_assignment(&mut *self.readers.acquire().await?, id).await
    }

    /// What to call an assignment in place of its name, if that was made up.
    pub(crate) async fn assignment_title(&self, id: &AssignmentId) -> Result<Option<String>> {
        Ok(self.assignment(id).await?.and_then(|found| assignment_title(id, &found.plan().brief)))
    }

    /// The oldest first.
    pub(crate) async fn assignments(&self, project: Option<&str>) -> Result<Vec<Assignment>> {
        let sql = "SELECT id, body FROM assignments WHERE $1 IS NULL OR project = $1
                   ORDER BY created_at";
        let rows: Vec<(String, String)> = query!(sql, project).rows(&self.readers).await?;
        let mut connection = self.readers.acquire().await?;
        let mut assignments = Vec::new();
        for (id, snapshot) in rows {
            assignments.push(restore(&mut connection, &id, &snapshot).await?);
        }
        Ok(assignments)
    }

    /// The open assignments that come after this one.
    pub(crate) async fn followers(&self, id: &AssignmentId) -> Result<Vec<AssignmentId>> {
        query!(FOLLOWERS, id).parsed(&self.readers).await
    }

    pub(crate) async fn startable_assignments(&self) -> Result<Vec<AssignmentId>> {
        query!("SELECT id FROM assignments WHERE is_startable = 1 ORDER BY id")
            .parsed(&self.readers)
            .await
    }

    pub(crate) async fn assignments_due(&self, now: Timestamp) -> Result<Vec<AssignmentId>> {
        let sql = "SELECT id FROM assignments WHERE wake_at <= $1 ORDER BY wake_at";
        query!(sql, now).parsed(&self.readers).await
    }

    /// The newest first, from below the number `before`.
    pub(crate) async fn firings(
        &self,
        id: &AssignmentId,
        before: Option<u64>,
        limit: u32,
    ) -> Result<Vec<Firing>> {
        let sql = "SELECT body FROM firings WHERE assignment = $1 AND number < $2
                   ORDER BY number DESC LIMIT $3";
        let before = before.and_then(|number| number.try_into().ok()).unwrap_or(i64::MAX);
        query!(sql, id, before, limit).bodies(&self.readers).await
    }

    pub(crate) async fn firing_of_team(&self, team: &TeamId) -> Result<Option<Firing>> {
        query!("SELECT body FROM firings WHERE team = $1", team).body(&self.readers).await
    }

    pub(crate) async fn has_fired(&self, id: &AssignmentId, event: &str) -> Result<bool> {
        Ok(query!(FIRING_OF_EVENT, id, event).body::<Firing>(&self.readers).await?.is_some())
    }

    /// The outside data of a firing that waits.
    pub(crate) async fn data_of(&self, firing: &Firing) -> Result<Option<String>> {
        let sql = "SELECT data FROM firings
                   WHERE assignment = $1 AND number = $2 AND data IS NOT NULL";
        query!(sql, &firing.assignment, firing.number as i64).body(&self.readers).await
    }

    pub(crate) async fn load_assignment(&self, id: &AssignmentId) -> Result<Assignment> {
        Ok(self.assignment(id).await?.ok_or_else(|| NotFound::NoAssignment { id: id.clone() })?)
    }

    /// Makes every assignment whose firing waits for a host due at once.
    pub(crate) async fn retry_waiting_firings(&self) -> Result<()> {
        let mut transaction = self.begin().await?;
        let statement = query!("UPDATE assignments SET wake_at = 0 WHERE is_startable = 1");
        statement.run(transaction.connection()).await?;
        transaction.commit().await
    }
}

async fn read_assignment(
    connection: &mut Connection,
    id: &AssignmentId,
) -> Result<Option<Assignment>> {
    let select = query!("SELECT body FROM assignments WHERE id = $1", id);
    let Some((snapshot,)) = select.row::<(String,)>(&mut *connection).await? else {
        return Ok(None);
    };
    restore(connection, id.as_str(), &snapshot).await.map(Some)
}

/// A snapshot only saves time: one that does not read is passed over for the events.
async fn restore(connection: &mut Connection, id: &str, snapshot: &str) -> Result<Assignment> {
    if let Ok(assignment) = from_json(snapshot) {
        return Ok(assignment);
    }
    let sql = "SELECT body FROM assignment_events WHERE assignment = $1 ORDER BY version";
    Assignment::replay(&query!(sql, id).bodies(connection).await?).map_err(Error::damaged)
}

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
        let row: Option<(String, String)> = query!(sql, key).row(self.connection()).await?;
        row.map(|(id, digest)| Ok((id.parse()?, digest))).transpose()
    }

    /// Each open assignment that comes after another, with that other.
    pub(crate) async fn links(&mut self) -> Result<Vec<(AssignmentId, AssignmentId)>> {
        let sql = "SELECT id, follows FROM assignments WHERE kind = 'after' AND is_open = 1";
        let rows: Vec<(String, String)> = query!(sql).rows(self.connection()).await?;
        rows.into_iter().map(|(id, follows)| Ok((id.parse()?, follows.parse()?))).collect()
    }

    pub(crate) async fn open_assignment_ids(&mut self) -> Result<Vec<AssignmentId>> {
        query!("SELECT id FROM assignments WHERE is_open = 1").parsed(self.connection()).await
    }

    pub(crate) async fn firing_of_event(
        &mut self,
        id: &AssignmentId,
        event: &str,
    ) -> Result<Option<Firing>> {
        query!(FIRING_OF_EVENT, id, event).body(self.connection()).await
    }

    pub(crate) async fn add_assignment(
        &mut self,
        assignment: &Assignment,
        key: Option<&(String, Digest)>,
    ) -> Result<()> {
        let Plan { project, when, .. } = assignment.plan();
        let follows = when.leader();
        let (key, digest) = key.map(|(key, digest)| (key, digest.as_str())).unzip();
        let sql = "INSERT INTO assignments (id, created_at, project, kind, follows, start_key,
                   start_digest, is_open, is_startable, version, body)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, 1, 0, 0, '')";
        let insert =
            query!(sql, assignment.id(), self.now, project, when.kind(), follows, key, digest);
        insert.run(self.connection()).await
    }

    /// Brings the columns that are read off its plan up to date.
    pub(crate) async fn relist_assignment(&mut self, assignment: &Assignment) -> Result<()> {
        let Plan { project, when, .. } = assignment.plan();
        let sql = "UPDATE assignments SET project = $1, kind = $2, follows = $3 WHERE id = $4";
        query!(sql, project, when.kind(), when.leader(), assignment.id())
            .run(self.connection())
            .await
    }

    pub(crate) async fn backlog_of(&mut self, project: &str) -> Result<Option<AssignmentId>> {
        let sql =
            "SELECT id FROM assignments WHERE kind = 'backlog' AND is_open = 1 AND project = $1";
        Ok(query!(sql, project).parsed(self.connection()).await?.pop())
    }

    /// Stores the events that have just brought an assignment to its present state.
    pub(crate) async fn update_assignment(
        &mut self,
        assignment: &Assignment,
        events: &[AssignmentEvent],
        retry_at: Option<Timestamp>,
    ) -> Result<()> {
        let (id, count) = (assignment.id(), events.len() as i64);
        let is_open = assignment.state() != AssignmentState::Closed;
        let wake_at = assignment.poll_timeout().into_iter().chain(retry_at).min();
        let sql = "UPDATE assignments SET is_open = $1, is_startable = $2, wake_at = $3,
                   version = version + $4, body = $5 WHERE id = $6 RETURNING version";
        let update =
            query!(sql, is_open, retry_at.is_some(), wake_at, count, to_json(assignment), id);
        let version = update.number(self.connection()).await?;
        let sql = "INSERT INTO assignment_events (assignment, version, body) VALUES ($1, $2, $3)";
        for (event, version) in events.iter().zip(version - count + 1..) {
            query!(sql, id, version, to_json(event)).run(self.connection()).await?;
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
            query!(sql, id).run(self.connection()).await?;
        }
        Ok(())
    }

    pub(crate) async fn put_firing(&mut self, firing: &Firing) -> Result<()> {
        let sql = "INSERT INTO firings (assignment, number, team, changed_at, body)
                   VALUES ($1, $2, $3, $4, $5) ON CONFLICT (assignment, number) DO UPDATE SET
                   team = excluded.team, changed_at = excluded.changed_at, body = excluded.body,
                   data = CASE WHEN $6 = 1 THEN firings.data END";
        let Firing { assignment, number, team, changed_at, .. } = firing;
        let insert =
            query!(sql, assignment, *number as i64, team.as_ref(), *changed_at, to_json(firing));
        insert.bind(firing.state == FiringState::Waiting).run(self.connection()).await
    }

    /// The open assignments that come after this one.
    pub(crate) async fn followers(&mut self, id: &AssignmentId) -> Result<Vec<AssignmentId>> {
        query!(FOLLOWERS, id).parsed(self.connection()).await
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
        let statement = query!(sql, event, data, &firing.assignment, firing.number as i64);
        statement.run(self.connection()).await
    }
}
