//! Aborting database work after an outage.
//!
//! When the database's machine vanishes, a connection to it can wait for ever. Only the poll of the
//! change counters has a timeout. When that fails, all waiting work is aborted, and no older
//! connection is used again.

use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::Store;
use crate::{DatabaseError, Result};

/// When the latest outage began.
#[derive(Clone, Debug, Default)]
pub(super) struct Outages(watch::Sender<Option<Instant>>);

impl Outages {
    pub(super) fn note(&self) {
        self.0.send_replace(Some(Instant::now()));
    }

    /// Fails for a connection from before an outage, so that the pool drops it without waiting.
    pub(super) fn check_age(&self, age: Duration) -> sqlx::Result<bool> {
        if self.0.borrow().is_some_and(|began| began.elapsed() < age) {
            Err(sqlx::Error::PoolClosed)
        } else {
            Ok(true)
        }
    }
}

impl Store {
    /// Aborts `work` at an outage. For work that no caller can cancel, or that others wait behind.
    pub(crate) async fn abort_on_outage<T>(
        &self,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let mut outages = self.outages.0.subscribe();
        tokio::select! {
            biased;
            outcome = work => outcome,
            _ = outages.changed() => Err(DatabaseError::DatabaseConnectionLost.into()),
        }
    }
}
