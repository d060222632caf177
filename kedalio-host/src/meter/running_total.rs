//! The cost of a run that no meter sees, from the total that its engine keeps at list prices.

use std::sync::{Arc, Mutex};

use kedalio_core::Usd;
use kedalio_core::api::Spend;
use uuid::Uuid;

use super::{Ledger, prices};
use crate::client::ClientError;
use crate::locked;

/// Turns one process's running total into entries, each an estimate.
#[derive(Debug)]
pub(crate) struct RunningTotal {
    ledger: Arc<Ledger>,
    highest: Mutex<Option<Usd>>,
}

impl RunningTotal {
    pub(crate) fn new(ledger: Arc<Ledger>) -> Self {
        Self { ledger, highest: Mutex::default() }
    }

    /// Records the growth since the last reading. The first must be taken before any model request:
    /// it is whatever the engine restored of a resumed conversation, and that is booked already.
    pub(crate) fn reached(&self, dollars: f64) {
        let total = prices::dollars(dollars);
        let mut highest = locked(&self.highest);
        let cost = total.saturating_sub(highest.unwrap_or(total));
        *highest = highest.max(Some(total));
        if cost > Usd::ZERO {
            self.ledger.record(Spend { id: Uuid::new_v4().to_string(), cost, estimate: true });
        }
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
