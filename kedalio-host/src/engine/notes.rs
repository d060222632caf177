//! Reads a repository's instructions for agents, such as `AGENTS.md`.

use std::collections::HashSet;
use std::path::Path;

use crate::untrusted::UntrustedFolder;

/// These files at the tree's root, as sections of a system prompt. It skips a link to a file that
/// is read already, and a link out of the tree, which could show the model any file.
pub(super) fn read(worktree: &Path, names: &[&str], read_already: &[&str]) -> String {
    let real = |name: &&str| worktree.join(name).canonicalize().ok();
    let mut seen: HashSet<_> = read_already.iter().filter_map(real).collect();
    let section = |name: &&str| {
        let file = real(name).filter(|file| seen.insert(file.clone()))?;
        let notes = UntrustedFolder::new(worktree).read(file.strip_prefix(worktree).ok()?).ok()?;
        Some(format!("\n\n# The repository's {name}\n\n{}", String::from_utf8_lossy(&notes)))
    };
    names.iter().filter_map(section).collect()
}
