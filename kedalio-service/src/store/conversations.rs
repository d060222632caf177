//! SQL for the steps of runs' conversations.

use kedalio_api::conversation::{STEPS_MAX, Step};
use kedalio_core::RunId;

use super::query::execute_rows;
use super::{Store, to_json};
use crate::Result;

impl Store {
    /// Leaves out the numbers that are taken, and drops the steps that are now too far back.
    pub(crate) async fn add_steps(&self, of_runs: &[(RunId, Vec<Step>)]) -> Result<()> {
        let mut rows = Vec::new();
        for (run, steps) in of_runs {
            rows.extend(steps.iter().map(|step| {
                let headline = step.content.headline();
                [run.to_string().into(), step.number.into(), headline.into(), to_json(step).into()]
            }));
        }
        // Nothing depends on these rows, so they need not wait for the lock.
        let mut transaction = self.writer.begin().await?;
        let sql =
            "INSERT INTO steps (run, number, headline, body) VALUES {rows} ON CONFLICT DO NOTHING";
        execute_rows(&mut transaction, sql, rows).await?;
        for (run, steps) in of_runs {
            let last = steps.iter().map(|step| step.number).max().unwrap_or_default();
            if let Some(too_old) = last.checked_sub(STEPS_MAX) {
                let sql = "DELETE FROM steps WHERE run = $1 AND number <= $2";
                query!(sql, run.to_string(), too_old).run(&mut *transaction).await?;
            }
        }
        transaction.commit().await
    }

    pub(crate) async fn steps_after(
        &self,
        run: &RunId,
        after: u32,
        limit: u32,
    ) -> Result<Vec<Step>> {
        let sql = "SELECT body FROM steps WHERE run = $1 AND number > $2 ORDER BY number LIMIT $3";
        query!(sql, run.to_string(), after, limit).bodies(&self.readers).await
    }

    /// The last steps, or the last before a number, the oldest first.
    pub(crate) async fn steps_before(
        &self,
        run: &RunId,
        before: Option<u32>,
        limit: u32,
    ) -> Result<Vec<Step>> {
        let sql =
            "SELECT body FROM steps WHERE run = $1 AND number < $2 ORDER BY number DESC LIMIT $3";
        let before = before.map_or(i64::MAX, i64::from);
        let mut steps = query!(sql, run.to_string(), before, limit).bodies(&self.readers).await?;
        steps.reverse();
        Ok(steps)
    }

    pub(crate) async fn last_headline(&self, run: &RunId) -> Result<Option<String>> {
        let sql = "SELECT headline FROM steps WHERE run = $1 AND headline IS NOT NULL
                   ORDER BY number DESC LIMIT 1";
        Ok(query!(sql, run.to_string()).parsed(&self.readers).await?.pop())
    }
}
