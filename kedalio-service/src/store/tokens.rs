//! The hashes of tokens.

use kedalio_core::Timestamp;

use super::{Store, from_json, to_json};
use crate::tokens::Role;
use crate::{Result, now};

impl Store {
    pub(crate) async fn add_token(
        &self,
        hash: &str,
        role: &Role,
        expires_at: Option<Timestamp>,
    ) -> Result<()> {
        let sql = "INSERT INTO tokens (hash, role, created_at, expires_at) VALUES ($1, $2, $3, $4)
                   ON CONFLICT DO NOTHING";
        sqlx::query(sql)
            .bind(hash)
            .bind(to_json(role))
            .bind(now().timestamp_micros())
            .bind(expires_at.map(|it| it.timestamp_micros()))
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub(crate) async fn token_role(&self, hash: &str) -> Result<Option<Role>> {
        let sql =
            "SELECT role FROM tokens WHERE hash = $1 AND (expires_at IS NULL OR expires_at > $2)";
        let query = sqlx::query_scalar::<_, String>(sql).bind(hash).bind(now().timestamp_micros());
        query.fetch_optional(&self.readers).await?.map(|role| from_json(&role)).transpose()
    }

    pub(crate) async fn remove_token(&self, hash: &str) -> Result<()> {
        sqlx::query("DELETE FROM tokens WHERE hash = $1").bind(hash).execute(&self.writer).await?;
        Ok(())
    }

    pub(crate) async fn remove_tokens_of(&self, role: &Role) -> Result<()> {
        let query = sqlx::query("DELETE FROM tokens WHERE role = $1").bind(to_json(role));
        query.execute(&self.writer).await?;
        Ok(())
    }
}
