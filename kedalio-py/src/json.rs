//! Converts Python's values to JSON, within limits on size and nesting, and back.

use kedalio_bindings::json::write;
use kedalio_core::limits::INPUT_NESTING_MAX;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString, PyTuple};
use serde::Serialize;
use serde_json::{Map, Number, Value};

use crate::convert::{path, text};
use crate::errors::{bad_value, raise, wrong_type};

/// Bounds a value that is small in Python because it holds the same list many times over.
const BYTES_MAX: usize = 16 << 20;

/// A mapping that holds only what JSON can, and paths.
pub(crate) fn object(argument: &str, value: &Bound<'_, PyAny>) -> PyResult<Value> {
    Reader { argument, bytes_left: BYTES_MAX }.object(value, INPUT_NESTING_MAX)
}

pub(crate) fn from_text<'py>(py: Python<'py>, json: &str) -> PyResult<Bound<'py, PyAny>> {
    static LOADS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    LOADS.import(py, "json", "loads")?.call1((json,))
}

pub(crate) fn to_python<'py>(
    py: Python<'py>,
    value: &impl Serialize,
) -> PyResult<Bound<'py, PyAny>> {
    from_text(py, &write(value).map_err(raise)?)
}

/// Instances of one of the classes in `kedalio.records`, from their JSON forms.
pub(crate) fn records<'py>(
    py: Python<'py>,
    class: &str,
    values: &[impl Serialize],
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let module =
        MODULE.get_or_try_init(py, || py.import("kedalio.records").map(Bound::unbind))?.bind(py);
    module.call_method1("_from_json", (module.getattr(class)?, to_python(py, &values)?))?.extract()
}

/// A copy of a call's input that `json.dumps` takes.
#[pyfunction]
pub(crate) fn checked_input<'py>(input: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    to_python(input.py(), &object("input", input)?)
}

struct Reader<'a> {
    argument: &'a str,
    bytes_left: usize,
}

impl Reader<'_> {
    fn object(&mut self, value: &Bound<'_, PyAny>, levels: usize) -> PyResult<Value> {
        // Reading a value can run its owner's code, which must not resize what is being walked.
        let entries = if let Ok(dict) = value.cast_exact::<PyDict>() {
            dict.iter().collect::<Vec<_>>()
        } else if let Ok(mapping) = value.cast::<PyMapping>() {
            mapping.items()?.extract()?
        } else {
            return Err(wrong_type(self.argument, "a mapping", value));
        };
        let (levels, mut map) = (self.descend(levels)?, Map::new());
        for (key, value) in entries {
            if !key.is_instance_of::<PyString>() {
                return Err(wrong_type(self.argument, "keyed by str", &key));
            }
            map.insert(self.counted(text(self.argument, &key)?)?, self.value(&value, levels)?);
        }
        Ok(map.into())
    }

    fn value(&mut self, value: &Bound<'_, PyAny>, levels: usize) -> PyResult<Value> {
        self.count(size_of::<Value>())?;
        if value.is_instance_of::<PyString>() {
            self.counted(text(self.argument, value)?).map(Value::String)
        } else if value.is_none() {
            Ok(Value::Null)
        } else if let Ok(truth) = value.cast::<PyBool>() {
            Ok(truth.is_true().into())
        } else if value.is_instance_of::<PyInt>() || value.is_instance_of::<PyFloat>() {
            let whole = value.extract().ok().and_then(Number::from_i128);
            let number = whole.or_else(|| Number::from_f64(value.extract().ok()?));
            number.map(Value::Number).ok_or_else(|| {
                bad_value(self.argument, "it holds a number that JSON cannot; give it as a str")
            })
        } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
            let levels = self.descend(levels)?;
            value.try_iter()?.map(|item| self.value(&item?, levels)).collect()
        } else if value.cast::<PyMapping>().is_ok() {
            self.object(value, levels)
        } else if value.hasattr("__fspath__")? {
            self.counted(path(self.argument, value)?).map(Value::String)
        } else {
            Err(wrong_type(self.argument, "made of JSON's types", value))
        }
    }

    fn descend(&self, levels: usize) -> PyResult<usize> {
        levels.checked_sub(1).ok_or_else(|| {
            let why = format!("it holds itself, or nests past {INPUT_NESTING_MAX} levels");
            bad_value(self.argument, format!("{why}; flatten it"))
        })
    }

    fn counted(&mut self, text: String) -> PyResult<String> {
        self.count(text.len()).map(|()| text)
    }

    fn count(&mut self, bytes: usize) -> PyResult<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or_else(|| {
            bad_value(self.argument, format!("it is past {} MiB; shorten it", BYTES_MAX >> 20))
        })?;
        Ok(())
    }
}
