//! Parses a model request to bound its cost, for either provider's API.

mod dialect;
mod messages;
mod report;
mod responses;

use std::borrow::Cow;
use std::collections::BTreeMap;

use kedalio_core::metering::{CostBound, Prompt};
use serde_json::Value;
use serde_json::value::RawValue;

pub(super) use self::dialect::Unreadable;
use self::dialect::{Dialect, Fields, Unbounded};
pub(super) use self::report::ReportReader;
use crate::redactor::Redactor;

/// A provider's API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// Anthropic's Messages API. Its addresses are written without `/v1`.
    Messages,
    /// OpenAI's Responses API. Its addresses are written with `/v1`.
    Responses,
}

impl Api {
    pub(super) fn dialect(self) -> &'static Dialect {
        match self {
            Self::Messages => &messages::DIALECT,
            Self::Responses => &responses::DIALECT,
        }
    }
}

/// A request whose cost can be bounded.
pub(super) struct ModelRequest<'a> {
    dialect: &'static Dialect,
    fields: Fields<'a>,
    pub(super) model: String,
    pub(super) prompt: Prompt,
    /// With no bound on its input yet.
    pub(super) cost_bound: CostBound,
}

impl<'a> ModelRequest<'a> {
    /// Reads a request, with the secrets in it blanked.
    pub(super) fn read(api: Api, body: &'a [u8], redactor: &Redactor) -> Result<Self, Unreadable> {
        let dialect = api.dialect();
        let raw: BTreeMap<String, &RawValue> = serde_json::from_slice(body)
            .map_err(|error| Unbounded(format!("its JSON ({error:.200})")))?;
        let given = raw.into_iter().filter(|(_, value)| value.get() != "null");
        let mut fields = Fields(given.map(|(name, value)| (name, Cow::Borrowed(value))).collect());
        let known = [dialect.settings, &dialect.content_fields, dialect.other_fields].concat();
        if let Some(name) = fields.0.keys().find(|name| !known.contains(&name.as_str())) {
            return Err(Unreadable::UnknownField(kedalio_core::truncate(name, 80).into()));
        }
        let model = match fields.get("model")? {
            Value::String(model) => model,
            other => return Err(Unbounded::by("the model", &other).into()),
        };
        let [conversation, system_prompt, _tools] = dialect.content_fields;
        fields.redact(conversation, redactor)?;
        fields.redact(system_prompt, redactor)?;
        let (prompt, cost_bound) = (dialect.read)(&fields)?;
        Ok(Self { dialect, fields, model, prompt, cost_bound })
    }

    pub(super) fn is_streamed(&self) -> bool {
        self.fields.get("stream").is_ok_and(|stream| stream == true)
    }

    /// The body that has the provider count its prompt.
    pub(super) fn to_count(&self) -> Vec<u8> {
        let counted = [self.dialect.settings, &self.dialect.content_fields].concat();
        body_of(self.fields.0.iter().filter(|(name, _)| counted.contains(&name.as_str())))
    }

    /// The body to send, which can cost no more than the bound's worst case at this limit.
    pub(super) fn limited_to(&mut self, output_tokens: u64) -> Vec<u8> {
        (self.dialect.restrict)(&mut self.fields, &self.cost_bound, output_tokens);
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
