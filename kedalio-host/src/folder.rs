//! Where a host keeps things.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use kedalio_core::RunId;
use uuid::Uuid;

use crate::error::{At, HostError};
use crate::untrusted::Untrusted;

const ENGINE_STATE: &str = ".git/engine";

/// A host's folder, locked for as long as this value lives.
///
/// An agent writes only inside `runs/<id>/work`, and inside the folders in `runs/<id>/sandbox`.
#[derive(Debug)]
pub(crate) struct Folder {
    root: PathBuf,
    _lock: File,
}

impl Folder {
    pub(crate) fn open(path: &Path) -> Result<Self, HostError> {
        DirBuilder::new().recursive(true).mode(0o700).create(path).at(path)?;
        // Rules compare paths as text, so the working trees' paths must be free of links.
        let root = path.canonicalize().at(path)?;
        let lock = File::create(root.join("lock")).at(&root)?;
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
        self.run(run).join("sandbox")
    }

    /// The engine's own files: the conversation, and long outputs that the agent is told to read.
    /// Inside `.git` it may read them without asking, but not change them, and git ignores them.
    pub(crate) fn engine_state(&self, run: &RunId) -> PathBuf {
        self.worktree(run).join(ENGINE_STATE)
    }

    /// Takes the engine's files out of a tree that is to be deleted, for when the run is resumed.
    pub(crate) fn shelve_engine_state(&self, run: &RunId) -> Result<(), HostError> {
        let tree = self.worktree(run);
        if_there(Untrusted::new(&tree).move_out(ENGINE_STATE, &self.shelf(run))).at(&tree)
    }

    pub(crate) fn restore_engine_state(&self, run: &RunId) -> Result<(), HostError> {
        let (tree, shelf) = (self.worktree(run), self.shelf(run));
        match shelf.exists() {
            true => Untrusted::new(&tree).move_in(&shelf, ENGINE_STATE).at(&tree),
            false => Ok(()),
        }
    }

    fn shelf(&self, run: &RunId) -> PathBuf {
        self.run(run).join("engine")
    }

    /// Costs that the server has not acknowledged yet.
    pub(crate) fn unbooked(&self, run: &RunId) -> PathBuf {
        self.root.join("unbooked").join(run.to_string())
    }

    /// Marks an ended run whose work has not reached the project's repository.
    pub(crate) fn debt(&self, run: &RunId) -> PathBuf {
        self.root.join("unpushed").join(run.to_string())
    }

    /// The runs that have such a mark.
    pub(crate) fn debtors(&self) -> Vec<RunId> {
        let marks = fs::read_dir(self.root.join("unpushed")).into_iter().flatten().flatten();
        marks.filter_map(|mark| mark.file_name().to_str()?.parse().ok()).collect()
    }

    /// The host's own copy of a project's repository.
    pub(crate) fn store(&self, repository: &str) -> PathBuf {
        let name = Uuid::new_v5(&Uuid::NAMESPACE_URL, repository.as_bytes());
        self.root.join("repositories").join(format!("{}.git", name.simple()))
    }
}

/// Takes a file that is missing for one that has been dealt with.
pub(crate) fn if_there(outcome: io::Result<()>) -> io::Result<()> {
    outcome
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Writes a file so that a reader, or a crash, sees all of it or none. The draft's ending is the
/// one that git skips among its refs.
pub(crate) fn write_whole(path: &Path, content: &[u8]) -> Result<(), HostError> {
    let draft = path.with_added_extension("lock");
    path.parent().map_or(Ok(()), fs::create_dir_all).at(path)?;
    fs::write(&draft, content).and_then(|()| fs::rename(&draft, path)).at(path)
}

/// Removes a folder and all that it holds, if it is there.
pub(crate) async fn remove_folder(path: &Path) -> Result<(), HostError> {
    let folder = path.to_owned();
    let remove = move || {
        if_there(fs::remove_dir_all(&folder)).or_else(|_| {
            unlock(&folder)?;
            fs::remove_dir_all(&folder)
        })
    };
    tokio::task::spawn_blocking(remove).await.map_err(io::Error::other).flatten().at(path)
}

/// Go's caches, among others, have folders that even their owner may not change.
fn unlock(root: &Path) -> io::Result<()> {
    let mut ahead = vec![root.to_owned()];
    while let Some(path) = ahead.pop() {
        if path.symlink_metadata()?.is_dir() {
            fs::set_permissions(&path, Permissions::from_mode(0o700))?;
            ahead.extend(fs::read_dir(&path)?.flatten().map(|entry| entry.path()));
        }
    }
    Ok(())
}
