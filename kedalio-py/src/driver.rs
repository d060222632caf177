//! Drives a team by its clock, for `kedalio.Team` and its handles.
//!
//! What an agent does at every step is typed. The rest crosses as JSON.

use std::time::{Duration, SystemTime};

use kedalio_bindings::{Error, Machine, Result, json};
use kedalio_core::{Command, Reason, Ruling, RunId, Timestamp, ToolCall};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyDict, PyTuple};
use pyo3::{PyTraverseError, PyVisit};

use crate::chain::PyChain;
use crate::convert::{self, list, text};
use crate::errors::{attempt, raise};
use crate::ids;
use crate::json::{from_text, records};
use crate::shared::SharedMachine;

type Any<'a, 'py> = &'a Bound<'py, PyAny>;
type Json<'py> = PyResult<Bound<'py, PyAny>>;
/// A ruling's verdict, its reasons, and the id of its request.
type Ruled = (&'static str, Reasons, Option<String>);

#[pyclass(module = "kedalio._native", frozen)]
#[derive(Debug)]
pub(crate) struct Driver {
    machine: SharedMachine,
    /// The events that it was pickled with, in the words of the version that wrote them.
    earlier: Vec<String>,
    #[pyo3(get)]
    clock: Option<Py<PyAny>>,
}

/// A ruling's reasons, which cost more to convert than the call did to decide.
#[pyclass(module = "kedalio._native", frozen)]
#[derive(Debug)]
pub(crate) struct Reasons(Vec<Reason>);

#[pymethods]
impl Reasons {
    fn read<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, records(py, "Reason", &self.0)?)
    }
}

#[pymethods]
impl Driver {
    #[staticmethod]
    fn start(
        now: Timestamp,
        id: &str,
        spec: &str,
        governance: &str,
        clock: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        Ok(Self::new(attempt(|| Machine::start(now, id, spec, governance))?, clock))
    }

    #[staticmethod]
    fn restore(
        snapshot: Any<'_, '_>,
        earlier: Vec<String>,
        clock: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let bytes = match snapshot.cast::<PyBytes>() {
            Ok(bytes) => bytes.as_bytes().to_vec(),
            Err(_) => text("snapshot", snapshot)?.into_bytes(),
        };
        let (py, now) = (snapshot.py(), now(snapshot.py(), clock.as_ref())?);
        let machine = attempt(|| py.detach(|| Machine::restore(now, &bytes)))?;
        Ok(Self { earlier, ..Self::new(machine, clock) })
    }

    #[staticmethod]
    fn replay(events: Any<'_, '_>, clock: Option<Py<PyAny>>) -> PyResult<Self> {
        let (py, lines) = (events.py(), list("events", events, text)?);
        let now = now(py, clock.as_ref())?;
        Ok(Self::new(attempt(|| py.detach(|| Machine::replay(now, &lines)))?, clock))
    }

