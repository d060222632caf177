//! The audit trail of verdicts. It is written in batches, so an allowed call waits for no disk.
//!
//! A crash loses the last batch. Requests and their answers are events, and are never lost.

use std::sync::Arc;
use std::time::Duration;

use kedalio_api::AuditEntry;
use kedalio_core::{Call, Reason, ReasonKind, RefUpdate, Ruling, RunId, ToolCall};
use parking_lot::Mutex;

use crate::background::BackgroundJob;
use crate::clock::now;
use crate::metrics::Metrics;
use crate::store::{Store, StoredVerdict};
use crate::{Error, Result};

const FLUSH_EVERY: Duration = Duration::from_millis(50);
/// A call that finds this many unwritten verdicts writes them first, and fails if it cannot.
const UNWRITTEN_MAX: usize = 16_384;
/// How much of a command, path or reason is kept. It is in bytes, to bound the buffer's size.
const TEXT_BYTES_MAX: usize = 2_048;
const REASONS_MAX: usize = 8;

/// The part of a call that the audit trail records.
pub(crate) struct AuditedCall {
    id: String,
    tool: String,
    subject: Option<String>,
}

impl AuditedCall {
    /// Lends the input to a `Call` and puts it back, since a copy could be a whole file.
    pub(crate) fn of(call: &mut ToolCall) -> Self {
        let lent = Call { tool: call.tool.clone(), input: call.input.take() };
        let subject = lent.logged_subject().map(cut);
        call.input = lent.input;
        Self { id: cut(&call.id), tool: cut(&call.tool), subject }
    }

    pub(crate) fn of_push(updates: &[RefUpdate]) -> Self {
        let updates: Vec<_> = updates.iter().map(RefUpdate::to_string).collect();
        Self { id: "push".into(), tool: "git push".into(), subject: Some(cut(&updates.join(", "))) }
    }
}

fn cut(text: &str) -> String {
    text[..text.floor_char_boundary(TEXT_BYTES_MAX)].to_owned()
}

fn cut_reason(mut reason: Reason) -> Reason {
    reason.part = cut(&reason.part);
    if let Some(
        ReasonKind::NoRuleForFile { path, .. } | ReasonKind::NoRuleForUnknownFile { path, .. },
    ) = &mut reason.kind
    {
        *path = cut(path);
    }
    reason
}

part! {
    /// Buffers verdicts, and writes them in batches.
    pub(crate) struct AuditTrail {
        store: Arc<Store>,
        metrics: Arc<Metrics>;
        unwritten: Mutex<Vec<StoredVerdict>>,
        /// Locked through a write, so that a reader who flushes first sees every earlier verdict.
        /// A batch that fails stays here as it is, since it may have been written after all.
        writing: tokio::sync::Mutex<Vec<StoredVerdict>>,
    }
}

impl AuditTrail {
    /// Adds a ruling to the audit trail, and gives it back.
    pub(super) async fn record(
        self: &Arc<Self>,
        run: &RunId,
        call: AuditedCall,
        ruling: Ruling,
    ) -> Result<Ruling> {
        if self.unwritten.lock().len() >= UNWRITTEN_MAX {
            Box::pin(self.flush()).await?;
        }
        let AuditedCall { id: call_id, tool, subject } = call;
        let reasons = ruling.reasons.iter().take(REASONS_MAX).cloned().map(cut_reason).collect();
        let kept = Ruling { reasons, request: ruling.request.clone(), ..ruling };
        let entry = AuditEntry { at: now(), call_id, tool, subject, ruling: kept };
        let verdict = StoredVerdict::new(run, &entry);
        self.unwritten.lock().push(verdict);
        self.metrics.note_verdict(ruling.verdict);
        Ok(ruling)
    }

    pub(crate) async fn run_flusher(self: &Arc<Self>) {
        let job = BackgroundJob::new(&self.store, "audit trail");
        job.repeat(FLUSH_EVERY, || self.flush()).await;
    }

    /// Writes the buffered verdicts. Those that cannot be written stay buffered.
    pub(crate) async fn flush(self: &Arc<Self>) -> Result<()> {
        let audit = self.clone();
        // Its own task, so that a caller who hangs up does not take the batch along.
        let written = tokio::spawn(async move {
            let store = &audit.store;
            let mut batch = audit.writing.lock().await;
            if let Some(first) = batch.first()
                && !store.abort_on_outage(store.has_verdict(first)).await?
            {
                store.abort_on_outage(store.add_verdicts(&batch)).await?;
            }
            *batch = std::mem::take(&mut *audit.unwritten.lock());
            if !batch.is_empty() {
                store.abort_on_outage(store.add_verdicts(&batch)).await?;
            }
            *batch = Vec::new();
            Ok(())
        });
        written.await.map_err(|_| Error::Interrupted)?
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::Installation;

    async fn recorded(tool: &str, input: Value) -> AuditEntry {
        let setup = Installation::new().await;
        let (runs, lead) = (setup.service.runs(), setup.start_team().await);
        let call = ToolCall::new("1", Call { tool: tool.into(), input });
        runs.call(&setup.owner, &lead, call).await.unwrap();
        runs.verdicts(&setup.owner, &lead, None).await.unwrap().remove(0)
    }

    #[tokio::test]
    async fn a_call_is_recorded_with_the_input_that_its_tool_reads() {
        let input = json!({"command": "ls", "file_path": "/data/payroll.csv"});
        assert_eq!(recorded("Read", input).await.subject.unwrap(), "/data/payroll.csv");
    }

    #[tokio::test]
    async fn no_field_of_an_entry_has_more_than_2_kib_of_a_path() {
        let path = format!("/data/x/{}", "é".repeat(1_500));
        let entry = recorded("Bash", json!({"command": format!("echo > {path}")})).await;
        let entry = json!(entry).to_string();
        assert!(entry.contains(&format!(r#""path":"{}""#, &path[..2_048])), "{entry}");
        assert!(!entry.contains(&path[..2_050]), "{entry}");
    }
}
