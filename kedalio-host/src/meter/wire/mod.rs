//! What the two providers' APIs have in common: a request to bound, and a response to count.

mod messages;
mod report;
mod responses;

use std::borrow::Cow;
use std::collections::BTreeMap;

use kedalio_core::metering::{Caching, CostBound, Prompt, Usage};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

pub(super) use self::report::{ReportReader, ResponseReport};

/// A provider's API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// Anthropic's Messages API. Its addresses are written without `/v1`.
    Messages,
    /// OpenAI's Responses API. Its addresses are written with `/v1`.
    Responses,
}

/// What differs between the APIs.
pub(super) struct Dialect {
    /// What an address ends in, before the paths below.
    pub(super) base: &'static str,
    pub(super) call_path: &'static str,
    /// Where a prompt's tokens are counted, for free.
    pub(super) count_path: &'static str,
    pub(super) key_header: &'static str,
    pub(super) key_prefix: &'static str,
    pub(super) key_variable: &'static str,
    /// The fields that the model reads, or that bear on how it reads.
    prompt_fields: &'static [&'static str],
    /// The other known fields. One that is not known could change the price.
    other_fields: &'static [&'static str],
    read: fn(&Fields) -> Result<(Prompt, CostBound), Unbounded>,
    /// Sets the output limit, and all else that the demand counts on.
    restrict: fn(&mut Fields, &CostBound, u64),
    read_event: fn(&mut ResponseReport, &Value),
    usage: fn(&Value, Caching) -> Option<Usage>,
}

impl Api {
    pub(super) fn dialect(self) -> &'static Dialect {
        match self {
            Self::Messages => &messages::DIALECT,
            Self::Responses => &responses::DIALECT,
        }
    }
}

/// The part of a request whose cost has no known limit.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error(
    "the cost of this request cannot be bounded, because of {0}. Leave that out, or use the \
     version of the engine that Kedalio pins"
)]
pub(super) struct Unbounded(String);

impl Unbounded {
    /// `name` comes from the request, so it is quoted and kept short.
    fn by(what: &str, name: &Value) -> Self {
        Self(format!("{what} {:.80}", name.to_string()))
    }
}

/// A request's fields. Those that are not changed are sent on as the engine wrote them.
#[derive(Debug)]
struct Fields<'a>(BTreeMap<String, Cow<'a, RawValue>>);

impl Fields<'_> {
    /// Null for a field that is left out.
    fn get(&self, name: &str) -> Result<Value, Unbounded> {
        let Some(raw) = self.0.get(name) else { return Ok(Value::Null) };
        serde_json::from_str(raw.get()).map_err(|error| Unbounded(format!("its {name} ({error})")))
    }

    fn all(&self, names: &[&str]) -> Result<Value, Unbounded> {
        names.iter().map(|name| Ok((*name, self.get(name)?))).collect()
    }

    /// The output limit that the field `name` asks for. Without one there is none.
    fn output_limit(&self, name: &str) -> Result<u64, Unbounded> {
        match self.get(name)? {
            Value::Null => Ok(u64::MAX),
            limit => limit.as_u64().ok_or_else(|| Unbounded::by("the output limit", &limit)),
        }
    }

    fn set(&mut self, name: &str, value: impl Into<Value>) {
        let raw = to_raw_value(&value.into()).expect("a JSON value has a JSON form");
        self.0.insert(name.to_owned(), Cow::Owned(raw));
    }
}

/// A request whose cost can be bounded.
pub(super) struct ModelRequest<'a> {
    dialect: &'static Dialect,
    fields: Fields<'a>,
    pub(super) model: String,
    pub(super) prompt: Prompt,
    /// With no bound on its input yet.
    pub(super) demand: CostBound,
}

impl<'a> ModelRequest<'a> {
    pub(super) fn read(api: Api, body: &'a [u8]) -> Result<Self, Unbounded> {
        let dialect = api.dialect();
        let raw: BTreeMap<String, &RawValue> = serde_json::from_slice(body)
            .map_err(|error| Unbounded(format!("its JSON ({error:.200})")))?;
        let given = raw.into_iter().filter(|(_, value)| value.get() != "null");
        let fields = Fields(given.map(|(name, value)| (name, Cow::Borrowed(value))).collect());
        let known = [dialect.prompt_fields, dialect.other_fields].concat();
        if let Some(name) = fields.0.keys().find(|name| !known.contains(&name.as_str())) {
            return Err(Unbounded::by("the field", &name.as_str().into()));
        }
        let model = match fields.get("model")? {
            Value::String(model) => model,
            other => return Err(Unbounded::by("the model", &other)),
        };
        let (prompt, demand) = (dialect.read)(&fields)?;
        Ok(Self { dialect, fields, model, prompt, demand })
    }

    /// The body that has the provider count its prompt.
    pub(super) fn to_count(&self) -> Vec<u8> {
        let fields = self.fields.0.iter();
        body_of(fields.filter(|(name, _)| self.dialect.prompt_fields.contains(&name.as_str())))
    }

    /// The body to send, which can cost no more than the demand's worst case at this limit.
    pub(super) fn limited_to(&mut self, output_tokens: u64) -> Vec<u8> {
        (self.dialect.restrict)(&mut self.fields, &self.demand, output_tokens);
        body_of(self.fields.0.iter())
    }
}

fn body_of<'a>(fields: impl Iterator<Item = (&'a String, &'a Cow<'a, RawValue>)>) -> Vec<u8> {
    let fields: BTreeMap<_, _> = fields.collect();
    // A buffer that grew on the way would copy the conversation once more.
    let length =
        fields.iter().map(|(name, value)| name.len() + value.get().len() + r#""":,"#.len());
    let mut body = Vec::with_capacity(length.sum::<usize>() + "{}".len());
    serde_json::to_writer(&mut body, &fields).expect("JSON has a JSON form");
    body
}

/// The items of a list. Anything else but null is one item.
fn listed(value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        one => vec![one],
    }
}

fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

/// A count that a provider may leave out. `None` for one that is no count.
fn count(value: &Value) -> Option<u64> {
    if value.is_null() { Some(0) } else { value.as_u64() }
}

fn kind(value: &Value) -> &str {
    value["type"].as_str().unwrap_or_default()
}
