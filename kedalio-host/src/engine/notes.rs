//! What a repository has written down for agents.

use std::collections::HashSet;
use std::path::Path;

use crate::untrusted::UntrustedFolder;

/// These files of the tree's root, as sections of a system prompt. Left out are links to one that
/// is read already, and links out of the tree, which would show the model any file undecided.
pub(super) fn read(worktree: &Path, names: &[&str], read_already: &[&str]) -> String {
    let real = |name: &&str| worktree.join(name).canonicalize().ok();
    let mut read: HashSet<_> = read_already.iter().filter_map(real).collect();
    let section = |name: &&str| {
        let file = real(name).filter(|file| read.insert(file.clone()))?;
        let notes = UntrustedFolder::new(worktree).read(file.strip_prefix(worktree).ok()?).ok()?;
        Some(format!("\n\n# The repository's {name}\n\n{}", String::from_utf8_lossy(&notes)))
    };
    names.iter().filter_map(section).collect()
}
