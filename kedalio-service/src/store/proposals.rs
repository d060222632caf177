//! Proposals. One is closed in the transaction that starts its team, so it starts one at most.

use kedalio_api::connector::Proposal;

use super::transaction::Transaction;
use super::{Store, all_from_json, from_json, to_json};
use crate::error::Result;

impl Store {
    pub(crate) async fn proposal(&self, id: &str) -> Result<Option<Proposal>> {
        let query = sqlx::query_scalar::<_, String>("SELECT body FROM proposals WHERE id = $1");
        query.bind(id).fetch_optional(&self.readers).await?.map(|it| from_json(&it)).transpose()
    }

    /// The newest of those that wait, or of the others.
    pub(crate) async fn proposals(&self, is_open: bool, limit: usize) -> Result<Vec<Proposal>> {
        let sql = "SELECT body FROM proposals WHERE is_open = $1 ORDER BY created_at DESC LIMIT $2";
        let query = sqlx::query_scalar(sql).bind(i64::from(is_open)).bind(limit as i64);
        all_from_json(query.fetch_all(&self.readers).await?)
    }
}

impl Transaction {
    /// False if its id is taken, or too many wait.
    pub(crate) async fn add_proposal(&mut self, proposal: &Proposal) -> Result<bool> {
        let sql = "INSERT INTO proposals (id, is_open, created_at, body) SELECT $1, 1, $2, $3
                   WHERE (SELECT COUNT(*) FROM proposals WHERE is_open = 1) < $4
                   ON CONFLICT DO NOTHING";
        Ok(sqlx::query(sql)
            .bind(&proposal.id)
            .bind(proposal.at.timestamp_micros())
            .bind(to_json(proposal))
            .bind(Proposal::PENDING_MAX as i64)
            .execute(self.connection())
            .await?
            .rows_affected()
            > 0)
    }

    /// False if it was answered already.
    pub(crate) async fn close_proposal(&mut self, proposal: &Proposal) -> Result<bool> {
        let sql = "UPDATE proposals SET is_open = 0, body = $1 WHERE id = $2 AND is_open = 1";
        Ok(sqlx::query(sql)
            .bind(to_json(proposal))
            .bind(&proposal.id)
            .execute(self.connection())
            .await?
            .rows_affected()
            > 0)
    }
}
