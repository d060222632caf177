//! Builds a run's home folder, with the user's toolchains and caches.
//!
//! The folder is the run's own, so any tool can write there. Dot files are where programs keep
//! their logins, so even with the owner's files open it shows only those that are listed here.

use std::path::{Path, PathBuf};

use super::environment::{self, paths_in};
use super::layout::{Layout, Mount, backing_folder};
use super::system;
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
        settings: ".gitconfig .npmrc .yarnrc .yarnrc.yml .pip/pip.conf .m2/settings.xml",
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
        caches: "pip uv pnpm yarn node/corepack go-build ms-playwright pre-commit",
        settings: "",
    },
];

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

/// Gives the run a home folder of its own, which is kept in `folder`.
pub(super) fn lay_out(layout: &mut Layout, folder: &Path) {
    if let Some(home) = user_home() {
        let home = layout.resolve(&home);
        layout.put(&home, Mount::own(folder, &home));
    }
}

/// Shows the entries of the user's home whose names have no dot in front.
pub(super) fn show_ordinary_files(layout: &mut Layout) {
    let Some(home) = user_home() else { return };
    for entry in list_folder(layout.resolve(&home)).filter(|entry| !is_dot_file(&entry.path())) {
        layout.show_entry(entry.path());
    }
}

pub(super) fn is_dot_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Shows the user's toolchains and caches. What the run writes there is kept in `folder`.
pub(super) fn show_toolchains(layout: &mut Layout, folder: &Path) {
    for path in bases().map(|(path, _)| path).chain(user_caches()) {
        let path = layout.resolve(&path);
        if layout.writable_folder(&path).is_none() {
            layout.put(&path, Mount::own(folder, &path));
        }
    }
    let toolchains = listed_paths(|base| base.toolchains).chain(paths_in(environment::TOOLCHAINS));
    let toolchains = toolchains.map(|path| (path, false));
    for (path, is_cache) in toolchains.chain(user_caches().map(|path| (path, true))) {
        if path.is_file() {
            layout.show(&path);
        } else if path.is_dir() && !holds_the_home(&path) && !system::is_prefix(&path) {
            let path = layout.resolve(&path);
            layout.put(&path, Mount::Overlay { changes: backing_folder(folder, &path), is_cache });
        }
    }
}

pub(super) fn holds_the_home(folder: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or(path.to_owned());
    let folder = real(folder);
    folder.parent().is_none() || user_home().is_some_and(|home| real(&home).starts_with(folder))
}

/// Where the user keeps the settings of git and package managers.
pub(super) fn settings_files() -> impl Iterator<Item = PathBuf> {
    listed_paths(|base| base.settings)
}
