//! Builds a run's home folder: toolchains, caches, and settings without their credentials.
//!
//! The folder is the run's own, so any tool can write there. It shows the entries of the user's
//! home whose names have no dot in front. Dot files are where programs keep their logins, so it
//! shows only those that are listed here.

use std::fs;
use std::path::{Path, PathBuf};

use super::environment::{self, paths_in};
use super::layout::{Layout, Mount, backing_folder};
use crate::fs_util::list_folder;

/// A folder in which tools keep things, and what a run gets of it.
struct BaseFolder {
    variable: &'static str,
    /// Its place in the home folder, unless the variable names another.
    default: &'static str,
    toolchains: &'static str,
    caches: &'static str,
    /// Files that are copied, less their credentials.
    settings: &'static str,
}

const BASES: [BaseFolder; 5] = [
    BaseFolder {
        variable: "HOME",
        default: "",
        toolchains: "
            .local/bin .local/lib .local/pipx .rustup .pyenv .nvm .fnm .volta .npm-global .bun/bin
            .deno/bin .asdf .tool-versions .sdkman .jdks .rbenv .rvm .goenv .ghcup .opam .elan
            .dotnet .conda/envs .nix-profile",
        caches: "
            .npm/_cacache .bun/install/cache .yarn/berry/cache .m2/repository .gradle/caches
            .gradle/wrapper .nuget/packages",
        settings: ".gitconfig .npmrc .pip/pip.conf",
    },
    BaseFolder {
        variable: "CARGO_HOME",
        default: ".cargo",
        toolchains: "bin",
        caches: "registry git",
        settings: "config config.toml",
    },
    BaseFolder {
        variable: "XDG_CONFIG_HOME",
        default: ".config",
        toolchains: "",
        caches: "",
        settings: "git/config git/ignore pip/pip.conf uv/uv.toml pnpm/rc go/env mise/config.toml",
    },
    BaseFolder {
        variable: "XDG_DATA_HOME",
        default: ".local/share",
        toolchains: "pnpm fnm mise uv/python uv/tools pipx",
        caches: "",
        settings: "",
    },
    BaseFolder {
        variable: "XDG_CACHE_HOME",
        default: ".cache",
        toolchains: "",
        caches: "pip uv pnpm yarn node/corepack go-build ms-playwright",
        settings: "",
    },
];

/// What a folder of programs needs beside it.
const BESIDE_PROGRAMS: [&str; 4] = ["lib", "libexec", "include", "pyvenv.cfg"];
/// A setting whose name holds one of these is not copied.
const SECRET_NAMES: [&str; 6] = ["auth", "token", "pass", "secret", "key", "header"];

/// The user's home, unless that is the whole machine.
pub(super) fn user_home() -> Option<PathBuf> {
    paths_in("HOME").into_iter().next().filter(|home| home.parent().is_some())
}

fn bases() -> impl Iterator<Item = (PathBuf, &'static BaseFolder)> {
    BASES.iter().filter_map(|base| {
        let named =
            paths_in(base.variable).into_iter().next().filter(|path| path.parent().is_some());
        Some((named.or_else(|| Some(user_home()?.join(base.default)))?, base))
    })
}

fn listed_paths(list: fn(&BaseFolder) -> &'static str) -> impl Iterator<Item = PathBuf> {
    bases().flat_map(move |(path, base)| {
        list(base).split_whitespace().map(move |name| path.join(name))
    })
}

fn user_caches() -> impl Iterator<Item = PathBuf> {
    let go = paths_in("GOPATH").into_iter().next().or_else(|| Some(user_home()?.join("go")));
    listed_paths(|base| base.caches).chain(go.map(|go| go.join("pkg")))
}

/// The folder of all caches, and those that lie elsewhere.
pub(super) fn caches() -> Vec<PathBuf> {
    let all = bases().find(|(_, base)| base.variable == "XDG_CACHE_HOME").map(|(path, _)| path);
    let elsewhere =
        user_caches().filter(|cache| !all.as_ref().is_some_and(|all| cache.starts_with(all)));
    all.clone().into_iter().chain(elsewhere).collect()
}

