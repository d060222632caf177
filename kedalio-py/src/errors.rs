//! Converts the core's errors and panics to the exceptions of `kedalio.errors`.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use kedalio_core::{CallError, PolicyError, Refusal, RefusalKind};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::json::to_python;

fn raise(class: &str, message: impl Display, fields: Value) -> PyErr {
    let exception = |py: Python<'_>| {
        let class = py.import("kedalio.errors")?.getattr(class)?;
        let fields = to_python(py, &fields)?;
        Ok(PyErr::from_value(class.call((message.to_string(),), Some(fields.cast()?))?))
    };
    Python::attach(exception).unwrap_or_else(|failure| failure)
}

pub(crate) fn wrong_type(argument: &str, expected: &str, value: &Bound<'_, PyAny>) -> PyErr {
    let found = value.get_type().name().map_or("this".into(), |name| name.to_string());
    bad_argument(argument, format!("must be {expected}, not {found}"))
}

pub(crate) fn bad_argument(argument: &str, why: impl Display) -> PyErr {
    raise("ArgumentTypeError", format!("`{argument}` {why}"), json!({ "argument": argument }))
}

pub(crate) fn bad_value(argument: &str, why: impl Display) -> PyErr {
    raise("ArgumentError", format!("`{argument}`: {why}"), json!({ "argument": argument }))
}

pub(crate) fn damaged(argument: &str, why: impl Display) -> PyErr {
    let message = format!("`{argument}` cannot be restored: {why}; use an undamaged copy");
    raise("SnapshotError", message, json!({ "argument": argument }))
}

pub(crate) fn unreadable(path: &Path, why: impl Display) -> PyErr {
    let hint = "name a readable file, saved as UTF-8";
    let fields = json!({ "code": "unreadable", "hint": hint, "path": path.to_string_lossy() });
    raise("PolicyError", format!("cannot read {path:?}: {why}; {hint}"), fields)
}

pub(crate) fn bad_rules(error: &PolicyError, path: Option<&Path>) -> PyErr {
    let fields = json!({
        "code": error.code(),
        "hint": error.hint().to_string(),
        "path": path.map(Path::to_string_lossy),
        "line": error.position().map(|at| at.line),
        "column": error.position().map(|at| at.column),
    });
    let file = path.map(|path| format!("in {path:?}, ")).unwrap_or_default();
    raise("PolicyError", format!("{file}{error}"), fields)
}

pub(crate) fn bad_call(error: &CallError, argument: &str) -> PyErr {
    let argument = if let CallError::RelativePath { field, .. } = error { field } else { argument };
    let fields = json!({ "code": error.code(), "argument": argument });
    raise("ArgumentError", format!("`{argument}`: {error}"), fields)
}

pub(crate) fn refused(refusal: Refusal) -> PyErr {
    let code = refusal.code();
    let class = match (&refusal, refusal.kind()) {
        (Refusal::Rules(error), _) => return bad_rules(error, None),
        (Refusal::Call(error), _) => return bad_call(error, "input"),
        (Refusal::LimitReached { limit, run, left }, _) => {
            let fields =
                json!({ "code": code, "limit": limit, "run": run, "left": left.to_string() });
            return raise("LimitError", &refusal, fields);
        }
        (_, RefusalKind::Invalid) => "ArgumentError",
        (_, RefusalKind::Unknown) => "NotFoundError",
        (_, RefusalKind::Forbidden) => "ForbiddenError",
        (_, RefusalKind::Conflict) => "ConflictError",
    };
    raise(class, &refusal, json!({ "code": code }))
}

pub(crate) fn internal(why: impl Display) -> PyErr {
    raise("InternalError", format!("Kedalio has a bug: {why}; please report it"), json!({}))
}

/// Runs the core's code. Left to itself, a panic would pass by every `except Exception`.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| internal("its engine panicked"))
}
