//! Lets a team's keeper take what has ended out of it, so that its size follows its live work.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ledger::LedgerEntry;
use super::{Request, RequestState, Team};
use crate::{RunId, Timestamp};

/// A cost that is booked for good, out of its team.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArchivedEntry {
    /// The run that spent it.
    pub run: RunId,
    /// The id that it was booked under.
    pub id: String,
    entry: LedgerEntry,
}

impl Team {
    /// Takes out the settled entries of its ledgers, and drops the input of the requests that ended
    /// `before` and can decide nothing more. The sums stay.
    ///
    /// The caller must keep both. From then on it must [`recall`](Team::recall) the entry of an id,
    /// if there is one, before any hold or spend under that id.
    pub fn archive(&mut self, before: Timestamp) -> Vec<ArchivedEntry> {
        for request in &mut self.requests {
            let has_ended = request.resolution.as_ref().is_some_and(|end| end.at < before);
            let granted = || self.tree[&request.run].memory.granted.values();
            if has_ended && request.is_plain_call() && granted().all(|id| *id != request.id) {
                request.call.input = Value::Null;
                request.context.links.clear();
                request.context.files.clear();
            }
        }
        let mut archived = Vec::new();
        for run in self.tree.runs_mut() {
            let entries = run.ledger.take_settled().into_iter();
            archived.extend(entries.map(|(id, entry)| ArchivedEntry {
                run: run.id.clone(),
                id,
                entry,
            }));
        }
        archived
    }

    /// Whether an entry of `run` under `id` could be among those that were archived.
    pub fn may_have_archived(&self, run: &RunId, id: &str) -> bool {
        self.tree.get(run).is_ok_and(|run| run.ledger.has_archived() && !run.ledger.has(id))
    }

    /// Puts an archived entry back, so that a repeat of its id gets its first answer.
    pub fn recall(&mut self, ArchivedEntry { run, id, entry }: ArchivedEntry) {
        if self.may_have_archived(&run, &id) {
            self.tree[&run].ledger.put_back(id, entry);
        }
    }
}

impl Request {
    /// Whether [`Team::archive`] has dropped its input.
    pub fn is_archived(&self) -> bool {
        self.call.input.is_null()
    }

    /// Later pushes, connections and repeats of a deferred call are judged by the other kinds.
    fn is_plain_call(&self) -> bool {
        !self.is_archived()
            && self.pushes.is_empty()
            && self.findings.is_empty()
            && self.host.is_none()
            && self.question.is_none()
            && !self.holds_back_work()
            && !(self.deferred && self.state == RequestState::Allowed)
    }
}
