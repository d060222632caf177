//! The hashes of tokens.

use kedalio_core::Timestamp;
use kedalio_core::api::TokenView;

use super::{Store, from_json, to_json};
use crate::tokens::Role;
use crate::{Result, now};

impl Store {
    /// A run's token goes when that of the `host` which was given it does.
    pub(crate) async fn add_token(
        &self,
        hash: &str,
        role: &Role,
        expires_at: Option<Timestamp>,
        host: Option<&str>,
    ) -> Result<()> {
        let sql = "INSERT INTO tokens (hash, role, created_at, expires_at, host)
                   VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING";
        sqlx::query(sql)
            .bind(hash)
            .bind(to_json(role))
            .bind(now().timestamp_micros())
            .bind(expires_at.map(|it| it.timestamp_micros()))
            .bind(host)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub(crate) async fn add_api_token(
        &self,
        hash: &str,
        name: Option<&str>,
        now: Timestamp,
    ) -> Result<()> {
        let sql = "INSERT INTO tokens (hash, role, created_at, name) VALUES ($1, $2, $3, $4)";
        let query = sqlx::query(sql).bind(hash).bind(to_json(&Role::Owner));
        query.bind(now.timestamp_micros()).bind(name).execute(&self.writer).await?;
        Ok(())
    }

    /// Each has its whole hash as its id.
    pub(crate) async fn api_tokens(&self) -> Result<Vec<TokenView>> {
        let sql = "SELECT hash, name, created_at FROM tokens
                   WHERE role = $1 AND expires_at IS NULL ORDER BY created_at";
        let rows: Vec<(String, Option<String>, i64)> =
            sqlx::query_as(sql).bind(to_json(&Role::Owner)).fetch_all(&self.readers).await?;
        let view = |(id, name, micros)| {
            let created_at = Timestamp::from_timestamp_micros(micros).unwrap_or_default();
            TokenView { id, name, created_at }
        };
        Ok(rows.into_iter().map(view).collect())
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
