//! Counting what a run's model calls cost. The server decides whether it can afford them.

mod forward;
mod ledger;
pub(crate) mod prices;
mod proxy;
mod running_total;
mod usage;

pub(crate) use forward::Provider;
pub(crate) use ledger::Ledger;
pub(crate) use proxy::Meter;
pub(crate) use running_total::RunningTotal;
