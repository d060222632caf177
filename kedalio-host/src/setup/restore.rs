//! Writes a snapshot into a new tree at the same commit, in which no process has run.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use rustix::fs::{XattrFlags, lsetxattr};

use super::listing::run_folder;
use super::snapshot::{Entry, Folder, OPAQUE, Snapshot, TEXT_BYTES_MAX};
use crate::fs_util::ignore_missing;
use crate::platform::make_whiteout;

const THREADS_MAX: usize = 8;
/// Neighbours go to one thread, since a folder takes one new file at a time.
const BATCH: usize = 128;

impl Snapshot {
    /// Every folder on the way to an entry is made a real one first, so no link is followed.
    pub(super) fn restore(&self, tree: &Path) -> io::Result<()> {
        let run = run_folder(tree);
        self.tops.iter().try_for_each(|top| fs::create_dir_all(run.join(top)))?;
        for Folder { path, is_opaque, .. } in &self.folders {
            let path = run.join(path);
            make_folder(&path)?;
            if *is_opaque {
                lsetxattr(&path, OPAQUE, b"y", XattrFlags::empty())?;
            }
        }
        self.removed.iter().try_for_each(|path| ignore_missing(remove(&run.join(path))))?;
        in_parallel(&self.entries, |(path, entry)| self.write(&run.join(path), entry, tree))?;
        in_parallel(&self.hard_links, |(path, first)| {
            replace(&run.join(path), |path| fs::hard_link(run.join(first), path))
        })?;
        // Last, since some are read-only, and a new entry changes a folder's time.
        in_parallel(&self.folders, |Folder { path, attributes, .. }| {
            let folder = File::open(run.join(path))?;
            folder.set_modified(attributes.modified)?;
            folder.set_permissions(Permissions::from_mode(attributes.mode))
        })
    }

    fn write(&self, path: &Path, entry: &Entry, tree: &Path) -> io::Result<()> {
        let moved =
            |text: &str| text.replace(&*self.tree.to_string_lossy(), &tree.to_string_lossy());
        match entry {
            Entry::File { content, attributes, names_tree } => {
                let mut file = replace(path, |path| File::create_new(path))?;
                for start in content.clone().step_by(TEXT_BYTES_MAX as usize) {
                    let mut bytes = vec![0; TEXT_BYTES_MAX.min(content.end - start) as usize];
                    self.contents.read_exact_at(&mut bytes, start)?;
                    if *names_tree {
                        bytes = moved(&String::from_utf8_lossy(&bytes)).into_bytes();
                    }
                    file.write_all(&bytes)?;
                }
                // What was compiled from a text that has changed is out of date.
                if !names_tree {
                    file.set_modified(attributes.modified)?;
                }
                file.set_permissions(Permissions::from_mode(attributes.mode))
            }
            Entry::Link(target) => {
                let inside = target.strip_prefix(&self.tree);
                let target: PathBuf = inside.map_or(target.clone(), |rest| tree.join(rest));
                replace(path, |path| symlink(&target, path))
            }
            Entry::Whiteout => replace(path, make_whiteout),
            Entry::GitSettings(change) => {
                let settings = change.apply(&fs::read_to_string(path)?, moved);
                fs::write(path, settings)
            }
        }
    }
}

fn make_folder(path: &Path) -> io::Result<()> {
    match fs::create_dir(path) {
        Err(_) if path.symlink_metadata().is_ok_and(|there| there.is_dir()) => Ok(()),
        Err(_) => replace(path, |path| fs::create_dir(path)),
        Ok(()) => Ok(()),
    }
}

/// Creates something in place of what may be there. `create` must not follow a link.
fn replace<T>(path: &Path, create: impl Fn(&Path) -> io::Result<T>) -> io::Result<T> {
    create(path).or_else(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => remove(path).and_then(|()| create(path)),
        _ => Err(error),
    })
}

fn remove(path: &Path) -> io::Result<()> {
    if path.symlink_metadata()?.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

fn in_parallel<T: Sync>(items: &[T], work: impl Fn(&T) -> io::Result<()> + Sync) -> io::Result<()> {
    let next = AtomicUsize::new(0);
    let worker = || -> io::Result<()> {
        while let Some(batch) = items.chunks(BATCH).nth(next.fetch_add(1, Ordering::Relaxed)) {
            batch.iter().try_for_each(&work)?;
        }
        Ok(())
    };
    let cores = thread::available_parallelism().map_or(1, |cores| cores.get());
    let count = cores.min(THREADS_MAX).min(items.len().div_ceil(BATCH));
    thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|_| scope.spawn(worker)).collect();
        let mut outcomes = threads.into_iter().map(|thread| thread.join());
        outcomes.try_for_each(|outcome| outcome.map_err(|_| io::Error::other("a copy failed"))?)
    })
}
