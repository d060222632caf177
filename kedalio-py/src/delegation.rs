//! The Python class `kedalio.Delegation`, and loading the owner's rules.

use kedalio_bindings::{Error, json::write, values};
use kedalio_core::{Delegation, Restrictions, Verdict};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyMapping, PyTuple};
use serde_json::{Value, json};

use crate::convert::{self, list, text};
use crate::errors::{attempt, raise, wrong_type};
use crate::json::{object, to_python};

type Keyword<'a, 'py> = Option<&'a Bound<'py, PyAny>>;

/// What one level of a team may do, in Claude Code's permission syntax.
///
/// With no rules it allows only the baseline: reading inside the worktree, and read-only commands.
/// A broken `allow` rule is dropped and listed in `warnings`; any other raises `PolicyError`.
#[pyclass(name = "Delegation", module = "kedalio", frozen, eq)]
#[derive(Debug, PartialEq)]
pub(crate) struct PyDelegation(pub(crate) Delegation);

#[pymethods]
impl PyDelegation {
    #[new]
    #[pyo3(signature = (*, allow = None, ask = None, serious = None, deny = None, baseline = None))]
    fn new(
        allow: Keyword<'_, '_>,
        ask: Keyword<'_, '_>,
        serious: Keyword<'_, '_>,
        deny: Keyword<'_, '_>,
        baseline: Keyword<'_, '_>,
    ) -> PyResult<Self> {
        let mut permissions = json!({});
        for (verdict, rules) in Verdict::ALL.into_iter().zip([allow, ask, serious, deny]) {
            if let Some(rules) = rules {
                permissions[verdict.as_str()] = list(verdict.as_str(), rules, text)?.into();
            }
        }
        if let Some(given) = baseline {
            let kept = given.cast::<PyBool>().map_err(|_| wrong_type("baseline", "a bool", given));
            permissions["baseline"] = kept?.is_true().into();
        }
        load(&permissions).map(Self)
    }

    /// Loads a `permissions` object, or whole settings that contain one.
    #[staticmethod]
    fn from_dict(settings: &Bound<'_, PyAny>) -> PyResult<Self> {
        load(&object("settings", settings)?).map(Self)
    }

    /// Loads a Claude Code settings file, such as `.claude/settings.json`.
    #[staticmethod]
    fn from_file(py: Python<'_>, path: &Bound<'_, PyAny>) -> PyResult<Self> {
        let path = convert::path("path", path)?;
        let text = read_settings(py, &path)?;
        let named = |error| Error::bad_rules(&error, Some(&path));
        attempt(|| Delegation::from_settings(&text).map(Self).map_err(named))
    }

    /// Its `permissions` object.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.0)
    }

    /// The rules for calls that run at once.
    #[getter]
    fn allow<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.rules(Verdict::Allow))
    }

    /// The rules for calls that wait for an answer.
    #[getter]
    fn ask<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.rules(Verdict::Ask))
    }

    /// The rules for calls that only the owner can allow.
    #[getter]
    fn serious<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.rules(Verdict::Serious))
    }

    /// The rules for calls that never run.
    #[getter]
    fn deny<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.rules(Verdict::Deny))
    }

    /// What was loaded but grants nothing: broken `allow` rules, modes and unknown keys.
    #[getter]
    fn warnings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.warnings().iter().map(ToString::to_string))
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        write(&self.0).map_err(raise)?.into_pyobject(py)?.hash()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let permissions = self.to_dict(py)?.cast_into::<PyDict>()?;
        let mut keywords = Vec::new();
        for (key, value) in &permissions {
            if key.eq("defaultMode")? || key.eq("additionalDirectories")? {
                return Ok(format!("Delegation.from_dict({})", permissions.repr()?));
            }
            keywords.push(format!("{key}={}", value.repr()?));
        }
        Ok(format!("Delegation({})", keywords.join(", ")))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>().getattr("from_dict")?, (self.to_dict(py)?,)).into_pyobject(py)
    }
}

pub(crate) fn read_settings(py: Python<'_>, path: &str) -> PyResult<String> {
    py.detach(|| std::fs::read_to_string(path)).map_err(|why| raise(Error::unreadable(path, why)))
}

fn load(settings: &Value) -> PyResult<Delegation> {
    attempt(|| values::delegation(settings))
}

/// A `Delegation`, or a mapping to load one from.
pub(crate) fn delegation(argument: &str, value: &Bound<'_, PyAny>) -> PyResult<Delegation> {
    if let Ok(loaded) = value.cast::<PyDelegation>() {
        Ok(loaded.get().0.clone())
    } else if value.cast::<PyMapping>().is_ok() {
        load(&object(argument, value)?)
    } else {
        Err(wrong_type(argument, "a Delegation or a mapping", value))
    }
}

pub(crate) fn owner(value: &Bound<'_, PyAny>) -> PyResult<Restrictions> {
    let rules = object("owner", value)?;
    attempt(|| values::owner(&rules))
}

/// The JSON form of a delegation.
#[pyfunction]
pub(crate) fn checked_delegation<'py>(
    argument: &str,
    value: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    to_python(value.py(), &delegation(argument, value)?)
}

/// The JSON form of the owner's rules.
#[pyfunction]
pub(crate) fn checked_owner<'py>(value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    to_python(value.py(), &owner(value)?)
}
