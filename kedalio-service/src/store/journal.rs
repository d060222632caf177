//! The journal. An entry, and its place in the outbox, are written with whatever caused them.

use kedalio_api::notifications::{Notification, NotificationRecord};
use kedalio_core::{TeamId, Timestamp};
use sqlx::AnyConnection;

use super::transaction::Transaction;
use super::{Store, advance, all_from_json, from_json, instant, to_json};
use crate::clock::now;
use crate::error::Result;

async fn add(
    connection: &mut AnyConnection,
    entry: &NotificationRecord,
    is_listed: bool,
    notifies: bool,
) -> Result<()> {
    let (number, now) = (advance(connection, "journal", 1).await?, now());
    let dedup_key = entry.kind.dedup_key();
    let mut is_new = true;
    if let Some(dedup_key) = &dedup_key {
        let sql = "INSERT INTO matters (name, quiet_until) VALUES ($1, $2) ON CONFLICT (name)
                   DO UPDATE SET quiet_until = excluded.quiet_until WHERE matters.quiet_until <= $3";
        let query = sqlx::query(sql).bind(dedup_key.to_string());
        let query = query.bind(entry.kind.quiet_until(now).timestamp_micros());
        let told = query.bind(now.timestamp_micros()).execute(&mut *connection).await?;
        is_new = told.rows_affected() > 0;
    }
    let sql = "INSERT INTO journal (number, written_at, team, is_listed, body)
               VALUES ($1, $2, $3, $4, $5)";
    sqlx::query(sql)
        .bind(number)
        .bind(now.timestamp_micros())
        .bind(entry.kind.team().map(TeamId::as_str))
        .bind(i64::from(is_listed && is_new))
        .bind(to_json(entry))
        .execute(&mut *connection)
        .await?;
    if notifies && is_new {
        let sql = "INSERT INTO outbox (channel, entry, matter) SELECT id, $1, $2 FROM channels";
        let query = sqlx::query(sql).bind(number).bind(dedup_key.map(|it| it.to_string()));
        query.execute(connection).await?;
    }
    Ok(())
}

impl Store {
    /// Writes a notice whose cause lies outside the database.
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
        let query = sqlx::query_as(sql).bind(before).bind(i64::from(limit));
        let rows: Vec<(i64, i64, String)> = query.fetch_all(&self.readers).await?;
        rows.iter()
            .map(|(number, at, body)| Ok((*number, instant(*at)?, from_json(body)?)))
            .collect()
    }

    /// All entries above a number, the oldest first, and the number that they reach.
    pub(crate) async fn entries_after(&self, after: i64) -> Result<(Vec<NotificationRecord>, i64)> {
        let sql = "SELECT number, body FROM journal WHERE number > $1 ORDER BY number";
        let rows: Vec<(i64, String)> =
            sqlx::query_as(sql).bind(after).fetch_all(&self.readers).await?;
        let last = rows.last().map_or(after, |(number, _)| *number);
        Ok((all_from_json(rows.into_iter().map(|(_, body)| body).collect())?, last))
    }

    pub(crate) async fn entries_about(&self, team: &TeamId) -> Result<Vec<NotificationRecord>> {
        let sql = "SELECT body FROM journal WHERE team = $1 ORDER BY number";
        all_from_json(sqlx::query_scalar(sql).bind(team.as_str()).fetch_all(&self.readers).await?)
    }
}

impl Transaction {
    /// Writes notices as a part of the transaction that commits their cause.
    pub(crate) async fn notify(
        &mut self,
        notifications: impl IntoIterator<Item = Notification>,
    ) -> Result<()> {
        for notification in notifications {
            match notification {
                Notification::Raised { record: entry, is_listed, notifies } => {
                    add(self.connection(), &entry, is_listed, notifies).await?;
                }
                Notification::Resolved(dedup_key) => {
                    let forget = "DELETE FROM matters WHERE name = $1";
                    for sql in [forget, "DELETE FROM outbox WHERE matter = $1"] {
                        sqlx::query(sql)
                            .bind(dedup_key.to_string())
                            .execute(self.connection())
                            .await?;
                    }
                }
            }
        }
        Ok(())
    }
}
