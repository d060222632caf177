//! SQL for the audit trail of verdicts.

use kedalio_api::AuditEntry;
use kedalio_core::{RunId, Timestamp};

use super::query::execute_rows;
use super::{Store, to_json};
use crate::Result;

/// A row of the audit trail. As text it takes two allocations while it is buffered, not ten.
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
        let row = |verdict: &StoredVerdict| {
            [(&*verdict.run).into(), verdict.decided_at.into(), (&*verdict.body).into()]
        };
        let rows = batch.iter().map(row).collect();
        // Nothing depends on these rows, so they need not wait for the lock.
        let mut transaction = self.writer.begin().await?;
        let sql = "INSERT INTO verdicts (run, decided_at, body) VALUES {rows}";
        execute_rows(&mut transaction, sql, rows).await?;
        transaction.commit().await
    }

    pub(crate) async fn has_verdict(&self, verdict: &StoredVerdict) -> Result<bool> {
        let sql = "SELECT run FROM verdicts WHERE run = $1 AND decided_at = $2 AND body = $3";
        let select = query!(sql, &verdict.run, verdict.decided_at, &verdict.body);
        Ok(select.row::<()>(&self.readers).await?.is_some())
    }

    pub(crate) async fn verdicts(
        &self,
        run: &RunId,
        after: Option<Timestamp>,
        limit: u32,
    ) -> Result<Vec<AuditEntry>> {
        let sql = "SELECT body FROM verdicts WHERE run = $1 AND decided_at > $2
                   ORDER BY decided_at LIMIT $3";
        let after = after.map_or(i64::MIN, |at| at.timestamp_micros());
        query!(sql, run.to_string(), after, limit).bodies(&self.readers).await
    }

    pub(crate) async fn verdicts_before(
        &self,
        run: &RunId,
        before: Option<Timestamp>,
        limit: u32,
    ) -> Result<Vec<AuditEntry>> {
        let sql = "SELECT body FROM verdicts WHERE run = $1 AND decided_at < $2
                   ORDER BY decided_at DESC LIMIT $3";
        let before = before.map_or(i64::MAX, |at| at.timestamp_micros());
        query!(sql, run.to_string(), before, limit).bodies(&self.readers).await
    }
}
