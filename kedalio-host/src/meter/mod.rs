//! The meter: a proxy between a run and its model, which keeps every call within the budget.
//!
//! The server says what a run can afford. This module reads what a request asks for, sends it with
//! the output limit that was allowed, and tells the server what it cost.

mod call;
mod credential;
mod failure;
mod ledger;
mod outage;
mod provider;
mod proxy;
mod rejection;
mod search_permit;
mod wire;

pub(crate) use ledger::{CallProblem, Ledger};
pub(crate) use outage::now;
pub use provider::Provider;
pub use proxy::Meter;
pub(crate) use search_permit::SearchPermit;
pub use wire::Api;
