//! The Python class `kedalio.Decision`: a chain's verdict on one call.

use std::fmt::Display;
use std::sync::Arc;

use kedalio_bindings::{Error, values};
use kedalio_core::{Call, Context, Decision, Verdict};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::chain::PyChain;
use crate::errors::catch_panic;
use crate::json::{records, to_python};

/// A chain's answer to one call. It is true only when the call is allowed.
#[pyclass(name = "Decision", module = "kedalio", frozen)]
#[derive(Debug)]
pub(crate) struct PyDecision {
    verdict: Verdict,
    // Kept so that the explanation costs nothing until it is asked for.
    chain: Py<PyChain>,
    call: Call,
    context: Arc<Context>,
}

impl PyDecision {
    pub(crate) fn new(
        chain: Py<PyChain>,
        call: Call,
        context: Arc<Context>,
        argument: impl Display,
    ) -> Result<Self, Error> {
        let verdict = values::verdict(&chain.get().chain, &call, &context, argument)?;
        Ok(Self { verdict, chain, call, context })
    }

    fn decision(&self) -> Decision<'_> {
        self.chain.get().chain.check(&self.call, &self.context)
    }
}

#[pymethods]
impl PyDecision {
    /// `"allow"`, `"ask"`, `"serious"` or `"deny"`: the strictest verdict of the call's parts.
    #[getter]
    fn verdict(&self) -> &'static str {
        self.verdict.as_str()
    }

    /// One reason for each part that is as strict as the whole call.
    #[getter]
    fn reasons<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, records(py, "Reason", &catch_panic(|| self.decision().reasons())?)?)
    }

    /// Every command and file of the call with its own verdict, in the order in which they run.
    #[getter]
    fn parts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, records(py, "Part", &catch_panic(|| self.decision().parts())?)?)
    }

    fn __bool__(&self) -> bool {
        self.verdict == Verdict::Allow
    }

    fn __eq__(&self, other: &Self) -> bool {
        (&self.call, &self.context) == (&other.call, &other.context)
            && self.chain.get().__eq__(other.chain.get())
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("Decision(verdict='{}', reasons={})", self.verdict, self.reasons(py)?.repr()?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let call = ("check", &self.call.tool, to_python(py, &self.call.input)?);
        let context = to_python(py, &*self.context)?;
        let check = py.import("operator")?.getattr("methodcaller")?;
        (check.call(call, Some(context.cast()?))?, (&self.chain,)).into_pyobject(py)
    }
}
