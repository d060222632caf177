//! The languages of all that Kedalio writes, English and Italian, and how each joins a list.

use std::fmt;
use std::str::FromStr;

use crate::validate::quoted;
use crate::{InvalidInput, Refusal, Result, text_form};

/// A language, written as its two-letter code.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Language {
    /// English.
    #[default]
    En,
    /// Italian.
    It,
}

text_form!(Language, "a language: \"en\" or \"it\"", { "examples": ["en", "it"] });

impl Language {
    /// Of two things that say the same, the one in this language.
    pub fn pick<T>(self, english: T, italian: T) -> T {
        match self {
            Self::En => english,
            Self::It => italian,
        }
    }

    /// Such as `a, b and c`.
    pub fn all_of(self, items: impl IntoIterator<Item = impl ToString>) -> String {
        joined(items, self.pick("and", "e"))
    }

    /// Such as `a, b or c`.
    pub fn any_of(self, items: impl IntoIterator<Item = impl ToString>) -> String {
        joined(items, self.pick("or", "o"))
    }
}

fn joined(items: impl IntoIterator<Item = impl ToString>, conjunction: &str) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    match &items[..] {
        [first @ .., last] if !first.is_empty() => {
            format!("{} {conjunction} {last}", first.join(", "))
        }
        _ => items.concat(),
    }
}

/// Also takes a language's name, or a locale such as `it-CH` or `it_IT.UTF-8`.
impl FromStr for Language {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_lowercase().split(['-', '_', '.']).next() {
            Some("en" | "english" | "inglese") => Ok(Self::En),
            Some("it" | "italian" | "italiano") => Ok(Self::It),
            _ => Err(InvalidInput::BadLanguage { text: quoted(text) }.into()),
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.pick("en", "it"))
    }
}
