//! Translating typed messages: refusals, reasons and lint findings.
//!
//! A message's English is its `Display`. Its Italian is the Fluent key `message-<kind>`, whose
//! variables are the message's fields.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;

use fluent_templates::fluent_bundle::FluentValue;
use fluent_templates::langid;
use heck::ToSnakeCase;
use kedalio_core::Message;
use kedalio_core::time::Language;
use serde::Serialize;
use serde_json::Value;

use crate::Localizer;
use crate::localizer::LOCALES;

impl Localizer {
    /// The message in the reader's language, or in English if its kind has no translation.
    pub fn message(&self, message: &(impl Display + Serialize)) -> String {
        let translated = match self.language {
            Language::En => None,
            Language::It => serde_json::to_value(message).ok().as_ref().and_then(translate),
        };
        translated.unwrap_or_else(|| message.to_string())
    }
}

/// The variants of `M` that have no translation, or one that names a field which they lack.
pub fn untranslated<M: Message>() -> Vec<&'static str> {
    let lacking = M::variants().into_iter().filter(|(variant, fields)| {
        let arguments = fields.iter().map(|field| (Cow::from(*field), 1.into())).collect();
        italian(&variant.to_snake_case(), &arguments).is_none()
    });
    lacking.map(|(variant, _)| variant).collect()
}

fn translate(message: &Value) -> Option<String> {
    let fields = message.as_object()?.iter().map(|(name, field)| {
        let value = match field.as_i64() {
            Some(number) => number.into(),
            None => text_of(field)?.into(),
        };
        Some((Cow::from(name.clone()), value))
    });
    italian(message["kind"].as_str()?, &fields.collect::<Option<_>>()?)
}

/// A field that is itself a message is translated, and a list is joined with commas.
fn text_of(field: &Value) -> Option<String> {
    match field {
        Value::String(text) => Some(text.clone()),
        Value::Array(items) => {
            Some(items.iter().map(text_of).collect::<Option<Vec<_>>>()?.join(", "))
        }
        Value::Object(_) => translate(field),
        other => Some(other.to_string()),
    }
}

fn italian(kind: &str, fields: &HashMap<Cow<'static, str>, FluentValue<'_>>) -> Option<String> {
    LOCALES.lookup_single_language(&langid!("it"), &format!("message-{kind}"), Some(fields)).ok()
}
