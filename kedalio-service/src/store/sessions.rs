//! The hashes of sign-in codes and of sessions. Adding one clears away those that have lapsed.

use kedalio_core::Timestamp;

use super::Store;
use super::settings::LockedSettings;
use crate::clock::now;
use crate::error::Result;

impl Store {
    pub(crate) async fn add_sign_in_code(&self, hash: &str, expires_at: Timestamp) -> Result<()> {
        let lapsed = sqlx::query("DELETE FROM sign_in_codes WHERE expires_at <= $1");
        lapsed.bind(now().timestamp_micros()).execute(&self.writer).await?;
        let query = sqlx::query("INSERT INTO sign_in_codes (hash, expires_at) VALUES ($1, $2)");
        query.bind(hash).bind(expires_at.timestamp_micros()).execute(&self.writer).await?;
        Ok(())
    }

    /// True for only one of those who try.
    pub(crate) async fn take_sign_in_code(&self, hash: &str, now: Timestamp) -> Result<bool> {
        let query = sqlx::query("DELETE FROM sign_in_codes WHERE hash = $1 AND expires_at > $2");
        let taken = query.bind(hash).bind(now.timestamp_micros()).execute(&self.writer).await?;
        Ok(taken.rows_affected() == 1)
    }

    pub(crate) async fn add_session(
        &self,
        hash: &str,
        passkey: Option<&str>,
        expires_at: Timestamp,
    ) -> Result<()> {
        let lapsed = sqlx::query("DELETE FROM sessions WHERE expires_at <= $1");
        lapsed.bind(now().timestamp_micros()).execute(&self.writer).await?;
        let sql = "INSERT INTO sessions (hash, passkey, expires_at) VALUES ($1, $2, $3)";
        let query = sqlx::query(sql).bind(hash).bind(passkey).bind(expires_at.timestamp_micros());
        query.execute(&self.writer).await?;
        Ok(())
    }

    pub(crate) async fn has_session(&self, hash: &str, now: Timestamp) -> Result<bool> {
        let sql = "SELECT hash FROM sessions WHERE hash = $1 AND expires_at > $2";
        let query = sqlx::query(sql).bind(hash).bind(now.timestamp_micros());
        Ok(query.fetch_optional(&self.readers).await?.is_some())
    }

    pub(crate) async fn remove_session(&self, hash: &str) -> Result<()> {
        let query = sqlx::query("DELETE FROM sessions WHERE hash = $1").bind(hash);
        query.execute(&self.writer).await?;
        Ok(())
    }
}

impl LockedSettings {
    pub(crate) async fn remove_sessions(&mut self) -> Result<()> {
        sqlx::query("DELETE FROM sign_in_codes").execute(self.connection()).await?;
        sqlx::query("DELETE FROM sessions").execute(self.connection()).await?;
        Ok(())
    }

    pub(crate) async fn remove_sessions_of(&mut self, passkey: &str, except: &str) -> Result<()> {
        let query = sqlx::query("DELETE FROM sessions WHERE passkey = $1 AND hash <> $2");
        query.bind(passkey).bind(except).execute(self.connection()).await?;
        Ok(())
    }
}
