//! Tests of following symbolic links through a callback.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kedalio_policy::find_links;

fn read_link(link: &Path) -> Option<PathBuf> {
    let target = match link.to_str()? {
        "/srv/tree/up" => "..",
        "/srv/tree/dangling" => "up/new",
        "/srv/tree/loop" => "loop",
        "/srv/tree/here" => "/proc/self/cwd",
        "/proc/self" | "/dev/stderr" | "/dev/fd" => "/of/the/reader",
        _ => return None,
    };
    Some(target.into())
}

#[track_caller]
fn assert_links<const N: usize>(paths: [&str; N], expected: &[(&str, &str)]) {
    let expected = expected.iter().map(|(path, target)| (path.to_string(), target.to_string()));
    assert_eq!(find_links(paths.map(String::from), read_link), BTreeMap::from_iter(expected));
}

#[test]
fn links_are_followed_through_folders_and_to_files_not_yet_written() {
    assert_links(
        ["/srv/tree/src/new", "/srv/tree/up/a/b", "/srv/tree/dangling", "/srv/tree/loop"],
        &[("/srv/tree/up/a/b", "/srv/a/b"), ("/srv/tree/dangling", "/srv/new")],
    );
}

#[test]
fn the_readers_own_files_are_not_taken_for_the_agents() {
    assert_links(
        ["/dev/stderr", "/dev/fd/1", "/proc/self/cwd", "/srv/tree/here/a"],
        &[("/srv/tree/here/a", "/proc/self/cwd/a")],
    );
}
