//! The look of `kedalio-disk`, through Node's files, since WebAssembly cannot open any.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use kedalio_bindings::json;
use kedalio_core::HiddenPaths;
use kedalio_disk::{Disk, Entry, Walk};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::chain::Chain;
use crate::errors::Result;
use crate::wire;

#[wasm_bindgen]
extern "C" {
    /// `Files` of `ts/adapters/location.ts`. None of its methods throws.
    pub type Files;
    #[wasm_bindgen(method, js_name = readLink)]
    fn link(this: &Files, path: &str) -> Option<String>;
    #[wasm_bindgen(method, js_name = realPath)]
    fn real(this: &Files, path: &str) -> Option<String>;
    #[wasm_bindgen(method, js_name = isFolder)]
    fn is_folder(this: &Files, path: &str) -> Option<bool>;
    #[wasm_bindgen(method, js_name = readText)]
    fn text(this: &Files, path: &str) -> Option<String>;
    #[wasm_bindgen(method)]
    fn list(this: &Files, path: &str) -> Option<String>;
}

/// The chain that restricts the paths of a run, from the JSON of its hidden paths.
#[wasm_bindgen(js_name = pathRules)]
pub fn path_rules(hidden_paths: &str) -> Result<Chain> {
    Ok(Chain(json::read::<HiddenPaths>(hidden_paths)?.chain()))
}

/// The JSON of the `links` and the restricted `files` that a call would meet.
#[wasm_bindgen]
pub fn look(
    files: &Files,
    chain: &Chain,
    tool: String,
    input: &str,
    context: &str,
) -> Result<String> {
    let (call, mut context) = (wire::call(tool, input)?, wire::context(context)?);
    kedalio_disk::look_on(files, &chain.0, &call, &mut context);
    Ok(json!({ "links": context.links, "files": context.files }).to_string())
}

impl Disk for Files {
    fn read_link(&self, path: &Path) -> Option<PathBuf> {
        self.link(&path.to_string_lossy()).map(PathBuf::from)
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.real(&path.to_string_lossy()).map(PathBuf::from)
    }

    fn files(&self, walk: Walk) -> Box<dyn Iterator<Item = PathBuf> + '_> {
        let top = walk.top.clone();
        if self.is_folder(&top.to_string_lossy()) != Some(true) {
            return Box::new(std::iter::once(top));
        }
        let real_top = self.real_path(&top).unwrap_or(top.clone());
        let mut walker = Walker { files: self, walk, real_top, open: Vec::new() };
        let above = walker.real_top.ancestors().skip(1).collect::<Vec<_>>().into_iter();
        let ignores = above.rev().fold(None, |above, folder| walker.ignores(folder, folder, above));
        walker.enter(top, ignores);
        Box::new(walker)
    }
}

/// What ripgrep's own walk does, with its matchers.
struct Walker<'a> {
    files: &'a Files,
    walk: Walk,
    real_top: PathBuf,
    /// The folders from the top down to the present one.
    open: Vec<Folder>,
}

struct Folder {
    path: PathBuf,
    real: Option<PathBuf>,
    /// Each starts with `d` for a folder, `l` for a link, or `f`.
    names: Vec<String>,
    ignores: Option<Rc<Ignores>>,
}

/// The ignore files of one folder.
struct Ignores {
    /// Ripgrep's two, then git's two. An earlier kind overrides a later one, wherever it lies.
    kinds: [Gitignore; 4],
    is_repository: bool,
    above: Option<Rc<Ignores>>,
}

impl Iterator for Walker<'_> {
    type Item = PathBuf;

    fn next(&mut self) -> Option<PathBuf> {
        loop {
            let folder = self.open.last_mut()?;
            let Some(name) = folder.names.pop() else {
                self.open.pop();
                continue;
            };
            let (kind, name) = name.split_at(1);
            let (path, ignores) = (folder.path.join(name), folder.ignores.clone());
            let is_link = kind == "l";
            let is_folder = kind == "d"
                || is_link && self.files.is_folder(&path.to_string_lossy()) == Some(true);
            let entry = Entry { path: &path, depth: self.open.len(), is_folder, is_link };
            if self.skips(&entry, name, ignores.as_deref())
                || !self.walk.reaches(&entry, self.files)
            {
                continue;
            }
            if !is_folder {
                return Some(path);
            }
            self.enter(path, ignores);
        }
    }
}

