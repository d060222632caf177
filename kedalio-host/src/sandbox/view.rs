//! What a sandbox shows of the machine, in a form that can be compared between runs.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::path::{Path, PathBuf};

use super::layout::{Layout, Mount};

#[derive(Debug, Default)]
pub(crate) struct View {
    /// All but the overlays. It is equal for runs that see the same.
    pub(crate) mounts: Vec<String>,
    /// The owner's toolchains and caches, each with the folder of the run's own that it covers.
    overlays: BTreeMap<PathBuf, Option<PathBuf>>,
}

impl View {
    /// Leaves out what is in the folder `run`, from where the covered folders are named.
    pub(super) fn of(layout: &Layout, run: &Path) -> Self {
        let covered = |path: &Path| {
            let (own, rest) = layout.writable_folder(path.parent()?)?;
            Some(own.strip_prefix(run).ok()?.join(rest).join(path.file_name()?))
        };
        let mut view = Self::default();
        for (path, mount) in layout.mounts().filter(|(path, _)| !path.starts_with(run)) {
            match mount {
                Mount::Overlay { .. } => drop(view.overlays.insert(path.clone(), covered(path))),
                _ => view.mounts.push(format!("{path:?} {:?}", discriminant(mount))),
            }
        }
        view
    }

    /// Whether it has every overlay of an `earlier` view, and no other that covers what `was_written`
    /// there. A tool of the owner's may make its folder at any time.
    pub(crate) fn extends(&self, earlier: &Self, was_written: impl Fn(&Path) -> bool) -> bool {
        let mut new =
            self.overlays.iter().filter(|(path, _)| !earlier.overlays.contains_key(*path));
        earlier.overlays.keys().all(|path| self.overlays.contains_key(path))
            && new.all(|(_, covered)| covered.as_deref().is_some_and(|folder| !was_written(folder)))
    }
}
