//! The audit trail.

use kedalio_api::AuditEntry;
use kedalio_core::{RunId, Timestamp};

use super::{Store, all_from_json, rows, to_json};
use crate::error::Result;

/// A row of the trail. As text it is two allocations to keep until its batch is written, not ten.
#[derive(Debug)]
pub(crate) struct StoredVerdict {
    run: String,
    decided_at: i64,
    body: String,
}

impl StoredVerdict {
    pub(crate) fn new(run: &RunId, entry: &AuditEntry) -> Self {
        Self { run: run.to_string(), decided_at: entry.at.timestamp_micros(), body: to_json(entry) }
    }
}

impl Store {
    pub(crate) async fn add_verdicts(&self, batch: &[StoredVerdict]) -> Result<()> {
        let row =
            |it: &StoredVerdict| [(&*it.run).into(), it.decided_at.into(), (&*it.body).into()];
        let rows = batch.iter().map(row).collect();
        // Nothing depends on these rows, so they need not wait for the lock.
        let mut transaction = self.writer.begin().await?;
        let sql = "INSERT INTO verdicts (run, decided_at, body) VALUES {rows}";
        rows::execute(&mut transaction, sql, rows).await?;
        Ok(transaction.commit().await?)
    }

    pub(crate) async fn has_verdict(&self, verdict: &StoredVerdict) -> Result<bool> {
        let sql = "SELECT run FROM verdicts WHERE run = $1 AND decided_at = $2 AND body = $3";
        let query = sqlx::query(sql).bind(&verdict.run).bind(verdict.decided_at);
        Ok(query.bind(&verdict.body).fetch_optional(&self.readers).await?.is_some())
    }

    pub(crate) async fn verdicts(
        &self,
        run: &RunId,
        after: Option<Timestamp>,
        limit: u32,
    ) -> Result<Vec<AuditEntry>> {
        let sql = "SELECT body FROM verdicts WHERE run = $1 AND decided_at > $2
                   ORDER BY decided_at LIMIT $3";
        let after = after.map_or(i64::MIN, |it| it.timestamp_micros());
        let query =
            sqlx::query_scalar(sql).bind(run.to_string()).bind(after).bind(i64::from(limit));
        all_from_json(query.fetch_all(&self.readers).await?)
    }

    pub(crate) async fn verdicts_before(
        &self,
        run: &RunId,
        before: Option<Timestamp>,
        limit: u32,
    ) -> Result<Vec<AuditEntry>> {
        let sql = "SELECT body FROM verdicts WHERE run = $1 AND decided_at < $2
                   ORDER BY decided_at DESC LIMIT $3";
        let before = before.map_or(i64::MAX, |it| it.timestamp_micros());
        let query =
            sqlx::query_scalar(sql).bind(run.to_string()).bind(before).bind(i64::from(limit));
        all_from_json(query.fetch_all(&self.readers).await?)
    }
}
