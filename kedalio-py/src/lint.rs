//! The Python function `kedalio.lint`.

use kedalio_bindings::values;
use kedalio_core::LintSource;
use pyo3::prelude::*;
use pyo3::types::{PyMapping, PyTuple};
use serde_json::json;

use crate::convert::{list, path};
use crate::delegation::{PyDelegation, read_settings};
use crate::errors::catch_panic;
use crate::json::{object, records};

/// Finds rules that are broken, never match, are too broad or are decided by another.
///
/// Each source is the path of a settings file, a `Delegation`, or a mapping. They are checked
/// together, as Claude Code pools a user's and a project's settings.
#[pyfunction]
#[pyo3(signature = (*sources))]
pub(crate) fn lint<'py>(sources: &Bound<'py, PyTuple>) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let (py, named) = (sources.py(), list("sources", sources, name_and_text)?);
    let sources = named.iter().map(|(name, text)| LintSource { name, text, anchor: None });
    let sources: Vec<_> = sources.collect();
    records(py, "Lint", &catch_panic(|| py.detach(|| kedalio_core::lint(&sources)))?)
}

fn name_and_text(argument: &str, source: &Bound<'_, PyAny>) -> PyResult<(String, String)> {
    let settings = if let Ok(delegation) = source.cast::<PyDelegation>() {
        json!(delegation.get().0)
    } else if source.cast::<PyMapping>().is_ok() {
        object(argument, source)?
    } else {
        let file = path(argument, source)?;
        return read_settings(source.py(), &file).map(|text| (file, text));
    };
    Ok((argument.to_owned(), values::settings_text(settings)))
}
