//! Saves what the set-up command changed in a tree and its sandbox's folders.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Read, Write};
use std::ops::Range;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::git_config::ConfigChange;
use super::listing::{Listing, Stamp, run_folder, tops, walk};
use crate::folder::SANDBOX;

/// A longer file is copied as it is.
pub(super) const TEXT_BYTES_MAX: u64 = 16 << 20;
/// Marks a folder of an overlay that hides the machine's folder of that name.
pub(super) const OPAQUE: &str = "user.overlay.opaque";
/// Where Poetry, Pipenv, PDM, Hatch and Bazel keep a tree's things under a digest of its path.
const KEPT_BY_PATH: [&str; 6] =
    ["virtualenvs", ".virtualenvs", "pdm/venvs", "hatch/env", ".cache/bazel", "pipenv/venvs"];
/// These name the run's own branch.
const BRANCHES: [&str; 3] = [".git/HEAD", ".git/packed-refs", ".git/refs/heads"];

/// Paths start in the folder that holds the tree.
#[derive(Debug)]
pub(super) struct Snapshot {
    /// Where the command ran.
    pub(super) tree: PathBuf,
    /// Every file's content. It has no name, so no run finds it, and it goes when the host does.
    pub(super) contents: File,
    /// The tree, and the folders that hold the home folder and `/tmp`.
    pub(super) tops: Vec<PathBuf>,
    /// All below those, each before those inside it.
    pub(super) folders: Vec<Folder>,
    pub(super) removed: Vec<PathBuf>,
    pub(super) entries: Vec<(PathBuf, Entry)>,
    /// Further names of files, and their first.
    pub(super) hard_links: Vec<(PathBuf, PathBuf)>,
}

#[derive(Debug)]
pub(super) struct Folder {
    pub(super) path: PathBuf,
    pub(super) attributes: Attributes,
    pub(super) is_opaque: bool,
}

#[derive(Debug)]
pub(super) enum Entry {
    File {
        content: Range<u64>,
        attributes: Attributes,
        /// Whether it is a text with the tree's path in it.
        names_tree: bool,
    },
    Link(PathBuf),
    /// An overlay's mark for a deleted file of the machine's.
    Whiteout,
    GitSettings(ConfigChange),
}

/// Tools compare times to find what is up to date.
#[derive(Clone, Copy, Debug)]
pub(super) struct Attributes {
    pub(super) mode: u32,
    pub(super) modified: SystemTime,
}

impl Attributes {
    fn of(file: &Metadata) -> io::Result<Self> {
        Ok(Self { mode: file.mode() & 0o777, modified: file.modified()? })
    }
}

impl Snapshot {
    pub(super) fn has_folder(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| folder.path == path)
    }

    /// Fails if a copy would not work in another tree.
    pub(super) fn take(tree: &Path, before: &Listing) -> io::Result<Self> {
        let (run, after) = (run_folder(tree), walk(tree)?);
        let removed = removed(before, &after);
        let (folders, mut changed): (Vec<_>, Vec<_>) =
            after.into_iter().partition(|(_, file)| file.is_dir());
        changed
            .retain(|(path, file)| before.stamps.get(path.as_os_str()) != Some(&Stamp::of(file)));
        check_movable(run, &folders, &changed)?;

        let contents = tempfile::tempfile_in(run)?;
        let tree_text = tree.to_str().ok_or(io::ErrorKind::InvalidFilename)?;
        let mut packer = Packer { output: BufWriter::new(&contents), length: 0, tree: tree_text };
        let (mut entries, mut hard_links, mut first_names) = (vec![], vec![], HashMap::new());
        for (path, file) in changed {
            let source = run.join(&path);
            let entry = match before.git_settings.get(&path) {
                _ if file.is_symlink() => Entry::Link(source.read_link()?),
                _ if file.file_type().is_char_device() => Entry::Whiteout,
                // A socket or a pipe, whose program has ended.
                _ if !file.is_file() => continue,
                Some(earlier) => {
                    Entry::GitSettings(ConfigChange::between(earlier, &fs::read_to_string(source)?))
                }
                None => {
                    if file.nlink() > 1 {
                        let first = first_names.entry(file.ino()).or_insert_with(|| path.clone());
                        if *first != path {
                            hard_links.push((path, first.clone()));
                            continue;
                        }
                    }
                    packer.add(&source, &file)?
                }
            };
            entries.push((path, entry));
        }
        packer.output.flush()?;
        drop(packer);

        let folder = |(path, file): (PathBuf, Metadata)| {
            let is_opaque = path.starts_with(SANDBOX)
                && rustix::fs::lgetxattr(run.join(&path), OPAQUE, &mut [0; 1]).is_ok();
            Ok(Folder { path, attributes: Attributes::of(&file)?, is_opaque })
        };
        let folders = folders.into_iter().map(folder).collect::<io::Result<_>>()?;
        let tops = tops(tree)?;
        Ok(Self { tree: tree.to_owned(), contents, tops, folders, removed, entries, hard_links })
    }
}

