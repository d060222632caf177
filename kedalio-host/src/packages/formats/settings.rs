//! The registry settings of npm, pnpm, pip, uv, cargo and Go, in files and in variables.

use kedalio_api::packages::{Index, IndexKind};
use serde_json::Value;

use super::{Sources, unquoted};

impl Sources {
    /// Reads an environment variable.
    pub(in crate::packages) fn read_variable(&mut self, name: &str, value: &str) {
        let name = name.to_lowercase().replace('_', "-");
        match name.split_once('-') {
            Some(("pip" | "uv", key)) => self.python_setting(key, value),
            Some(("npm" | "pnpm" | "corepack", key)) => {
                self.npm_setting(key.rsplit('-').next().unwrap_or(key), value);
            }
            Some(("cargo", key)) if key.ends_with("-index") => self.cargo_index(value),
            _ => self.go_setting(&name, value),
        }
    }

    fn npm_setting(&mut self, key: &str, value: &str) {
        match key.rsplit(':').next() {
            Some("registry") => self.add_index(IndexKind::Npm, value),
            Some("cafile") => self.authorities.push(value.into()),
            _ => {}
        }
    }

    fn python_setting(&mut self, key: &str, value: &str) {
        let kind = match key {
            "index" | "default-index" | "index-url" | "extra-index-url" => IndexKind::Python,
            "find-links" => IndexKind::PythonLinks,
            "cert" => return self.authorities.push(value.into()),
            _ => return,
        };
        for entry in value.split(|c: char| c.is_whitespace() || c == ',') {
            // uv writes a named index as `name=address`.
            let named = entry.split_once('=').filter(|(name, _)| !name.contains(':'));
            self.add_index(kind, unquoted(named.map_or(entry, |(_, address)| address)));
        }
    }

    /// An index in git is left out, since git fetches with a POST.
    fn cargo_index(&mut self, address: &str) {
        if let Some(address) = address.strip_prefix("sparse+") {
            self.add_index(IndexKind::Cargo, address);
        }
    }

    fn go_setting(&mut self, key: &str, value: &str) {
        let addresses: Vec<_> = match key {
            "goproxy" => value.split([',', '|']).collect(),
            // A checksum database is written `name+key address`, and only its name is needed.
            "gosumdb" => value.split_whitespace().next_back().into_iter().collect(),
            _ => return,
        };
        for address in addresses.into_iter().map(str::trim) {
            let name = address.split('+').next().unwrap_or(address);
            if address.contains("://") {
                self.add_index(IndexKind::Plain, address);
            } else if name.contains('.') && !name.starts_with('/') {
                self.add_index(IndexKind::Plain, &format!("https://{name}"));
            }
        }
    }
}

fn without_comment(line: &str) -> &str {
    let starts_comment = |&(at, c): &(usize, char)| {
        matches!(c, '#' | ';') && line[..at].chars().next_back().is_none_or(char::is_whitespace)
    };
    &line[..line.char_indices().find(starts_comment).map_or(line.len(), |(at, _)| at)]
}

fn assignments(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let pairs = text.lines().filter_map(|line| without_comment(line).split_once('='));
    pairs.map(|(key, value)| (unquoted(key), unquoted(value)))
}

pub(super) fn npmrc(sources: &mut Sources, text: &str) {
    assignments(text).for_each(|(key, value)| sources.npm_setting(key, value));
}

/// What `npm config list --json` prints.
pub(in crate::packages) fn npm_json(sources: &mut Sources, text: &str) {
    let settings: serde_json::Map<_, _> = serde_json::from_str(text).unwrap_or_default();
    for (key, value) in &settings {
        sources.npm_setting(key, value.as_str().unwrap_or_default());
    }
}

pub(super) fn pnpm_workspace(sources: &mut Sources, text: &str) {
    let mut section = "";
    for (key, value) in text.lines().filter_map(|line| without_comment(line).split_once(':')) {
        if !key.starts_with(char::is_whitespace) {
            section = unquoted(key);
        }
        if matches!(section, "registry" | "registries") {
            sources.add_index(IndexKind::Npm, unquoted(value));
        }
    }
}

pub(super) fn pip_conf(sources: &mut Sources, text: &str) {
    let mut key = String::new();
    for line in text.lines().map(without_comment).filter(|line| !line.trim().is_empty()) {
        // A line that names no setting continues the one before it.
        let setting = line.split_once(['=', ':']).filter(|(_, value)| !value.starts_with("//"));
        if let Some((name, _)) = setting {
            key = name.trim().to_lowercase().replace('_', "-");
        }
        sources.python_setting(&key, setting.map_or(line, |(_, value)| value).trim());
    }
}

pub(in crate::packages) fn requirements(sources: &mut Sources, text: &str) {
    let lines: String = text.lines().map(|line| format!("{}\n", without_comment(line))).collect();
    for line in lines.replace("\\\n", " ").lines() {
        let mut words = line.split_whitespace();
        while let Some(word) = words.next() {
            let option = match word.split_at_checked(2) {
                Some(("--", long)) => long.split_once('=').unwrap_or((long, "")),
                Some(("-i", value)) => ("index-url", value),
                Some(("-f", value)) => ("find-links", value),
                _ => {
                    let named = word.split_once('@').filter(|(name, _)| !name.contains(':'));
                    sources.add_file(named.map_or(word, |(_, url)| url).trim_end_matches(';'));
                    continue;
                }
            };
            match option {
                (key, "") if key.ends_with("-url") || key == "find-links" => {
                    sources.python_setting(key, words.next().unwrap_or_default());
                }
                (key, value) => sources.python_setting(key, value),
            }
        }
    }
}

/// `uv.toml`, or the tables of uv, Poetry and PDM in `pyproject.toml`.
pub(super) fn python_toml(sources: &mut Sources, text: &str) {
    let file: Value = toml::from_str(text).unwrap_or_default();
    let tools = [&file, &file["tool"]["uv"], &file["tool"]["poetry"], &file["tool"]["pdm"]];
    let tables = tools.into_iter().flat_map(|tool| [tool, &tool["pip"]]);
    for (key, value) in tables.filter_map(Value::as_object).flatten() {
        for entry in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            let key = match key.as_str() {
                "index" if entry["format"] == "flat" => "find-links",
                "source" => "index",
                key => key,
            };
            let address = entry.as_str().or(entry["url"].as_str());
            sources.python_setting(key, address.unwrap_or_default());
        }
    }
}

pub(super) fn cargo_config(sources: &mut Sources, text: &str) {
    let file: Value = toml::from_str(text).unwrap_or_default();
    for (table, key) in [("registries", "index"), ("source", "registry")] {
        let entries = file[table].as_object().into_iter().flat_map(|entries| entries.values());
        entries.filter_map(|entry| entry[key].as_str()).for_each(|url| sources.cargo_index(url));
    }
    sources.authorities.extend(file["http"]["cainfo"].as_str().map(Into::into));
}

/// Where the crates of the index with this `config.json` lie.
pub(in crate::packages) fn cargo_downloads(config: &[u8]) -> Option<Index> {
    let config: Value = serde_json::from_slice(config).ok()?;
    let template = config["dl"].as_str()?;
    let fixed = match template.split_once('{') {
        Some((fixed, _)) if fixed.contains('?') => fixed,
        Some((fixed, _)) => fixed.rsplit_once('/')?.0,
        None => template,
    };
    Index::new(IndexKind::Plain, fixed)
}

pub(super) fn go_env(sources: &mut Sources, text: &str) {
    assignments(text).for_each(|(key, value)| sources.go_setting(&key.to_lowercase(), value));
}
