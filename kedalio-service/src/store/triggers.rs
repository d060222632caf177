//! SQL for assignments' webhooks and label watches.

use std::fmt::Display;
use std::str::FromStr;

use kedalio_core::assignment::AssignmentId;
use kedalio_core::{Digest, Timestamp};
use serde::{Deserialize, Serialize};

use super::query::Statement;
use super::{Store, Transaction, from_json, instant, parse, to_json};
use crate::Result;
use crate::clock::now;
use crate::vault::Sealed;

pub(crate) struct Watch {
    /// The last segment of its webhook's address. It is no secret, since every delivery is signed.
    pub(crate) name: String,
    pub(crate) assignment: AssignmentId,
    pub(crate) is_open: bool,
    pub(crate) secret: Sealed,
    pub(crate) heard_at: Option<Timestamp>,
    pub(crate) progress: WatchProgress,
}

/// How far a watch has got.
#[derive(Serialize, Deserialize)]
pub(crate) struct WatchProgress {
    #[serde(rename = "floor")]
    pub(crate) cursor: Cursor,
    #[serde(rename = "hook")]
    pub(crate) webhook: Option<PlacedWebhook>,
    pub(crate) failing_since: Option<Timestamp>,
    #[serde(rename = "is_told")]
    pub(crate) is_notified: bool,
    pub(crate) problem: Option<String>,
}

impl WatchProgress {
    pub(crate) fn new(cursor: Cursor) -> Self {
        Self { cursor, webhook: None, failing_since: None, is_notified: false, problem: None }
    }
}

/// A position in a repository's timelines. Labels that were added before it fire nothing.
#[derive(Serialize, Deserialize)]
pub(crate) struct Cursor {
    pub(crate) repository: String,
    /// On the forge's clock. It advances with each poll.
    pub(crate) since: Timestamp,
    /// The last timeline entry from before the watch began, which a whole second cannot tell.
    pub(crate) entry: u64,
}

/// The webhook that Kedalio has added.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct PlacedWebhook {
    pub(crate) forge: String,
    pub(crate) repository: String,
    pub(crate) url: String,
    /// A digest of the sealed secret, so that a new secret replaces the webhook.
    pub(crate) secret: Digest,
}

type WatchRow = (String, String, i64, String, Option<i64>, String);

impl Transaction {
    pub(crate) async fn add_webhook(
        &mut self,
        id: &AssignmentId,
        address_hash: &str,
        secret: Option<&Sealed>,
    ) -> Result<()> {
        let sql = "INSERT INTO hooks (assignment, address_hash, secret) VALUES ($1, $2, $3)";
        query!(sql, id, address_hash, secret.map(to_json)).run(self.connection()).await
    }

    pub(crate) async fn rekey_webhook(
        &mut self,
        id: &AssignmentId,
        secret: Option<&Sealed>,
    ) -> Result<()> {
        let sql = "UPDATE hooks SET secret = $1 WHERE assignment = $2";
        query!(sql, secret.map(to_json), id).run(self.connection()).await
    }

    pub(crate) async fn add_watch(&mut self, watch: &Watch) -> Result<()> {
        let sql = "INSERT INTO watches (name, assignment, is_open, secret, due_at, taken_until,
                   progress) VALUES ($1, $2, 1, $3, 0, 0, $4)";
        let Watch { name, assignment, secret, progress, .. } = watch;
        let statement = query!(sql, name, assignment, to_json(secret), to_json(progress));
        statement.run(self.connection()).await
    }

    /// Deletes an assignment's webhook and reader, and makes its watch due to clean up the forge.
    pub(crate) async fn close_triggers(&mut self, id: &AssignmentId) -> Result<()> {
        for sql in [
            "DELETE FROM hooks WHERE assignment = $1",
            "DELETE FROM readers WHERE assignment = $1",
            "UPDATE watches SET is_open = 0, due_at = 0 WHERE assignment = $1 AND is_open = 1",
        ] {
            query!(sql, id).run(self.connection()).await?;
        }
        Ok(())
    }
}

impl Store {
    /// The assignment whose webhook has this address, and the webhook's secret.
    pub(crate) async fn webhook_at(
        &self,
        address_hash: &str,
    ) -> Result<Option<(AssignmentId, Option<Sealed>)>> {
        let sql = "SELECT assignment, secret FROM hooks WHERE address_hash = $1";
        self.webhook(query!(sql, address_hash)).await
    }

