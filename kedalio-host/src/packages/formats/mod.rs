//! Reads addresses out of package managers' settings, lock files and index pages.
//!
//! Only the fields that a tool downloads from are read. Lock files and pages also hold text by
//! packages' authors, such as a funding address, which must open nothing.

mod lock_files;
pub(super) mod maven;
pub(super) mod pages;
mod settings;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use kedalio_api::packages::{Index, IndexKind, web_address};
use url::Url;

pub(super) use self::settings::{cargo_downloads, npm_json, requirements};

/// What some files or variables name.
#[derive(Clone, Debug, Default)]
pub(super) struct Sources {
    pub(super) indexes: Vec<Index>,
    pub(super) files: Vec<Url>,
    /// Files of certificates that a tool is told to trust.
    pub(super) authorities: Vec<PathBuf>,
}

type Reader = fn(&mut Sources, &str);

fn reader(path: &Path) -> Option<Reader> {
    let name = path.file_name()?.to_str()?;
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let is_list = ["requirements", "constraints"].iter().any(|word| name.contains(word))
        || folder == "requirements";
    Some(match (&*folder, name) {
        (_, ".npmrc") | ("pnpm", "rc") => settings::npmrc,
        (_, "pnpm-workspace.yaml") => settings::pnpm_workspace,
        (_, "pip.conf") => settings::pip_conf,
        (_, "uv.toml" | "pyproject.toml") => settings::python_toml,
        (".cargo", "config" | "config.toml") => settings::cargo_config,
        ("go", "env") => settings::go_env,
        (_, "pom.xml" | "settings.xml") => maven::repositories,
        (_, "package-lock.json" | "npm-shrinkwrap.json") => lock_files::npm,
        (_, "pnpm-lock.yaml") => lock_files::pnpm,
        (_, "yarn.lock") => lock_files::yarn,
        (_, "uv.lock" | "poetry.lock") => lock_files::python,
        _ if name.starts_with("pylock.") && name.ends_with(".toml") => lock_files::python,
        _ if is_list && (name.ends_with(".txt") || name.ends_with(".in")) => requirements,
        _ => return None,
    })
}

/// Whether this file of a repository can name sources. Those of vendored packages cannot.
pub(super) fn is_read(path: &Path) -> bool {
    let is_vendored =
        |part| ["node_modules", "vendor", "site-packages"].iter().any(|it| part == *it);
    reader(path).is_some() && !path.iter().any(is_vendored)
}

pub(super) fn text(content: &[u8]) -> String {
    encoding_rs::UTF_8.decode(content).0.into_owned()
}

impl Sources {
    /// Reads a file by its name. One that cannot be parsed names nothing.
    pub(super) fn read(&mut self, path: &Path, content: &[u8]) {
        if let Some(read) = reader(path) {
            read(self, &text(content));
        }
    }

    pub(super) fn add_index(&mut self, kind: IndexKind, address: &str) {
        self.indexes.extend(Index::new(kind, address));
    }

    fn add_file(&mut self, address: &str) {
        self.files.extend(web_address(address));
    }
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}
