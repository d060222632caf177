//! Converts Python's arguments to the core's values. Every error names its argument.

use std::collections::BTreeMap;

use kedalio_core::{Call, Context, DurationSpec, RequestId, RunId, TeamId, Timestamp, Usd};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDateTime, PyDict, PyMapping, PyString};

use crate::errors::{bad_argument, bad_call, bad_value, damaged, internal, wrong_type};
use crate::json::{object, to_python};

pub(crate) fn text(argument: &str, value: &Bound<'_, PyAny>) -> PyResult<String> {
    let text = value.cast::<PyString>().map_err(|_| wrong_type(argument, "a str", value))?;
    let not_unicode = |_| bad_value(argument, "it holds a lone surrogate; give valid Unicode");
    text.to_str().map(str::to_owned).map_err(not_unicode)
}

pub(crate) fn path(argument: &str, value: &Bound<'_, PyAny>) -> PyResult<String> {
    if value.is_instance_of::<PyString>() {
        text(argument, value)
    } else if value.hasattr("__fspath__")? {
        text(argument, &value.call_method0("__fspath__")?)
    } else {
        Err(wrong_type(argument, "a str or a Path", value))
    }
}

/// Reads each item of an iterable. A string or a mapping iterates too, but is always a mistake.
pub(crate) fn list<'py, T>(
    argument: &str,
    value: &Bound<'py, PyAny>,
    read: impl Fn(&str, &Bound<'py, PyAny>) -> PyResult<T>,
) -> PyResult<Vec<T>> {
    let is_one_thing = value.is_instance_of::<PyString>()
        || value.is_instance_of::<PyBytes>()
        || value.cast::<PyMapping>().is_ok();
    let items = value.try_iter().ok().filter(|_| !is_one_thing);
    let items = items.ok_or_else(|| wrong_type(argument, "a list", value))?;
    items.enumerate().map(|(index, item)| read(&format!("{argument}[{index}]"), &item?)).collect()
}

pub(crate) fn call(tool: &Bound<'_, PyAny>, input: &Bound<'_, PyAny>) -> PyResult<Call> {
    Ok(Call::new(text("tool", tool)?, object("input", input)?))
}

/// A list of `(tool, input)` pairs.
pub(crate) fn calls(value: &Bound<'_, PyAny>) -> PyResult<Vec<Call>> {
    list("calls", value, |argument, pair| {
        let not_a_pair = |_| wrong_type(argument, "a (tool, input) pair", pair);
        let [tool, input]: [Bound<'_, PyAny>; 2] = pair.extract().map_err(not_a_pair)?;
        Ok(Call::new(text(argument, &tool)?, object(argument, &input)?))
    })
}

/// A worktree, and the keywords that say more about where a call is made.
pub(crate) fn context(
    worktree: &Bound<'_, PyAny>,
    keywords: Option<&Bound<'_, PyDict>>,
) -> PyResult<Context> {
    let mut context = Context::new(path("worktree", worktree)?);
    for (key, value) in keywords.map(|dict| dict.iter().collect::<Vec<_>>()).unwrap_or_default() {
        let key = text("context", &key)?;
        let given = Some(&value).filter(|value| !value.is_none());
        let given_path = || given.map(|value| path(&key, value)).transpose();
        match key.as_str() {
            "cwd" => context.cwd = given_path()?,
            "home" => context.home = given_path()?,
            "runs_root" => context.runs_root = given_path()?,
            "host_token" => context.host_token = given_path()?,
            "branch" => context.branch = given.map(|value| text(&key, value)).transpose()?,
            "protected" => {
                context.protected =
                    given.map_or(Ok(Vec::new()), |value| list(&key, value, text))?;
            }
            "files" => {
                let files = given.map_or(Ok(Vec::new()), |value| list(&key, value, path))?;
                context.files = files.into_iter().collect();
            }
            "links" => context.links = given.map_or(Ok(BTreeMap::new()), links)?,
            _ => {
                let keys = "cwd, home, branch, protected, runs_root, host_token, links and files";
                return Err(bad_argument(
                    &key,
                    format!("is not an argument; the context takes {keys}"),
                ));
            }
        }
    }
    context.validate().map_err(|error| bad_call(&error, "worktree"))?;
    Ok(context)
}

fn links(value: &Bound<'_, PyAny>) -> PyResult<BTreeMap<String, String>> {
    let links = value.cast::<PyMapping>().map_err(|_| wrong_type("links", "a mapping", value))?;
    let links: Vec<(Bound<'_, PyAny>, Bound<'_, PyAny>)> = links.items()?.extract()?;
    links.iter().map(|(link, target)| Ok((path("links", link)?, path("links", target)?))).collect()
}

/// The JSON form of a context.
#[pyfunction]
pub(crate) fn checked_context<'py>(
    worktree: &Bound<'py, PyAny>,
    keywords: &Bound<'py, PyDict>,
) -> PyResult<Bound<'py, PyAny>> {
    to_python(worktree.py(), &context(worktree, Some(keywords))?)
}

/// The value, if it is text that the core can store.
#[pyfunction]
pub(crate) fn checked_text(argument: &str, value: &Bound<'_, PyAny>) -> PyResult<String> {
    text(argument, value)
}

/// The core's own spelling of an amount, a duration or an id.
#[pyfunction]
pub(crate) fn checked_form(
    kind: &str,
    argument: &str,
    value: &Bound<'_, PyAny>,
) -> PyResult<String> {
    let word = text(argument, value)?;
    let spelled = match kind {
        "amount" => Usd::from_typed(&word).map(|amount| amount.to_string()),
        "duration" => word.parse::<DurationSpec>().map(|span| span.to_string()),
        "team" => word.parse::<TeamId>().map(|id| id.to_string()),
        "run" => word.parse::<RunId>().map(|id| id.to_string()),
        "request" => word.parse::<RequestId>().map(|id| id.to_string()),
        _ => return Err(internal(format!("no word is a {kind}"))),
    };
    spelled.map_err(|why| bad_value(argument, why))
}

/// One of the core's instants. Python before 3.11 cannot read them itself.
#[pyfunction]
pub(crate) fn checked_instant<'py>(
    py: Python<'py>,
    text: &str,
) -> PyResult<Bound<'py, PyDateTime>> {
    let instant = text.parse::<Timestamp>().ok().and_then(|time| time.into_pyobject(py).ok());
    instant.ok_or_else(|| damaged("snapshot", format!("{text:?} is no datetime")))
}
