//! Reads the values that `ts/wire.ts` and `ts/values.ts` write.

use kedalio_bindings::{Error, json, values};
use kedalio_core::{Call, Context, Timestamp};
use serde_json::{Map, Value};
use wasm_bindgen::prelude::*;

use crate::errors::Result;

/// An object: JSON, or, if it holds only strings, each key and each value after a NUL.
pub fn object(wire: &str) -> Result<Value> {
    if wire.starts_with('{') {
        return Ok(json::read(wire)?);
    }
    let (mut map, mut words) = (Map::new(), wire.split('\0').skip(1));
    while let (Some(key), Some(value)) = (words.next(), words.next()) {
        map.insert(key.to_owned(), value.into());
    }
    Ok(map.into())
}

pub fn call(tool: String, input: &str) -> Result<Call> {
    Ok(Call::new(tool, object(input)?))
}

pub fn context(wire: &str) -> Result<Context> {
    let context: Context = serde_json::from_value(object(wire)?).map_err(Error::internal)?;
    context.validate().map_err(|error| Error::bad_call(&error, "worktree"))?;
    Ok(context)
}

/// A time, from JavaScript's milliseconds.
pub fn time(milliseconds: f64) -> Result<Timestamp> {
    let time = Timestamp::from_timestamp_millis(milliseconds as i64);
    Ok(time.ok_or_else(|| Error::internal("a time is out of range"))?)
}

/// The core's own spelling of an amount, a duration or an id.
#[wasm_bindgen]
pub fn spelled(kind: &str, argument: &str, word: &str) -> Result<String> {
    Ok(values::spelled(kind, argument, word)?)
}

/// The JSON of a context that is valid.
#[wasm_bindgen(js_name = checkedContext)]
pub fn checked_context(wire: &str) -> Result<String> {
    Ok(json::write(&context(wire)?)?)
}
