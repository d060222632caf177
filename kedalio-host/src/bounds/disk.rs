//! Counts a run's disk space: its tree, home and `/tmp`, and the deleted files that it holds open.
//!
//! A large tree takes long to walk. But a run cannot have grown by more than its file system has,
//! which is cheap to ask. So the tree is walked only when that could take it past its bound.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::files::{self, read, sum_of};
use super::{MIB, Resource, Usage};
use crate::fs_util::list_folder;
use crate::sandbox::processes::Process;

const DEFAULT_MAX: u64 = 100 * 1_024 * MIB;
/// What others delete can hide a run's growth, so the tree is also walked now and then.
const WALK_PAUSE_MIN: Duration = Duration::from_secs(10);
const WALK_PAUSE_PER_WALK: u32 = 200;

pub(super) struct Disk {
    folder: PathBuf,
    /// The default is known after the first walk.
    limit: Option<u64>,
    /// The last walk's total, and all by which the file system has grown since.
    at_most: u64,
    available: u64,
    next_walk: Instant,
}

impl Disk {
    pub(super) fn new(limit: Option<u64>, folder: &Path) -> Self {
        Self { folder: folder.into(), limit, at_most: 0, available: 0, next_walk: Instant::now() }
    }
}

impl Resource for Disk {
    fn name(&self) -> &'static str {
        "disk space"
    }

    fn advice(&self) -> &'static str {
        "Delete files in your working tree, your home folder or /tmp before you write more."
    }

    fn limit(&self) -> u64 {
        self.limit.unwrap_or(DEFAULT_MAX)
    }

    fn measure(&mut self, processes: &[Process], allowance: u64) -> Usage {
        let space = rustix::fs::statvfs(&self.folder);
        let available = space.map_or(0, |space| space.f_bavail * space.f_frsize);
        let freed = available.saturating_sub(self.available);
        self.at_most += self.available.saturating_sub(available);
        self.available = available;
        // Above its bound, a run may have cleaned up.
        let may_be_back = self.at_most > self.limit() && freed >= self.at_most - self.limit();
        let started = Instant::now();
        if self.at_most <= allowance && !may_be_back && started < self.next_walk {
            return Usage { total: self.at_most.min(allowance), shares: Vec::new() };
        }

        let device = self.folder.metadata().map(|folder| folder.dev()).ok();
        let deleted = files::deleted(processes, |file, _| Some(file.dev()) == device);
        self.at_most = size_of_tree(&self.folder) + deleted.iter().sum::<u64>();
        self.next_walk =
            Instant::now() + WALK_PAUSE_MIN.max(started.elapsed() * WALK_PAUSE_PER_WALK);
        // By default a run leaves half of the free space to others.
        self.limit.get_or_insert(DEFAULT_MAX.min(self.at_most + available / 2));
        let share = |(process, deleted): (&Process, u64)| {
            deleted.max(sum_of(&read(process, "io"), &["write_bytes"]))
        };
        Usage { total: self.at_most, shares: processes.iter().zip(deleted).map(share).collect() }
    }
}

/// Follows no link, and counts a file with several names once.
fn size_of_tree(root: &Path) -> u64 {
    let (mut pending, mut linked, mut total) = (vec![root.to_owned()], HashSet::new(), 0);
    while let Some(folder) = pending.pop() {
        for entry in list_folder(folder) {
            let Ok(file) = entry.metadata() else { continue };
            if file.is_dir() {
                pending.push(entry.path());
            }
            if file.is_dir() || file.nlink() == 1 || linked.insert(file.ino()) {
                total += files::size(&file);
            }
        }
    }
    total
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_and_holes_take_no_space() {
        let root = tempfile::tempdir().unwrap();
        let inner = root.path().join("inner");
        fs::create_dir(&inner).unwrap();
        let noise: Vec<_> = (0..MIB / 16).flat_map(|_| uuid::Uuid::new_v4().into_bytes()).collect();
        fs::write(inner.join("file"), noise).unwrap();
        fs::hard_link(inner.join("file"), root.path().join("again")).unwrap();
        symlink("/usr", inner.join("link")).unwrap();
        File::create(inner.join("sparse")).unwrap().set_len(100 * MIB).unwrap();

        assert_eq!(size_of_tree(root.path()) / MIB, 1);
    }
}
