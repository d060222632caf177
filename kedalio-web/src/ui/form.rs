//! HTML forms: reading posted values, and showing them again with their errors.

use std::fmt::Display;
use std::hash::{BuildHasher, RandomState};

use axum::extract::{self, FromRequest, Request};
use kedalio_core::{Digest, DurationSpec, Usd};
use kedalio_service::Error;
use kedalio_text::t;
use maud::{Markup, html};
use serde::Serialize;
use serde::de::{DeserializeOwned, IntoDeserializer, value};

use super::components::{Tone, notice};
use super::error::{PageError, PageResult};
use super::extract::Page;
use super::field::Field;
use super::locale::Locale;

/// The checkbox that agrees to replace what is saved under a name. Its value is that name.
const REPLACE: &str = "replace";

/// A form's values, posted or initial, and its errors.
#[derive(Clone, Default)]
pub(crate) struct Form {
    values: Vec<(String, String)>,
    /// Each invalid field's name, and the translated text to show under it.
    field_errors: Vec<(String, String)>,
    /// Why the form as a whole was refused.
    pub(super) error: Option<PageError>,
}

impl<S: Send + Sync> FromRequest<S> for Form {
    type Rejection = PageError;

    async fn from_request(request: Request, state: &S) -> PageResult<Self> {
        let posted = extract::Form::<Vec<(String, String)>>::from_request(request, state).await;
        let posted =
            posted.map_err(|error| PageError::Malformed(error.status(), error.body_text()))?;
        // A browser sends every line break as CRLF.
        Ok(Self::with(posted.0.into_iter().map(|(name, text)| (name, text.replace("\r\n", "\n")))))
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
        self.values.iter().filter(|(field, _)| field == name).map(|(_, text)| &**text).collect()
    }

    /// A field's value, trimmed.
    pub(crate) fn text(&self, name: &str) -> &str {
        self.all(name).first().map_or("", |value| value.trim())
    }

    pub(crate) fn optional(&self, name: &str) -> Option<String> {
        self.is_filled(name).then(|| self.text(name).to_owned())
    }

    pub(crate) fn is_filled(&self, name: &str) -> bool {
        !self.text(name).is_empty()
    }

    pub(crate) fn required(&mut self, locale: &Locale, name: &str) -> Option<String> {
        if !self.is_filled(name) {
            self.set_error(name, t!(locale, "required"));
        }
        self.optional(name)
    }

    /// The value, or `None` after showing the typed error under the field.
    pub(crate) fn check<T>(
        &mut self,
        locale: &Locale,
        name: &str,
        result: Result<T, impl Display + Serialize>,
    ) -> Option<T> {
        result
            .map_err(|error| self.set_error(name, locale.naming_screens(&locale.message(&error))))
            .ok()
    }

    /// Parses a field unless it is empty, and shows `advice` under it if that fails.
    pub(crate) fn parse<T>(
        &mut self,
        name: &str,
        advice: String,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        parse(&self.optional(name)?).ok_or_else(|| self.set_error(name, advice)).ok()
    }

    /// Dollars as people type them, such as `10,50`, unless the field is empty.
    pub(crate) fn amount(&mut self, locale: &Locale, name: &str) -> Option<Usd> {
        let parse = |typed: &str| locale.read_money(typed).filter(|amount| *amount > Usd::ZERO);
        self.parse(name, t!(locale, "bad-amount"), parse)
    }

    /// A length of time, unless the field is empty.
    pub(crate) fn duration(&mut self, locale: &Locale, name: &str) -> Option<DurationSpec> {
        self.parse(name, t!(locale, "bad-duration"), |typed| typed.parse().ok())
    }

    /// A whole number above zero, unless the field is empty.
    pub(crate) fn count(&mut self, locale: &Locale, name: &str) -> Option<u32> {
        let parse = |typed: &str| typed.parse().ok().filter(|count| *count > 0);
        self.parse(name, t!(locale, "bad-count"), parse)
    }

    /// The enum variant that a required select or group of radio buttons names.
    pub(crate) fn choice<T: DeserializeOwned>(&mut self, locale: &Locale, name: &str) -> Option<T> {
        let first = self.choices(name).into_iter().next();
        first.ok_or_else(|| self.set_error(name, t!(locale, "bad-choice"))).ok()
    }

    /// The enum variants that a field's values name, as JSON would. Other values are ignored.
    pub(crate) fn choices<T: DeserializeOwned>(&self, name: &str) -> Vec<T> {
        let variant = |text: &str| T::deserialize(text.trim().into_deserializer());
        self.all(name).into_iter().map(variant).filter_map(Result::<_, value::Error>::ok).collect()
    }

    /// Shows a translated sentence under one field.
    pub(crate) fn set_error(&mut self, name: &str, sentence: String) {
        self.field_errors.push((name.to_owned(), sentence));
    }

