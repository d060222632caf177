//! SQL for notification channels, and for the outbox of what each has yet to send.

use kedalio_api::notifications::{NotificationRecord, NtfyTopic};
use kedalio_core::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Store, from_json, instant, to_json};
use crate::Result;
use crate::clock::now;
use crate::vault::Sealed;

/// A channel as it is stored, with its secrets sealed.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Channel {
    Ntfy(Ntfy),
    #[serde(rename = "push")]
    WebPush(WebPushChannel),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Ntfy {
    pub(crate) topic: NtfyTopic,
    pub(crate) token: Option<Sealed>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct WebPushChannel {
    pub(crate) device: String,
    pub(crate) subscription: Sealed,
}

/// A channel, and how it is doing.
pub(crate) struct StoredChannel {
    pub(crate) id: String,
    pub(crate) channel: Channel,
    pub(crate) waiting: u64,
    pub(crate) problem: Option<String>,
}

/// A channel's oldest notification, with a lease on that channel `until` then.
pub(crate) struct OutboxEntry {
    pub(crate) channel_id: String,
    pub(crate) channel: Channel,
    /// How many tries in a row have failed.
    pub(crate) failures: u32,
    pub(crate) written_at: Timestamp,
    pub(crate) entry: NotificationRecord,
    number: i64,
    until: Timestamp,
}

impl Store {
    /// What waits for a channel of this name stays, and is tried at once.
    pub(crate) async fn save_channel(&self, id: &str, channel: &Channel) -> Result<()> {
        let sql = "INSERT INTO channels (id, body, due_at, failures) VALUES ($1, $2, 0, 0)
                   ON CONFLICT (id) DO UPDATE SET body = excluded.body, due_at = 0, failures = 0,
                   problem = NULL";
        query!(sql, id, to_json(channel)).run(&self.writer).await
    }

    pub(crate) async fn remove_channel(&self, id: &str) -> Result<()> {
        let mut transaction = self.begin().await?;
        for sql in ["DELETE FROM channels WHERE id = $1", "DELETE FROM outbox WHERE channel = $1"] {
            query!(sql, id).run(transaction.connection()).await?;
        }
        transaction.commit().await
    }

    pub(crate) async fn channels(&self) -> Result<Vec<StoredChannel>> {
        let sql = "SELECT id, body, problem, (SELECT COUNT(*) FROM outbox WHERE channel = id)
                   FROM channels ORDER BY id";
        let rows: Vec<(String, String, Option<String>, i64)> =
            query!(sql).rows(&self.readers).await?;
        let stored = rows.into_iter().map(|(id, body, problem, waiting)| {
            let (channel, waiting) = (from_json(&body)?, waiting.unsigned_abs());
            Ok(StoredChannel { id, channel, waiting, problem })
        });
        stored.collect()
    }

    /// The channels that have something to send, and may be tried now.
    pub(crate) async fn channels_due(&self) -> Result<Vec<String>> {
        let sql = "SELECT id FROM channels
                   WHERE due_at <= $1 AND EXISTS (SELECT 1 FROM outbox WHERE channel = id)";
        query!(sql, now()).parsed(&self.readers).await
    }

    /// Leases a channel, unless it is leased, backs off after a failure, or has nothing to send.
    pub(crate) async fn lease_outbox_entry(
        &self,
        id: &str,
        until: Timestamp,
    ) -> Result<Option<OutboxEntry>> {
        let mut transaction = self.begin().await?;
        let sql = "UPDATE channels SET due_at = $1 WHERE id = $2 AND due_at <= $3
                   RETURNING body, failures";
        let taken: Option<(String, i64)> =
            query!(sql, until, id, now()).row(transaction.connection()).await?;
        let sql = "SELECT number, written_at, body FROM journal
                   WHERE number = (SELECT MIN(entry) FROM outbox WHERE channel = $1)";
        let oldest: Option<(i64, i64, String)> =
            query!(sql, id).row(transaction.connection()).await?;
        let Some(((channel, failures), (number, written_at, entry))) = taken.zip(oldest) else {
            return Ok(None);
        };
        transaction.commit().await?;
        Ok(Some(OutboxEntry {
            channel_id: id.to_owned(),
            channel: from_json(&channel)?,
            failures: failures.try_into().unwrap_or(u32::MAX),
            written_at: instant(written_at)?,
            entry: from_json(&entry)?,
            number,
            until,
        }))
    }

    /// The notification needs no further try: it arrived, or it never will, for this `problem`.
    pub(crate) async fn finish_outbox_entry(
        &self,
        leased: &OutboxEntry,
        problem: Option<&str>,
    ) -> Result<()> {
        let sql = "DELETE FROM outbox WHERE channel = $1 AND entry = $2";
        query!(sql, &leased.channel_id, leased.number).run(&self.writer).await?;
        self.release_channel(leased, now(), 0, problem).await
    }

    /// Frees the channel from `due` on, unless it was saved anew or taken by another meanwhile.
    pub(crate) async fn release_channel(
        &self,
        leased: &OutboxEntry,
        due: Timestamp,
        failures: u32,
        problem: Option<&str>,
    ) -> Result<()> {
        let sql = "UPDATE channels SET due_at = $1, failures = $2, problem = $3
                   WHERE id = $4 AND due_at = $5";
        let problem = problem.map(storable);
        let statement = query!(sql, due, failures, problem, &leased.channel_id, leased.until);
        statement.run(&self.writer).await
    }

    /// Records a failure outside the outbox, which leaves its lease and its backoff as they are.
    pub(crate) async fn set_channel_problem(&self, id: &str, problem: &str) -> Result<()> {
        let sql = "UPDATE channels SET problem = $1 WHERE id = $2";
        query!(sql, storable(problem), id).run(&self.writer).await
    }

    /// Ends a channel's backoff, now that it is known to work.
    pub(crate) async fn reset_backoff(&self, id: &str) -> Result<()> {
        let sql = "UPDATE channels SET due_at = 0, failures = 0, problem = NULL
                   WHERE id = $1 AND problem IS NOT NULL";
        query!(sql, id).run(&self.writer).await
    }

    /// The names of the channels that are browsers.
    pub(crate) async fn web_push_channels(&self) -> Result<Vec<String>> {
        let mut channels = self.channels().await?;
        channels.retain(|stored| matches!(stored.channel, Channel::WebPush(_)));
        Ok(channels.into_iter().map(|stored| stored.id).collect())
    }
}

/// A problem may quote another server, and PostgreSQL stores no NUL.
fn storable(problem: &str) -> String {
    problem.replace('\0', " ")
}
