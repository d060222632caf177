//! The package settings of the host's user: what their variables and files say.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::formats::{self, Sources};
use crate::fs_util::list_folder;

/// The variables that choose an index. Those of cargo's registries are matched by their form.
const INDEX_VARIABLES: &str = "
    NPM_CONFIG_REGISTRY PNPM_CONFIG_REGISTRY COREPACK_NPM_REGISTRY
    PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS PIP_TRUSTED_HOST
    UV_INDEX UV_DEFAULT_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL UV_FIND_LINKS UV_INDEX_STRATEGY
    CARGO_REGISTRY_DEFAULT GOPROXY GOSUMDB GONOPROXY GONOSUMDB GOPRIVATE";
const USER_FILES: [&str; 3] = [".npmrc", ".pip/pip.conf", ".m2/settings.xml"];
const CONFIG_FILES: [&str; 4] = ["pip/pip.conf", "uv/uv.toml", "pnpm/rc", "go/env"];
const SYSTEM_FILES: [&str; 2] = ["/etc/pip.conf", "/etc/uv/uv.toml"];

fn folder(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// The variables that choose an index, without the credentials in their addresses.
pub(super) fn index_variables() -> Vec<(String, String)> {
    let chooses_index = |name: &str| {
        INDEX_VARIABLES.split_whitespace().any(|known| name.eq_ignore_ascii_case(known))
            || name.starts_with("CARGO_REGISTRIES_") && name.ends_with("_INDEX")
    };
    let variables = env::vars_os().filter_map(|(name, value)| {
        let name = name.into_string().ok().filter(|name| chooses_index(name))?;
        Some((name, without_users(value.to_str()?)))
    });
    variables.collect()
}

fn without_users(list: &str) -> String {
    let mut parts = list.split("://");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |list, rest| {
        let authority = &rest[..rest.find(['/', ' ']).unwrap_or(rest.len())];
        format!("{list}://{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
    })
}

/// What can be read without running a tool.
pub(super) fn sources() -> Sources {
    let mut sources = Sources::default();
    index_variables().iter().for_each(|(name, value)| sources.read_variable(name, value));
    let in_home = |name: &str| Some(folder("HOME")?.join(name));
    let config = folder("XDG_CONFIG_HOME").or(in_home(".config"));
    let files = (USER_FILES.into_iter().filter_map(in_home))
        .chain(config.iter().flat_map(|config| CONFIG_FILES.map(|name| config.join(name))))
        .chain(SYSTEM_FILES.map(PathBuf::from));
    files.for_each(|path| sources.read(&path, &fs::read(&path).unwrap_or_default()));

    if let Some(cargo) = folder("CARGO_HOME").or(in_home(".cargo")) {
        for content in ["config", "config.toml"].iter().flat_map(|it| fs::read(cargo.join(it))) {
            sources.read(Path::new(".cargo/config"), &content);
        }
        // A run starts with the user's cache, and then cargo does not fetch these again.
        let cached = list_folder(cargo.join("registry/index"));
        let configs = cached.flat_map(|index| fs::read(index.path().join("config.json")));
        sources.indexes.extend(configs.filter_map(|config| formats::cargo_downloads(&config)));
    }
    sources
}

/// The JVM takes its home from the list of users, while every other tool takes it from `HOME`.
pub(super) fn java_home_option() -> String {
    let home = folder("HOME").map(|home| home.display().to_string());
    let option = |home| format!("-Duser.home=\"{home}\"");
    home.filter(|home| !home.contains('"')).map(option).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_of_addresses_loses_every_credential() {
        let list = "a=https://me:p@s,s@a.test/@s https://b.test,https://TOKEN@c.test|direct";
        let expected = "a=https://a.test/@s https://b.test,https://c.test|direct";
        assert_eq!(without_users(list), expected);
    }
}
