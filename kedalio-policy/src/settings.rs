//! Parses a Claude Code settings file, with its comments, and locates errors in it.

use std::ops::Range;

use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use crate::permissions::{Permissions, not_an_object};
use crate::{Hint, PolicyError, RulesProblem, Verdict, Warning};

/// The entries of a settings file that contain permissions, with their places.
pub(crate) struct Settings<'a> {
    pub(crate) text: &'a str,
    pub(crate) entries: Vec<ObjectProp<'a>>,
}

impl<'a> Settings<'a> {
    pub(crate) fn parse(text: &'a str) -> Result<Self, PolicyError> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let parsed = parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
        let parsed = parsed.map_err(|error| {
            merge_conflict(text).unwrap_or_else(|| {
                let message = RulesProblem::SettingsNotJson { error: error.kind().to_string() };
                PolicyError::new(message, Hint::CheckJsonSyntax)
                    .at(text, error.range().start..error.range().end)
            })
        })?;
        let properties = |value: Value<'a>| match value {
            Value::Object(object) => Ok(object.properties),
            Value::NullKeyword(_) => Ok(Vec::new()),
            other => Err(not_an_object().at(text, span(&other))),
        };

        let top = parsed.value.map_or(Ok(Vec::new()), properties)?;
        let keys = || top.iter().map(|entry| entry.name.as_str());
        let is_own = |key| {
            Verdict::named(key).is_some() || matches!(key, "defaultMode" | "additionalDirectories")
        };
        let is_bare = keys().all(|key| key != "permissions") && keys().any(is_own);
        let mut entries = Vec::new();
        for entry in top {
            let key = entry.name.as_str();
            // A restrictive list that slipped out of `permissions` still plainly means to restrict.
            let restricts = key == "baseline" || Verdict::named(key) > Some(Verdict::Allow);
            if key == "permissions" {
                entries.extend(properties(entry.value)?);
            } else if restricts || is_bare || key.to_ascii_lowercase().starts_with("permis") {
                entries.push(entry);
            }
        }
        Ok(Self { text, entries })
    }

    pub(crate) fn permissions(&self) -> Result<(Permissions, Vec<Warning>), PolicyError> {
        let (mut permissions, mut warnings) = (Permissions::default(), Vec::new());
        for entry in &self.entries {
            let read = permissions.read(entry.name.as_str(), &entry.value.clone().into());
            warnings.extend(read.map_err(|error| error.at(self.text, span(&entry.name)))?);
        }
        Ok((permissions, warnings))
    }

    /// Adds to an error the place where a list contains a rule.
    pub(crate) fn locate(&self, error: PolicyError, list: Verdict, rule: &str) -> PolicyError {
        let found = (self.entries.iter())
            .filter(|entry| entry.name.as_str() == list.as_str())
            .filter_map(|entry| entry.value.as_array())
            .flat_map(|array| &array.elements)
            .find(|element| element.as_string_lit().is_some_and(|text| text.value == rule));
        match found {
            Some(element) => error.at(self.text, span(element)),
            None => error,
        }
    }
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

fn merge_conflict(text: &str) -> Option<PolicyError> {
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if ["<<<<<<<", "=======", ">>>>>>>", "|||||||"].iter().any(|mark| line.starts_with(mark)) {
            let error =
                PolicyError::new(RulesProblem::SettingsMergeConflict, Hint::FinishSettingsMerge);
            return Some(error.at(text, start..start + line.trim_end().len()));
        }
        start += line.len();
    }
    None
}
