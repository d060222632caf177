//! Wraps the core's team for Python, through JSON. `kedalio.Team` gives it a clock and classes.

use std::sync::Mutex;

use kedalio_core::{Call, CallLocation, Event, Handled, Refusal, Team, Timestamp};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::convert::{list, text};
use crate::errors::{catch_panic, damaged, internal, refused};
use crate::json::{to_python, to_text};

type Json<'py> = PyResult<Bound<'py, PyAny>>;

#[pyclass(module = "kedalio._native", frozen)]
#[derive(Debug)]
pub(crate) struct Machine(Mutex<Team>);

#[pymethods]
impl Machine {
    #[staticmethod]
    fn start(
        now: Timestamp,
        id: &str,
        spec: &str,
        governance: &str,
    ) -> PyResult<(Self, Vec<String>)> {
        let id = id.parse().map_err(refused)?;
        let (spec, governance) = (over_defaults(spec)?, over_defaults(governance)?);
        let (team, events) =
            catch_panic(|| Team::start(now, id, spec, governance))?.map_err(refused)?;
        Ok((Self(team.into()), lines(&events)?))
    }

    #[staticmethod]
    fn restore(snapshot: &Bound<'_, PyAny>) -> PyResult<Self> {
        let bytes = match snapshot.cast::<PyBytes>() {
            Ok(bytes) => bytes.as_bytes().to_vec(),
            Err(_) => text("snapshot", snapshot)?.into_bytes(),
        };
        let team = catch_panic(|| snapshot.py().detach(|| serde_json::from_slice::<Team>(&bytes)))?;
        Ok(Self(team.map_err(|why| damaged("snapshot", why))?.into()))
    }

    #[staticmethod]
    fn replay(events: &Bound<'_, PyAny>) -> PyResult<(Self, Vec<String>)> {
        let py = events.py();
        let events: Vec<Event> = list("events", events, |argument, line| {
            let line = text(argument, line)?;
            catch_panic(|| serde_json::from_str(&line))?.map_err(|why| damaged(argument, why))
        })?;
        let team = catch_panic(|| py.detach(|| Team::replay(&events)))?;
        Ok((Self(team.map_err(|why| damaged("events", why))?.into()), lines(&events)?))
    }

    fn handle<'py>(
        &self,
        py: Python<'py>,
        now: Timestamp,
        command: &str,
    ) -> PyResult<(Bound<'py, PyAny>, Vec<String>)> {
        let command = read(command)?;
        let Handled { reply, events } = self.with(py, |team| team.handle(now, command))?;
        Ok((to_python(py, &reply)?, lines(&events)?))
    }

    fn handle_timeout(&self, py: Python<'_>, now: Timestamp) -> PyResult<Vec<String>> {
        lines(&self.with(py, |team| {
            let is_due = team.poll_timeout().is_some_and(|due| due <= now);
            Ok(if is_due { team.handle_timeout(now) } else { Vec::new() })
        })?)
    }

    fn poll_timeout<'py>(&self, py: Python<'py>) -> Json<'py> {
        self.query_json(py, |team| Ok(team.poll_timeout()))
    }

    fn snapshot(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |team| Ok(serde_json::to_string(team)))?.map_err(internal)
    }

    fn lead(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |team| Ok(team.lead().to_string()))
    }

    fn view<'py>(&self, py: Python<'py>) -> Json<'py> {
        self.query_json(py, |team| Ok(team.view()))
    }

    fn governance<'py>(&self, py: Python<'py>) -> Json<'py> {
        self.query_json(py, |team| Ok(team.governance().clone()))
    }

    fn pending_requests<'py>(&self, py: Python<'py>) -> Json<'py> {
        self.query_json(py, |team| {
            Ok(Vec::from_iter(team.pending_requests().map(|request| request.id.clone())))
        })
    }

    fn request<'py>(&self, py: Python<'py>, id: &str) -> Json<'py> {
        self.query_json(py, |team| {
            let request = team.request(&id.parse()?)?;
            let mut shown = json!(request);
            for (index, escalation) in request.trail.iter().enumerate() {
                shown["trail"][index]["text"] = escalation.to_string().into();
            }
            Ok(shown)
        })
    }

    fn run<'py>(&self, py: Python<'py>, id: &str) -> Json<'py> {
        self.query_json(py, |team| team.run(&id.parse()?))
    }

    fn context<'py>(&self, py: Python<'py>, run: &str) -> Json<'py> {
        self.query_json(py, |team| team.context(&run.parse()?).cloned())
    }

    /// A chain that restricts the same paths as the run's rules.
    fn path_rules(&self, py: Python<'_>, run: &str) -> PyResult<crate::chain::PyChain> {
        self.with(py, |team| Ok(team.hidden_paths(&run.parse()?)?.chain().into()))
    }

    fn awaited<'py>(&self, py: Python<'py>, run: &str) -> Json<'py> {
        self.query_json(py, |team| team.awaited(&run.parse()?))
    }

    fn inbox<'py>(&self, py: Python<'py>, run: &str) -> Json<'py> {
        self.query_json(py, |team| {
            let inbox = team.inbox(&run.parse()?)?.iter();
            Ok(inbox.map(|entry| (entry.clone(), entry.body.to_string())).collect::<Vec<_>>())
        })
    }

    fn check<'py>(&self, py: Python<'py>, run: &str, call: &str, place: &str) -> Json<'py> {
        let (call, place): (Call, CallLocation) = (read(call)?, read(place)?);
        self.query_json(py, |team| team.check(&run.parse()?, &call, place))
    }
}

impl Machine {
    /// The lock is taken and given back without the GIL, so that neither waits for the other.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Team) -> Result<T, Refusal> + Send,
    ) -> PyResult<T> {
        let locked = || self.0.lock().ok().map(|mut team| work(&mut team));
        let done = catch_panic(|| py.detach(locked))?;
        done.ok_or_else(|| internal("an earlier panic left this team unusable"))?.map_err(refused)
    }

    fn query_json<'py, T: Send + Serialize>(
        &self,
        py: Python<'py>,
        query: impl FnOnce(&Team) -> Result<T, Refusal> + Send,
    ) -> Json<'py> {
        to_python(py, &self.with(py, |team| query(team))?)
    }
}

fn read<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    catch_panic(|| serde_json::from_str(json))?
        .map_err(|why| internal(format!("a command is unread: {why}")))
}

fn over_defaults<T: Default + Serialize + DeserializeOwned>(named: &str) -> PyResult<T> {
    let mut fields: Map<String, Value> = read(&to_text(&T::default())?)?;
    fields.append(&mut read(named)?);
    read(&to_text(&fields)?)
}

fn lines(events: &[Event]) -> PyResult<Vec<String>> {
    events.iter().map(to_text).collect()
}
