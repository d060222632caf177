//! Assignments' own webhooks, and their watches on labels.

use kedalio_core::assignment::AssignmentId;
use kedalio_core::{Digest, Timestamp};
use serde::{Deserialize, Serialize};

use super::transaction::Transaction;
use super::{Store, from_json, instant, to_json};
use crate::clock::now;
use crate::error::{Error, Result};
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

impl Watch {
    /// Its webhook's address, below the public one.
    pub(crate) fn path(&self) -> String {
        format!("/hooks/issues/{}", self.name)
    }
}

/// How far a watch has got.
#[derive(Serialize, Deserialize)]
pub(crate) struct WatchProgress {
    #[serde(rename = "floor")]
    pub(crate) cursor: Cursor,
    #[serde(rename = "hook")]
    pub(crate) hook: Option<PlacedWebhook>,
    pub(crate) failing_since: Option<Timestamp>,
    #[serde(rename = "is_told")]
    pub(crate) is_notified: bool,
    pub(crate) problem: Option<String>,
}

/// Labels that were added to a repository's issues below this fire nothing.
#[derive(Serialize, Deserialize)]
pub(crate) struct Cursor {
    pub(crate) repository: String,
    /// On the forge's clock. It moves up with each look.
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
    /// Of the sealed secret, so that a new one replaces the webhook.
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
        let query = sqlx::query(sql).bind(id.as_str()).bind(address_hash).bind(secret.map(to_json));
        Ok(query.execute(self.connection()).await.map(drop)?)
    }

    pub(crate) async fn add_watch(&mut self, watch: &Watch) -> Result<()> {
        let sql = "INSERT INTO watches (name, assignment, is_open, secret, due_at, taken_until,
                   progress) VALUES ($1, $2, 1, $3, 0, 0, $4)";
        let query = sqlx::query(sql).bind(watch.name.as_str()).bind(watch.assignment.as_str());
        let query = query.bind(to_json(&watch.secret));
        Ok(query.bind(to_json(&watch.progress)).execute(self.connection()).await.map(drop)?)
    }

    /// Part of closing an assignment: its hook is gone, and its watch is due to clean up the forge.
    pub(crate) async fn close_triggers(&mut self, id: &AssignmentId) -> Result<()> {
        for sql in [
            "DELETE FROM hooks WHERE assignment = $1",
            "UPDATE watches SET is_open = 0, due_at = 0 WHERE assignment = $1 AND is_open = 1",
        ] {
            sqlx::query(sql).bind(id.as_str()).execute(self.connection()).await?;
        }
        Ok(())
    }
}

impl Store {
    pub(crate) async fn hook(
        &self,
        address_hash: &str,
    ) -> Result<Option<(AssignmentId, Option<Sealed>)>> {
        let query = sqlx::query_as("SELECT assignment, secret FROM hooks WHERE address_hash = $1");
        let row: Option<(String, Option<String>)> =
            query.bind(address_hash).fetch_optional(&self.readers).await?;
        let Some((id, secret)) = row else { return Ok(None) };
        Ok(Some((
            id.parse().map_err(Error::damaged)?,
            secret.as_deref().map(from_json).transpose()?,
        )))
    }

    /// The hash of an assignment's address, and its secret.
    pub(crate) async fn webhook_of(
        &self,
        id: &AssignmentId,
    ) -> Result<Option<(String, Option<Sealed>)>> {
        let query = sqlx::query_as("SELECT address_hash, secret FROM hooks WHERE assignment = $1");
        let row: Option<(String, Option<String>)> =
            query.bind(id.as_str()).fetch_optional(&self.readers).await?;
        let Some((address_hash, secret)) = row else { return Ok(None) };
        Ok(Some((address_hash, secret.as_deref().map(from_json).transpose()?)))
    }

    /// Says whether the assignment has a hook.
    pub(crate) async fn move_webhook(&self, id: &AssignmentId, address_hash: &str) -> Result<bool> {
        let query = sqlx::query("UPDATE hooks SET address_hash = $1 WHERE assignment = $2");
        let moved = query.bind(address_hash).bind(id.as_str()).execute(&self.writer).await?;
        Ok(moved.rows_affected() > 0)
    }

