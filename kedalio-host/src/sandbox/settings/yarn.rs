//! Cleans Yarn's `.yarnrc.yml`. The copy is JSON, which is YAML too.

use serde_json::{Value, json};
use yaml_rust2::{Yaml, YamlLoader};

use super::{is_kept, without_users};

pub(super) fn clean(settings: &str, keeps_proxies: bool) -> Result<String, String> {
    let documents = YamlLoader::load_from_str(settings)
        .map_err(|error| format!("it is not YAML at line {}", error.marker().line()))?;
    let first = documents.first().filter(|document| document.is_hash());
    Ok(first.map_or(json!({}), |settings| value(settings, keeps_proxies)).to_string())
}

fn value(yaml: &Yaml, keeps_proxies: bool) -> Value {
    match yaml {
        Yaml::Hash(entries) => {
            // The key of a nested table is a scope or a host, which may have any name.
            let entry = |(key, inner): (&Yaml, &Yaml)| {
                let key = key.as_str().filter(|key| inner.is_hash() || is_kept(key, keeps_proxies));
                Some((without_users(key?), value(inner, keeps_proxies)))
            };
            entries.iter().filter_map(entry).collect()
        }
        Yaml::Array(items) => items.iter().map(|item| value(item, keeps_proxies)).collect(),
        Yaml::String(text) | Yaml::Real(text) => without_users(text).into(),
        Yaml::Integer(number) => (*number).into(),
        Yaml::Boolean(flag) => (*flag).into(),
        Yaml::Alias(_) | Yaml::Null | Yaml::BadValue => Value::Null,
    }
}