/// What is gone from a folder that is still there. So no link is on the way to any.
fn removed(before: &Listing, after: &[(PathBuf, Metadata)]) -> Vec<PathBuf> {
    let present: HashSet<_> = after.iter().map(|(path, _)| path.as_os_str()).collect();
    let folders = after.iter().filter(|(_, file)| file.is_dir());
    let folders: HashSet<_> = folders.map(|(path, _)| path.as_os_str()).collect();
    // The tops of the walk are in neither list.
    let is_folder = |path: &Path| {
        folders.contains(path.as_os_str()) || !before.stamps.contains_key(path.as_os_str())
    };
    let gone = before.stamps.keys().filter(|path| !present.contains(path.as_os_str()));
    gone.map(PathBuf::from).filter(|path| path.parent().is_some_and(is_folder)).collect()
}

fn check_movable(
    run: &Path,
    folders: &[(PathBuf, Metadata)],
    changed: &[(PathBuf, Metadata)],
) -> io::Result<()> {
    let refuse = |cause: &str| Err(io::Error::other(format!("the set-up command {cause}")));
    for (path, _) in folders.iter().filter(|(path, _)| path.starts_with(SANDBOX)) {
        let is_kept = |folder: &Path| KEPT_BY_PATH.iter().any(|name| folder.ends_with(name));
        if path.parent().is_some_and(is_kept) {
            return refuse("keeps an environment outside the tree, under the tree's path");
        }
    }
    for (path, _) in changed {
        let mut names = path.iter();
        names.next();
        if BRANCHES.iter().any(|branch| names.as_path().starts_with(branch)) {
            return refuse("changes the tree's branches");
        }
    }
    let space = rustix::fs::statvfs(run)?;
    let length = changed.iter().fold(0, |sum: u64, (_, file)| sum.saturating_add(file.len()));
    if length > space.f_bavail * space.f_frsize / 4 {
        return refuse("leaves more than a quarter of the free space");
    }
    Ok(())
}

/// Writes files one after another.
struct Packer<'a> {
    output: BufWriter<&'a File>,
    length: u64,
    tree: &'a str,
}

impl Packer<'_> {
    fn add(&mut self, source: &Path, file: &Metadata) -> io::Result<Entry> {
        let (start, mut input, mut names_tree) = (self.length, File::open(source)?, false);
        if file.len() > TEXT_BYTES_MAX {
            self.length += io::copy(&mut input, &mut self.output)?;
        } else {
            let mut bytes = vec![0; file.len() as usize];
            input.read_exact(&mut bytes)?;
            // In any other file, a path of another length would break the offsets.
            names_tree = str::from_utf8(&bytes)
                .is_ok_and(|text| text.contains(self.tree) && !text.contains('\0'));
            self.output.write_all(&bytes)?;
            self.length += file.len();
        }
        let attributes = Attributes::of(file)?;
        Ok(Entry::File { content: start..self.length, attributes, names_tree })
    }
}
