//! The cost of a run that no meter sees, from the totals that its engine keeps.

use std::collections::BTreeMap;
use std::sync::Arc;

use kedalio_api::{ClientError, Spend};
use kedalio_core::Usd;
use kedalio_core::metering::Usage;
use tokio::sync::Mutex;
use uuid::Uuid;

use super::Ledger;

/// What an engine has used of one model so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reading {
    pub(crate) usage: Usage,
    /// What the engine takes that to cost. It counts only for a side request to a model with no
    /// known price, which has been made by now and must not be free.
    pub(crate) guess: Usd,
}

/// Turns one process's running totals into entries at list price, each an estimate.
#[derive(Debug)]
pub(crate) struct RunningTotal {
    ledger: Arc<Ledger>,
    booked: Mutex<Option<BTreeMap<String, Reading>>>,
}

impl RunningTotal {
    pub(crate) fn new(ledger: Arc<Ledger>) -> Self {
        Self { ledger, booked: Mutex::default() }
    }

    /// Records the growth since the last reading. The first must be taken before any model request:
    /// it is whatever the engine restored of a resumed conversation, and that is booked already.
    pub(crate) async fn reached(
        &self,
        readings: BTreeMap<String, Reading>,
    ) -> Result<(), ClientError> {
        let mut booked = self.booked.lock().await;
        let booked = booked.get_or_insert_with(|| readings.clone());
        for (model, now) in readings {
            let before = booked.get(&model).copied().unwrap_or_default();
            let usage = growth(before.usage, now.usage);
            if usage == Usage::default() {
                continue;
            }
            let cost = match self.ledger.price(&model).await {
                Ok(price) => price.cost(&usage),
                Err(error) if error.code() == Some("unknown_price") => {
                    now.guess.saturating_sub(before.guess)
                }
                Err(error) => return Err(error),
            };
            self.ledger.record(Spend { id: Uuid::new_v4().to_string(), cost, estimate: true });
            booked.insert(model, now);
        }
        Ok(())
    }

    /// Returns once the server has every cost, and lets the run take another step. For a run that
    /// is ending it never returns.
    pub(crate) async fn wait_for_money(&self) -> Result<(), ClientError> {
        if !self.ledger.wait_for_any().await? {
            std::future::pending::<()>().await;
        }
        Ok(())
    }
}

fn growth(before: Usage, now: Usage) -> Usage {
    Usage {
        input: now.input.saturating_sub(before.input),
        cache_read: now.cache_read.saturating_sub(before.cache_read),
        cache_write: now.cache_write.saturating_sub(before.cache_write),
        cache_write_1h: now.cache_write_1h.saturating_sub(before.cache_write_1h),
        output: now.output.saturating_sub(before.output),
        searches: now.searches.saturating_sub(before.searches),
        is_regional: false,
    }
}
