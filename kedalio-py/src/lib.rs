//! The extension module `kedalio._native`, which converts values for the core and decides nothing.
//!
//! Rules are classes here, since a check must be quick. A team gets its classes on the
//! Python side.

mod chain;
mod convert;
mod decision;
mod delegation;
mod driver;
mod errors;
mod ids;
mod json;
mod lint;
mod meter;
mod schedule;
mod shared;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::{
        chain::{PyChain, hidden_chain, look, paths, suggest},
        convert::{checked_amount, checked_context, checked_form, checked_instant, checked_text},
        decision::PyDecision,
        delegation::{PyDelegation, checked_delegation, checked_owner},
        driver::{Driver, Reasons},
        ids::seed_ids,
        json::checked_input,
        lint::lint,
        meter::{Meter, ModelCall, added_cost},
        schedule::{ZonedSchedule, parse_date},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
