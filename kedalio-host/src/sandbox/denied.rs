//! Finds the files that a run's `Read` deny rules match, and hides them from its sandbox.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use kedalio_core::{Context, HiddenPaths, Reach};

use super::layout::Layout;
use crate::error::{HostError, Result};

const NAMES_SEARCHED_MAX: usize = 2_000_000;

pub(super) fn is_denied(path: &Path, hidden_paths: &HiddenPaths, context: &Context) -> bool {
    hidden_paths.hidden(&path.to_string_lossy(), context) == Reach::Whole
}

/// Searches for them from the root down, and hides them.
pub(super) fn hide(
    layout: &mut Layout,
    hidden_paths: &HiddenPaths,
    context: &Context,
) -> Result<()> {
    // Pairs of a path as a rule would write it, and the same path with its folder's links resolved.
    let mut pending = vec![(PathBuf::from("/"), PathBuf::from("/"))];
    for _ in 0..NAMES_SEARCHED_MAX {
        let Some((written, location)) = pending.pop() else { return Ok(()) };
        let folder = match hidden_paths.hidden(&written.to_string_lossy(), context) {
            _ if layout.is_kernel_path(&location) => None,
            Reach::Nothing => None,
            Reach::WildcardAncestor => {
                let is_folder = location.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
                (is_folder && layout.reveals(&location)).then_some(location)
            }
            // Even if the sandbox does not show it, a link in it may lead to what it does.
            Reach::NamedAncestor => location.canonicalize().ok().filter(|real| real.is_dir()),
            Reach::Whole => {
                layout.hide(&location);
                None
            }
        };
        let Some(folder) = folder else { continue };
        let names: Vec<_> = match fs::read_dir(&folder) {
            Ok(entries) => entries.flatten().map(|entry| entry.file_name()).collect(),
            Err(_) => match towards_home(&written, context) {
                Some(name) => vec![name.into()],
                // The folder cannot be searched, but its files could still be opened by name.
                None => {
                    layout.hide(&folder);
                    continue;
                }
            },
        };
        pending.extend(names.iter().map(|name| (written.join(name), folder.join(name))));
    }
    Err(HostError::Run(format!(
        "the sandbox searched {NAMES_SEARCHED_MAX} files for those that a Read deny names, and is \
         not done. Start the rule's `**` in a smaller folder"
    )))
}

/// On a shared machine, the folders above a home can be entered but not listed.
pub(super) fn towards_home<'a>(folder: &Path, context: &'a Context) -> Option<&'a OsStr> {
    Path::new(context.home.as_ref()?).strip_prefix(folder).ok()?.iter().next()
}
