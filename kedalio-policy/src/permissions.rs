//! Reads and writes the keys of a Claude Code `permissions` object.

use bumpalo::Bump;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

use crate::error::printable;
use crate::path::{Places, join};
use crate::{Hint, PolicyError, RulesProblem, Verdict, Warning};

/// The keys of a `permissions` object that have a meaning here.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Permissions {
    lists: [Vec<String>; 4],
    pub(crate) without_baseline: bool,
    pub(crate) accept_edits: bool,
    pub(crate) additional_directories: Vec<String>,
}

/// The folder that an entry of `additionalDirectories` names.
pub(crate) fn added_directory<'a>(
    arena: &'a Bump,
    places: &Places<'a>,
    directory: &'a str,
) -> Option<&'a str> {
    let (start, rest) = match directory.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => {
            (places.home?, rest.trim_start_matches('/'))
        }
        _ => (places.worktree, directory),
    };
    Some(join(arena, start, rest))
}

impl Permissions {
    pub(crate) fn list(&self, verdict: Verdict) -> &[String] {
        &self.lists[verdict as usize]
    }

    pub(crate) fn list_mut(&mut self, verdict: Verdict) -> &mut Vec<String> {
        &mut self.lists[verdict as usize]
    }

    pub(crate) fn from_value(value: &Value) -> Result<(Self, Vec<Warning>), PolicyError> {
        let object = value.as_object().ok_or_else(not_an_object)?;
        let (mut permissions, mut warnings) = (Self::default(), Vec::new());
        for (key, value) in object {
            warnings.extend(permissions.read(key, value)?);
        }
        Ok((permissions, warnings))
    }

    /// Takes in one key. A repeated restrictive list adds to the first, so that none is lost.
    pub(crate) fn read(
        &mut self,
        key: &str,
        value: &Value,
    ) -> Result<Option<Warning>, PolicyError> {
        let invalid = |message, hint| Err(PolicyError::new(message, hint));
        match (Verdict::named(key), key, value) {
            (_, _, Value::Null) => {}
            (Some(Verdict::Allow), ..) => *self.list_mut(Verdict::Allow) = strings(key, value)?,
            (Some(verdict), ..) => self.list_mut(verdict).extend(strings(key, value)?),
            (_, "additionalDirectories", _) => self.additional_directories = strings(key, value)?,
            (_, "baseline", Value::Bool(baseline)) => self.without_baseline = !baseline,
            (_, "baseline", _) => {
                return invalid(RulesProblem::BaselineNotBoolean, Hint::WriteBaselineFalse);
            }
            (_, "defaultMode", mode) => {
                self.accept_edits = mode == "acceptEdits";
                if !self.accept_edits && mode != "default" {
                    return Ok(Some(Warning::IgnoredMode { mode: printable(&mode.to_string()) }));
                }
            }
            (_, _, Value::Array(_)) => {
                let message = RulesProblem::UnknownRuleList { key: printable(key) };
                return invalid(message, Hint::NameKnownList);
            }
            (_, _, Value::Object(inner))
                if inner.keys().any(|name| Verdict::named(name).is_some()) =>
            {
                let message = RulesProblem::NestedRuleLists { key: printable(key) };
                return invalid(message, Hint::UnnestLists);
            }
            _ => return Ok(Some(Warning::IgnoredSettingsKey { key: printable(key) })),
        }
        Ok(None)
    }
}

pub(crate) fn not_an_object() -> PolicyError {
    PolicyError::new(RulesProblem::PermissionsNotObject, Hint::WritePermissionsObject)
}

fn strings(key: &str, value: &Value) -> Result<Vec<String>, PolicyError> {
    let texts =
        |items: &Vec<Value>| items.iter().map(|item| item.as_str().map(Into::into)).collect();
    value.as_array().and_then(texts).ok_or_else(|| {
        let hint = Hint::WriteInstead { text: format!(r#""{key}": ["…"]"#) };
        PolicyError::new(RulesProblem::RulesNotStrings { key: key.to_owned() }, hint)
    })
}

impl Serialize for Permissions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for verdict in Verdict::ALL {
            if !self.list(verdict).is_empty() {
                map.serialize_entry(verdict.as_str(), self.list(verdict))?;
            }
        }
        if self.without_baseline {
            map.serialize_entry("baseline", &false)?;
        }
        if self.accept_edits {
            map.serialize_entry("defaultMode", "acceptEdits")?;
        }
        if !self.additional_directories.is_empty() {
            map.serialize_entry("additionalDirectories", &self.additional_directories)?;
        }
        map.end()
    }
}
