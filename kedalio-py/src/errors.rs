//! Raises the shared errors, and panics, as the exceptions of `kedalio.errors`.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use kedalio_bindings::{Error, Result};
use pyo3::prelude::*;

use crate::json::to_python;

pub(crate) fn raise(error: Error) -> PyErr {
    let exception = |py: Python<'_>| {
        let class = py.import("kedalio.errors")?.getattr(error.class.name())?;
        let fields = to_python(py, &error.fields)?;
        Ok(PyErr::from_value(class.call((error.message,), Some(fields.cast()?))?))
    };
    Python::attach(exception).unwrap_or_else(|failure| failure)
}

pub(crate) fn wrong_type(argument: &str, expected: &str, value: &Bound<'_, PyAny>) -> PyErr {
    let found = value.get_type().name().map_or("this".into(), |name| name.to_string());
    raise(Error::bad_argument(argument, format!("must be {expected}, not {found}")))
}

pub(crate) fn bad_value(argument: &str, why: impl Display) -> PyErr {
    raise(Error::bad_value(argument, why))
}

/// Runs the core's code. Left to itself, a panic would pass by every `except Exception`.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| raise(Error::internal("its engine panicked")))
}

/// [`catch_panic`], for work that can also fail.
pub(crate) fn attempt<T>(work: impl FnOnce() -> Result<T>) -> PyResult<T> {
    catch_panic(work)?.map_err(raise)
}
