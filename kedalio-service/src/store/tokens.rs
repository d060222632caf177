//! SQL for the hashes of bearer tokens.

use kedalio_api::TokenView;
use kedalio_core::{RunId, TeamId, Timestamp};
use serde::{Deserialize, Serialize};

use super::query::Statement;
use super::{Store, advance, from_json, instant, to_json};
use crate::Result;
use crate::clock::now;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    Owner,
    Host(String),
    /// The cluster's host, for one team alone.
    Job {
        name: String,
        team: TeamId,
    },
    Run(RunId),
}

#[derive(Clone, Debug)]
pub(crate) struct StoredToken {
    pub(crate) role: Role,
    pub(crate) expires_at: Option<Timestamp>,
}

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
        query!(sql, hash, to_json(role), now(), expires_at, host).run(&self.writer).await
    }

    pub(crate) async fn add_api_token(&self, hash: &str, name: Option<&str>) -> Result<()> {
        let sql = "INSERT INTO tokens (hash, role, created_at, name) VALUES ($1, $2, $3, $4)";
        query!(sql, hash, to_json(&Role::Owner), now(), name).run(&self.writer).await
    }

    /// Each has its whole hash as its id.
    pub(crate) async fn api_tokens(&self) -> Result<Vec<TokenView>> {
        let sql = "SELECT hash, name, created_at FROM tokens
                   WHERE role = $1 AND expires_at IS NULL ORDER BY created_at";
        let rows: Vec<(String, Option<String>, i64)> =
            query!(sql, to_json(&Role::Owner)).rows(&self.readers).await?;
        let view = |(id, name, at)| Ok(TokenView { id, name, created_at: instant(at)? });
        rows.into_iter().map(view).collect()
    }

    pub(crate) async fn token(&self, hash: &str) -> Result<Option<StoredToken>> {
        let select = query!("SELECT role, expires_at FROM tokens WHERE hash = $1", hash);
        let row: Option<(String, Option<i64>)> = select.row(&self.readers).await?;
        let Some((role, expires_at)) = row else { return Ok(None) };
        let expires_at = expires_at.map(instant).transpose()?;
        Ok(Some(StoredToken { role: from_json(&role)?, expires_at }))
    }

    pub(crate) async fn remove_token(&self, hash: &str) -> Result<()> {
        self.revoke(query!("DELETE FROM tokens WHERE hash = $1", hash)).await
    }

    /// Removes a host's token, and those that it was given for runs.
    pub(crate) async fn remove_host_tokens(&self, name: &str) -> Result<()> {
        let role = to_json(&Role::Host(name.to_owned()));
        self.revoke(query!("DELETE FROM tokens WHERE role = $1 OR host = $2", role, name)).await
    }

    /// The counter makes every server read its cached tokens again.
    async fn revoke(&self, deletion: Statement) -> Result<()> {
        let mut transaction = self.begin().await?;
        if deletion.changes_rows(transaction.connection()).await? {
            advance(transaction.connection(), "tokens", 1).await?;
        }
        transaction.commit().await
    }
}
