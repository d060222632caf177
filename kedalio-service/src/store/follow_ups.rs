//! The follow-ups of all teams, kept in step with their events.

use kedalio_core::FollowUp;
use kedalio_core::assignment::AssignmentId;
use sqlx::AnyConnection;

use super::transaction::Transaction;
use super::{Store, all_from_json, to_json};
use crate::error::Result;

impl Store {
    pub(crate) async fn follow_ups(
        &self,
        project: Option<&str>,
        settled_max: u32,
    ) -> Result<Vec<FollowUp>> {
        let ahead = "SELECT body FROM follow_ups WHERE is_settled = 0
                     AND ($1 IS NULL OR project = $1) ORDER BY due_at";
        let past = "SELECT body FROM follow_ups WHERE is_settled = 1
                    AND ($1 IS NULL OR project = $1) ORDER BY due_at DESC LIMIT $2";
        let mut rows = sqlx::query_scalar(ahead).bind(project).fetch_all(&self.readers).await?;
        let past = sqlx::query_scalar::<_, String>(past).bind(project).bind(i64::from(settled_max));
        rows.extend(past.fetch_all(&self.readers).await?);
        all_from_json(rows)
    }
}

pub(super) async fn list_follow_up(
    connection: &mut AnyConnection,
    follow_up: &FollowUp,
) -> Result<()> {
    let sql = "INSERT INTO follow_ups (id, team, project, due_at, is_settled, body)
               VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (id)
               DO UPDATE SET is_settled = excluded.is_settled, body = excluded.body";
    sqlx::query(sql)
        .bind(follow_up.id.to_string())
        .bind(follow_up.id.team().as_str())
        .bind(follow_up.project.as_deref())
        .bind(follow_up.at.timestamp_micros())
        .bind(i64::from(follow_up.state.is_settled()))
        .bind(to_json(follow_up))
        .execute(connection)
        .await?;
    Ok(())
}

impl Transaction {
    /// Marks the teams of an assignment that is closed, and wakes those with a follow-up ahead. A team
    /// reads the mark before it fires anything, so a crash in between lets none through.
    pub(crate) async fn mark_teams_closed(&mut self, assignment: &AssignmentId) -> Result<()> {
        let sql = "UPDATE teams SET is_assignment_closed = 1, wake_at = CASE
                   WHEN id IN (SELECT team FROM follow_ups WHERE is_settled = 0) THEN 0
                   ELSE wake_at END
               WHERE is_assignment_closed = 0
               AND id IN (SELECT team FROM firings WHERE assignment = $1)";
        sqlx::query(sql).bind(assignment.as_str()).execute(self.connection()).await?;
        Ok(())
    }
}
