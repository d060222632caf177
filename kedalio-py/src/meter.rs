//! The core's arithmetic on running totals of cost, for the Agent SDK adapter's `Meter`.

use kedalio_core::metering::{Reading, RunningTotal};
use pyo3::prelude::*;

use crate::errors::bad_value;

/// The dollars that a session's `total` adds to its `previous` one.
#[pyfunction]
pub(crate) fn added_cost(previous: &str, total: &str) -> PyResult<String> {
    let reading = |cost: &str| -> PyResult<_> {
        let cost = cost.parse().map_err(|why| bad_value("cost", why))?;
        Ok(Reading { cost, ..Reading::default() })
    };
    let booked = RunningTotal::from_iter([(String::new(), reading(previous)?)]);
    Ok(booked.growth("", reading(total)?).cost.to_string())
}