    async fn webhook<T: FromStr<Err: Display>>(
        &self,
        select: Statement,
    ) -> Result<Option<(T, Option<Sealed>)>> {
        let row: Option<(String, Option<String>)> = select.row(&self.readers).await?;
        let Some((key, secret)) = row else { return Ok(None) };
        Ok(Some((parse(&key)?, secret.as_deref().map(from_json).transpose()?)))
    }

    /// The hash of an assignment's address, and its secret.
    pub(crate) async fn webhook_of(
        &self,
        id: &AssignmentId,
    ) -> Result<Option<(String, Option<Sealed>)>> {
        let sql = "SELECT address_hash, secret FROM hooks WHERE assignment = $1";
        self.webhook(query!(sql, id)).await
    }

    /// False if the assignment has no webhook.
    pub(crate) async fn move_webhook(&self, id: &AssignmentId, address_hash: &str) -> Result<bool> {
        let sql = "UPDATE hooks SET address_hash = $1 WHERE assignment = $2";
        query!(sql, address_hash, id).changes_rows(&self.writer).await
    }

    pub(crate) async fn watch(&self, name: &str) -> Result<Option<Watch>> {
        let sql = "SELECT name, assignment, is_open, secret, heard_at, progress FROM watches
                   WHERE name = $1";
        query!(sql, name).row(&self.readers).await?.map(watch).transpose()
    }

    /// The open one first, if there is one.
    pub(crate) async fn watches_of(&self, id: &AssignmentId) -> Result<Vec<Watch>> {
        let sql = "SELECT name, assignment, is_open, secret, heard_at, progress FROM watches
                   WHERE assignment = $1 ORDER BY is_open DESC";
        query!(sql, id).rows(&self.readers).await?.into_iter().map(watch).collect()
    }

    pub(crate) async fn watch_names(&self) -> Result<Vec<String>> {
        query!("SELECT name FROM watches").parsed(&self.readers).await
    }

    pub(crate) async fn watches_due(&self, limit: usize) -> Result<Vec<String>> {
        let sql = "SELECT name FROM watches WHERE due_at <= $1 AND taken_until <= $1
                   ORDER BY due_at LIMIT $2";
        query!(sql, now(), limit as i64).parsed(&self.readers).await
    }

    /// Leases a watch `until` then, unless it is leased. Its next poll is planned now, so that a
    /// delivery during this one brings that forward.
    pub(crate) async fn lease_watch(
        &self,
        name: &str,
        until: Timestamp,
        next: Timestamp,
    ) -> Result<Option<Watch>> {
        let sql = "UPDATE watches SET taken_until = $1, due_at = $2
                   WHERE name = $3 AND taken_until <= $4
                   RETURNING name, assignment, is_open, secret, heard_at, progress";
        query!(sql, until, next, name, now()).row(&self.writer).await?.map(watch).transpose()
    }

    pub(crate) async fn release_watch(&self, name: &str, progress: &WatchProgress) -> Result<()> {
        let sql = "UPDATE watches SET taken_until = 0, progress = $1 WHERE name = $2";
        query!(sql, to_json(progress), name).run(&self.writer).await
    }

    /// Notes a delivery, and makes the watch due.
    pub(crate) async fn note_delivery(&self, name: &str) -> Result<()> {
        let sql = "UPDATE watches SET heard_at = $1, due_at = 0 WHERE name = $2";
        query!(sql, now(), name).run(&self.writer).await
    }

    pub(crate) async fn rekey_watch(&self, name: &str, secret: &Sealed) -> Result<()> {
        let sql = "UPDATE watches SET secret = $1, heard_at = NULL, due_at = 0 WHERE name = $2";
        query!(sql, to_json(secret), name).run(&self.writer).await
    }

    /// Makes every watch due. On SQLite any lease is a killed server's, and is released.
    pub(crate) async fn make_watches_due(&self) -> Result<()> {
        let sql = match self.postgres_url() {
            Some(_) => "UPDATE watches SET due_at = 0",
            None => "UPDATE watches SET due_at = 0, taken_until = 0",
        };
        query!(sql).run(&self.writer).await
    }

    pub(crate) async fn remove_watch(&self, name: &str) -> Result<()> {
        query!("DELETE FROM watches WHERE name = $1", name).run(&self.writer).await
    }
}

fn watch((name, assignment, is_open, secret, heard_at, progress): WatchRow) -> Result<Watch> {
    Ok(Watch {
        name,
        assignment: parse(&assignment)?,
        is_open: is_open == 1,
        secret: from_json(&secret)?,
        heard_at: heard_at.map(instant).transpose()?,
        progress: from_json(&progress)?,
    })
}
