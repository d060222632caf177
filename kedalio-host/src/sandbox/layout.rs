//! The table of mounts that makes up a sandbox's file system. Every file keeps its real path.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use kedalio_core::follow_links;
use uuid::Uuid;

use crate::error::{At, Result};
use crate::fs_util::list_folder;

/// Each mount costs time at every start, and bubblewrap accepts 3,000.
const MOUNTS_MAX: usize = 1_500;

/// What is at a path, and below it until the next mount.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Mount {
    /// The machine's files, read-only.
    ReadOnly,
    /// The machine's files under an overlay, which keeps the run's changes in `changes`. Where
    /// there can be no overlay, a cache starts empty, and anything else is read-only.
    Overlay {
        changes: PathBuf,
        is_cache: bool,
    },
    /// This folder of the run's, writable.
    Writable(PathBuf),
    /// This file of the host's, read-only.
    File(PathBuf),
    /// A file that cannot be opened.
    Masked,
    /// A read-only folder with nothing but the mounts below it.
    Empty,
    Link(PathBuf),
    Devices,
    Processes,
}

/// The folder, inside the sandbox's own, for what is mounted at `path`.
pub(super) fn backing_folder(folder: &Path, path: &Path) -> PathBuf {
    let name = Uuid::new_v5(&Uuid::NAMESPACE_URL, path.as_os_str().as_encoded_bytes());
    folder.join(name.simple().to_string())
}

/// The folders, inside the sandbox's own, that hold what a run has written outside its tree.
pub(crate) fn written_folders(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let both = |entry: fs::DirEntry| ["own", "upper"].map(|name| entry.path().join(name));
    list_folder(folder).flat_map(both).filter(|path| path.is_dir())
}

impl Mount {
    /// An empty, writable folder for `path`, which is kept in `folder`.
    pub(super) fn own(folder: &Path, path: &Path) -> Self {
        Self::Writable(backing_folder(folder, path).join("own"))
    }

    fn is_host_path(&self) -> bool {
        matches!(self, Self::ReadOnly | Self::Overlay { .. })
    }

    fn remove_overlay(&mut self) {
        if let Self::Overlay { changes, is_cache } = self {
            *self = if *is_cache { Self::Writable(changes.join("own")) } else { Self::ReadOnly };
        }
    }
}

/// Mounts by their real paths, so that each comes right before those inside it.
#[derive(Clone, Debug)]
pub(super) struct Layout(BTreeMap<PathBuf, Mount>);

impl Layout {
    pub(super) fn new(root: Mount) -> Self {
        let mounts = [("/", root), ("/dev", Mount::Devices), ("/proc", Mount::Processes)];
        Self(mounts.into_iter().map(|(path, mount)| (path.into(), mount)).collect())
    }

