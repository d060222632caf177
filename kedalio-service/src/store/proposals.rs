//! SQL for the work that chats propose.

use kedalio_api::connector::Proposal;

use super::{Store, Transaction, to_json};
use crate::Result;

impl Store {
    pub(crate) async fn proposal(&self, id: &str) -> Result<Option<Proposal>> {
        query!("SELECT body FROM proposals WHERE id = $1", id).body(&self.readers).await
    }

    /// The newest of those that wait, or of the others.
    pub(crate) async fn proposals(&self, is_open: bool, limit: usize) -> Result<Vec<Proposal>> {
        let sql = "SELECT body FROM proposals WHERE is_open = $1 ORDER BY created_at DESC LIMIT $2";
        query!(sql, is_open, limit as i64).bodies(&self.readers).await
    }
}

impl Transaction {
    /// False if its id is taken, or too many wait.
    pub(crate) async fn add_proposal(&mut self, proposal: &Proposal) -> Result<bool> {
        let sql = "INSERT INTO proposals (id, is_open, created_at, body) SELECT $1, 1, $2, $3
                   WHERE (SELECT COUNT(*) FROM proposals WHERE is_open = 1) < $4
                   ON CONFLICT DO NOTHING";
        let insert = query!(sql, &proposal.id, proposal.at, to_json(proposal));
        insert.bind(Proposal::PENDING_MAX as i64).changes_rows(self.connection()).await
    }

    /// False if it was answered already.
    pub(crate) async fn close_proposal(&mut self, proposal: &Proposal) -> Result<bool> {
        let sql = "UPDATE proposals SET is_open = 0, body = $1 WHERE id = $2 AND is_open = 1";
        query!(sql, to_json(proposal), &proposal.id).changes_rows(self.connection()).await
    }
}
