//! SQL for deleting a team with all that is stored about it.

use std::collections::HashSet;

use kedalio_core::{Event, TeamId, Timestamp};
use sqlx::Row;

use super::query::{Cell, execute_rows, fetch_rows};
use super::{Role, Store, StoredTeam, advance, parse, to_json};
use crate::Result;

impl Store {
    /// The team that ended next after the event `after`, and the id of the event that ended it.
    pub(crate) async fn next_ended_team(&self, after: i64) -> Result<Option<(TeamId, i64)>> {
        let sql = "SELECT id, end_number FROM teams WHERE end_number > $1
                   ORDER BY end_number LIMIT 1";
        let row: Option<(String, i64)> = query!(sql, after).row(&self.readers).await?;
        row.map(|(id, number)| Ok((parse(&id)?, number))).transpose()
    }

    pub(crate) async fn teams_among(&self, ids: &[TeamId]) -> Result<HashSet<String>> {
        let ids = ids.iter().map(|id| [Cell::from(id.to_string())]).collect();
        let (sql, mut connection) =
            ("SELECT id FROM teams WHERE id IN ({rows})", self.readers.acquire().await?);
        let rows = fetch_rows(&mut connection, sql, ids).await?;
        rows.iter().map(|row| Ok(row.try_get(0)?)).collect()
    }

    pub(crate) async fn last_changed_at(&self, stored: &StoredTeam) -> Result<Timestamp> {
        let sql = "SELECT body FROM events WHERE team = $1 AND version = $2";
        let event: Option<Event> =
            query!(sql, stored.team.id(), stored.version).body(&self.readers).await?;
        Ok(event.ok_or(sqlx::Error::RowNotFound)?.at)
    }

    /// Does nothing if the team has changed since it was loaded.
    pub(crate) async fn remove_team(&self, stored: &StoredTeam) -> Result<()> {
        let (id, runs) = (stored.team.id().as_str(), stored.team.view().runs);
        let mut transaction = self.begin().await?;
        let delete = query!("DELETE FROM teams WHERE id = $1 AND version = $2", id, stored.version);
        if !delete.changes_rows(transaction.connection()).await? {
            return Ok(());
        }
        for sql in [
            "DELETE FROM events WHERE team = $1",
            "DELETE FROM snapshots WHERE team = $1",
            "DELETE FROM ledger_entries WHERE team = $1",
            "DELETE FROM requests WHERE team = $1",
            "DELETE FROM follow_ups WHERE team = $1",
            "DELETE FROM spend_totals WHERE team = $1",
            "DELETE FROM reported_spend WHERE team = $1",
            "DELETE FROM outbox WHERE entry IN (SELECT number FROM journal WHERE team = $1)",
            "DELETE FROM journal WHERE team = $1",
        ] {
            query!(sql, id).run(transaction.connection()).await?;
        }
        let ids = || runs.iter().map(|run| [Cell::from(run.id.to_string())]).collect();
        let connection = transaction.connection();
        execute_rows(connection, "DELETE FROM verdicts WHERE run IN ({rows})", ids()).await?;
        execute_rows(connection, "DELETE FROM steps WHERE run IN ({rows})", ids()).await?;
        execute_rows(connection, "DELETE FROM transcripts WHERE run IN ({rows})", ids()).await?;
        let roles = runs.into_iter().map(|run| [to_json(&Role::Run(run.id)).into()]).collect();
        execute_rows(connection, "DELETE FROM tokens WHERE role IN ({rows})", roles).await?;
        advance(connection, "tokens", 1).await?;
        transaction.commit().await
    }
}
