//! Where a call's paths really lead. Rules do no I/O, so the host looks for them.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

/// The kernel's own limit. Past it a path cannot be opened at all.
const LINKS_FOLLOWED_MAX: u32 = 40;
/// Links here would lead to the host's own files, and not to the agent's.
const PER_PROCESS: [&str; 5] = ["/proc", "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"];

/// The paths that lead elsewhere than they say, each with its true place: what
/// [`Context::links`](kedalio_core::Context::links) holds.
pub fn resolve_links(paths: impl IntoIterator<Item = String>) -> BTreeMap<String, String> {
    resolve_links_with(paths, |link| link.read_link().ok())
}

/// The same in another view of the file system.
pub(crate) fn resolve_links_with(
    paths: impl IntoIterator<Item = String>,
    mut read_link: impl FnMut(&Path) -> Option<PathBuf>,
) -> BTreeMap<String, String> {
    let leads_elsewhere = |path: String| {
        let target = follow(Path::new(&path), &mut read_link);
        (target != Path::new(&path)).then(|| (path, target.to_string_lossy().into_owned()))
    };
    paths.into_iter().filter_map(leads_elsewhere).collect()
}

/// Unlike `canonicalize`, this follows a link to a file that does not exist yet, as a write would.
pub(crate) fn follow(path: &Path, read_link: &mut ReadLink<'_>) -> PathBuf {
    let mut target = PathBuf::new();
    walk(&mut target, path, read_link, &mut LINKS_FOLLOWED_MAX.clone());
    target
}

type ReadLink<'a> = dyn FnMut(&Path) -> Option<PathBuf> + 'a;

fn walk(here: &mut PathBuf, path: &Path, read_link: &mut ReadLink<'_>, links_left: &mut u32) {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(here.pop()),
            _ => here.push(component),
        }
        let is_per_process = PER_PROCESS.iter().any(|it| here.starts_with(it));
        if *links_left > 0
            && !is_per_process
            && let Some(target) = read_link(here)
        {
            *links_left -= 1;
            here.pop();
            walk(here, &target, read_link, links_left);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_are_followed_through_folders_and_to_files_not_yet_written() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let at = |name: &str| root.join(name).display().to_string();
        std::fs::create_dir_all(at("tree/src")).unwrap();
        for (link, target) in [("up", ".."), ("dangling", "up/new"), ("loop", "loop")] {
            symlink(target, at(&format!("tree/{link}"))).unwrap();
        }
        let paths = ["tree/src/new", "tree/up/a/b", "tree/dangling", "tree/loop"].map(at);
        let expected = [(at("tree/up/a/b"), at("a/b")), (at("tree/dangling"), at("new"))];
        assert_eq!(resolve_links(paths), expected.into());
    }

    #[test]
    fn the_hosts_own_streams_are_not_taken_for_the_agents() {
        assert_eq!(
            resolve_links(["/dev/stderr", "/dev/fd/1", "/proc/self/cwd"].map(String::from)),
            [].into()
        );
    }
}
