//! The Python class `kedalio.Chain`, and the functions `suggest` and `paths`.

use std::collections::BTreeMap;
use std::sync::Arc;

use kedalio_bindings::{Error, values};
use kedalio_core::{Chain, HiddenPaths, Restrictions};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::convert::{self, list};
use crate::decision::PyDecision;
use crate::delegation::{self, PyDelegation};
use crate::errors::{attempt, catch_panic, wrong_type};
use crate::json::{records, to_python};

/// The delegations from the root of a team down to one agent. It allows only what every level
/// allows. `owner` has `ask`, `serious` and `deny` lists that restrict them all.
#[pyclass(name = "Chain", module = "kedalio", frozen)]
#[derive(Debug)]
pub(crate) struct PyChain {
    pub(crate) chain: Chain,
    owner: Restrictions,
}

#[pymethods]
impl PyChain {
    #[new]
    #[pyo3(signature = (levels, *, owner = None))]
    fn new(levels: &Bound<'_, PyAny>, owner: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        let levels = list("levels", levels, delegation::delegation)?;
        let owner = owner.map(delegation::owner).transpose()?.unwrap_or_default();
        Ok(Self { chain: values::chain(levels, &owner), owner })
    }

    /// Decides one call, made in `worktree`.
    ///
    /// The other keywords are `cwd`, `home`, `branch`, `protected`, `runs_root`, `host_token` and
    /// `links` and `files`. Nothing is read from the disk.
    #[pyo3(signature = (tool, input, *, worktree, **context))]
    fn check(
        this: &Bound<'_, Self>,
        tool: &Bound<'_, PyAny>,
        input: &Bound<'_, PyAny>,
        worktree: &Bound<'_, PyAny>,
        context: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<PyDecision> {
        let call = convert::call(tool, input)?;
        let context = Arc::new(convert::context(worktree, context)?);
        attempt(|| PyDecision::new(this.clone().unbind(), call, context, "input"))
    }

    /// Decides `(tool, input)` pairs in one context, while other threads run.
    #[pyo3(signature = (calls, *, worktree, **context))]
    fn check_many(
        this: &Bound<'_, Self>,
        calls: &Bound<'_, PyAny>,
        worktree: &Bound<'_, PyAny>,
        context: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Vec<PyDecision>> {
        let context = Arc::new(convert::context(worktree, context)?);
        let calls = convert::calls(calls)?.into_iter().map(|call| (this.clone().unbind(), call));
        let calls: Vec<_> = calls.collect();
        let decide = |(index, (chain, call))| {
            PyDecision::new(chain, call, context.clone(), format_args!("calls[{index}]"))
        };
        attempt(|| this.py().detach(|| calls.into_iter().enumerate().map(decide).collect()))
    }

    /// Its delegations, root first.
    #[getter]
    fn levels<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.chain.levels().iter().cloned().map(PyDelegation))
    }

    /// A copy of the owner's rules.
    #[getter]
    fn owner<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.owner)
    }

    pub(crate) fn __eq__(&self, other: &Self) -> bool {
        self.chain.levels() == other.chain.levels() && self.owner == other.owner
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        self.levels(py)?.hash()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let levels = self.levels(py)?.to_list().repr()?;
        Ok(if self.owner.is_empty() {
            format!("Chain({levels})")
        } else {
            format!("Chain({levels}, owner={})", self.owner(py)?.repr()?)
        })
    }

    fn __getnewargs_ex__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let keywords = PyDict::new(py);
        keywords.set_item("owner", self.owner(py)?)?;
        ((self.levels(py)?,), keywords).into_pyobject(py)
    }
}

/// The narrowest `allow` rules that would remove the most questions about `calls`.
///
/// None contains a secret value, or covers a shell, an interpreter or a serious call.
#[pyfunction]
#[pyo3(signature = (chain, calls, *, worktree, **context))]
pub(crate) fn suggest<'py>(
    chain: &Bound<'py, PyAny>,
    calls: &Bound<'py, PyAny>,
    worktree: &Bound<'py, PyAny>,
    context: Option<&Bound<'py, PyDict>>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let py = chain.py();
    let chain = &chain.cast::<PyChain>().map_err(|_| wrong_type("chain", "a Chain", chain))?;
    let (chain, calls) = (&chain.get().chain, convert::calls(calls)?);
    let context = convert::context(worktree, context)?;
    let suggest = || kedalio_core::suggest(chain, calls.iter().map(|call| (call, &context)));
    records(py, "Suggestion", &catch_panic(|| py.detach(suggest))?)
}

/// Every absolute path that a call is seen to touch or name: where to look for `links`.
#[pyfunction]
#[pyo3(signature = (tool, input, *, worktree, **context))]
pub(crate) fn paths(
    tool: &Bound<'_, PyAny>,
    input: &Bound<'_, PyAny>,
    worktree: &Bound<'_, PyAny>,
    context: Option<&Bound<'_, PyDict>>,
) -> PyResult<Vec<String>> {
    let (call, context) = (convert::call(tool, input)?, convert::context(worktree, context)?);
    catch_panic(|| call.paths(&context))
}

/// The symbolic links and the restricted files that a call would meet on this machine.
#[pyfunction]
#[pyo3(signature = (chain, tool, input, *, worktree, **context))]
pub(crate) fn look(
    chain: &Bound<'_, PyChain>,
    tool: &Bound<'_, PyAny>,
    input: &Bound<'_, PyAny>,
    worktree: &Bound<'_, PyAny>,
    context: Option<&Bound<'_, PyDict>>,
) -> PyResult<(BTreeMap<String, String>, Vec<String>)> {
    let (call, mut context) = (convert::call(tool, input)?, convert::context(worktree, context)?);
    let rules = &chain.get().chain;
    catch_panic(|| chain.py().detach(|| kedalio_disk::look(rules, &call, &mut context)))?;
    Ok((context.links, context.files.into_iter().collect()))
}

/// The chain to `look` with, from the JSON of a run's hidden paths.
#[pyfunction]
pub(crate) fn hidden_chain(json: &str) -> PyResult<PyChain> {
    attempt(|| {
        let hidden = serde_json::from_str::<HiddenPaths>(json);
        Ok(hidden.map_err(|why| Error::bad_value("hidden_paths", why))?.chain().into())
    })
}

impl From<Chain> for PyChain {
    fn from(chain: Chain) -> Self {
        Self { chain, owner: Restrictions::default() }
    }
}
