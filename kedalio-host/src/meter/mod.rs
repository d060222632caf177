//! The meter: a proxy between a run and its model, which keeps every call within the budget.
//!
//! The server says what a run can afford. This module reads what a request asks for, sends it with
//! the output limit that was allowed, and tells the server what it cost.

mod call;
mod failure;
mod ledger;
mod provider;
mod proxy;
mod rejection;
mod running_total;
mod wire;

pub(crate) use ledger::{Active, CallProblem, Ledger};
pub use provider::Provider;
pub use proxy::Meter;
pub(crate) use running_total::{Reading, RunningTotal};
pub use wire::Api;
