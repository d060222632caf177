//! Held changes. They are written only under the lock of the settings that they would change.

use kedalio_api::notifications::Notification;
use kedalio_core::Timestamp;

use super::journal::record;
use super::{LockedSettings, Store, all_from_json, from_json, to_json};
use crate::Result;
use crate::held::Held;

const BY_ID: &str = "SELECT body FROM held_changes WHERE id = $1";
const PENDING: &str = "SELECT body FROM held_changes
                       WHERE is_open = 1 AND expires_at > $1 ORDER BY expires_at";

impl Store {
    pub(crate) async fn held(&self, id: &str) -> Result<Option<Held>> {
        let query = sqlx::query_scalar::<_, String>(BY_ID).bind(id);
        query.fetch_optional(&self.readers).await?.map(|body| from_json(&body)).transpose()
    }

    pub(crate) async fn pending_held(&self, now: Timestamp) -> Result<Vec<Held>> {
        let query = sqlx::query_scalar(PENDING).bind(now.timestamp_micros());
        all_from_json(query.fetch_all(&self.readers).await?)
    }
}

impl LockedSettings {
    pub(crate) async fn held(&mut self, id: &str) -> Result<Option<Held>> {
        let query = sqlx::query_scalar::<_, String>(BY_ID).bind(id);
        query.fetch_optional(self.connection()).await?.map(|body| from_json(&body)).transpose()
    }

    pub(crate) async fn pending_held(&mut self, now: Timestamp) -> Result<Vec<Held>> {
        let query = sqlx::query_scalar(PENDING).bind(now.timestamp_micros());
        all_from_json(query.fetch_all(self.connection()).await?)
    }

    pub(crate) async fn tell(&mut self, notice: Notification) -> Result<()> {
        record(self.connection(), [notice]).await
    }

    pub(crate) async fn add_held(&mut self, held: &Held) -> Result<()> {
        let sql = "INSERT INTO held_changes (id, is_open, expires_at, body) VALUES ($1, 1, $2, $3)";
        let query = sqlx::query(sql).bind(&held.change.id).bind(held.change.due.timestamp_micros());
        query.bind(to_json(held)).execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn close_held(&mut self, held: &Held) -> Result<()> {
        let query = sqlx::query("UPDATE held_changes SET is_open = 0, body = $1 WHERE id = $2");
        query.bind(to_json(held)).bind(&held.change.id).execute(self.connection()).await?;
        Ok(())
    }
}
