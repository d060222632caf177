//! Converts Python's arguments to the core's values. Every error names its argument.

use std::collections::BTreeMap;

use kedalio_bindings::{Error, values};
use kedalio_core::{Call, CallLocation, Context, Timestamp, Usd};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyBytes, PyDateTime, PyDict, PyInt, PyMapping, PyString};

use crate::errors::{bad_value, raise, wrong_type};
use crate::json::{object, to_python};

pub(crate) fn text(argument: &str, value: &Bound<'_, PyAny>) -> PyResult<String> {
    borrowed_text(argument, value).map(str::to_owned)
}

fn borrowed_text<'a>(argument: &str, value: &'a Bound<'_, PyAny>) -> PyResult<&'a str> {
    let text = value.cast::<PyString>().map_err(|_| wrong_type(argument, "a str", value))?;
    let not_unicode = |_| bad_value(argument, "it holds a lone surrogate; give valid Unicode");
    text.to_str().map_err(not_unicode)
}

/// Dollars, from a `str`, a `Decimal` or an `int`.
pub(crate) fn amount(argument: &str, value: &Bound<'_, PyAny>) -> PyResult<Usd> {
    static DECIMAL: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let parse = |text| values::amount(argument, text).map_err(raise);
    if value.is_instance_of::<PyString>() {
        return parse(borrowed_text(argument, value)?);
    }
    let decimal = DECIMAL.import(value.py(), "decimal", "Decimal")?;
    let is_whole = value.is_instance_of::<PyInt>() && !value.is_instance_of::<PyBool>();
    let number = if value.get_type().is(decimal) {
        value.clone()
    } else if is_whole || value.is_instance(decimal)? {
        decimal.call1((value,))?
    } else {
        let expected = r#"exact: a Decimal, an int or a str such as "10.50""#;
        return Err(wrong_type(argument, expected, value));
    };
    let mut text = number.str()?;
    // Written out, 1E+999999999 would fill the memory before the core could refuse it.
    let exponent = text.to_str()?.split_once(['E', 'e']).and_then(|(_, it)| it.parse::<i8>().ok());
    if exponent.is_some() {
        text = number.call_method1("__format__", ("f",))?.str()?;
    }
    parse(text.to_str()?)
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
    context_in(path("worktree", worktree)?, keywords)
}

/// The keywords that say where one call of a run is made.
pub(crate) fn place(keywords: &Bound<'_, PyDict>) -> PyResult<CallLocation> {
    if keywords.is_empty() {
        return Ok(CallLocation::default());
    }
    for (key, _) in keywords {
        let key = borrowed_text("place", &key)?;
        if !matches!(key, "cwd" | "branch" | "links" | "files") {
            let why = "is not an argument; a call can set cwd, branch, links and files";
            return Err(raise(Error::bad_argument(key, why)));
        }
    }
    let Context { cwd, branch, links, files, .. } = context_in("/".into(), Some(keywords))?;
    Ok(CallLocation { cwd, branch, links, files, pushes: Vec::new() })
}

fn context_in(worktree: String, keywords: Option<&Bound<'_, PyDict>>) -> PyResult<Context> {
    let mut context = Context::new(worktree);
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
                let why = format!("is not an argument; the context takes {keys}");
                return Err(raise(Error::bad_argument(&key, why)));
            }
        }
    }
    context.validate().map_err(|error| raise(Error::bad_call(&error, "worktree")))?;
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

/// The core's own spelling of a duration or an id.
#[pyfunction]
pub(crate) fn checked_form(
    kind: &str,
    argument: &str,
    value: &Bound<'_, PyAny>,
) -> PyResult<String> {
    values::spelled(kind, argument, borrowed_text(argument, value)?).map_err(raise)
}

/// The core's own spelling of an amount.
#[pyfunction]
pub(crate) fn checked_amount(argument: &str, value: &Bound<'_, PyAny>) -> PyResult<String> {
    amount(argument, value).map(|amount| amount.to_string())
}

/// One of the core's instants. Python before 3.11 cannot read them itself.
#[pyfunction]
pub(crate) fn checked_instant<'py>(
    py: Python<'py>,
    text: &str,
) -> PyResult<Bound<'py, PyDateTime>> {
    let instant = text.parse::<Timestamp>().ok().and_then(|time| time.into_pyobject(py).ok());
    instant.ok_or_else(|| raise(Error::damaged("snapshot", format!("{text:?} is no datetime"))))
}
