//! Reading assignments and their firings. They change only at a [`Transaction`](super::Transaction).

use kedalio_core::assignment::{Assignment, AssignmentId, Firing};
use kedalio_core::{TeamId, Timestamp};
use sqlx::AnyConnection;

use super::{Store, all_from_json, from_json};
use crate::error::{Error, NotFound, Result};

impl Store {
    pub(crate) async fn assignment(&self, id: &AssignmentId) -> Result<Option<Assignment>> {
        read_assignment(&mut *self.readers.acquire().await?, id).await
    }

    /// The oldest first.
    pub(crate) async fn assignments(&self, project: Option<&str>) -> Result<Vec<Assignment>> {
        let sql = "SELECT id, body FROM assignments WHERE $1 IS NULL OR project = $1
                   ORDER BY created_at";
        let rows: Vec<(String, String)> =
            sqlx::query_as(sql).bind(project).fetch_all(&self.readers).await?;
        let mut connection = self.readers.acquire().await?;
        let mut assignments = Vec::new();
        for (id, snapshot) in rows {
            assignments.push(restore(&mut connection, &id, &snapshot).await?);
        }
        Ok(assignments)
    }

    pub(crate) async fn assignments_due(&self, now: Timestamp) -> Result<Vec<AssignmentId>> {
        let sql = "SELECT id FROM assignments WHERE wake_at <= $1 ORDER BY wake_at";
        ids(sqlx::query_scalar(sql).bind(now.timestamp_micros()).fetch_all(&self.readers).await?)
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
        let before = before.and_then(|it| it.try_into().ok()).unwrap_or(i64::MAX);
        let query = sqlx::query_scalar(sql).bind(id.as_str()).bind(before).bind(i64::from(limit));
        all_from_json(query.fetch_all(&self.readers).await?)
    }

    pub(crate) async fn firing_of_team(&self, team: &TeamId) -> Result<Option<Firing>> {
        let query = sqlx::query_scalar::<_, String>("SELECT body FROM firings WHERE team = $1");
        let body = query.bind(team.as_str()).fetch_optional(&self.readers).await?;
        body.map(|body| from_json(&body)).transpose()
    }

    /// The outside data of a firing that waits.
    pub(crate) async fn data_of(&self, firing: &Firing) -> Result<Option<String>> {
        let sql = "SELECT data FROM firings
                   WHERE assignment = $1 AND number = $2 AND data IS NOT NULL";
        let query = sqlx::query_scalar::<_, String>(sql).bind(firing.assignment.as_str());
        let data = query.bind(firing.number as i64).fetch_optional(&self.readers).await?;
        data.map(|json| from_json(&json)).transpose()
    }

    pub(crate) async fn load_assignment(&self, id: &AssignmentId) -> Result<Assignment> {
        Ok(self.assignment(id).await?.ok_or_else(|| NotFound::NoAssignment { id: id.clone() })?)
    }

    /// Makes every assignment whose firing waits for a host due at once.
    pub(crate) async fn retry_waiting_firings(&self) -> Result<()> {
        let mut transaction = self.begin().await?;
        sqlx::query("UPDATE assignments SET wake_at = 0 WHERE is_startable = 1")
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await
    }
}

pub(super) fn ids(rows: Vec<String>) -> Result<Vec<AssignmentId>> {
    rows.iter().map(|id| id.parse().map_err(Error::damaged)).collect()
}

pub(super) async fn read_assignment(
    connection: &mut AnyConnection,
    id: &AssignmentId,
) -> Result<Option<Assignment>> {
    let query = sqlx::query_scalar::<_, String>("SELECT body FROM assignments WHERE id = $1");
    match query.bind(id.as_str()).fetch_optional(&mut *connection).await? {
        Some(snapshot) => restore(connection, id.as_str(), &snapshot).await.map(Some),
        None => Ok(None),
    }
}

/// A snapshot only saves time: one that does not read is passed over for the events.
async fn restore(connection: &mut AnyConnection, id: &str, snapshot: &str) -> Result<Assignment> {
    if let Ok(assignment) = from_json(snapshot) {
        return Ok(assignment);
    }
    let sql = "SELECT body FROM assignment_events WHERE assignment = $1 ORDER BY version";
    let events = all_from_json(sqlx::query_scalar(sql).bind(id).fetch_all(connection).await?)?;
    Assignment::replay(&events).map_err(Error::damaged)
}
