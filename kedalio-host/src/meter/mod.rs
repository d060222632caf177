//! The meter: a proxy between a run and its model, which keeps every call within the budget.
//!
//! The server says what a run can afford. `kedalio-meter` reads what a request asks for and what it
//! cost. This module sends it with the output limit that was allowed, and tells the server.

mod call;
mod credential;
mod ledger;
mod outage;
mod provider;
mod proxy;
mod search_permit;

pub use kedalio_meter::Api;
pub(crate) use ledger::{CallProblem, Ledger};
pub(crate) use outage::now;
pub use provider::Provider;
pub use proxy::Meter;
pub(crate) use search_permit::SearchPermit;