impl Walker<'_> {
    fn enter(&mut self, path: PathBuf, above: Option<Rc<Ignores>>) {
        let real = self.files.real_path(&path);
        // A link can lead back to a folder that holds it.
        if self.open.iter().any(|folder| folder.real == real) {
            return;
        }
        let listed = self.files.list(&path.to_string_lossy()).unwrap_or_default();
        let names = listed.split_terminator('/').map(str::to_owned).collect();
        let ignores = self.ignores(&path, &self.below_real_top(&path), above);
        self.open.push(Folder { path, real, names, ignores });
    }

    /// The folders above the top are its real ones, so ignore files match paths in this form.
    fn below_real_top(&self, path: &Path) -> PathBuf {
        self.real_top.join(path.strip_prefix(&self.walk.top).unwrap_or(path))
    }

    fn ignores(&self, path: &Path, root: &Path, above: Option<Rc<Ignores>>) -> Option<Rc<Ignores>> {
        if !self.walk.obeys_ignore_files {
            return None;
        }
        let read = |file: PathBuf| self.files.text(&file.to_string_lossy());
        let has = |name| self.files.is_folder(&path.join(name).to_string_lossy()).is_some();
        // In a linked worktree, `.git` is a file that leads to the repository's own folder.
        let linked = read(path.join(".git")).and_then(|text| {
            let own = path.join(text.trim_end().strip_prefix("gitdir: ")?);
            Some(own.join(read(own.join("commondir"))?.trim_end()))
        });
        let exclude = linked.unwrap_or(path.join(".git")).join("info/exclude");
        let files =
            [path.join(".rgignore"), path.join(".ignore"), path.join(".gitignore"), exclude];
        let kinds = files.map(|file| {
            let (mut builder, text) = (GitignoreBuilder::new(root), read(file).unwrap_or_default());
            let lines = text.trim_start_matches('\u{feff}').lines();
            lines.for_each(|line| _ = builder.add_line(None, line));
            builder.build().unwrap_or_else(|_| Gitignore::empty())
        });
        Some(Rc::new(Ignores { kinds, is_repository: has(".git") || has(".jj"), above }))
    }

    fn skips(&self, entry: &Entry, name: &str, ignores: Option<&Ignores>) -> bool {
        let Entry { path, is_folder, .. } = *entry;
        let by_glob = self.walk.globs.matched(path, is_folder);
        if !by_glob.is_none() {
            return by_glob.is_ignore();
        }
        let by_file = ignores
            .map_or(Match::None, |ignores| ignores.matched(&self.below_real_top(path), is_folder));
        let by_type = self.walk.types.matched(path, is_folder);
        let is_hidden = self.walk.skips_hidden && name.starts_with('.');
        by_file.is_ignore()
            || by_type.is_ignore()
            || is_hidden && by_file.is_none() && by_type.is_none()
    }
}

impl Ignores {
    fn matched(&self, path: &Path, is_folder: bool) -> Match<()> {
        let folders = || std::iter::successors(Some(self), |folder| folder.above.as_deref());
        // Git's files count only within the nearest repository.
        let in_git = folders().position(|folder| folder.is_repository).map_or(0, |at| at + 1);
        let reaches = [usize::MAX, usize::MAX, in_git, in_git].into_iter().enumerate();
        let files = reaches
            .flat_map(|(kind, reach)| folders().take(reach).map(move |folder| &folder.kinds[kind]));
        let mut matches = files.map(|file| file.matched(path, is_folder).map(drop));
        matches.find(|found| !found.is_none()).unwrap_or(Match::None)
    }
}
