//! JSON between a package and the core. The package has checked its arguments, so a fault is a bug.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Error, Result};

/// The JSON form of a value.
pub fn write(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

/// The value that a package has written.
pub fn read<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|why| Error::internal(format!("a command is unread: {why}")))
}

/// The default value, with the fields that are `named` in place of its own.
pub(crate) fn over_defaults<T: Default + Serialize + DeserializeOwned>(named: &str) -> Result<T> {
    over(&T::default(), named)
}

/// A copy of `base`, with the fields that are `named` in place of its own.
pub(crate) fn over<T: Serialize + DeserializeOwned>(base: &T, named: &str) -> Result<T> {
    let mut fields: Map<String, Value> = read(&write(base)?)?;
    fields.append(&mut read(named)?);
    read(&write(&fields)?)
}