/// Lays the home folder out. What the run writes there is kept in `folder`.
pub(super) fn lay_out(layout: &mut Layout, folder: &Path) {
    if let Some(home) = user_home() {
        let home = layout.resolve(&home);
        layout.put(&home, Mount::own(folder, &home));
        let entries = list_folder(&home);
        for entry in entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        {
            layout.show_entry(entry.path());
        }
    }
    for path in bases().map(|(path, _)| path).chain(user_caches()) {
        let path = layout.resolve(&path);
        if layout.shows(&path) {
            layout.put(&path, Mount::own(folder, &path));
        }
    }
    let toolchains = listed_paths(|base| base.toolchains).chain(paths_in(environment::TOOLCHAINS));
    let toolchains = toolchains.map(|path| (path, false));
    for (path, is_cache) in toolchains.chain(user_caches().map(|path| (path, true))) {
        if path.is_dir() && !user_home().is_some_and(|home| home.starts_with(&path)) {
            let path = layout.resolve(&path);
            layout.put(&path, Mount::Overlay { changes: backing_folder(folder, &path), is_cache });
        } else {
            layout.show(&path);
        }
    }
}

/// Shows the programs on `PATH`, and the certificates that the environment names.
pub(super) fn show_programs(layout: &mut Layout) {
    for folder in paths_in("PATH") {
        layout.show(&folder);
        if folder.ends_with("bin") {
            BESIDE_PROGRAMS.iter().for_each(|name| layout.show(&folder.with_file_name(name)));
        }
    }
    paths_in(environment::CERTIFICATES).iter().for_each(|path| layout.show(path));
}

/// The user's settings for git and package managers, such as a registry's mirror.
pub(super) fn settings() -> impl Iterator<Item = (PathBuf, String)> {
    listed_paths(|base| base.settings).filter_map(|path| {
        let text = without_credentials(&String::from_utf8_lossy(&fs::read(&path).ok()?));
        Some((path, text))
    })
}

fn without_credentials(settings: &str) -> String {
    let names_a_secret = |before: &str| {
        let name = before.split_whitespace().next_back().unwrap_or_default().to_lowercase();
        SECRET_NAMES.iter().any(|word| name.contains(word))
    };
    // Any variable may hold a secret, whatever its name, and mise and cargo set them in `[env]`.
    let mut is_in_env = false;
    let is_outside_env = move |line: &&str| {
        if line.trim_start().starts_with('[') {
            is_in_env = line.trim_start_matches(['[', ' ', '\t']).starts_with("env");
        }
        !is_in_env
    };
    // A comment is often a credential that was put out of use.
    let is_kept = |line: &&str| {
        !line.trim_start().starts_with(['#', ';']) && !line.rsplit('=').skip(1).any(names_a_secret)
    };
    let without_user = |address: &str| {
        let end = address.find(['/', ' ', '"']).unwrap_or(address.len());
        address[address[..end].rfind('@').map_or(0, |at| at + 1)..].to_owned()
    };
    let clean = |line: &str| {
        let mut parts = line.split("://");
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |line, address| line + "://" + &without_user(address)) + "\n"
    };
    settings.lines().filter(is_outside_env).filter(is_kept).map(clean).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_keep_their_mirrors_and_lose_their_credentials() {
        let settings = "registry=https://auth.example.test/npm/\r
//auth.example.test/npm/:_authToken=SECRET
_auth = SECRET==
# old: SECRET
[global]
index-url = https://me:SEC@RET@mirror.example.test/@scope https://SECRET@other.example.test
[registries]
ours = { index = \"sparse+https://example.test\", token = \"SECRET\" }
[http]
    extraHeader = Authorization: Bearer SECRET
[user]
    email = me@example.test";
        let expected = "registry=https://auth.example.test/npm/
[global]
index-url = https://mirror.example.test/@scope https://other.example.test
[registries]
[http]
[user]
    email = me@example.test\n";
        assert_eq!(without_credentials(settings), expected);
    }

    #[test]
    fn settings_lose_the_variables_that_they_set() {
        let settings = "[env]\nGH_PAT = 'SECRET'\nPEM = '''\nSECRET\n'''\n[tools]\nnode = '24'";
        assert_eq!(without_credentials(settings), "[tools]\nnode = '24'\n");
    }
}
