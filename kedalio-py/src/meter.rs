//! The adapters' meter, which the shared bindings implement. Its values cross as JSON.

use std::sync::{Mutex, MutexGuard};

use kedalio_bindings::{Error, Result};
use kedalio_core::metering::{Reading, RunningTotal};
use pyo3::prelude::*;

use crate::driver::Driver;
use crate::errors::{attempt, bad_value};

/// Meters one agent's model calls.
#[pyclass(module = "kedalio._native", frozen)]
#[derive(Debug)]
pub(crate) struct Meter(Mutex<kedalio_bindings::Meter>);

/// One model call, from its bound to its cost.
#[pyclass(module = "kedalio._native", frozen)]
#[derive(Debug)]
pub(crate) struct ModelCall(Mutex<kedalio_bindings::ModelCall>);

/// Locks are taken without the GIL, and in one order: a team's, a meter's, a call's.
fn lock<T>(state: &Mutex<T>) -> Result<MutexGuard<'_, T>> {
    state.lock().map_err(|_| Error::internal("an earlier panic left this meter unusable"))
}

fn with<S: Send, T: Send>(
    py: Python<'_>,
    state: &Mutex<S>,
    work: impl FnOnce(&mut S) -> Result<T> + Send,
) -> PyResult<T> {
    attempt(|| py.detach(|| work(&mut *lock(state)?)))
}

#[pymethods]
impl Meter {
    #[new]
    fn new(prices: &str) -> PyResult<Self> {
        Ok(Self(attempt(|| kedalio_bindings::Meter::new(prices))?.into()))
    }

    #[staticmethod]
    fn refusal(reason: &str) -> (u16, String) {
        kedalio_bindings::Meter::refusal(reason)
    }

    fn describe(&self, py: Python<'_>, description: &str) -> PyResult<ModelCall> {
        with(py, &self.0, |meter| Ok(ModelCall(meter.describe(description)?.into())))
    }

    fn read_request(&self, py: Python<'_>, body: &[u8]) -> PyResult<ModelCall> {
        with(py, &self.0, |meter| Ok(ModelCall(meter.read_request(body)?.into())))
    }

    fn hold(
        &self,
        py: Python<'_>,
        team: &Driver,
        run: &str,
        id: &str,
        call: &ModelCall,
    ) -> PyResult<String> {
        team.with(py, |machine| machine.hold_call(run, id, &*lock(&self.0)?, &*lock(&call.0)?))
    }

    fn settle(&self, py: Python<'_>, call: &ModelCall) -> PyResult<String> {
        with(py, &self.0, |meter| meter.settle(&mut *lock(&call.0)?))
    }
}

#[pymethods]
impl ModelCall {
    fn demand(&self, py: Python<'_>) -> PyResult<String> {
        with(py, &self.0, |call| call.demand())
    }

    fn searches(&self, py: Python<'_>) -> PyResult<u64> {
        with(py, &self.0, |call| Ok(call.searches()))
    }

    fn is_loose(&self, py: Python<'_>) -> PyResult<bool> {
        with(py, &self.0, |call| Ok(call.is_loose()))
    }

    fn count_body(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        with(py, &self.0, |call| Ok(call.count_body()))
    }

    fn counted(&self, py: Python<'_>, tokens: u64) -> PyResult<()> {
        with(py, &self.0, |call| {
            call.counted(tokens);
            Ok(())
        })
    }

    fn grant(&self, py: Python<'_>, run: &str, allowance: &str) -> PyResult<u64> {
        with(py, &self.0, |call| call.grant(run, allowance))
    }

    fn body(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        with(py, &self.0, |call| Ok(call.body().to_vec()))
    }

    fn begin(&self, py: Python<'_>, content_type: &str) -> PyResult<()> {
        with(py, &self.0, |call| call.begin(content_type))
    }

    fn read(&self, py: Python<'_>, bytes: &[u8]) -> PyResult<bool> {
        with(py, &self.0, |call| call.read(bytes))
    }

    fn refused(&self, py: Python<'_>, status: u16, body: Option<&[u8]>) -> PyResult<()> {
        with(py, &self.0, |call| call.refused(status, body.map(<[u8]>::to_vec)))
    }

    fn not_sent(&self, py: Python<'_>) -> PyResult<()> {
        with(py, &self.0, |call| call.not_sent())
    }

    fn report(&self, py: Python<'_>, usage: &str) -> PyResult<()> {
        with(py, &self.0, |call| call.report(usage))
    }
}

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
