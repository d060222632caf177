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

use self::dialect::{Dialect, Fields, Redact};
pub use self::dialect::{Unbounded, Unreadable};
pub(crate) use self::report::ReportReader;
pub(crate) use self::responses::ANY_IMAGE_TOKENS;

/// A provider's API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// Anthropic's Messages API. Its addresses are written without `/v1`.
    Messages,
    /// OpenAI's Responses API. Its addresses are written with `/v1`.
    Responses,
}

impl Api {
    /// What its addresses end in, before the paths below.
    pub fn base(self) -> &'static str {
        self.dialect().base
    }

    /// The provider's own host.
    pub fn host(self) -> &'static str {
        self.dialect().host
    }

    /// Where a model is called.
    pub fn call_path(self) -> &'static str {
        self.dialect().call_path
    }

    /// Where a prompt's tokens are counted, for free.
    pub fn count_path(self) -> &'static str {
        self.dialect().count_path
    }

    pub(super) fn dialect(self) -> &'static Dialect {
        match self {
            Self::Messages => &messages::DIALECT,
            Self::Responses => &responses::DIALECT,
        }
    }
}

/// A request whose cost can be bounded.
#[derive(Debug)]
pub struct ModelRequest<'a> {
    api: Api,
    fields: Fields<'a>,
    /// The model that it names.
    pub model: String,
    /// What the model is to read.
    pub prompt: Prompt,
    /// With no bound on its input yet.
    pub cost_bound: CostBound,
}

impl<'a> ModelRequest<'a> {
    /// Reads a request, with the secrets in it blanked.
    pub fn read(api: Api, body: &'a [u8], redact: Redact) -> Result<Self, Unreadable> {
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
        fields.redact(conversation, redact)?;
        fields.redact(system_prompt, redact)?;
        let (prompt, cost_bound) = (dialect.read)(&fields)?;
        Ok(Self { api, fields, model, prompt, cost_bound })
    }

    /// The same request, with a copy of what it had borrowed.
    pub fn into_owned(self) -> ModelRequest<'static> {
        let Self { api, fields, model, prompt, cost_bound } = self;
        let fields = fields.0.into_iter().map(|(name, raw)| (name, Cow::Owned(raw.into_owned())));
        ModelRequest { api, fields: Fields(fields.collect()), model, prompt, cost_bound }
    }

    /// Whether it asks for a stream of events.
    pub fn is_streamed(&self) -> bool {
        self.fields.get("stream").is_ok_and(|stream| stream == true)
    }

    /// The body that has the provider count its prompt.
    pub fn to_count(&self) -> Vec<u8> {
        let counted = [self.api.dialect().settings, &self.api.dialect().content_fields].concat();
        body_of(self.fields.0.iter().filter(|(name, _)| counted.contains(&name.as_str())))
    }

    /// The body to send, which can cost no more than the bound's worst case at this limit.
    pub fn limited_to(&mut self, output_tokens: u64) -> Vec<u8> {
        (self.api.dialect().restrict)(&mut self.fields, &self.cost_bound, output_tokens);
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
