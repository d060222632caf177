//! Giving up on connections from before an outage.
//!
//! When the database's machine vanishes, a connection to it can wait for an answer for ever. Only
//! the lookout has a timeout. When it fails, all that waits is ended, and no older connection is
//! used again.

use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::Store;
use crate::error::{DatabaseError, Result};

/// When the latest one began.
#[derive(Clone, Debug, Default)]
pub(super) struct Outages(watch::Sender<Option<Instant>>);

impl Outages {
    pub(super) fn note(&self) {
        self.0.send_replace(Some(Instant::now()));
    }

    /// With an error, a pool drops a connection and does not wait to say goodbye.
    pub(super) fn check_age(&self, age: Duration) -> sqlx::Result<bool> {
        match self.0.borrow().is_some_and(|began| began.elapsed() < age) {
            true => Err(sqlx::Error::PoolClosed),
            false => Ok(true),
        }
    }
}

impl Store {
    /// For work that no caller can hang up on, or that others wait behind.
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
