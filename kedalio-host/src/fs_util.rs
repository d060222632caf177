//! File system helpers: listing folders, atomic writes and removal.

use std::fs::{self, DirEntry, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::error::{At, Result};

/// The entries of a folder, or none if it cannot be read.
pub(crate) fn list_folder(folder: impl AsRef<Path>) -> impl Iterator<Item = DirEntry> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// Treats a missing file as success.
pub(crate) fn ignore_missing(outcome: io::Result<()>) -> io::Result<()> {
    outcome
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Writes a file so that a reader, or a crash, sees all of it or none. The temporary file ends in
/// `.lock`, which git skips when it reads refs.
pub(crate) fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    // Replacing a file makes some file systems wait for the disk.
    if fs::read(path).is_ok_and(|present| present == content) {
        return Ok(());
    }
    let draft = path.with_added_extension("lock");
    path.parent().map_or(Ok(()), fs::create_dir_all).at(path)?;
    fs::write(&draft, content).and_then(|()| fs::rename(&draft, path)).at(path)
}

/// Removes a folder and all that it holds, if it is there.
pub(crate) async fn remove_folder(path: &Path) -> Result<()> {
    let folder = path.to_owned();
    let remove = move || {
        ignore_missing(fs::remove_dir_all(&folder)).or_else(|_| {
            make_writable(&folder)?;
            fs::remove_dir_all(&folder)
        })
    };
    tokio::task::spawn_blocking(remove).await.map_err(io::Error::other).flatten().at(path)
}

/// Some caches, such as Go's, have read-only folders, whose entries cannot be removed.
fn make_writable(root: &Path) -> io::Result<()> {
    let mut pending = vec![root.to_owned()];
    while let Some(path) = pending.pop() {
        if path.symlink_metadata()?.is_dir() {
            fs::set_permissions(&path, Permissions::from_mode(0o700))?;
            pending.extend(fs::read_dir(&path)?.flatten().map(|entry| entry.path()));
        }
    }
    Ok(())
}
