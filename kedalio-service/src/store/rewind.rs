//! SQL for taking back what a clock that was ahead has planned.

use kedalio_core::assignment::{AssignmentId, Firing};

use super::Transaction;
use crate::Result;

impl Transaction {
    /// Removes the reports of days that have not come, with the news of them and of missed firings,
    /// and makes all that waits for a later time due.
    pub(crate) async fn rewind_plans(&mut self) -> Result<()> {
        for sql in [
            "DELETE FROM reports WHERE until > $1",
            r#"DELETE FROM journal WHERE written_at > $1 AND team IS NULL
               AND (body LIKE '%"type":"unstarted"%' OR body LIKE '%"type":"report"%')"#,
            "UPDATE journal SET written_at = $1 WHERE written_at > $1",
            "DELETE FROM matters WHERE quiet_until > $1",
            "UPDATE channels SET due_at = 0 WHERE due_at > $1",
            "UPDATE watches SET due_at = 0, taken_until = 0 WHERE due_at > $1",
            "UPDATE readers SET due_at = 0 WHERE due_at > $1",
            "UPDATE teams SET watch_at = 0 WHERE watch_at > $1",
        ] {
            query!(sql, self.now).run(self.connection()).await?;
        }
        let sql =
            "DELETE FROM outbox WHERE NOT EXISTS (SELECT 1 FROM journal WHERE number = entry)";
        query!(sql).run(self.connection()).await
    }

    /// Removes those of an assignment's firings from after now that are `premature`. Gives the newest
    /// that is left.
    pub(crate) async fn remove_firings(
        &mut self,
        id: &AssignmentId,
        is_premature: impl Fn(&Firing) -> bool,
    ) -> Result<Option<Firing>> {
        let sql = "SELECT body FROM firings WHERE assignment = $1 AND changed_at > $2";
        let later: Vec<Firing> = query!(sql, id, self.now).bodies(self.connection()).await?;
        for firing in later.iter().filter(|firing| is_premature(firing)) {
            let sql = "DELETE FROM firings WHERE assignment = $1 AND number = $2";
            query!(sql, id, firing.number as i64).run(self.connection()).await?;
        }
        let sql = "SELECT body FROM firings WHERE assignment = $1 ORDER BY number DESC LIMIT 1";
        query!(sql, id).body(self.connection()).await
    }
}
