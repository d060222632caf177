//! The layout of a host's folder: working trees, repositories, and what is not yet sent.

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use kedalio_core::RunId;
use uuid::Uuid;

use crate::data_folder::HOST_LOCK;
use crate::error::{At, HostError, Result};
use crate::fs_util::{ignore_missing, list_folder};
use crate::untrusted::UntrustedFolder;

/// A sandbox's own folder, beside its working tree.
pub(crate) const SANDBOX: &str = "sandbox";
const ENGINE_STATE: &str = ".git/engine";

/// A host's folder, locked for as long as this value lives.
///
/// An agent writes only inside `runs/<id>/work`, and inside the folders in `runs/<id>/sandbox`.
#[derive(Debug)]
pub(crate) struct HostFolder {
    root: PathBuf,
    _lock: File,
}

impl HostFolder {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(path).at(path)?;
        // Rules compare paths as text, so the working trees' paths must be free of links.
        let root = path.canonicalize().at(path)?;
        let lock = File::create(root.join(HOST_LOCK)).at(&root)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { root, _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(HostError::FolderInUse { path: root }),
            Err(TryLockError::Error(error)) => Err(error).at(&root),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.root
    }

    pub(crate) fn runs_root(&self) -> PathBuf {
        self.root.join("runs")
    }

    pub(crate) fn run(&self, run: &RunId) -> PathBuf {
        self.runs_root().join(run.to_string())
    }

    pub(crate) fn worktree(&self, run: &RunId) -> PathBuf {
        self.run(run).join("work")
    }

    /// The run's home folder and temporary space, which last as long as its tree.
    pub(crate) fn sandbox(&self, run: &RunId) -> PathBuf {
        self.run(run).join(SANDBOX)
    }

    /// What a run's own folder is for its agent, this one is for its team's check.
    pub(crate) fn check(&self, run: &RunId) -> PathBuf {
        self.run(run).join("check")
    }

    /// The engine's own files: the conversation, and long outputs that the agent is told to read.
    /// Inside `.git` it may read them without asking, but not change them, and git ignores them.
    pub(crate) fn engine_state(&self, run: &RunId) -> PathBuf {
        self.worktree(run).join(ENGINE_STATE)
    }

    /// Moves the engine's files out of a tree that is about to be deleted, in case the run resumes.
    pub(crate) fn stash_engine_state(&self, run: &RunId) -> Result<()> {
        let tree = self.worktree(run);
        ignore_missing(UntrustedFolder::new(&tree).move_out(ENGINE_STATE, &self.engine_stash(run)))
            .at(&tree)
    }

    pub(crate) fn restore_engine_state(&self, run: &RunId) -> Result<()> {
        let (tree, engine_stash) = (self.worktree(run), self.engine_stash(run));
        if engine_stash.exists() {
            UntrustedFolder::new(&tree).move_in(&engine_stash, ENGINE_STATE).at(&tree)?;
        }
        Ok(())
    }

    fn engine_stash(&self, run: &RunId) -> PathBuf {
        self.run(run).join("engine")
    }

    /// Costs that the server has not acknowledged yet.
    pub(crate) fn unbooked(&self, run: &RunId) -> PathBuf {
        self.root.join("unbooked").join(run.to_string())
    }

    /// The file that marks an ended run whose work has not reached the project's repository.
    pub(crate) fn pending_push(&self, run: &RunId) -> PathBuf {
        self.root.join("unpushed").join(run.to_string())
    }

    /// The runs that have a [`Self::pending_push`] file.
    pub(crate) fn runs_with_pending_push(&self) -> Vec<RunId> {
        runs_named_in(&self.root.join("unpushed"))
    }

    /// The runs that have a folder here.
    pub(crate) fn runs(&self) -> Vec<RunId> {
        runs_named_in(&self.runs_root())
    }

    /// Every [`Self::store`] that exists.
    pub(crate) fn stores(&self) -> Vec<PathBuf> {
        let paths = list_folder(self.root.join("repositories")).map(|entry| entry.path());
        paths.filter(|path| path.extension().is_some_and(|ending| ending == "git")).collect()
    }

    /// The host's own copy of a project's repository.
    pub(crate) fn store(&self, repository: &str) -> PathBuf {
        let name = Uuid::new_v5(&Uuid::NAMESPACE_URL, repository.as_bytes());
        self.root.join("repositories").join(format!("{}.git", name.simple()))
    }
}

fn runs_named_in(folder: &Path) -> Vec<RunId> {
    list_folder(folder).filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}
