//! Whether a meter sends on requests that have the provider search the web.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A search takes its query off the machine, so it is for the run's rules to allow.
#[derive(Clone, Debug)]
pub(crate) struct SearchPermit(Arc<AtomicBool>);

impl SearchPermit {
    pub(super) fn granted() -> Self {
        Self(Arc::new(AtomicBool::new(true)))
    }

    pub(crate) fn set(&self, is_granted: bool) {
        self.0.store(is_granted, Ordering::SeqCst);
    }

    pub(super) fn is_granted(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}
