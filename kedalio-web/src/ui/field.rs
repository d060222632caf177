//! A builder for one form field: its label, control, hint and error, linked for screen readers.
//!
//! Every control has `autocomplete="off"`. After Back, a browser would restore some controls and
//! not others, so the script restores them all.

use kedalio_text::invisible::spell_out;
use maud::{Markup, html};

use super::text::text;

#[derive(Default)]
#[must_use]
pub(crate) struct Field<'a> {
    id: String,
    name: &'a str,
    label: String,
    values: Vec<&'a str>,
    error: Option<&'a str>,
    hint: Option<String>,
    placeholder: Option<String>,
    suggestions: Vec<String>,
    condition: Option<String>,
    is_required: bool,
    is_code: bool,
    is_secret: bool,
}

/// The options of a select or a group of boxes: each a value and its label.
pub(crate) trait Choices: IntoIterator<Item = (Self::Value, Self::Label)> {
    type Value: AsRef<str>;
    type Label: AsRef<str>;
}

impl<I: IntoIterator<Item = (V, L)>, V: AsRef<str>, L: AsRef<str>> Choices for I {
    type Value = V;
    type Label = L;
}

impl<'a> Field<'a> {
    pub(super) fn new(
        name: &'a str,
        label: String,
        values: Vec<&'a str>,
        error: Option<&'a str>,
    ) -> Self {
        Self { id: name.to_owned(), name, label, values, error, ..Self::default() }
    }

    /// Overrides the id, which defaults to the name, where two forms on a page share a name.
    pub(crate) fn id(self, id: impl Into<String>) -> Self {
        Self { id: id.into(), ..self }
    }

    pub(crate) fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// What an empty field shows. In a select, it is a first option with an empty value.
    pub(crate) fn placeholder(self, example: impl Into<String>) -> Self {
        Self { placeholder: Some(example.into()), ..self }
    }

    /// Values to offer while one types.
    pub(crate) fn suggest(self, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { suggestions: values.into_iter().map(Into::into).collect(), ..self }
    }

    /// Shows the field only while another has one of some values, as in `kind=cron|at`.
    pub(crate) fn when(self, condition: impl Into<String>) -> Self {
        Self { condition: Some(condition.into()), ..self }
    }

    pub(crate) fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    /// For names, addresses and rules, which a phone must not correct or capitalise.
    pub(crate) fn mono(self) -> Self {
        Self { is_code: true, ..self }
    }

    pub(crate) fn input(self) -> Markup {
        self.typed("text")
    }

    /// An input of one of HTML's types.
    pub(crate) fn typed(self, kind: &str) -> Markup {
        self.labelled(self.input_element(kind, None))
    }

    /// Dollars. The input is text, since a number's would refuse `10,50` in some languages.
    pub(crate) fn amount(self) -> Markup {
        self.labelled(html! { .amount { (self.input_element("text", Some("decimal"))) } })
    }

    /// A whole number.
    pub(crate) fn count(self) -> Markup {
        self.labelled(self.input_element("text", Some("numeric")))
    }

    /// A token or key, which is never sent back to the browser.
    pub(crate) fn secret(self) -> Markup {
        Self { values: Vec::new(), is_secret: true, ..self }.mono().typed("password")
    }

    /// A secret that may have several lines, which a password's input would join.
    pub(crate) fn secret_lines(self, rows: u32) -> Markup {
        Self { values: Vec::new(), is_secret: true, ..self }.mono().textarea(rows)
    }

    pub(crate) fn textarea(self, rows: u32) -> Markup {
        self.labelled(html! {
            textarea.mono[self.is_code] id=(self.id) name=(self.name) rows=(rows)
                autocomplete="off" data-secret[self.is_secret]
                placeholder=[&self.placeholder] aria-required=[self.is_required.then_some("true")]
                autocapitalize=[self.if_code("off")] autocorrect=[self.if_code("off")]
                spellcheck=[self.if_code("false")] aria-invalid=[self.invalid()]
                aria-describedby=[self.notes_id()] {
                // A browser drops the first line break.
                "\n" (self.values.first().unwrap_or(&""))
            }
        })
    }

    pub(crate) fn select(self, choices: impl Choices) -> Markup {
        self.labelled(html! {
            select id=(self.id) name=(self.name) autocomplete="off" aria-invalid=[self.invalid()]
                aria-describedby=[self.notes_id()] {
                @if let Some(label) = &self.placeholder { option value="" { (label) } }
                @for (value, label) in choices {
                    @let value = value.as_ref();
                    option value=(value) selected[self.values.contains(&value)] {
                        (spell_out(label.as_ref()))
                    }
                }
            }
        })
    }

    pub(crate) fn radios(self, choices: impl Choices) -> Markup {
        self.group("radio", choices)
    }

    pub(crate) fn checkboxes(self, choices: impl Choices) -> Markup {
        self.group("checkbox", choices)
    }

    pub(crate) fn checkbox(self) -> Markup {
        html! {
            .field data-when=[&self.condition] {
                label.choice {
                    input id=(self.id) type="checkbox" name=(self.name) autocomplete="off"
                        checked[self.values.iter().any(|value| !value.is_empty())]
                        aria-invalid=[self.invalid()] aria-describedby=[self.notes_id()];
                    (self.label)
                }
                (self.notes())
            }
        }
    }

    fn group(self, kind: &str, choices: impl Choices) -> Markup {
        html! {
            fieldset.field id=(self.id) data-when=[&self.condition]
                aria-describedby=[self.notes_id()] {
                legend { (self.label) }
                .choices {
                    @for (value, label) in choices {
                        @let value = value.as_ref();
                        label.choice {
                            input type=(kind) autocomplete="off" name=(self.name) value=(value)
                                checked[self.values.contains(&value)];
                            (text(label.as_ref()))
                        }
                    }
                }
                (self.notes())
            }
        }
    }

    fn input_element(&self, kind: &str, keyboard: Option<&str>) -> Markup {
        let list = (!self.suggestions.is_empty()).then(|| format!("{}-list", self.id));
        html! {
            input.mono[self.is_code] id=(self.id) name=(self.name) type=(kind) data-secret[self.is_secret]
                value=[self.values.first()] inputmode=[keyboard] list=[&list] autocomplete="off"
                placeholder=[&self.placeholder] aria-required=[self.is_required.then_some("true")]
                autocapitalize=[self.if_code("off")] autocorrect=[self.if_code("off")]
                spellcheck=[self.if_code("false")] aria-invalid=[self.invalid()]
                aria-describedby=[self.notes_id()];
            @if let Some(list) = list {
                datalist id=(list) { @for value in &self.suggestions { option value=(value) {} } }
            }
        }
    }

    fn labelled(&self, control: Markup) -> Markup {
        html! {
            .field data-when=[&self.condition] {
                label for=(self.id) { (self.label) }
                (control)
                (self.notes())
            }
        }
    }

    fn notes(&self) -> Markup {
        html! {
            @if let Some(id) = self.notes_id() {
                .notes id=(id) {
                    @if let Some(error) = self.error { p.fault { (text(error)) } }
                    @if let Some(hint) = &self.hint { p.hint { (hint) } }
                }
            }
        }
    }

    fn notes_id(&self) -> Option<String> {
        (self.error.is_some() || self.hint.is_some()).then(|| format!("{}-notes", self.id))
    }

    fn invalid(&self) -> Option<&'static str> {
        self.error.map(|_| "true")
    }

    fn if_code(&self, value: &'static str) -> Option<&'static str> {
        self.is_code.then_some(value)
    }
}