    #[pyo3(signature = (kind, /, **fields))]
    fn command<'py>(
        &self,
        py: Python<'py>,
        kind: &str,
        fields: Option<Bound<'py, PyDict>>,
    ) -> Json<'py> {
        let fields = fields.unwrap_or_else(|| PyDict::new(py));
        fields.set_item("type", kind)?;
        let command: String = py.import("json")?.call_method1("dumps", (fields,))?.extract()?;
        from_text(py, &self.with(py, |machine| machine.handle_json(&command))?)
    }

    #[pyo3(signature = (view, id = ""))]
    fn query<'py>(&self, py: Python<'py>, view: &str, id: &str) -> Json<'py> {
        from_text(py, &self.with(py, |machine| machine.query(view, id))?)
    }

    fn call(
        &self,
        run: &str,
        id: Any<'_, '_>,
        tool: Any<'_, '_>,
        input: Any<'_, '_>,
        place: &Bound<'_, PyDict>,
    ) -> PyResult<Ruled> {
        let mut call = ToolCall::new(ids::given_or_fresh(id)?, convert::call(tool, input)?);
        call.context = Some(convert::place(place)?);
        self.with(id.py(), |machine| machine.call(&run.parse()?, call)).map(ruled)
    }

    fn check(
        &self,
        run: &str,
        tool: Any<'_, '_>,
        input: Any<'_, '_>,
        place: &Bound<'_, PyDict>,
    ) -> PyResult<Ruled> {
        let (call, place) = (convert::call(tool, input)?, convert::place(place)?);
        self.with(tool.py(), |machine| Ok(machine.team().check(&run.parse()?, &call, place)?))
            .map(ruled)
    }

    fn hold<'py>(&self, run: &str, id: Any<'_, 'py>, max: Any<'_, 'py>) -> Json<'py> {
        let (py, id, max) = (id.py(), ids::given_or_fresh(id)?, convert::amount("max", max)?);
        let shown = id.as_str().into_pyobject(py)?.into_any();
        self.with(py, |machine| machine.hold(run.parse()?, id, max)).map(|()| shown)
    }

    fn spend(&self, run: &str, id: Any<'_, '_>, cost: Any<'_, '_>, estimate: bool) -> PyResult<()> {
        let (py, cost, id) = (id.py(), convert::amount("cost", cost)?, ids::given_or_fresh(id)?);
        self.with(py, |machine| {
            machine.handle(Command::Spend { run: run.parse()?, id, cost, estimate }).map(drop)
        })
    }

    fn read<'py>(&self, py: Python<'py>, run: &str) -> Json<'py> {
        from_text(py, &self.with(py, |machine| machine.read_inbox(run))?)
    }

    fn govern(&self, py: Python<'_>, changes: &str) -> PyResult<()> {
        self.with(py, |machine| machine.govern(changes))
    }

    fn snapshot(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |machine| machine.query("snapshot", ""))
    }

    fn lines(&self, py: Python<'_>, start: usize) -> PyResult<Vec<String>> {
        self.with(py, |machine| self.lines_from(machine, start))
    }

    fn lead(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |machine| Ok(machine.team().lead().to_string()))
    }

    /// A chain that restricts the same paths as the run's rules.
    fn path_rules(&self, py: Python<'_>, run: &str) -> PyResult<PyChain> {
        self.with(py, |machine| {
            Ok(machine.team().hidden_paths(&run.parse::<RunId>()?)?.chain().into())
        })
    }

    fn wait(&self, py: Python<'_>, seen: usize, seconds: f64) -> PyResult<usize> {
        attempt(|| py.detach(|| self.machine.wait(seen, Duration::from_secs_f64(seconds))))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let (snapshot, lines) = self.with(py, |machine| {
            Ok((machine.query("snapshot", "")?, self.lines_from(machine, 0)?))
        })?;
        let unpickle = py.import("kedalio._driver")?.getattr("_unpickle")?;
        (unpickle, (snapshot, lines, &self.clock)).into_pyobject(py)
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> std::result::Result<(), PyTraverseError> {
        visit.call(&self.clock)
    }
}

impl Driver {
    fn new(machine: Machine, clock: Option<Py<PyAny>>) -> Self {
        Self { machine: SharedMachine::new(machine), earlier: Vec::new(), clock }
    }

    fn lines_from(&self, machine: &Machine, start: usize) -> Result<Vec<String>> {
        let later = machine.events().iter().skip(start.saturating_sub(self.earlier.len()));
        self.earlier.iter().skip(start).cloned().map(Ok).chain(later.map(json::write)).collect()
    }

    /// Runs `work` on the team as it is now, and wakes those who wait for a change.
    ///
    /// The lock is taken and given back without the GIL, so that neither waits for the other. The
    /// clock is the caller's code, so it never runs under the lock.
    pub(crate) fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Machine) -> Result<T> + Send,
    ) -> PyResult<T> {
        let now = now(py, self.clock.as_ref())?;
        attempt(|| py.detach(|| self.machine.with(now, work)))
    }
}

fn now(py: Python<'_>, clock: Option<&Py<PyAny>>) -> PyResult<Timestamp> {
    static READ: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if let Some(clock) = clock {
        return READ.import(py, "kedalio._driver", "read")?.call1((clock,))?.extract();
    }
    // In whole microseconds, so that a `datetime` shows every time exactly.
    let since = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let now =
        Timestamp::from_timestamp(since.as_secs().cast_signed(), since.subsec_micros() * 1000);
    now.ok_or_else(|| raise(Error::bad_value("clock", "the system's time is past the calendar")))
}

fn ruled(ruling: Ruling) -> Ruled {
    (ruling.verdict.as_str(), Reasons(ruling.reasons), ruling.request.map(|id| id.to_string()))
}
