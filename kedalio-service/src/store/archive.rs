//! SQL for what has left a team's snapshot: settled entries, and the input of ended requests.

use kedalio_core::{ArchivedEntry, Request, RunId, Team, Timestamp};
use sqlx::Row;

use super::query::{execute_rows, fetch_rows};
use super::{Store, Transaction, from_json, to_json};
use crate::Result;

/// An id may hold any character, and JSON spells it so that either database can store it.
fn name_of(run: &RunId, id: &str) -> String {
    format!("{run} {}", to_json(&id))
}

impl Store {
    /// A request as a team has it, with its input also if the team has dropped that.
    pub(crate) async fn whole_request(&self, request: Request) -> Result<Request> {
        if !request.is_archived() {
            return Ok(request);
        }
        let select = query!("SELECT body FROM requests WHERE id = $1", request.id.to_string());
        Ok(select.body(&self.readers).await?.ok_or(sqlx::Error::RowNotFound)?)
    }
}

impl Transaction {
    /// Moves what has ended `before` out of a team. Its requests are in their own table already.
    pub(super) async fn archive(&mut self, team: &mut Team, before: Timestamp) -> Result<()> {
        let entries = team.archive(before);
        let row = |entry: &ArchivedEntry| {
            [team.id().into(), name_of(&entry.run, &entry.id).into(), to_json(entry).into()]
        };
        // Another server may have archived the same entry, or this one before a recall.
        let sql =
            "INSERT INTO ledger_entries (team, name, body) VALUES {rows} ON CONFLICT DO NOTHING";
        execute_rows(self.connection(), sql, entries.iter().map(row).collect()).await
    }

    /// Those of these entries that were ever archived.
    pub(crate) async fn archived_entries(
        &mut self,
        wanted: Vec<(RunId, String)>,
    ) -> Result<Vec<ArchivedEntry>> {
        let names = wanted.iter().map(|(run, id)| [name_of(run, id).into()]).collect();
        let sql = "SELECT body FROM ledger_entries WHERE name IN ({rows})";
        let rows = fetch_rows(self.connection(), sql, names).await?;
        rows.iter().map(|row| from_json(row.try_get(0)?)).collect()
    }
}
