//! Carries errors and panics to `ts/native.ts`, which throws them.

use std::cell::Cell;

use kedalio_bindings::Error;
use serde_json::json;
use wasm_bindgen::prelude::*;

pub type Result<T> = std::result::Result<T, Thrown>;

/// An error that JavaScript catches as a string of JSON.
#[derive(Debug)]
pub struct Thrown(Error);

impl<Cause: Into<Error>> From<Cause> for Thrown {
    fn from(cause: Cause) -> Self {
        Self(cause.into())
    }
}

impl From<Thrown> for JsValue {
    fn from(Thrown(Error { class, message, fields }): Thrown) -> Self {
        json!({ "name": class.name(), "message": message, "fields": fields }).to_string().into()
    }
}

thread_local! {
    static PANIC: Cell<Option<String>> = const { Cell::new(None) };
}

/// A panic ends in a trap, which has no message of its own.
#[wasm_bindgen(start)]
pub fn keep_panics() {
    std::panic::set_hook(Box::new(|panic| PANIC.set(Some(panic.to_string()))));
}

#[wasm_bindgen(js_name = takePanic)]
pub fn take_panic() -> Option<String> {
    PANIC.take()
}
