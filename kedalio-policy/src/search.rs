//! A search or a copy that opens the files below a folder, and which of those it leaves out.

use crate::glob::{ArgumentGlob, Glob, has_glob};
use crate::path::names;

/// A program that opens the files below a folder, by how it is told to leave one out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Searcher {
    Grep,
    Ripgrep,
    GrepTool,
    GitGrep,
    /// `diff`, `tar` and `rsync`.
    WithExclude,
    Zip,
    Find,
    /// It has no such option.
    Other,
}

impl Searcher {
    /// What to add, so that it leaves out a file or a folder with this name.
    pub(crate) fn exclusion(self, name: &str, is_folder: bool) -> Option<String> {
        // A wildcard stands for whatever a shell or a pattern would read as more than a character.
        let plain = |ch: char| if ch.is_alphanumeric() || " ._-+@".contains(ch) { ch } else { '*' };
        let name = String::from_iter(name.chars().map(plain));
        let below = if is_folder { "/*" } else { "" };
        Some(match self {
            Self::Grep if is_folder => format!("--exclude-dir='{name}'"),
            Self::Grep | Self::WithExclude => format!("--exclude='{name}'"),
            Self::Ripgrep => format!("--glob='!{name}'"),
            Self::GrepTool => format!("the glob !{name}"),
            Self::GitGrep => format!("':!*{name}{below}'"),
            Self::Zip => format!("-x '*{name}{below}'"),
            Self::Find if is_folder => format!("! -path '*/{name}/*'"),
            Self::Find => format!("! -name '{name}'"),
            Self::Other => return None,
        })
    }
}

/// A folder whose files a call opens, such as that of `grep -r` or `cp -r`.
#[derive(Clone, Debug)]
pub struct Search {
    /// The absolute path that it starts from, in which a name may be a glob.
    pub(crate) root: String,
    pub(crate) is_glob: bool,
    pub(crate) searcher: Searcher,
    pub(crate) filters: Vec<Filter>,
    pub(crate) follows_links: bool,
    /// Whether it leaves out what git's and ripgrep's ignore files name.
    pub obeys_ignore_files: bool,
    /// Whether it leaves out names that start with a dot.
    pub skips_hidden: bool,
    /// Ripgrep's globs, which override both.
    pub globs: Vec<String>,
    /// Ripgrep's file types that it is limited to.
    pub types: Vec<String>,
}

/// An option that picks files by a pattern. Of those that match a file, the last counts.
#[derive(Clone, Debug)]
pub(crate) struct Filter {
    /// For one name.
    pub(crate) pattern: Glob,
    pub(crate) includes: bool,
    pub(crate) applies_to: Entries,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entries {
    Files,
    Folders,
    All,
}

impl Filter {
    fn matches(&self, name: &str, is_folder: bool) -> bool {
        let other = if is_folder { Entries::Files } else { Entries::Folders };
        self.applies_to != other && self.pattern.matches(name)
    }
}

impl Search {
    pub(crate) fn new(searcher: Searcher) -> Self {
        Self {
            root: String::new(),
            is_glob: false,
            searcher,
            filters: Vec::new(),
            follows_links: false,
            obeys_ignore_files: false,
            skips_hidden: false,
            globs: Vec::new(),
            types: Vec::new(),
        }
    }

    /// The folder that holds all that it opens.
    pub fn folder(&self) -> &str {
        let wild = self.root.find(['*', '?', '[']).filter(|_| self.is_glob);
        wild.map_or(&self.root, |at| &self.root[..self.root[..at].rfind('/').unwrap_or(0).max(1)])
    }

    /// Whether it follows a link that lies so many names below its [folder](Self::folder). One that
    /// the shell expands is an operand, and so is followed.
    pub fn follows_links_at(&self, depth: usize) -> bool {
        self.follows_links || names(self.folder()).count() + depth <= names(&self.root).count()
    }

    /// Whether it follows any link below its folder.
    pub fn may_follow_links(&self) -> bool {
        self.follows_links_at(1)
    }

    /// Whether its root and its options let it open a file, or enter a folder, at this normal path.
    /// Only the disk can tell what its ignore files leave out.
    pub fn reaches(&self, path: &str, is_folder: bool) -> bool {
        let path = Vec::from_iter(names(path));
        let is_on_the_way = |(own, name): (&str, &&str)| {
            own == *name || self.is_glob && has_glob(own) && ArgumentGlob::new(own).expands_to(name)
        };
        let depth = names(&self.root).count();
        if !names(&self.root).zip(&path).all(is_on_the_way) {
            return false;
        }
        // What the root itself names is an operand, and is judged as one.
        (is_folder || path.len() > depth)
            && (depth + 1..=path.len())
                .all(|end| self.takes(path[end - 1], is_folder || end < path.len()))
    }

    fn takes(&self, name: &str, is_folder: bool) -> bool {
        match self.filters.iter().rfind(|filter| filter.matches(name, is_folder)) {
            Some(filter) => filter.includes,
            None if is_folder => true,
            None => {
                let mut of_files =
                    self.filters.iter().filter(|it| it.applies_to != Entries::Folders);
                match self.searcher {
                    // Its `--include` limits the search only if no `--exclude` comes before.
                    Searcher::Grep => of_files.next().is_none_or(|first| !first.includes),
                    _ => !of_files.any(|filter| filter.includes),
                }
            }
        }
    }
}
