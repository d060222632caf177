//! What the host itself has to tell an agent, such as why a connection was refused.

use std::sync::Arc;

use parking_lot::Mutex;

/// A program that fails in a loop must not fill the agent's context.
const UNREAD_MAX: usize = 10;

/// Notices that the agent reads at its next step. They do not wake it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notices(Arc<Mutex<Vec<String>>>);

impl Notices {
    pub(crate) fn add(&self, notice: String) {
        let mut unread = self.0.lock();
        if unread.len() < UNREAD_MAX && !unread.contains(&notice) {
            unread.push(notice);
        }
    }

    /// The unread notices as one text, if there are any.
    pub(crate) fn take(&self) -> Option<String> {
        let unread = std::mem::take(&mut *self.0.lock());
        (!unread.is_empty()).then(|| format!("From your host:\n- {}", unread.join("\n- ")))
    }
}
