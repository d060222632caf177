//! Reads a tree's files for the model, which gets them with no tool call.

use std::path::{Path, PathBuf};

use kedalio_core::{Context, HiddenPaths};

use crate::untrusted::UntrustedFolder;

#[derive(Clone, Debug)]
pub(crate) struct TreeReader {
    pub(crate) worktree: PathBuf,
    denied: HiddenPaths,
    context: Context,
}

impl TreeReader {
    pub(crate) fn new(denied: &HiddenPaths, context: &Context) -> Self {
        let worktree = PathBuf::from(&context.worktree);
        Self { worktree, denied: denied.clone(), context: context.clone() }
    }

    /// A file's real path and its text. None under a `Read` deny, and for a link out of the tree,
    /// which could show the model any file.
    pub(crate) fn read(&self, name: &Path) -> Option<(PathBuf, String)> {
        let Self { worktree, denied, context } = self;
        let real = worktree.join(name).canonicalize().ok()?;
        if denied.denies(&real.to_string_lossy(), context) {
            return None;
        }
        let bytes = UntrustedFolder::new(worktree).read(real.strip_prefix(worktree).ok()?).ok()?;
        Some((real, encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
    }
}
