//! What can be wrong with rules and with calls.

use std::fmt;
use std::ops::Range;

use crate::{NESTING_MAX, SUBJECT_BYTES_MAX, Verdict};

/// Rules that cannot be loaded. Its text names the cause and the remedy, and underlines the place
/// when the rules came from a settings file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}{}", match position {
    Some(position) => format!(" ({position} help: {hint}"),
    None => format!("; {hint}"),
})]
pub struct PolicyError {
    code: &'static str,
    message: String,
    hint: String,
    position: Option<Box<Position>>,
}

impl PolicyError {
    pub(crate) fn new(
        code: &'static str,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self { code, message: message.into(), hint: hint.into(), position: None }
    }

    pub(crate) fn at(self, text: &str, span: Range<usize>) -> Self {
        Self { position: Some(Box::new(Position::new(text, span))), ..self }
    }

    /// A stable name for the kind of fault: `invalid_json`, `merge_conflict`, `invalid_settings`,
    /// `unknown_list`, `invalid_rule` or `allow_in_restrictions`.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn hint(&self) -> &str {
        &self.hint
    }

    /// Where the fault is, when the rules were read from the text of a settings file.
    pub fn position(&self) -> Option<&Position> {
        self.position.as_deref()
    }
}

/// A place in the text of a settings file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    excerpt: String,
    underline: Range<usize>,
}

impl Position {
    /// Characters shown on each side of the place, so that a minified file is not printed whole.
    const MARGIN: usize = 60;

    pub(crate) fn new(text: &str, span: Range<usize>) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(span.start));
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let column = before[line_start..].chars().count();
        let skipped = column.saturating_sub(Self::MARGIN);
        let rest = after.lines().next().unwrap_or_default();
        let width = rest[..rest.floor_char_boundary(span.len())].chars().count();
        let width = width.clamp(1, Self::MARGIN);
        let excerpt = (before[line_start..].chars().skip(skipped))
            .chain(rest.chars().take(width + Self::MARGIN))
            .map(|character| if character.is_control() { ' ' } else { character })
            .collect();
        let underline = column - skipped..column - skipped + width;
        Self { line: before.matches('\n').count() + 1, column: column + 1, excerpt, underline }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, column, excerpt, underline } = self;
        let gutter = " ".repeat(line.to_string().len());
        let (indent, marks) = (" ".repeat(underline.start), "^".repeat(underline.len()));
        writeln!(formatter, "line {line}, column {column})")?;
        write!(formatter, " {line} | {excerpt}\n {gutter} | {indent}{marks}")
    }
}

/// Something in a delegation that grants nothing, and did not stop it from loading.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// The `allow` rule that was dropped, if the warning is about one.
    pub rule: Option<String>,
    /// What is wrong, and what to do about it.
    pub text: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// Why one rule has no meaning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RuleFault {
    pub(crate) cause: &'static str,
    pub(crate) hint: String,
}

impl RuleFault {
    pub(crate) fn new(cause: &'static str, hint: impl Into<String>) -> Self {
        Self { cause, hint: hint.into() }
    }

    pub(crate) fn into_error(self, list: Verdict, rule: &str) -> PolicyError {
        let message = format!("the {list} rule `{}` {}", printable(rule), self.cause);
        PolicyError::new("invalid_rule", message, printable(&self.hint))
    }

    pub(crate) fn into_warning(self, rule: &str) -> Warning {
        let text = format!("the allow rule `{rule}` {} and is ignored; {}", self.cause, self.hint);
        Warning { rule: Some(rule.to_owned()), text: printable(&text) }
    }
}

/// Spells out control characters, so that a repository's settings cannot drive a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// A call or a context that cannot be judged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CallError {
    /// The command, path or URL is longer than [`SUBJECT_BYTES_MAX`].
    #[error(
        "`{field}` is longer than {} MiB; put the text in a file and name the file instead",
        SUBJECT_BYTES_MAX >> 20
    )]
    TooLong {
        /// The input that is too long.
        field: &'static str,
    },
    /// The command nests more deeply than [`NESTING_MAX`].
    #[error("the command nests more than {NESTING_MAX} levels deep; split it into simpler ones")]
    TooDeep,
    /// The input lacks the command, path or URL that rules read, or it is not a string.
    #[error("a call to {tool} needs `{field}` in its input, as a string")]
    MissingInput {
        /// The tool that was called.
        tool: String,
        /// The input that it needs.
        field: &'static str,
    },
    /// A path in the context does not start at the root.
    #[error("the context's `{field}` is {path:?}; give an absolute path, which starts with `/`")]
    RelativePath {
        /// The field of the context.
        field: &'static str,
        /// Its value.
        path: String,
    },
}

impl CallError {
    /// A stable name for the kind of fault: `call_too_long`, `call_too_deep`, `missing_input` or
    /// `relative_path`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::TooLong { .. } => "call_too_long",
            Self::TooDeep => "call_too_deep",
            Self::MissingInput { .. } => "missing_input",
            Self::RelativePath { .. } => "relative_path",
        }
    }
}
