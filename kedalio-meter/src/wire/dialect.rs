//! The interface that each provider's API implements for the meter, and shared JSON helpers.

use std::borrow::Cow;
use std::collections::BTreeMap;

use kedalio_core::metering::{Caching, CostBound, Prompt, Usage};
use kedalio_core::truncate;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

/// Blanks the secrets in a JSON text.
pub(super) type Redact<'r> = &'r dyn Fn(&str) -> serde_json::Result<Cow<'_, str>>;

/// What differs between the APIs.
#[derive(Debug)]
pub(crate) struct Dialect {
    /// What an address ends in, before the paths below.
    pub(crate) base: &'static str,
    /// The provider's own host.
    pub(crate) host: &'static str,
    pub(crate) call_path: &'static str,
    /// Where a prompt's tokens are counted, for free.
    pub(crate) count_path: &'static str,
    /// The fields that affect how the model reads its prompt.
    pub(super) settings: &'static [&'static str],
    /// The fields that the model reads: the conversation, the system prompt and the tools.
    pub(super) content_fields: [&'static str; 3],
    /// The other known fields. One that is not known could change the price.
    pub(super) other_fields: &'static [&'static str],
    pub(super) read: fn(&Fields) -> Result<(Prompt, CostBound), Unbounded>,
    /// Sets the output limit, and all else that the cost bound assumes.
    pub(super) restrict: fn(&mut Fields, &CostBound, u64),
    pub(super) read_event: fn(&mut ResponseReport, &Value),
    pub(super) usage: fn(&Value, Caching) -> Option<Usage>,
}

/// The part of a request whose cost has no known limit.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error(
    "the cost of this request cannot be bounded, because of {0}. Leave that out, or use a \
     version of the engine that Kedalio is tested with"
)]
pub struct Unbounded(pub(crate) String);

/// Why a request is not sent.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unreadable {
    /// It has a field that the meter does not know, and that an engine may do without.
    #[error("{}", Unbounded::by("the field", &Value::from(.0.as_str())))]
    UnknownField(String),
    /// Its cost has no known limit.
    #[error(transparent)]
    Unbounded(#[from] Unbounded),
}

impl Unbounded {
    /// `name` comes from the request, so it is quoted and kept short.
    pub(crate) fn by(what: &str, name: &Value) -> Self {
        Self(format!("{what} {}", truncate(&name.to_string(), 80)))
    }
}

/// A request's fields. Those that are not changed are sent on as the engine wrote them.
#[derive(Debug)]
pub(super) struct Fields<'a>(pub(super) BTreeMap<String, Cow<'a, RawValue>>);

impl Fields<'_> {
    /// Null for a field that is left out.
    pub(super) fn get(&self, name: &str) -> Result<Value, Unbounded> {
        let Some(raw) = self.0.get(name) else { return Ok(Value::Null) };
        serde_json::from_str(raw.get()).map_err(|error| Unbounded(format!("its {name} ({error})")))
    }

    pub(super) fn all(&self, names: &[&str]) -> Result<Value, Unbounded> {
        names.iter().map(|name| Ok((*name, self.get(name)?))).collect()
    }

    /// The output limit that the field `name` asks for. Without one there is none.
    pub(super) fn output_limit(&self, name: &str) -> Result<u64, Unbounded> {
        match self.get(name)? {
            Value::Null => Ok(u64::MAX),
            limit => limit.as_u64().ok_or_else(|| Unbounded::by("the output limit", &limit)),
        }
    }

    pub(super) fn redact(&mut self, name: &str, redact: Redact) -> Result<(), Unbounded> {
        let Some(raw) = self.0.get_mut(name) else { return Ok(()) };
        let unreadable = |error| Unbounded(format!("its {name} ({error})"));
        if let Cow::Owned(json) = redact(raw.get()).map_err(unreadable)? {
            *raw = Cow::Owned(RawValue::from_string(json).map_err(unreadable)?);
        }
        Ok(())
    }

    pub(super) fn set(&mut self, name: &str, value: impl Into<Value>) {
        let raw = to_raw_value(&value.into()).expect("a JSON value has a JSON form");
        self.0.insert(name.to_owned(), Cow::Owned(raw));
    }
}

/// What a response has said so far.
#[derive(Debug, Default)]
pub(crate) struct ResponseReport {
    pub(super) counts: Value,
    /// The provider has given its last count.
    pub(crate) is_final: bool,
    pub(crate) has_output: bool,
    /// The provider's error, if it says that it could not answer.
    pub(crate) error: Option<Value>,
    /// The answer stopped at the output limit.
    pub(crate) is_cut_short: bool,
    pub(crate) has_ended: bool,
    /// The encrypted forms in which its thinking will come back.
    pub(crate) encrypted_thinking: Vec<String>,
}

impl ResponseReport {
    /// A later count replaces an earlier one.
    pub(super) fn count(&mut self, usage: &Value) {
        let counts = usage.as_object().into_iter().flatten();
        for (name, count) in counts.filter(|(_, count)| !count.is_null()) {
            self.counts[name] = count.clone();
        }
    }

    pub(super) fn note_encrypted_thinking(&mut self, encrypted: &Value) {
        let encrypted = encrypted.as_str().filter(|text| !text.is_empty());
        self.encrypted_thinking.extend(encrypted.map(str::to_owned));
    }
}

/// The items of a list. Anything else but null is one item.
pub(super) fn into_items(value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        one => vec![one],
    }
}

pub(super) fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

/// A count that a provider may leave out. `None` for one that is no count.
pub(super) fn count(value: &Value) -> Option<u64> {
    if value.is_null() { Some(0) } else { value.as_u64() }
}

pub(super) fn kind(value: &Value) -> &str {
    value["type"].as_str().unwrap_or_default()
}