    /// Asks for an optional secret again. It is never sent back, so it would be lost unnoticed.
    pub(crate) fn ask_again(&mut self, locale: &Locale, name: &str) {
        if self.is_filled(name) {
            self.set_error(name, t!(locale, "secret-again"));
        }
    }

    /// Records why the whole form was refused.
    pub(crate) fn refuse(&mut self, error: impl Into<PageError>) {
        self.error = Some(error.into());
    }

    /// Runs `operation` if the form is valid. Its error, if any, becomes the form's.
    pub(crate) async fn submit<T>(
        &mut self,
        operation: impl Future<Output = Result<T, Error>>,
    ) -> Option<T> {
        if !self.is_valid() {
            return None;
        }
        operation.await.map_err(|error| self.refuse(error)).ok()
    }

    /// Like [`Self::submit`], for an operation whose answer is a secret that is shown once. The form
    /// needs an [`idempotency_key`].
    pub(crate) async fn submit_once<T>(
        &mut self,
        page: &Page,
        operation: impl Future<Output = Result<T, Error>>,
    ) -> Option<T> {
        if let Err(error) = self.use_key(page).await {
            self.refuse(error);
        }
        self.submit(operation).await
    }

    /// Fails if this very form was sent before.
    pub(crate) async fn use_key(&self, page: &Page) -> PageResult<()> {
        let Some(key) = self.optional("key") else { return Ok(()) };
        let is_first = page.service.auth().use_form_key(&page.caller, &key).await?;
        is_first.then_some(()).ok_or(PageError::SentBefore)
    }

    /// Fills in the name of what the owner has chosen to replace.
    pub(crate) fn set_replacing(&mut self, name: &str) {
        self.set("name", name);
        self.set(REPLACE, name);
    }

    /// Stops a form whose `name` is among those `saved`, unless its [`Self::replacing`] is ticked.
    pub(crate) fn check_replacing(&mut self, locale: &Locale, saved: &[(String, String)]) {
        let name = self.text("name");
        if saved.iter().any(|(taken, _)| taken == name) && !self.all(REPLACE).contains(&name) {
            self.set_error(REPLACE, t!(locale, "replace-first"));
        }
    }

    /// The question that shows while `name` is one of those `saved`, each with what would be lost.
    pub(crate) fn replacing(&self, locale: &Locale, saved: &[(String, String)]) -> Markup {
        html! {
            @for (name, loss) in saved {
                .notice.warn data-when={ "name=" (name) } {
                    (self.field(REPLACE, loss).id(format!("{REPLACE}-{name}"))
                        .checkboxes([(name, t!(locale, "replace-it", name = name))]))
                }
            }
        }
    }

    /// Whether one of these fields is filled in or invalid, so that it must not be folded away.
    pub(crate) fn uses_any(&self, names: &[&str]) -> bool {
        let is_invalid = self.field_errors.iter().any(|(name, _)| names.contains(&name.as_str()));
        is_invalid || names.iter().any(|name| self.is_filled(name))
    }

    /// A digest of some fields, which a form carries to tell later whether they were edited.
    pub(crate) fn digest(&self, names: &[&str]) -> String {
        let values = |name: &&str| {
            Vec::from_iter(self.all(name).into_iter().map(str::trim).filter(|it| !it.is_empty()))
        };
        Digest::of(&Vec::from_iter(names.iter().map(values))).as_str().to_owned()
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.field_errors.is_empty() && self.error.is_none()
    }

    /// The error given to [`Self::refuse`], if any.
    pub(crate) fn error_notice(&self, locale: &Locale) -> Markup {
        html! { @if let Some(error) = &self.error { (notice(Tone::Bad, error.render(locale))) } }
    }

    pub(crate) fn field<'a>(&'a self, name: &'a str, label: impl Into<String>) -> Field<'a> {
        let error = self.field_errors.iter().find(|(field, _)| field == name);
        Field::new(name, label.into(), self.all(name), error.map(|(_, text)| text.as_str()))
    }

    /// The usual form: a card with its error, its fields and one button, which posts to `action`.
    pub(crate) fn card(
        &self,
        locale: &Locale,
        action: &str,
        button: String,
        fields: Markup,
    ) -> Markup {
        html! {
            form.card.stack method="post" action=(action) {
                (self.error_notice(locale))
                (fields)
                .actions { button.primary { (button) } }
            }
        }
    }
}

/// A hidden `key` field, new each time it is shown, which makes sending a form twice harmless.
pub(crate) fn idempotency_key() -> Markup {
    let key = RandomState::new().hash_one(chrono::Utc::now());
    html! { input type="hidden" name="key" value={ "app-" (key) }; }
}

/// A search box for the screen's list. `hidden` has hidden fields for the rest of its query.
pub(crate) fn search_form(locale: &Locale, label: String, typed: &str, hidden: Markup) -> Markup {
    html! {
        form.search method="get" role="search" {
            (hidden)
            (Form::with([("search", typed)]).field("search", label).mono().typed("search"))
            button { (t!(locale, "search")) }
        }
    }
}
