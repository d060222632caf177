//! Goes through the files that a search would open.

use std::path::{Path, PathBuf};

use ignore::overrides::{Override, OverrideBuilder};
use ignore::types::{Types, TypesBuilder};
use ignore::{DirEntry, WalkBuilder};
use kedalio_policy::{Context, Search};

/// What a look asks of a disk.
pub trait Disk {
    /// Where a link points, if the path is one.
    fn read_link(&self, path: &Path) -> Option<PathBuf>;

    /// The path with no link in it, if it exists.
    fn real_path(&self, path: &Path) -> Option<PathBuf>;

    /// All that a walk comes to, except folders.
    fn files(&self, walk: Walk) -> Box<dyn Iterator<Item = PathBuf> + '_>;
}

/// The walk that ripgrep would make, which for any other program skips nothing by itself.
#[derive(Debug)]
pub struct Walk {
    /// Where it starts.
    pub top: PathBuf,
    /// Whether it leaves out what git's and ripgrep's ignore files name.
    pub obeys_ignore_files: bool,
    /// Whether it leaves out names that start with a dot.
    pub skips_hidden: bool,
    /// Ripgrep's globs, which override both.
    pub globs: Override,
    /// Ripgrep's file types.
    pub types: Types,
    search: Search,
    within: PathBuf,
}

/// A name that a walk meets below its top.
#[derive(Debug)]
pub struct Entry<'a> {
    /// Its path, through any links that were followed.
    pub path: &'a Path,
    /// How many names below the top it lies.
    pub depth: usize,
    /// Whether it is a folder, or a link to one.
    pub is_folder: bool,
    /// Whether it is a link.
    pub is_link: bool,
}

impl Walk {
    pub(crate) fn new(top: PathBuf, search: Search, context: &Context, within: PathBuf) -> Self {
        let mut globs = OverrideBuilder::new(context.cwd.as_ref().unwrap_or(&context.worktree));
        let mut types = TypesBuilder::new();
        let has_all_globs = search.globs.iter().all(|glob| globs.add(glob).is_ok());
        if !search.types.is_empty() {
            types.add_defaults();
            search.types.iter().for_each(|name| _ = types.select(name));
        }
        let filters = globs.build().ok().zip(types.build().ok()).filter(|_| has_all_globs);
        let obeys_ignore_files = search.obeys_ignore_files && filters.is_some();
        let skips_hidden = search.skips_hidden && filters.is_some();
        let (globs, types) = filters.unwrap_or_else(|| (Override::empty(), Types::empty()));
        Self { top, obeys_ignore_files, skips_hidden, globs, types, search, within }
    }

    /// Whether the program's own options let it open this entry, or go into it.
    pub fn reaches(&self, entry: &Entry, disk: &dyn Disk) -> bool {
        let is_followed = || {
            self.search.follows_links_at(entry.depth)
                && disk.real_path(entry.path).is_some_and(|real| real.starts_with(&self.within))
        };
        self.search.reaches(&entry.path.to_string_lossy(), entry.is_folder)
            && (!entry.is_link || is_followed())
    }
}

pub(crate) struct LocalDisk;

impl Disk for LocalDisk {
    fn read_link(&self, path: &Path) -> Option<PathBuf> {
        path.read_link().ok()
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok()
    }

    fn files(&self, walk: Walk) -> Box<dyn Iterator<Item = PathBuf> + '_> {
        let mut builder = WalkBuilder::new(&walk.top);
        builder.standard_filters(walk.obeys_ignore_files).hidden(walk.skips_hidden);
        // The program may have another home folder, so the user's own ignore file does not count.
        builder.git_global(false).follow_links(walk.search.may_follow_links());
        if walk.obeys_ignore_files {
            builder.add_custom_ignore_filename(".rgignore");
        }
        builder.overrides(walk.globs.clone()).types(walk.types.clone());
        builder.filter_entry(move |entry| {
            let (path, depth, is_link) = (entry.path(), entry.depth(), entry.path_is_symlink());
            walk.reaches(&Entry { path, depth, is_folder: is_folder(entry), is_link }, &Self)
        });
        let files = builder.build().flatten().filter(|entry| !is_folder(entry));
        Box::new(files.map(DirEntry::into_path))
    }
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}
