//! Errors and warnings: rules that do not load or grant nothing, and calls that cannot be judged.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{
    Hint, Message, NESTING_MAX, RuleFault, RulesProblem, SUBJECT_BYTES_MAX, Verdict, messages,
};

/// Rules that cannot be loaded. Its text names the cause and the remedy, and underlines the place
/// when the rules came from a settings file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(tag = "kind", rename = "policy_error")]
#[error("{message}{}", match position {
    Some(position) => format!(" ({position} help: {hint}"),
    None => format!("; {hint}"),
})]
pub struct PolicyError {
    message: Box<RulesProblem>,
    hint: Hint,
    position: Option<Box<Position>>,
}

impl PolicyError {
    pub(crate) fn new(message: RulesProblem, hint: Hint) -> Self {
        Self { message: Box::new(message), hint, position: None }
    }

    pub(crate) fn at(self, text: &str, span: Range<usize>) -> Self {
        Self { position: Some(Box::new(Position::new(text, span))), ..self }
    }

    /// A stable name for the kind of fault: `invalid_json`, `merge_conflict`, `invalid_settings`,
    /// `unknown_list`, `invalid_rule` or `allow_in_restrictions`.
    pub fn code(&self) -> &'static str {
        match *self.message {
            RulesProblem::SettingsNotJson { .. } => "invalid_json",
            RulesProblem::SettingsMergeConflict => "merge_conflict",
            RulesProblem::UnknownRuleList { .. }
            | RulesProblem::NestedRuleLists { .. }
            | RulesProblem::UnknownRestrictionsKey { .. } => "unknown_list",
            RulesProblem::FaultyRule { .. } => "invalid_rule",
            RulesProblem::AllowInRestrictions => "allow_in_restrictions",
            _ => "invalid_settings",
        }
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &RulesProblem {
        &self.message
    }

    /// What to do about it.
    pub fn hint(&self) -> &Hint {
        &self.hint
    }

    /// Where the fault is, when the rules were read from the text of a settings file.
    pub fn position(&self) -> Option<&Position> {
        self.position.as_deref()
    }
}

impl Message for PolicyError {
    fn variants() -> Vec<(&'static str, &'static [&'static str])> {
        vec![
            ("PolicyError", &["message", "hint", "position"]),
            ("SettingsPosition", &["line", "column"]),
        ]
    }
}

/// A place in the text of a settings file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename = "settings_position")]
pub struct Position {
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    #[serde(skip)]
    excerpt: String,
    #[serde(skip)]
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

messages! {
    /// Something in a delegation that grants nothing, and did not stop it from loading.
    #[derive(Eq)]
    #[non_exhaustive]
    pub enum Warning {
        IgnoredAllowRule { rule: String, fault: RuleFault, hint: Hint }
            => "the allow rule `{}` {fault} and is ignored; {hint}", printable(rule);
        IgnoredMode { mode: String } => "the mode {mode} grants nothing; write allow rules";
        IgnoredSettingsKey { key: String } => "the key `{key}` has no meaning here and is ignored";
    }

    /// A call or a context that cannot be judged. Its `field` is a key of the input or the context.
    #[derive(Eq, Hash, Deserialize)]
    #[non_exhaustive]
    pub enum CallError {
        CallTooLong { field: String }
            => "`{field}` is longer than {} MiB; put the text in a file and name the file instead",
            SUBJECT_BYTES_MAX >> 20;
        CallTooDeep
            => "the command nests more than {} levels deep; split it into simpler ones", NESTING_MAX;
        MissingInput { tool: String, field: String }
            => "a call to {tool} needs `{field}` in its input, as a string";
        RelativePath { field: String, path: String }
            => "the context's `{field}` is {path:?}; give an absolute path, which starts with `/`";
    }
}

impl Warning {
    /// The `allow` rule that was dropped, if the warning is about one.
    pub fn rule(&self) -> Option<&str> {
        if let Self::IgnoredAllowRule { rule, .. } = self { Some(rule) } else { None }
    }
}

impl CallError {
    /// A stable name for the kind of fault, which is also its `kind` in JSON.
    pub fn code(&self) -> &'static str {
        match self {
            Self::CallTooLong { .. } => "call_too_long",
            Self::CallTooDeep => "call_too_deep",
            Self::MissingInput { .. } => "missing_input",
            Self::RelativePath { .. } => "relative_path",
        }
    }
}

/// Why one rule does not load, and how to mend it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RuleError(pub(crate) RuleFault, pub(crate) Hint);

impl RuleError {
    pub(crate) fn into_error(self, list: Verdict, rule: &str) -> PolicyError {
        let message = RulesProblem::FaultyRule { list, rule: printable(rule), fault: self.0 };
        PolicyError::new(message, printable_hint(self.1))
    }

    pub(crate) fn into_warning(self, rule: &str) -> Warning {
        Warning::IgnoredAllowRule { rule: rule.into(), fault: self.0, hint: printable_hint(self.1) }
    }
}

fn printable_hint(mut hint: Hint) -> Hint {
    if let Hint::WriteInstead { text } | Hint::WriteOneRule { text } = &mut hint {
        *text = printable(text);
    }
    hint
}

/// Spells out control characters, so that a repository's settings cannot drive a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut displayed = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            displayed.extend(character.escape_default());
        } else {
            displayed.push(character);
        }
    }
    displayed
}
