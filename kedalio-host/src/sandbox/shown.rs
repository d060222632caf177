//! Finds the files that a run's rules let it read outside its tree, and shows them in its sandbox.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use kedalio_core::{Context, HiddenPaths, Reach};

use super::denied::towards_home;
use super::layout::Layout;
use super::{TEMPORARY, home};

/// A search that is not done by then shows what it has found.
const NAMES_SEARCHED_MAX: usize = 200_000;
/// The mounts that are kept free for toolchains and the run's own folders.
const MOUNTS_RESERVED: usize = 500;

pub(super) fn show(
    layout: &mut Layout,
    rules: &HiddenPaths,
    context: &Context,
    sealed: &[PathBuf],
) {
    // A rule for all of `/tmp` means the run's own, and one for all of the home spares its logins.
    let home = home::user_home();
    let in_dot_files = home.iter().fold(rules.clone(), |rules, home| {
        rules.without_showing_all_of(&home.to_string_lossy(), context)
    });
    let in_temporary = TEMPORARY.map(|folder| rules.without_showing_all_of(folder, context));
    let leads_to_own = |path: &Path| {
        let mut own = TEMPORARY.iter().map(Path::new).chain(home.as_deref());
        own.any(|folder| folder.starts_with(path))
    };
    let sealed: Vec<_> = sealed.iter().flat_map(|path| path.canonicalize()).collect();

    let mut pending = vec![(PathBuf::from("/"), rules)];
    for _ in 0..NAMES_SEARCHED_MAX {
        let Some((path, mut rules)) = pending.pop() else { return };
        if let Some(index) = TEMPORARY.iter().position(|folder| path == Path::new(folder)) {
            rules = &in_temporary[index];
        } else if path.parent() == home.as_deref() && home::is_dot_file(&path) {
            rules = &in_dot_files;
        }
        let reach = rules.shown(&path.to_string_lossy(), context);
        if reach == Reach::Nothing || layout.is_kernel_path(&path) {
            continue;
        }
        // An agent may have made the links in there.
        let Ok(real) = path.canonicalize() else { continue };
        if sealed.iter().any(|folder| real.starts_with(folder)) {
            continue;
        }
        if reach == Reach::Whole && layout.has_room(MOUNTS_RESERVED) {
            show_unless_only_linked(layout, rules, &path, context);
        }
        let is_searched = match reach {
            Reach::Whole => leads_to_own(&path),
            Reach::WildcardAncestor => !path.is_symlink(),
            _ => true,
        };
        if is_searched {
            pending.extend(names_in(&path, context).iter().map(|name| (path.join(name), rules)));
        }
    }
}

/// A rule that names a link means its target, but one for the folder around the link does not.
fn show_unless_only_linked(
    layout: &mut Layout,
    rules: &HiddenPaths,
    path: &Path,
    context: &Context,
) {
    let is_shown = |folder: &&Path| rules.shown(&folder.to_string_lossy(), context) == Reach::Whole;
    match path.parent().filter(is_shown).zip(path.file_name()) {
        Some((folder, name)) => {
            let entry = layout.resolve(folder).join(name);
            layout.show_entry(entry);
        }
        None => layout.show(path),
    }
}

fn names_in(folder: &Path, context: &Context) -> Vec<OsString> {
    match fs::read_dir(folder) {
        Ok(entries) => entries.flatten().map(|entry| entry.file_name()).collect(),
        Err(_) => towards_home(folder, context).map(Into::into).into_iter().collect(),
    }
}
