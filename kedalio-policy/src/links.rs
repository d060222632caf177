//! Follows symbolic links through a callback, since this crate opens no file itself.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

/// The kernel's own limit. Past it a path cannot be opened at all.
pub(crate) const LINKS_FOLLOWED_MAX: u32 = 40;
/// Links here would lead to the files of the process that reads them, and not to the agent's.
const PER_PROCESS: [&str; 5] = ["/proc", "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"];

/// The paths that lead through a link, each with its target: what
/// [`Context::links`](crate::Context::links) contains. See [`follow_links`].
pub fn find_links(
    paths: impl IntoIterator<Item = String>,
    mut read_link: impl FnMut(&Path) -> Option<PathBuf>,
) -> BTreeMap<String, String> {
    let with_target = |path: String| {
        let target = follow_links(Path::new(&path), &mut read_link);
        (target != Path::new(&path)).then(|| (path, target.to_string_lossy().into_owned()))
    };
    paths.into_iter().filter_map(with_target).collect()
}

/// Where an absolute path leads. For the local disk, `read_link` is `|link| link.read_link().ok()`.
///
/// Unlike `canonicalize`, this follows a link to a file that does not exist yet, as a write would,
/// and follows none that differs between processes, such as `/proc/self`.
pub fn follow_links(path: &Path, mut read_link: impl FnMut(&Path) -> Option<PathBuf>) -> PathBuf {
    let (mut target, mut links_left) = (PathBuf::new(), LINKS_FOLLOWED_MAX);
    append(&mut target, path, &mut read_link, &mut links_left);
    target
}

fn append(
    resolved: &mut PathBuf,
    path: &Path,
    read_link: &mut impl FnMut(&Path) -> Option<PathBuf>,
    links_left: &mut u32,
) {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            _ => resolved.push(component),
        }
        if *links_left > 0
            && !PER_PROCESS.iter().any(|prefix| resolved.starts_with(prefix))
            && let Some(target) = read_link(resolved)
        {
            *links_left -= 1;
            resolved.pop();
            append(resolved, &target, read_link, links_left);
        }
    }
}
