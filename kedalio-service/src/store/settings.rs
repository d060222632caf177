//! SQL for settings, which are JSON values stored by kind and name.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use super::driver::{Connection, Executor};
use super::{Setting, Store, StoredPreferences, Transaction, advance, from_json, to_json};
use crate::Result;

const PREFERENCES: &str = "owner";

/// The settings, while nobody else can change them. Dropping it undoes what was written.
///
/// It has the store's one lock, so nothing else may write through the store meanwhile.
pub(crate) struct LockedSettings {
    pub(super) transaction: Transaction,
    revision: i64,
    known_revision: Arc<AtomicI64>,
}

impl Store {
    pub(crate) async fn setting<T: Setting>(&self, name: &str) -> Result<Option<T>> {
        read(&self.readers, name).await
    }

    pub(crate) async fn settings<T: Setting>(&self) -> Result<Vec<(String, T)>> {
        read_all(&self.readers).await
    }

    pub(crate) async fn all_settings<T: Setting>(&self) -> Result<Vec<T>> {
        Ok(self.settings().await?.into_iter().map(|(_, setting)| setting).collect())
    }

    pub(crate) async fn lock_settings(&self) -> Result<LockedSettings> {
        let mut transaction = self.begin().await?;
        let revision = advance(transaction.connection(), "rules", 1).await?;
        Ok(LockedSettings { transaction, revision, known_revision: self.revision.clone() })
    }

    /// Reads and writes in one transaction, so that two changes at once lose neither.
    pub(crate) async fn change_setting<T: Setting>(
        &self,
        name: &str,
        change: impl FnOnce(Option<T>) -> Result<T>,
    ) -> Result<T> {
        let mut settings = self.lock_settings().await?;
        let setting = change(settings.get(name).await?)?;
        settings.put(name, &setting).await?;
        settings.commit().await?;
        Ok(setting)
    }

    pub(crate) async fn remove_setting<T: Setting>(&self, name: &str) -> Result<()> {
        let mut settings = self.lock_settings().await?;
        settings.remove::<T>(name).await?;
        settings.commit().await
    }

    pub(crate) async fn preferences(&self) -> Result<Option<StoredPreferences>> {
        self.setting(PREFERENCES).await
    }
}

impl LockedSettings {
    pub(crate) async fn get<T: Setting>(&mut self, name: &str) -> Result<Option<T>> {
        read(self.connection(), name).await
    }

    pub(crate) async fn all<T: Setting>(&mut self) -> Result<Vec<T>> {
        Ok(read_all(self.connection()).await?.into_iter().map(|(_, setting)| setting).collect())
    }

    pub(crate) async fn put<T: Setting>(&mut self, name: &str, setting: &T) -> Result<()> {
        write(self.connection(), name, setting).await
    }

    pub(crate) async fn remove<T: Setting>(&mut self, name: &str) -> Result<()> {
        let sql = "DELETE FROM settings WHERE kind = $1 AND name = $2";
        query!(sql, T::KIND, name).run(self.connection()).await
    }

    pub(crate) async fn commit(self) -> Result<()> {
        self.transaction.commit().await?;
        self.known_revision.fetch_max(self.revision, Ordering::Relaxed);
        Ok(())
    }

    pub(super) fn connection(&mut self) -> &mut Connection {
        self.transaction.connection()
    }
}

async fn read_all<T: Setting>(executor: impl Executor) -> Result<Vec<(String, T)>> {
    let sql = "SELECT name, body FROM settings WHERE kind = $1 ORDER BY name";
    let rows: Vec<(String, String)> = query!(sql, T::KIND).rows(executor).await?;
    rows.into_iter().map(|(name, body)| Ok((name, from_json(&body)?))).collect()
}

async fn read<T: Setting>(executor: impl Executor, name: &str) -> Result<Option<T>> {
    let sql = "SELECT body FROM settings WHERE kind = $1 AND name = $2";
    query!(sql, T::KIND, name).body(executor).await
}

async fn write<T: Setting>(executor: impl Executor, name: &str, setting: &T) -> Result<()> {
    let sql = "INSERT INTO settings (kind, name, body) VALUES ($1, $2, $3)
               ON CONFLICT (kind, name) DO UPDATE SET body = excluded.body";
    query!(sql, T::KIND, name, to_json(setting)).run(executor).await
}

impl Transaction {
    pub(crate) async fn setting<T: Setting>(&mut self, name: &str) -> Result<Option<T>> {
        read(self.connection(), name).await
    }

    /// For a setting that governs no team, since it does not raise the revision of the rules.
    pub(crate) async fn put_setting<T: Setting>(&mut self, name: &str, value: &T) -> Result<()> {
        write(self.connection(), name, value).await
    }

    pub(crate) async fn preferences(&mut self) -> Result<Option<StoredPreferences>> {
        read(self.connection(), PREFERENCES).await
    }

    pub(crate) async fn save_preferences(&mut self, stored: &StoredPreferences) -> Result<()> {
        write(self.connection(), PREFERENCES, stored).await
    }
}
