//! SQL for pending changes. They are written only under the lock on the settings.

use kedalio_api::notifications::Notification;
use kedalio_api::pending_changes::PendingChange;
use kedalio_api::spend::CapsChange;
use kedalio_api::{HostChange, Merge, NewHost, ProjectChange, RuleEdit};
use kedalio_core::{Restrictions, Timestamp};
use serde::{Deserialize, Serialize};

use super::{LockedSettings, SavedAccount, SavedPasskey, SavedRegistry, Store, to_json};
use crate::Result;
use crate::vault::Sealed;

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
    SaveSecret {
        project: String,
        name: String,
        value: Sealed,
    },
    SaveRegistry {
        project: String,
        saved: SavedRegistry,
    },
    ChangeCaps(CapsChange),
    AddHost(NewHost),
    ChangeHost {
        name: String,
        change: HostChange,
    },
    AddPasskey(Box<SavedPasskey>),
    RemovePasskey {
        id: String,
    },
    /// Replaces the operation of a closed change, so that no sealed key stays stored.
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
        query!(BY_ID, id).body(&self.readers).await
    }

    pub(crate) async fn pending_changes(&self, now: Timestamp) -> Result<Vec<StoredChange>> {
        query!(PENDING, now).bodies(&self.readers).await
    }
}

impl LockedSettings {
    pub(crate) async fn pending_change(&mut self, id: &str) -> Result<Option<StoredChange>> {
        query!(BY_ID, id).body(self.connection()).await
    }

    pub(crate) async fn pending_changes(&mut self, now: Timestamp) -> Result<Vec<StoredChange>> {
        query!(PENDING, now).bodies(self.connection()).await
    }

    pub(crate) async fn notify(&mut self, notification: Notification) -> Result<()> {
        self.transaction.notify([notification]).await
    }

    pub(crate) async fn add_pending_change(&mut self, stored: &StoredChange) -> Result<()> {
        let sql = "INSERT INTO held_changes (id, is_open, expires_at, body) VALUES ($1, 1, $2, $3)";
        let insert = query!(sql, &stored.change.id, stored.change.due, to_json(stored));
        insert.run(self.connection()).await
    }

    pub(crate) async fn close_pending_change(&mut self, stored: &StoredChange) -> Result<()> {
        let sql = "UPDATE held_changes SET is_open = 0, body = $1 WHERE id = $2";
        query!(sql, to_json(stored), &stored.change.id).run(self.connection()).await
    }
}
