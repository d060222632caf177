//! Lists all that a run can write, so that two lists show what the set-up command changed.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::folder::SANDBOX;
use crate::sandbox::written_folders;

/// A tree's files before the set-up command. Paths start in the folder that holds the tree.
#[derive(Debug)]
pub(super) struct Listing {
    pub(super) stamps: HashMap<OsString, Stamp>,
    /// The settings of the tree's repositories.
    pub(super) git_settings: HashMap<PathBuf, String>,
}

/// Changes with every write to a file, whatever times a program gives it.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    inode: u64,
    length: u64,
    changed: (i64, i64),
}

impl Stamp {
    pub(super) fn of(file: &Metadata) -> Self {
        Self { inode: file.ino(), length: file.len(), changed: (file.ctime(), file.ctime_nsec()) }
    }
}

impl Listing {
    pub(super) fn with_git_settings(tree: &Path) -> io::Result<Self> {
        let (mut stamps, mut git_settings) = (HashMap::new(), HashMap::new());
        for (path, file) in walk(tree)? {
            if file.is_file() && path.ends_with(".git/config") {
                git_settings
                    .insert(path.clone(), fs::read_to_string(run_folder(tree).join(&path))?);
            }
            stamps.insert(path.into(), Stamp::of(&file));
        }
        Ok(Self { stamps, git_settings })
    }
}

pub(super) fn run_folder(tree: &Path) -> &Path {
    tree.parent().unwrap_or(tree)
}

/// The tree, and the folders that hold the home folder and `/tmp`.
pub(super) fn tops(tree: &Path) -> io::Result<Vec<PathBuf>> {
    let run = run_folder(tree);
    let sandbox = run.join(SANDBOX);
    let tops = written_folders(&sandbox).chain([tree.to_owned()]);
    tops.map(|top| Ok(top.strip_prefix(run).map_err(io::Error::other)?.to_owned())).collect()
}

/// All below the [`tops`], with each folder before its entries. It follows no link, as long as none
/// of the run's processes is alive.
pub(super) fn walk(tree: &Path) -> io::Result<Vec<(PathBuf, Metadata)>> {
    let (run, mut found) = (run_folder(tree), Vec::new());
    let mut pending = tops(tree)?;
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(run.join(&folder))? {
            let entry = entry?;
            let (path, file) = (folder.join(entry.file_name()), entry.metadata()?);
            pending.extend(file.is_dir().then(|| path.clone()));
            found.push((path, file));
        }
    }
    Ok(found)
}
