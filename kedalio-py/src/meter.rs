//! The core's running total of cost, for the Agent SDK adapter's `Meter`.

use kedalio_core::metering::{Reading, RunningTotal};
use pyo3::prelude::*;

use crate::errors::bad_value;

/// The latest total cost of each session.
#[pyclass(name = "RunningTotal", module = "kedalio._native")]
#[derive(Default)]
pub(crate) struct PyRunningTotal(RunningTotal);

#[pymethods]
impl PyRunningTotal {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// The dollars that `total` adds to the session's previous total.
    fn advance(&mut self, session: &str, total: &str) -> PyResult<String> {
        let cost = total.parse().map_err(|why| bad_value("cost", why))?;
        Ok(self.0.advance(session, Reading { cost, ..Reading::default() }).cost.to_string())
    }
}
