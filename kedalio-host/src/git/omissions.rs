//! Which uncommitted files the host's last save leaves out, and why.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use super::work_tree::WorkTree;

/// Many forges and proxies refuse a push of little more than this.
const NEW_FILE_MIB_MAX: u64 = 5;
const DEPENDENCY_FOLDERS: [&str; 12] = [
    ".eggs",
    ".gradle",
    ".nox",
    ".pnpm-store",
    ".terraform",
    ".tox",
    ".venv",
    "__pycache__",
    "__pypackages__",
    "bower_components",
    "node_modules",
    "site-packages",
];
/// What marks a folder of any name as a tool's: a cache, such as cargo's `target`, a Python
/// environment, or the `vendor` of Composer.
const DEPENDENCY_MARKS: [&str; 4] =
    ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "composer/installed.json"];
/// Endings of `.env` files that are meant to be committed.
const ENV_EXAMPLES: [&str; 5] = ["example", "sample", "template", "dist", "defaults"];

/// What only the tree holds, by its path.
pub(crate) type LeftOut = BTreeMap<PathBuf, Omission>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Omission {
    ReadDenied,
    Secret,
    Dependencies,
    Oversized,
    /// It is under this filter, which the host does not run.
    Filter(String),
    /// A repository inside the tree, work in a submodule, or a linked worktree.
    OtherRepository,
    /// Its deletion, since it has moved to something that is left out.
    Renamed,
    Unreadable,
}

impl fmt::Display for Omission {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ReadDenied => write!(formatter, "under a Read deny"),
            Self::Secret => write!(formatter, "may hold a secret"),
            Self::Dependencies => write!(formatter, "dependencies or a cache"),
            Self::Oversized => write!(formatter, "over {NEW_FILE_MIB_MAX} MiB"),
            Self::Filter(filter) => write!(formatter, "needs the filter {filter}"),
            Self::OtherRepository => write!(formatter, "work in another repository"),
            Self::Renamed => write!(formatter, "moved to a path that is left out"),
            Self::Unreadable => write!(formatter, "unreadable"),
        }
    }
}

impl WorkTree {
    /// Takes out of `new` the files in folders of dependencies, unless the repository tracks those.
    pub(super) fn take_dependencies(
        &self,
        new: &mut Vec<Vec<u8>>,
        tracked: &BTreeSet<&[u8]>,
        left_out: &mut LeftOut,
    ) {
        let is_untracked = |folder: &[u8]| {
            let next = tracked.range::<&[u8], _>(folder..).next();
            !next.is_some_and(|name| name.starts_with(folder))
        };
        let is_tools = |folder: &[u8]| {
            let path = self.path_of(folder);
            DEPENDENCY_FOLDERS.iter().any(|name| path.ends_with(name))
                || DEPENDENCY_MARKS.iter().any(|mark| path.join(mark).exists())
        };
        let mut judged = BTreeMap::new();
        new.retain(|name| {
            let mut folders = (0..name.len()).filter(|at| name[*at] == b'/').map(|at| &name[..=at]);
            let found = folders.find(|folder| {
                *judged
                    .entry(folder.to_vec())
                    .or_insert_with(|| is_untracked(folder) && is_tools(folder))
            });
            let found = found.map(|folder| self.path_of(&folder[..folder.len() - 1]));
            found.map(|folder| left_out.insert(folder, Omission::Dependencies)).is_none()
        });
    }

    /// Why a file that the agent never committed should not be, by its name and its size.
    pub(super) fn omission_of_new(&self, name: &[u8], is_large_file: bool) -> Option<Omission> {
        let path = self.path_of(name);
        let name = path.file_name()?.to_string_lossy();
        let is_example = ENV_EXAMPLES.iter().any(|ending| name.ends_with(ending));
        if name == ".env" || name.starts_with(".env.") && !is_example {
            return Some(Omission::Secret);
        }
        let size = path.symlink_metadata().ok()?.len();
        (size > NEW_FILE_MIB_MAX << 20 && !is_large_file).then_some(Omission::Oversized)
    }
}
