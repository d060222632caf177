//! SQL for how far each assignment has read its mailbox or calendar.

use kedalio_core::Timestamp;
use kedalio_core::assignment::AssignmentId;
use serde::{Deserialize, Serialize};

use super::{Store, Transaction, from_json, to_json};
use crate::Result;
use crate::clock::now;
use crate::random::random_hex;

pub(crate) struct Reader {
    edition: String,
    pub(crate) progress: ReaderProgress,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ReaderProgress {
    pub(crate) position: Position,
    pub(crate) read_at: Timestamp,
    pub(crate) failing_since: Option<Timestamp>,
    pub(crate) is_notified: bool,
    pub(crate) problem: Option<String>,
    pub(crate) notices: Vec<String>,
}

/// Everything before it has fired.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Position {
    Mail(kedalio_mail::Cursor),
    /// Nothing that was due before it `began` fires. `next` is only shown.
    Calendar {
        began: Timestamp,
        through: Timestamp,
        next: Option<Timestamp>,
    },
}

impl ReaderProgress {
    pub(crate) fn new(position: Position) -> Self {
        let (problem, notices) = (None, Vec::new());
        Self { position, read_at: now(), failing_since: None, is_notified: false, problem, notices }
    }
}

impl Transaction {
    pub(crate) async fn add_reader(
        &mut self,
        id: &AssignmentId,
        progress: &ReaderProgress,
    ) -> Result<()> {
        let sql =
            "INSERT INTO readers (assignment, edition, due_at, progress) VALUES ($1, $2, 0, $3)";
        query!(sql, id, random_hex::<8>(), to_json(progress)).run(self.connection()).await
    }

    /// Keeps a reader through an edit, and makes it due.
    pub(crate) async fn renew_reader(
        &mut self,
        id: &AssignmentId,
        adjust: impl FnOnce(&mut Position),
    ) -> Result<()> {
        let select = query!("SELECT progress FROM readers WHERE assignment = $1", id);
        let Some(mut progress) = select.body::<ReaderProgress>(self.connection()).await? else {
            return Ok(());
        };
        adjust(&mut progress.position);
        let sql =
            "UPDATE readers SET edition = $1, due_at = 0, progress = $2 WHERE assignment = $3";
        query!(sql, random_hex::<8>(), to_json(&progress), id).run(self.connection()).await
    }
}

impl Store {
    pub(crate) async fn reader(&self, id: &AssignmentId) -> Result<Option<Reader>> {
        let sql = "SELECT edition, progress FROM readers WHERE assignment = $1";
        let row: Option<(String, String)> = query!(sql, id).row(&self.readers).await?;
        row.map(|(edition, progress)| Ok(Reader { edition, progress: from_json(&progress)? }))
            .transpose()
    }

    pub(crate) async fn readers_due(&self, limit: usize) -> Result<Vec<AssignmentId>> {
        let sql = "SELECT assignment FROM readers WHERE due_at <= $1 ORDER BY due_at LIMIT $2";
        query!(sql, now(), limit as i64).parsed(&self.readers).await
    }

    /// Takes a reader's turn, and leaves others the one at `next`. False if another server has it.
    pub(crate) async fn take_reader(&self, id: &AssignmentId, next: Timestamp) -> Result<bool> {
        let sql = "UPDATE readers SET due_at = $1 WHERE assignment = $2 AND due_at <= $3";
        query!(sql, next, id, now()).changes_rows(&self.writer).await
    }

    pub(crate) async fn save_reader(
        &self,
        id: &AssignmentId,
        reader: &Reader,
        next: Timestamp,
    ) -> Result<()> {
        let sql =
            "UPDATE readers SET progress = $1, due_at = $2 WHERE assignment = $3 AND edition = $4";
        query!(sql, to_json(&reader.progress), next, id, &reader.edition).run(&self.writer).await
    }

    pub(crate) async fn make_readers_due(&self) -> Result<()> {
        query!("UPDATE readers SET due_at = 0").run(&self.writer).await
    }
}
