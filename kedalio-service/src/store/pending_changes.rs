//! Held changes. They are written only under the lock of the settings that they would change.

use kedalio_api::notifications::Notification;
use kedalio_api::pending_changes::PendingChange;
use kedalio_api::{HostChange, Merge, NewHost, ProjectChange, RuleEdit};
use kedalio_core::{Restrictions, Timestamp};
use serde::{Deserialize, Serialize};

use super::records::{SavedAccount, SavedPasskey};
use super::settings::LockedSettings;
use super::{Store, all_from_json, from_json, to_json};
use crate::error::Result;

/// An operation with its arguments, kept so that it can be run again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Operation {
    AddProject(ProjectChange),
    ChangeProject(ProjectChange),
    RemoveProject {
        name: String,
    },
    SetRules(Restrictions),
    EditRules(RuleEdit),
    Merge {
        project: String,
        number: u64,
        merge: Merge,
    },
    SaveAccount(SavedAccount),
    AddHost(NewHost),
    ChangeHost {
        name: String,
        change: HostChange,
    },
    AddPasskey(Box<SavedPasskey>),
    RemovePasskey {
        id: String,
    },
    /// What is left of a closed change, so that no sealed key outlasts its use.
    Closed,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct StoredChange {
    pub(crate) change: PendingChange,
    pub(crate) operation: Operation,
}

const BY_ID: &str = "SELECT body FROM held_changes WHERE id = $1";
const PENDING: &str = "SELECT body FROM held_changes
                       WHERE is_open = 1 AND expires_at > $1 ORDER BY expires_at";

impl Store {
    pub(crate) async fn pending_change(&self, id: &str) -> Result<Option<StoredChange>> {
        let query = sqlx::query_scalar::<_, String>(BY_ID).bind(id);
        query.fetch_optional(&self.readers).await?.map(|body| from_json(&body)).transpose()
    }

    pub(crate) async fn pending_changes(&self, now: Timestamp) -> Result<Vec<StoredChange>> {
        let query = sqlx::query_scalar(PENDING).bind(now.timestamp_micros());
        all_from_json(query.fetch_all(&self.readers).await?)
    }
}

impl LockedSettings {
    pub(crate) async fn pending_change(&mut self, id: &str) -> Result<Option<StoredChange>> {
        let query = sqlx::query_scalar::<_, String>(BY_ID).bind(id);
        query.fetch_optional(self.connection()).await?.map(|body| from_json(&body)).transpose()
    }

    pub(crate) async fn pending_changes(&mut self, now: Timestamp) -> Result<Vec<StoredChange>> {
        let query = sqlx::query_scalar(PENDING).bind(now.timestamp_micros());
        all_from_json(query.fetch_all(self.connection()).await?)
    }

    pub(crate) async fn notify(&mut self, notification: Notification) -> Result<()> {
        self.transaction.notify([notification]).await
    }

    pub(crate) async fn add_pending_change(&mut self, held: &StoredChange) -> Result<()> {
        let sql = "INSERT INTO held_changes (id, is_open, expires_at, body) VALUES ($1, 1, $2, $3)";
        let query = sqlx::query(sql).bind(&held.change.id).bind(held.change.due.timestamp_micros());
        query.bind(to_json(held)).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn close_pending_change(&mut self, held: &StoredChange) -> Result<()> {
        let query = sqlx::query("UPDATE held_changes SET is_open = 0, body = $1 WHERE id = $2");
        query.bind(to_json(held)).bind(&held.change.id).execute(self.connection()).await?;
        Ok(())
    }
}