    /// The mount that a path is in, and the rest of the path.
    pub(super) fn enclosing<'a>(&self, path: &'a Path) -> (&Mount, &'a Path) {
        let found = |start: &Path| Some((self.0.get(start)?, path.strip_prefix(start).ok()?));
        path.ancestors().find_map(found).unwrap_or((&Mount::Empty, path))
    }

    pub(super) fn shows(&self, path: &Path) -> bool {
        self.enclosing(path).0.is_host_path()
    }

    /// Whether anything of the machine's is seen at or below a path.
    pub(super) fn reveals(&self, path: &Path) -> bool {
        self.shows(path) || self.inside(path).any(Mount::is_host_path)
    }

    fn inside(&self, folder: &Path) -> impl Iterator<Item = &Mount> {
        let after = self.0.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        after.take_while(move |(path, _)| path.starts_with(folder)).map(|(_, mount)| mount)
    }

    /// Whether the sandbox has a `/dev` or a `/proc` of its own there.
    pub(super) fn is_kernel_path(&self, path: &Path) -> bool {
        matches!(self.enclosing(path).0, Mount::Devices | Mount::Processes)
    }

    /// Whether something is mounted at or below a path.
    pub(super) fn has_mounts_in(&self, path: &Path) -> bool {
        self.0.contains_key(path) || self.inside(path).next().is_some()
    }

    /// The run's own folder that a path is in, and the rest of the path.
    pub(super) fn writable_folder<'a>(&self, path: &'a Path) -> Option<(&Path, &'a Path)> {
        match self.enclosing(path) {
            (Mount::Writable(folder), rest) => Some((folder, rest)),
            _ => None,
        }
    }

    /// Reads a link as a program in the sandbox would.
    pub(super) fn read_link(&self, path: &Path) -> Option<PathBuf> {
        match self.enclosing(path) {
            (Mount::Link(target), _) => Some(target.clone()),
            (Mount::Writable(folder), rest) => folder.join(rest).read_link().ok(),
            (Mount::Overlay { changes, .. }, rest) => {
                changes.join("upper").join(rest).read_link().or_else(|_| path.read_link()).ok()
            }
            (Mount::ReadOnly, _) => path.read_link().ok(),
            _ => None,
        }
    }

    /// Where a path really leads. The links on the way will lead there in the sandbox too.
    pub(super) fn resolve(&mut self, path: &Path) -> PathBuf {
        follow_links(path, |link| {
            let target = link.read_link().ok()?;
            self.0.insert(link.to_owned(), Mount::Link(target.clone()));
            Some(target)
        })
    }

    /// Makes what is at a path readable, unless the run has a folder of its own just there.
    pub(super) fn show(&mut self, path: &Path) {
        if path.is_absolute() && path.exists() && !self.is_kernel_path(path) {
            let real = self.resolve(path);
            let is_own = matches!(self.0.get(&real), Some(Mount::Writable(_) | Mount::File(_)));
            if !self.shows(&real) && !is_own && !self.is_kernel_path(&real) {
                self.0.insert(real, Mount::ReadOnly);
            }
        }
    }

    /// Shows a path with no overlay on the way to it, so that an agent cannot have changed it.
    pub(super) fn pin(&mut self, path: &Path) {
        let real = follow_links(path, |step| {
            let target = step.read_link().ok()?;
            self.remove_overlays_above(step);
            Some(target)
        });
        self.remove_overlays_above(&real);
        self.show(path);
    }

    /// Shows a folder's entry as it is, without following it. Past the limit it stays unseen.
    pub(super) fn show_entry(&mut self, path: PathBuf) {
        let Ok(metadata) = path.symlink_metadata() else { return };
        if (metadata.is_dir() || metadata.is_file() || metadata.is_symlink()) && self.has_room(1) {
            let mount = path.read_link().map_or(Mount::ReadOnly, Mount::Link);
            self.0.entry(path).or_insert(mount);
        }
    }

    /// Mounts something at a real path, which need not exist.
    pub(super) fn put(&mut self, path: &Path, mut mount: Mount) {
        self.remove_overlays_above(path);
        if self.inside(path).any(|mount| !matches!(mount, Mount::ReadOnly | Mount::Link(_))) {
            mount.remove_overlay();
        }
        let there = path.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(path);
        if there != path && self.shows(path) {
            self.split_into_entries(there);
        }
        self.0.insert(path.to_owned(), mount);
    }

    /// Puts a file of the host's in the place of one that is seen, or in a folder that is not.
    pub(super) fn replace_file(&mut self, path: &Path, source: PathBuf) {
        let real = self.resolve(path);
        self.put(&real, Mount::File(source));
    }

    /// Hides what a path really leads to, and all below it.
    pub(super) fn hide(&mut self, path: &Path) {
        let Ok(real) = path.canonicalize() else { return };
        let stays =
            |mount: &Mount| matches!(mount, Mount::Writable(_) | Mount::Devices | Mount::Processes);
        self.0.retain(|path, mount| !path.starts_with(&real) || stays(mount));
        self.remove_overlays_above(&real);
        if !self.shows(&real) && real.parent().is_some() {
            return;
        }
        // A mask is lost when the file is replaced, as editors do when they save.
        match real.parent().filter(|_| !real.is_dir()) {
            None => self.0.insert(real, Mount::Empty),
            Some(folder) if self.split_into_entries(folder) => self.0.remove(&real),
            Some(_) => self.0.insert(real, Mount::Masked),
        };
    }

    /// Hides a path, and if it is a folder also keeps the run from writing a folder of that name.
    pub(super) fn seal(&mut self, path: &Path) {
        self.hide(path);
        if let Some(folder) = path.canonicalize().ok().filter(|real| real.is_dir()) {
            self.put(&folder, Mount::Empty);
        }
    }

    /// Shows a folder entry by entry, so that one can be left out or added.
    fn split_into_entries(&mut self, folder: &Path) -> bool {
        let Ok(entries) = fs::read_dir(folder) else { return false };
        let entries: Vec<_> =
            entries.flatten().take(MOUNTS_MAX).map(|entry| entry.path()).collect();
        let fits = self.has_room(entries.len() + 1);
        if fits {
            self.0.insert(folder.to_owned(), Mount::Empty);
            entries.into_iter().for_each(|entry| self.show_entry(entry));
        }
        fits
    }

    pub(super) fn has_room(&self, more: usize) -> bool {
        self.0.len() + more <= MOUNTS_MAX
    }

    /// Removes the overlays above `path`. Inside one, an agent could move a folder from under a
    /// mount.
    fn remove_overlays_above(&mut self, path: &Path) {
        for folder in path.ancestors().skip(1) {
            self.0.get_mut(folder).into_iter().for_each(Mount::remove_overlay);
        }
    }

    pub(super) fn mounts(&self) -> impl Iterator<Item = (&PathBuf, &Mount)> {
        self.0.iter()
    }

    pub(super) fn has_overlays(&self) -> bool {
        self.0.values().any(|mount| matches!(mount, Mount::Overlay { .. }))
    }

    pub(super) fn remove_overlays(&mut self) {
        self.0.values_mut().for_each(Mount::remove_overlay);
    }

    /// The mounts, less those whose paths are visible anyway.
    fn needed(&self) -> impl Iterator<Item = (&PathBuf, &Mount)> {
        self.0.iter().filter(|(path, mount)| {
            !matches!(mount, Mount::ReadOnly | Mount::Link(_))
                || !path.parent().is_some_and(|folder| self.shows(folder))
        })
    }

    /// Makes the run's folders, and clears the way for the mounts inside them: bubblewrap would
    /// follow a link that an agent has left there. None of the run's processes may be alive.
    pub(super) fn prepare(&self) -> Result<()> {
        for (path, mount) in self.needed() {
            let folders = match mount {
                Mount::Writable(folder) => vec![folder.clone()],
                Mount::Overlay { changes, .. } => vec![changes.join("upper"), changes.join("work")],
                _ => Vec::new(),
            };
            folders.iter().try_for_each(|folder| fs::create_dir_all(folder).at(folder))?;

            let Some((own, rest)) = path.parent().and_then(|folder| self.writable_folder(folder))
            else {
                continue;
            };
            let mut step = own.to_owned();
            for name in rest.iter().chain(path.file_name()) {
                step.push(name);
                if step.is_symlink() {
                    fs::remove_file(&step).at(&step)?;
                }
            }
        }
        Ok(())
    }

    /// The mounts as bubblewrap's options.
    pub(super) fn options(&self) -> Vec<OsString> {
        let mut arguments = Vec::new();
        let mut add = |option: &str, paths: &[&Path]| {
            arguments.push(option.into());
            arguments.extend(paths.iter().map(|path| OsStr::new(path).to_owned()));
        };
        for (path, mount) in self.needed() {
            match mount {
                Mount::ReadOnly => add("--ro-bind-try", &[path, path]),
                Mount::Overlay { changes, .. } => {
                    add("--overlay-src", &[path]);
                    add("--overlay", &[&changes.join("upper"), &changes.join("work"), path]);
                }
                Mount::Writable(folder) => add("--bind", &[folder, path]),
                Mount::File(source) => add("--ro-bind", &[source, path]),
                Mount::Masked => add("--ro-bind", &[Path::new("/dev/null"), path]),
                Mount::Empty => add("--tmpfs", &[path]),
                Mount::Link(target) => add("--symlink", &[target, path]),
                Mount::Devices => add("--dev", &[path]),
                Mount::Processes => add("--proc", &[path]),
            }
        }
        for (path, _) in self.0.iter().filter(|(_, mount)| **mount == Mount::Empty) {
            add("--remount-ro", &[path]);
        }
        arguments
    }
}
