//! Reads a repository's instructions for agents, such as `AGENTS.md`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::tree_reader::TreeReader;

/// What holds instructions for the files in its folder.
const IN_FOLDERS: [&str; 2] = ["CLAUDE.md", "AGENTS.md"];

/// Gives each file of a tree's instructions once, as a section of a prompt.
#[derive(Debug)]
pub(super) struct Notes {
    tree: TreeReader,
    /// By their real paths.
    given: HashSet<PathBuf>,
}

impl Notes {
    /// `read_already` are those that the engine reads by itself.
    pub(super) fn new(tree: &TreeReader, read_already: &[&str]) -> Self {
        let given = read_already.iter().flat_map(|name| tree.worktree.join(name).canonicalize());
        Self { tree: tree.clone(), given: given.collect() }
    }

    /// These files, and the Markdown files that they import.
    pub(super) fn read(&mut self, names: impl IntoIterator<Item: Into<PathBuf>>) -> String {
        let (mut sections, mut pending) =
            (String::new(), Vec::from_iter(names.into_iter().map(Into::into)));
        pending.reverse();
        while let Some(name) = pending.pop() {
            let Some((real, text)) = self.tree.read(&name) else { continue };
            if self.given.insert(real) {
                sections += &format!("\n\n# The repository's {}\n\n{text}", name.display());
                let imported = imports(&text).filter(|it| it.ends_with(".md"));
                pending.extend(imported.map(|it| name.with_file_name(it)));
            }
        }
        sections
    }

    /// Those of `folder`, and of the folders between it and the tree's top.
    pub(super) fn down_to(&mut self, folder: &Path) -> String {
        let Ok(inside) = folder.strip_prefix(&self.tree.worktree) else { return String::new() };
        let mut folders = Vec::from_iter(inside.ancestors().filter(|it| it.parent().is_some()));
        folders.reverse();
        self.read(folders.iter().flat_map(|folder| IN_FOLDERS.map(|name| folder.join(name))))
    }
}

/// The paths that a text imports as `@path`, outside its code.
pub(crate) fn imports(text: &str) -> impl Iterator<Item = &str> {
    let prose = text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2));
    let paths = prose.flat_map(str::split_whitespace).filter_map(|word| word.strip_prefix('@'));
    paths.map(|path| path.trim_end_matches(['.', ',', ';', ':', ')']))
}
