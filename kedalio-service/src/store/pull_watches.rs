//! SQL for the teams whose pull requests are watched.

use kedalio_core::{Event, EventKind, Outcome, Team, TeamId, Timestamp};

use super::Connection;
use super::Store;
use crate::Result;

/// Starts the watch of a team that these events have left done.
pub(super) async fn note_done(
    connection: &mut Connection,
    team: &Team,
    events: &[Event],
) -> Result<()> {
    let end = events.iter().rfind(|event| matches!(event.kind, EventKind::RunEnded { .. }));
    if let Some(end) = end.filter(|_| team.wants_review() && team.outcome() == Some(Outcome::Done))
    {
        query!("UPDATE teams SET watch_at = $1 WHERE id = $2", end.at, team.id())
            .run(connection)
            .await?;
    }
    Ok(())
}

impl Store {
    pub(crate) async fn pull_watches_due(&self, now: Timestamp) -> Result<Vec<TeamId>> {
        let sql = "SELECT id FROM teams WHERE watch_at <= $1 ORDER BY watch_at";
        query!(sql, now).parsed(&self.readers).await
    }

    /// Puts off a watch that is due `now`, and says whether this server was the one to.
    pub(crate) async fn lease_pull_watch(
        &self,
        team: &TeamId,
        now: Timestamp,
        until: Timestamp,
    ) -> Result<bool> {
        let sql = "UPDATE teams SET watch_at = $1 WHERE id = $2 AND watch_at <= $3";
        query!(sql, until, team, now).changes_rows(&self.writer).await
    }

    /// Sets the `next` look, or ends the watch, unless the team has ended anew during the `lease`.
    pub(crate) async fn release_pull_watch(
        &self,
        team: &TeamId,
        lease: Timestamp,
        next: Option<Timestamp>,
    ) -> Result<()> {
        let sql = "UPDATE teams SET watch_at = $1 WHERE id = $2 AND watch_at = $3";
        query!(sql, next, team, lease).run(&self.writer).await
    }
}
