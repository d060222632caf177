//! SQL for the list of all teams' follow-ups, which is kept in step with their events.

use kedalio_core::FollowUp;
use kedalio_core::assignment::AssignmentId;

use super::{Connection, Store, Transaction, to_json};
use crate::Result;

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
        let mut follow_ups = query!(ahead, project).bodies(&self.readers).await?;
        follow_ups.extend(query!(past, project, settled_max).bodies(&self.readers).await?);
        Ok(follow_ups)
    }

    /// Those that the teams of an assignment have ahead.
    pub(crate) async fn follow_ups_of(&self, assignment: &AssignmentId) -> Result<Vec<FollowUp>> {
        let sql =
            "SELECT follow_ups.body FROM follow_ups JOIN firings ON firings.team = follow_ups.team
                   WHERE is_settled = 0 AND assignment = $1 ORDER BY due_at";
        query!(sql, assignment).bodies(&self.readers).await
    }
}

pub(super) async fn list_follow_up(
    connection: &mut Connection,
    follow_up: &FollowUp,
) -> Result<()> {
    let sql = "INSERT INTO follow_ups (id, team, project, due_at, is_settled, body)
               VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (id)
               DO UPDATE SET is_settled = excluded.is_settled, body = excluded.body";
    let FollowUp { id, project, at, state, .. } = follow_up;
    let insert = query!(sql, id.to_string(), id.team(), project.as_ref(), *at, state.is_settled());
    insert.bind(to_json(follow_up)).run(connection).await
}

impl Transaction {
    /// Marks the teams of an assignment that is closed, and wakes those with a follow-up ahead. A
    /// team reads the mark before it fires anything, so a crash in between lets none through.
    pub(crate) async fn mark_teams_closed(&mut self, assignment: &AssignmentId) -> Result<()> {
        let sql = "UPDATE teams SET is_assignment_closed = 1, wake_at = CASE
                   WHEN id IN (SELECT team FROM follow_ups WHERE is_settled = 0) THEN 0
                   ELSE wake_at END
                   WHERE is_assignment_closed = 0
                   AND id IN (SELECT team FROM firings WHERE assignment = $1)";
        query!(sql, assignment).run(self.connection()).await
    }
}