    pub(crate) async fn watch(&self, name: &str) -> Result<Option<Watch>> {
        let sql = "SELECT name, assignment, is_open, secret, heard_at, progress FROM watches
                   WHERE name = $1";
        let row = sqlx::query_as(sql).bind(name).fetch_optional(&self.readers).await?;
        row.map(watch).transpose()
    }

    /// The open one first, if there is one.
    pub(crate) async fn watches_of(&self, id: &AssignmentId) -> Result<Vec<Watch>> {
        let sql = "SELECT name, assignment, is_open, secret, heard_at, progress FROM watches
                   WHERE assignment = $1 ORDER BY is_open DESC";
        let rows = sqlx::query_as(sql).bind(id.as_str()).fetch_all(&self.readers).await?;
        rows.into_iter().map(watch).collect()
    }

    pub(crate) async fn watch_names(&self) -> Result<Vec<String>> {
        Ok(sqlx::query_scalar("SELECT name FROM watches").fetch_all(&self.readers).await?)
    }

    pub(crate) async fn watches_due(&self, limit: usize) -> Result<Vec<String>> {
        let sql = "SELECT name FROM watches WHERE due_at <= $1 AND taken_until <= $1
                   ORDER BY due_at LIMIT $2";
        let query = sqlx::query_scalar(sql).bind(now().timestamp_micros()).bind(limit as i64);
        Ok(query.fetch_all(&self.readers).await?)
    }

    /// Takes a watch `until` then, unless another has it. Its next look is planned now, so that a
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
        let query =
            sqlx::query_as(sql).bind(until.timestamp_micros()).bind(next.timestamp_micros());
        let query = query.bind(name).bind(now().timestamp_micros());
        query.fetch_all(&self.writer).await?.pop().map(watch).transpose()
    }

    pub(crate) async fn release_watch(&self, name: &str, progress: &WatchProgress) -> Result<()> {
        let query =
            sqlx::query("UPDATE watches SET taken_until = 0, progress = $1 WHERE name = $2");
        Ok(query.bind(to_json(progress)).bind(name).execute(&self.writer).await.map(drop)?)
    }

    /// Notes a delivery, and makes the watch due.
    pub(crate) async fn note_delivery(&self, name: &str) -> Result<()> {
        let query = sqlx::query("UPDATE watches SET heard_at = $1, due_at = 0 WHERE name = $2");
        Ok(query.bind(now().timestamp_micros()).bind(name).execute(&self.writer).await.map(drop)?)
    }

    pub(crate) async fn rekey_watch(&self, name: &str, secret: &Sealed) -> Result<()> {
        let sql = "UPDATE watches SET secret = $1, heard_at = NULL, due_at = 0 WHERE name = $2";
        Ok(sqlx::query(sql)
            .bind(to_json(secret))
            .bind(name)
            .execute(&self.writer)
            .await
            .map(drop)?)
    }

    /// Makes every watch due. On SQLite one that is taken is a killed server's, and is freed.
    pub(crate) async fn make_watches_due(&self) -> Result<()> {
        let query = sqlx::query(match self.postgres_url() {
            Some(_) => "UPDATE watches SET due_at = 0",
            None => "UPDATE watches SET due_at = 0, taken_until = 0",
        });
        Ok(query.execute(&self.writer).await.map(drop)?)
    }

    pub(crate) async fn remove_watch(&self, name: &str) -> Result<()> {
        let query = sqlx::query("DELETE FROM watches WHERE name = $1").bind(name);
        Ok(query.execute(&self.writer).await.map(drop)?)
    }
}

fn watch((name, assignment, is_open, secret, heard_at, progress): WatchRow) -> Result<Watch> {
    Ok(Watch {
        name,
        assignment: assignment.parse().map_err(Error::damaged)?,
        is_open: is_open == 1,
        secret: from_json(&secret)?,
        heard_at: heard_at.map(instant).transpose()?,
        progress: from_json(&progress)?,
    })
}
