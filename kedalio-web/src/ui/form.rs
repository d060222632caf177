//! What was typed in a form, and what is wrong with it.

use std::hash::{BuildHasher, RandomState};

use axum::extract::{self, FromRequest, Request};
use kedalio_core::{DurationSpec, Usd};
use maud::{Markup, html};
use serde::de::{DeserializeOwned, IntoDeserializer, value};

use super::field::Field;
use super::text::sentence;
use super::{Fault, Tone, Words, notice, t};

/// A form's values: those that were posted, or those that it starts with. Shown again, it keeps
/// what was typed and marks each mistake at its field.
#[derive(Clone, Default)]
pub(crate) struct Form {
    values: Vec<(String, String)>,
    faults: Vec<(String, String)>,
    problem: Option<Fault>,
}

impl<S: Send + Sync> FromRequest<S> for Form {
    type Rejection = Fault;

    async fn from_request(request: Request, state: &S) -> Result<Self, Fault> {
        let posted = extract::Form::<Vec<(String, String)>>::from_request(request, state).await;
        let posted = posted.map_err(|error| Fault::new(error.status(), error.body_text()))?;
        // A browser sends every line break as CRLF.
        Ok(Self::with(posted.0.into_iter().map(|(name, it)| (name, it.replace("\r\n", "\n")))))
    }
}

impl Form {
    pub(crate) fn with(
        values: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        let values = values.into_iter().map(|(name, value)| (name.into(), value.into()));
        Self { values: values.collect(), ..Self::default() }
    }

    pub(crate) fn set(&mut self, name: &str, value: impl Into<String>) {
        self.values.retain(|(field, _)| field != name);
        self.values.push((name.to_owned(), value.into()));
    }

    /// Every value of a field, as it was typed.
    pub(crate) fn all(&self, name: &str) -> Vec<&str> {
        self.values.iter().filter(|(field, _)| field == name).map(|(_, it)| it.as_str()).collect()
    }

    /// A field's value, without the blanks around it.
    pub(crate) fn text(&self, name: &str) -> &str {
        self.all(name).first().map_or("", |value| value.trim())
    }

    pub(crate) fn optional(&self, name: &str) -> Option<String> {
        self.is_on(name).then(|| self.text(name).to_owned())
    }

    pub(crate) fn is_on(&self, name: &str) -> bool {
        !self.text(name).is_empty()
    }

    pub(crate) fn required(&mut self, words: &Words, name: &str) -> Option<String> {
        if !self.is_on(name) {
            self.fault(name, t!(words, "required"));
        }
        self.optional(name)
    }

    /// Reads a field, or marks it with the reader's error.
    pub(crate) fn parse<T, E: ToString>(
        &mut self,
        name: &str,
        read: impl FnOnce(&str) -> Result<T, E>,
    ) -> Option<T> {
        read(self.text(name)).map_err(|error| self.fault(name, error)).ok()
    }

    /// Like [`Self::parse`], but an empty field is no mistake.
    pub(crate) fn parse_optional<T, E: ToString>(
        &mut self,
        name: &str,
        read: impl FnOnce(&str) -> Result<T, E>,
    ) -> Option<T> {
        if self.is_on(name) { self.parse(name, read) } else { None }
    }

    /// Dollars as people type them, such as `10,50`, unless the field is empty.
    pub(crate) fn amount(&mut self, words: &Words, name: &str) -> Option<Usd> {
        self.parse_optional(name, |typed| {
            let amount = Usd::from_typed(typed).ok().filter(|it| *it > Usd::ZERO);
            amount.ok_or_else(|| t!(words, "bad-amount"))
        })
    }

    /// A length of time, unless the field is empty.
    pub(crate) fn span(&mut self, words: &Words, name: &str) -> Option<DurationSpec> {
        self.parse_optional(name, |typed| typed.parse().map_err(|_| t!(words, "bad-span")))
    }

    /// The ticked boxes of a field, which name an enum's values.
    pub(crate) fn all_chosen<T: DeserializeOwned>(&self, name: &str) -> Vec<T> {
        self.all(name).into_iter().filter_map(|value| chosen(value).ok()).collect()
    }

    /// Marks one field.
    pub(crate) fn fault(&mut self, name: &str, message: impl ToString) {
        self.faults.push((name.to_owned(), sentence(&message.to_string())));
    }

    /// Marks an optional secret that was typed: it is never sent back, and would be lost unnoticed.
    pub(crate) fn ask_again(&mut self, words: &Words, name: &str) {
        if self.is_on(name) {
            self.fault(name, t!(words, "secret-again"));
        }
    }

    /// Says why the whole form was refused.
    pub(crate) fn refuse(&mut self, fault: impl Into<Fault>) {
        self.problem = Some(fault.into());
    }

    /// Why it was refused, if that is only because its change waits for the owner.
    pub(super) fn held(&self) -> Option<Fault> {
        self.problem.clone().filter(|problem| problem.held.is_some())
    }

    pub(crate) fn is_good(&self) -> bool {
        self.faults.is_empty() && self.problem.is_none()
    }

    /// The place for [`Self::refuse`]'s message.
    pub(crate) fn problem(&self) -> Markup {
        html! { @if let Some(problem) = &self.problem { (notice(Tone::Bad, problem.detail())) } }
    }

    /// A hidden `key`, new each time the form is shown, which makes sending it twice harmless.
    pub(crate) fn key(&self) -> Markup {
        let key = RandomState::new().hash_one(chrono::Utc::now());
        html! { input type="hidden" name="key" value={ "app-" (key) }; }
    }

    pub(crate) fn field<'a>(&'a self, name: &'a str, label: impl Into<String>) -> Field<'a> {
        let fault = self.faults.iter().find(|(field, _)| field == name).map(|(_, it)| it.as_str());
        Field::new(name, label.into(), self.all(name), fault)
    }
}

/// One of an enum's values, as JSON names them.
pub(crate) fn chosen<T: DeserializeOwned>(name: &str) -> Result<T, value::Error> {
    T::deserialize(name.into_deserializer())
}
