//! What stands above teams: projects, the owner's rules and hosts' reports.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::AnyExecutor;

use super::{Store, advance, from_json, to_json};
use crate::Result;

/// A kind of value that is kept by name.
pub(crate) trait Setting: Serialize + DeserializeOwned {
    const KIND: &str;
}

impl Store {
    pub(crate) async fn setting<T: Setting>(&self, name: &str) -> Result<Option<T>> {
        read(&self.readers, name).await
    }

    pub(crate) async fn settings<T: Setting>(&self) -> Result<Vec<(String, T)>> {
        let sql = "SELECT name, body FROM settings WHERE kind = $1 ORDER BY name";
        let rows: Vec<(String, String)> =
            sqlx::query_as(sql).bind(T::KIND).fetch_all(&self.readers).await?;
        rows.into_iter().map(|(name, body)| Ok((name, from_json(&body)?))).collect()
    }

    /// Reads and writes in one transaction, so that two changes at once lose neither.
    pub(crate) async fn change_setting<T: Setting>(
        &self,
        name: &str,
        change: impl FnOnce(Option<T>) -> Result<T>,
    ) -> Result<T> {
        let mut transaction = self.writer.begin().await?;
        advance(&mut transaction, "rules", 1).await?;
        let setting = change(read(&mut *transaction, name).await?)?;
        let sql = "INSERT INTO settings (kind, name, body) VALUES ($1, $2, $3)
                   ON CONFLICT (kind, name) DO UPDATE SET body = excluded.body";
        let query = sqlx::query(sql).bind(T::KIND).bind(name).bind(to_json(&setting));
        query.execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(setting)
    }

    pub(crate) async fn remove_setting<T: Setting>(&self, name: &str) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        advance(&mut transaction, "rules", 1).await?;
        let sql = "DELETE FROM settings WHERE kind = $1 AND name = $2";
        sqlx::query(sql).bind(T::KIND).bind(name).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }
}

async fn read<T: Setting>(executor: impl AnyExecutor<'_>, name: &str) -> Result<Option<T>> {
    let sql = "SELECT body FROM settings WHERE kind = $1 AND name = $2";
    let query = sqlx::query_scalar::<_, String>(sql).bind(T::KIND).bind(name);
    query.fetch_optional(executor).await?.map(|body| from_json(&body)).transpose()
}
