//! SQL for the hashes of sign-in codes and sessions. Adding one prunes those that have expired.

use kedalio_core::Timestamp;

use super::{LockedSettings, Store};
use crate::Result;
use crate::clock::now;

impl Store {
    pub(crate) async fn add_sign_in_code(&self, hash: &str, expires_at: Timestamp) -> Result<()> {
        query!("DELETE FROM sign_in_codes WHERE expires_at <= $1", now()).run(&self.writer).await?;
        let sql = "INSERT INTO sign_in_codes (hash, expires_at) VALUES ($1, $2)";
        query!(sql, hash, expires_at).run(&self.writer).await
    }

    /// True for only one of those who try.
    pub(crate) async fn take_sign_in_code(&self, hash: &str, now: Timestamp) -> Result<bool> {
        let sql = "DELETE FROM sign_in_codes WHERE hash = $1 AND expires_at > $2";
        query!(sql, hash, now).changes_rows(&self.writer).await
    }

    pub(crate) async fn add_session(
        &self,
        hash: &str,
        passkey: Option<&str>,
        expires_at: Timestamp,
    ) -> Result<()> {
        query!("DELETE FROM sessions WHERE expires_at <= $1", now()).run(&self.writer).await?;
        let sql = "INSERT INTO sessions (hash, passkey, expires_at) VALUES ($1, $2, $3)";
        query!(sql, hash, passkey, expires_at).run(&self.writer).await
    }

    pub(crate) async fn has_session(&self, hash: &str, now: Timestamp) -> Result<bool> {
        let sql = "SELECT hash FROM sessions WHERE hash = $1 AND expires_at > $2";
        Ok(query!(sql, hash, now).row::<()>(&self.readers).await?.is_some())
    }

    pub(crate) async fn remove_session(&self, hash: &str) -> Result<()> {
        query!("DELETE FROM sessions WHERE hash = $1", hash).run(&self.writer).await
    }
}

impl LockedSettings {
    pub(crate) async fn remove_sessions(&mut self) -> Result<()> {
        query!("DELETE FROM sign_in_codes").run(self.connection()).await?;
        query!("DELETE FROM sessions").run(self.connection()).await
    }

    pub(crate) async fn remove_sessions_of(&mut self, passkey: &str, except: &str) -> Result<()> {
        let sql = "DELETE FROM sessions WHERE passkey = $1 AND hash <> $2";
        query!(sql, passkey, except).run(self.connection()).await
    }
}
