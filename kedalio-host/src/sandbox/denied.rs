//! Finding the files that a run's `Read` denies name.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use kedalio_core::{Context, HiddenPaths, Visibility};

use super::layout::Layout;
use crate::error::HostError;

const NAMES_SEARCHED_MAX: usize = 2_000_000;

pub(super) fn is_denied(path: &Path, concealment: &HiddenPaths, context: &Context) -> bool {
    concealment.sight(&path.to_string_lossy(), context) == Visibility::Hidden
}

/// Searches for them from the root down, and hides them.
pub(super) fn hide(
    layout: &mut Layout,
    concealment: &HiddenPaths,
    context: &Context,
) -> Result<(), HostError> {
    // Each path as a rule would spell it, and with the links before its last name followed.
    let mut ahead = vec![(PathBuf::from("/"), PathBuf::from("/"))];
    for _ in 0..NAMES_SEARCHED_MAX {
        let Some((spelled, place)) = ahead.pop() else { return Ok(()) };
        let folder = match concealment.sight(&spelled.to_string_lossy(), context) {
            _ if layout.is_the_kernels(&place) => None,
            Visibility::Plain => None,
            Visibility::Crossed => {
                let is_folder = place.symlink_metadata().is_ok_and(|it| it.is_dir());
                (is_folder && layout.reveals(&place)).then_some(place)
            }
            // Even if the sandbox does not show it, a link in it may lead to what it does.
            Visibility::OnTheWay => place.canonicalize().ok().filter(|it| it.is_dir()),
            Visibility::Hidden => {
                layout.hide(&place);
                None
            }
        };
        let Some(folder) = folder else { continue };
        let names: Vec<_> = match fs::read_dir(&folder) {
            Ok(entries) => entries.flatten().map(|entry| entry.file_name()).collect(),
            Err(_) => match towards_home(&spelled, context) {
                Some(name) => vec![name.into()],
                // What is in it could be opened by name, though it cannot be found.
                None => {
                    layout.hide(&folder);
                    continue;
                }
            },
        };
        ahead.extend(names.iter().map(|name| (spelled.join(name), folder.join(name))));
    }
    Err(HostError::Run(format!(
        "the sandbox searched {NAMES_SEARCHED_MAX} files for those that a Read deny names, and is \
         not done. Start the rule's `**` in a smaller folder"
    )))
}

/// On a shared machine, the folders above a home can be entered but not listed.
fn towards_home<'a>(folder: &Path, context: &'a Context) -> Option<&'a OsStr> {
    Path::new(context.home.as_ref()?).strip_prefix(folder).ok()?.iter().next()
}
