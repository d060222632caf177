//! A compiled chain of delegations.

use std::cell::Cell;

use kedalio_bindings::{json, values};
use kedalio_core::{Call, Context};
use serde_json::Value;
use wasm_bindgen::prelude::*;

use crate::errors::Result;
use crate::{memory, wire};

thread_local! {
    /// The last check's context, with its wire form. Most checks have the same.
    static LAST_CONTEXT: Cell<Option<Box<(String, Context)>>> = const { Cell::new(None) };
}

#[wasm_bindgen]
#[derive(Debug)]
pub struct Chain(pub(crate) kedalio_core::Chain);

#[wasm_bindgen]
impl Chain {
    /// `levels` and `owner` are JSON.
    #[wasm_bindgen(constructor)]
    pub fn new(levels: &str, owner: &str) -> Result<Self> {
        memory::grow_ahead();
        let levels: Vec<Value> = json::read(levels)?;
        let levels = levels.iter().map(values::delegation).collect::<kedalio_bindings::Result<_>>();
        Ok(Self(values::chain(levels?, &values::owner(&json::read(owner)?)?)))
    }

    /// The verdict's place in `Verdict::ALL`. `index` is the call's place in a list, if it has one.
    pub fn check(
        &self,
        tool: String,
        input: &str,
        context: &str,
        index: Option<u32>,
    ) -> Result<u8> {
        let last = match LAST_CONTEXT.take() {
            Some(last) if last.0 == context => last,
            _ => Box::new((context.to_owned(), wire::context(context)?)),
        };
        let listed = index.map(|index| format!("calls[{index}]"));
        let argument = listed.as_deref().unwrap_or("input");
        let verdict = values::verdict(&self.0, &wire::call(tool, input)?, &last.1, argument)?;
        LAST_CONTEXT.set(Some(last));
        Ok(verdict as u8)
    }

    pub fn reasons(&self, tool: String, input: &str, context: &str) -> Result<String> {
        let (call, context) = (wire::call(tool, input)?, wire::context(context)?);
        Ok(json::write(&self.0.check(&call, &context).reasons())?)
    }

    pub fn parts(&self, tool: String, input: &str, context: &str) -> Result<String> {
        let (call, context) = (wire::call(tool, input)?, wire::context(context)?);
        Ok(json::write(&self.0.check(&call, &context).parts())?)
    }

    /// `calls` is a JSON list of each call's tool and the wire form of its input.
    pub fn suggest(&self, calls: &str, context: &str) -> Result<String> {
        let (calls, context): (Vec<(String, String)>, _) =
            (json::read(calls)?, wire::context(context)?);
        let calls = calls.into_iter().map(|(tool, input)| wire::call(tool, &input));
        let calls = calls.collect::<Result<Vec<Call>>>()?;
        Ok(json::write(&kedalio_core::suggest(&self.0, calls.iter().map(|call| (call, &context))))?)
    }
}

#[wasm_bindgen]
pub fn paths(tool: String, input: &str, context: &str) -> Result<String> {
    Ok(json::write(&wire::call(tool, input)?.paths(&wire::context(context)?))?)
}
