//! SQL for the files from which engines resume their conversations.

use kedalio_api::TranscriptPart;
use kedalio_core::RunId;

use super::{Store, to_json};
use crate::{InvalidInput, Result};

impl Store {
    pub(crate) async fn put_transcript_part(
        &self,
        run: &RunId,
        part: &TranscriptPart,
    ) -> Result<()> {
        let (run, TranscriptPart { file, number, .. }) = (run.to_string(), part);
        // Only the run's host writes these rows, so they need not wait for the lock.
        let mut transaction = self.writer.begin().await?;
        let sql = "INSERT INTO transcripts (run, file, number, body) VALUES ($1, $2, $3, $4)
                   ON CONFLICT (run, file, number) DO UPDATE SET body = excluded.body";
        query!(sql, &run, file, *number, to_json(part)).run(&mut *transaction).await?;
        if part.is_last {
            let sql = "DELETE FROM transcripts WHERE run = $1 AND file = $2 AND number > $3";
            query!(sql, &run, file, *number).run(&mut *transaction).await?;
        }
        let count = query!("SELECT COUNT(*) FROM transcripts WHERE run = $1", &run);
        if count.number(&mut *transaction).await? > TranscriptPart::KEPT_MAX.into() {
            return Err(InvalidInput::TranscriptTooLong { max: TranscriptPart::KEPT_MAX }.into());
        }
        transaction.commit().await
    }

    pub(crate) async fn transcript_parts(
        &self,
        run: &RunId,
        skip: u32,
    ) -> Result<Vec<TranscriptPart>> {
        let sql = "SELECT body FROM transcripts WHERE run = $1 ORDER BY file, number
                   LIMIT $2 OFFSET $3";
        query!(sql, run.to_string(), TranscriptPart::PAGE_MAX, skip).bodies(&self.readers).await
    }
}
