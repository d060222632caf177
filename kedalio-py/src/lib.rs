//! The extension module `kedalio._native`, which converts values for the core and decides nothing.
//!
//! Rules are classes here, since a check must be quick. A team crosses as JSON, and the Python side
//! gives it its classes.

mod chain;
mod convert;
mod decision;
mod delegation;
mod errors;
mod json;
mod lint;
mod machine;
mod meter;
mod schedule;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::{
        chain::{PyChain, look, paths, suggest},
        convert::{checked_context, checked_form, checked_instant, checked_text},
        decision::PyDecision,
        delegation::{PyDelegation, checked_delegation, checked_owner},
        json::checked_input,
        lint::lint,
        machine::Machine,
        meter::added_cost,
        schedule::{ZonedSchedule, parse_date},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
