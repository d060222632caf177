//! Standing between a run and its model, so that no call can pass its budget.
//!
//! The server says what a run can afford. This module reads what a request asks for, sends it with
//! the output limit that was allowed, and tells the server what it cost.

mod bill;
mod failure;
mod ledger;
mod provider;
mod proxy;
mod refusal;
mod running_total;
mod wire;

pub(crate) use ledger::{Ledger, Setback};
pub use provider::Provider;
pub use proxy::Meter;
pub(crate) use running_total::{Reading, RunningTotal};
pub use wire::Api;
