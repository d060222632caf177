//! SQL for the journal of notifications, which are written in the transaction that causes them.

use kedalio_api::notifications::{Notification, NotificationRecord};
use kedalio_core::{TeamId, Timestamp};

use super::troubled_teams::note_trouble;
use super::{Connection, Store, Transaction, advance, from_json, instant, to_json};
use crate::Result;
use crate::clock::now;

async fn add(
    connection: &mut Connection,
    entry: &NotificationRecord,
    is_listed: bool,
    notifies: bool,
) -> Result<()> {
    let (number, now) = (advance(connection, "journal", 1).await?, now());
    let dedup_key = entry.kind.dedup_key().map(|key| key.to_string());
    let mut is_new = true;
    if let Some(key) = &dedup_key {
        let sql = "INSERT INTO matters (name, quiet_until) VALUES ($1, $2) ON CONFLICT (name)
                   DO UPDATE SET quiet_until = excluded.quiet_until WHERE matters.quiet_until <= $3";
        let claim = query!(sql, key, entry.kind.quiet_until(now), now);
        is_new = claim.changes_rows(&mut *connection).await?;
    }
    let sql = "INSERT INTO journal (number, written_at, team, is_listed, body)
               VALUES ($1, $2, $3, $4, $5)";
    let insert = query!(sql, number, now, entry.kind.team(), is_listed && is_new, to_json(entry));
    insert.run(&mut *connection).await?;
    if let Some(team) = entry.kind.troubled_team().filter(|_| is_new) {
        note_trouble(connection, team).await?;
    }
    if notifies && is_new {
        let sql = "INSERT INTO outbox (channel, entry, matter) SELECT id, $1, $2 FROM channels";
        query!(sql, number, dedup_key).run(connection).await?;
    }
    Ok(())
}

impl Store {
    /// Writes a notification whose cause lies outside the database.
    pub(crate) async fn notify(&self, notification: Notification) -> Result<()> {
        let mut transaction = self.begin().await?;
        transaction.notify([notification]).await?;
        transaction.commit().await
    }

    /// The listed entries below a number, the newest first, each with its number and time.
    pub(crate) async fn journal(
        &self,
        before: i64,
        limit: u32,
    ) -> Result<Vec<(i64, Timestamp, NotificationRecord)>> {
        let sql = "SELECT number, written_at, body FROM journal WHERE is_listed = 1 AND number < $1
                   ORDER BY number DESC LIMIT $2";
        let rows: Vec<(i64, i64, String)> = query!(sql, before, limit).rows(&self.readers).await?;
        rows.iter()
            .map(|(number, at, body)| Ok((*number, instant(*at)?, from_json(body)?)))
            .collect()
    }

    /// All entries above a number, the oldest first, and the number that they reach.
    pub(crate) async fn entries_after(&self, after: i64) -> Result<(Vec<NotificationRecord>, i64)> {
        let sql = "SELECT number, body FROM journal WHERE number > $1 ORDER BY number";
        let rows: Vec<(i64, String)> = query!(sql, after).rows(&self.readers).await?;
        let last = rows.last().map_or(after, |(number, _)| *number);
        Ok((rows.iter().map(|(_, body)| from_json(body)).collect::<Result<_>>()?, last))
    }

    pub(crate) async fn entries_about(&self, team: &TeamId) -> Result<Vec<NotificationRecord>> {
        let sql = "SELECT body FROM journal WHERE team = $1 ORDER BY number";
        query!(sql, team).bodies(&self.readers).await
    }
}

impl Transaction {
    /// Writes notifications to the journal and the outbox.
    pub(crate) async fn notify(
        &mut self,
        notifications: impl IntoIterator<Item = Notification>,
    ) -> Result<()> {
        for notification in notifications {
            match notification {
                Notification::Raised { record, is_listed, notifies } => {
                    add(self.connection(), &record, is_listed, notifies).await?;
                }
                Notification::Resolved(dedup_key) => {
                    let forget = "DELETE FROM matters WHERE name = $1";
                    for sql in [forget, "DELETE FROM outbox WHERE matter = $1"] {
                        query!(sql, dedup_key.to_string()).run(self.connection()).await?;
                    }
                }
            }
        }
        Ok(())
    }
}
