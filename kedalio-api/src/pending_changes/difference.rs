//! The differences between two versions of some settings, as the owner is shown them.
//!
//! They are read from the settings' JSON, so that no setting can be left out.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One setting that changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Difference {
    /// Its place in the JSON of the settings, such as `base_branch` or `delegation.allow`.
    pub setting: String,
    /// Its old value, or the entries that its list loses.
    pub removed: Vec<String>,
    /// Its new value, or the entries that its list gains.
    pub added: Vec<String>,
}

type Settings = BTreeMap<String, Vec<String>>;

impl Difference {
    pub(super) fn between(old: &impl Serialize, new: &impl Serialize) -> Vec<Self> {
        let (old, new) = (settings_of(old), settings_of(new));
        let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
        let of = |settings: &Settings, name| settings.get(name).cloned().unwrap_or_default();
        names
            .into_iter()
            .filter_map(|name| Self::new(name, of(&old, name), of(&new, name)))
            .collect()
    }

    fn new(setting: &str, old: Vec<String>, new: Vec<String>) -> Option<Self> {
        let (removed, added) = (only_in(&old, &new), only_in(&new, &old));
        let (kept, is_same) = (only_in(&old, &removed), old == new);
        // The order of accounts and models matters, so a list in another order is shown whole.
        let (removed, added) =
            if kept == only_in(&new, &added) { (removed, added) } else { (old, new) };
        (!is_same).then(|| Self { setting: setting.to_owned(), removed, added })
    }
}

fn only_in(one: &[String], other: &[String]) -> Vec<String> {
    let other: BTreeSet<_> = other.iter().collect();
    one.iter().filter(|entry| !other.contains(entry)).cloned().collect()
}

fn settings_of(value: &impl Serialize) -> Settings {
    let mut settings = Settings::new();
    flatten("", serde_json::to_value(value).expect("settings have a JSON form"), &mut settings);
    settings
}

fn flatten(name: &str, value: Value, settings: &mut Settings) {
    let entries = match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                flatten(format!("{name}.{key}").trim_start_matches('.'), field, settings);
            }
            return;
        }
        Value::Null => Vec::new(),
        Value::Array(entries) => entries,
        single => vec![single],
    };
    let text = |item: Value| item.as_str().map_or_else(|| item.to_string(), str::to_owned);
    settings.insert(name.to_owned(), entries.into_iter().map(text).collect());
}
