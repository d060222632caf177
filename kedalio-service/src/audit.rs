//! The trail of verdicts. It is written in batches, so an allowed call waits for no disk, and a
//! crash loses its last moments. Requests and their answers are events, and are never lost.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use kedalio_api::AuditEntry;
use kedalio_core::{RefUpdate, Ruling, RunId, Timestamp, ToolCall};

use crate::store::StoredVerdict;
use crate::{Caller, Error, Result, Service, now};

const FLUSH_EVERY: Duration = Duration::from_millis(250);
/// A call that finds this many unwritten writes them first, and fails if it cannot.
const UNWRITTEN_MAX: usize = 16_384;
/// How much of a command, path or reason is kept.
const TEXT_BYTES_MAX: usize = 2_048;
const REASONS_MAX: usize = 8;
const PAGE_MAX: u32 = 1_000;

#[derive(Debug, Default)]
pub(crate) struct Audit {
    unwritten: Mutex<Vec<StoredVerdict>>,
    /// Held through a write, so that a reader who flushes first sees every earlier verdict.
    /// A batch that fails stays here as it is, since it may have been written after all.
    writing: tokio::sync::Mutex<Vec<StoredVerdict>>,
}

impl Audit {
    fn unwritten(&self) -> MutexGuard<'_, Vec<StoredVerdict>> {
        self.unwritten.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What the trail keeps of a call.
pub(crate) struct Verdicted {
    id: String,
    tool: String,
    subject: Option<String>,
}

impl Verdicted {
    pub(crate) fn of(call: &ToolCall) -> Self {
        let inputs = ["command", "file_path", "notebook_path", "path", "url"];
        let subject = inputs.iter().find_map(|input| call.input.get(input)?.as_str());
        Self { id: cut(&call.id), tool: cut(&call.tool), subject: subject.map(cut) }
    }

    pub(crate) fn of_push(updates: &[RefUpdate]) -> Self {
        let updates: Vec<_> = updates.iter().map(RefUpdate::to_string).collect();
        Self { id: "push".into(), tool: "git push".into(), subject: Some(cut(&updates.join(", "))) }
    }
}

fn cut(text: &str) -> String {
    text[..text.floor_char_boundary(TEXT_BYTES_MAX)].to_owned()
}

impl Service {
    /// A run's verdicts, oldest first: the first page, or the one that follows `after`.
    pub async fn verdicts(
        &self,
        caller: &Caller,
        run: &RunId,
        after: Option<Timestamp>,
    ) -> Result<Vec<AuditEntry>> {
        self.seeing(caller, run, |_, _| Ok(())).await?;
        self.flush_audit().await?;
        self.store().verdicts(run, after, PAGE_MAX).await
    }

    /// Puts a ruling on the trail, and gives it back.
    pub(crate) async fn audit(
        &self,
        run: &RunId,
        call: Verdicted,
        ruling: Ruling,
    ) -> Result<Ruling> {
        if self.0.audit.unwritten().len() >= UNWRITTEN_MAX {
            Box::pin(self.flush_audit()).await?;
        }
        let Verdicted { id: call_id, tool, subject } = call;
        let reasons = ruling.reasons.iter().take(REASONS_MAX);
        let reasons = reasons.map(|it| kedalio_core::Reason { part: cut(&it.part), ..it.clone() });
        let kept = Ruling { reasons: reasons.collect(), request: ruling.request.clone(), ..ruling };
        let entry = AuditEntry { at: now(), call_id, tool, subject, ruling: kept };
        let verdict = StoredVerdict::new(run, &entry);
        self.0.audit.unwritten().push(verdict);
        self.0.counts.note_verdict(ruling.verdict);
        Ok(ruling)
    }

    pub(crate) async fn keep_audit(&self) {
        let mut chore = self.chore("audit trail");
        loop {
            tokio::time::sleep(FLUSH_EVERY).await;
            chore.attempt(self.flush_audit()).await;
        }
    }

    /// Writes the verdicts that wait. Those that cannot be written go on waiting.
    pub(crate) async fn flush_audit(&self) -> Result<()> {
        let service = self.clone();
        // Its own task, so that a caller who hangs up does not take the batch along.
        let written = tokio::spawn(async move {
            let (audit, store) = (&service.0.audit, service.store());
            let mut batch = audit.writing.lock().await;
            if let Some(first) = batch.first()
                && !store.unless_cut_off(store.has_verdict(first)).await?
            {
                store.unless_cut_off(store.add_verdicts(&batch)).await?;
            }
            *batch = std::mem::take(&mut *audit.unwritten());
            if !batch.is_empty() {
                store.unless_cut_off(store.add_verdicts(&batch)).await?;
            }
            *batch = Vec::new();
            Ok(())
        });
        written.await.map_err(|_| Error::Interrupted)?
    }
}
