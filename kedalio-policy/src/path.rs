//! Path handling that reads no disk: normal forms, containment, and a context's own paths.

use std::collections::BTreeMap;

use bumpalo::Bump;

use crate::bytes::{has_pair, is_one_of};
use crate::glob::{ArgumentGlob, Match, has_glob};
use crate::links::LINKS_FOLLOWED_MAX;
use crate::{Context, Isolation};

/// Removes `.`, `..` and repeated or final slashes from an absolute path, without reading the disk.
///
/// ```
/// assert_eq!(kedalio_policy::normalize_path("/srv//app/./src/../docs/"), "/srv/app/docs");
/// ```
pub fn normalize_path(absolute: &str) -> String {
    join(&Bump::new(), "/", absolute).to_owned()
}

/// The normal form of `path`, which starts at the normal `directory` unless it is absolute.
#[inline]
pub(crate) fn join<'a>(arena: &'a Bump, directory: &'a str, path: &'a str) -> &'a str {
    if path.starts_with('/') && is_normal(path) { path } else { rebuild(arena, directory, path) }
}

fn rebuild<'a>(arena: &'a Bump, directory: &str, path: &str) -> &'a str {
    let is_absolute = path.starts_with('/');
    let start = if is_absolute || directory == "/" { "" } else { directory };
    let mut joined =
        bumpalo::collections::String::with_capacity_in(start.len() + path.len() + 1, arena);
    joined.push_str(start);
    let path = path.strip_prefix("./").unwrap_or(path).trim_matches('/');
    if !path.is_empty() && is_normal(path) {
        joined.push('/');
        joined.push_str(path);
        return joined.into_bump_str();
    }
    for name in names(path) {
        match name {
            "." => {}
            ".." => joined.truncate(joined.rfind('/').unwrap_or(0)),
            _ => {
                joined.push('/');
                joined.push_str(name);
            }
        }
    }
    if joined.is_empty() { "/" } else { joined.into_bump_str() }
}

/// Whether a path surely has no repeated or final slash, and no name that is `.` or `..`.
#[inline]
pub(crate) fn is_normal(path: &str) -> bool {
    !matches!(path.as_bytes(), [.., b'/' | b'.'])
        && !has_pair(path, |first, second| is_one_of(first, b"/.") & (second == b'/'))
}

/// The names in a path, from the top down.
pub(crate) fn names(path: &str) -> impl Iterator<Item = &str> + Clone {
    let mut rest = path;
    std::iter::from_fn(move || {
        rest = &rest[rest.bytes().position(|byte| byte != b'/')?..];
        let name;
        (name, rest) =
            rest.split_at(rest.bytes().position(|byte| byte == b'/').unwrap_or(rest.len()));
        Some(name)
    })
}

pub(crate) fn base_name(path: &str) -> &str {
    path.bytes().rposition(|byte| byte == b'/').map_or(path, |slash| &path[slash + 1..])
}

/// What follows `directory` in a path at or below it. Both are normal.
#[inline]
pub(crate) fn below<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    // Where the name would end settles most comparisons.
    let (start, rest) = path.split_at_checked(directory.len())?;
    ((rest.is_empty() || rest.starts_with('/') || directory == "/") && start == directory)
        .then_some(rest)
}

/// [`below`] for a path that may be a glob, with how surely it lies there.
#[inline]
pub(crate) fn at_or_below<'a>(
    path: &'a str,
    is_glob: bool,
    directory: &str,
) -> Option<(&'a str, Match)> {
    if is_glob { glob_below(path, directory) } else { Some((below(path, directory)?, Match::Yes)) }
}

/// [`below`] for a path that the shell will expand.
pub(crate) fn glob_below<'a>(path: &'a str, directory: &str) -> Option<(&'a str, Match)> {
    if let Some(rest) = below(path, directory).filter(|rest| rest.starts_with('/')) {
        return Some((rest, Match::Yes));
    }
    let (mut rest, mut certainty) = (path, Match::Yes);
    for expected in names(directory) {
        let name = names(rest).next()?;
        if name != expected {
            certainty = Match::Maybe;
            (has_glob(name) && ArgumentGlob::new(name).expands_to(expected)).then_some(())?;
        }
        rest = &rest[1 + name.len()..];
    }
    Some((rest, certainty))
}

/// Where an absolute path leads through a context's links. A `..` after a link leaves the link's
/// target, as it does on disk. Links that go round in a circle lead nowhere.
pub(crate) fn resolve_links(links: &BTreeMap<String, String>, path: &str) -> Option<String> {
    let mut ahead: Vec<&str> = path.rsplit('/').collect();
    let (mut real, mut followed) = (String::new(), 0);
    while let Some(name) = ahead.pop() {
        match name {
            "" | "." => continue,
            ".." => real.truncate(real.rfind('/').unwrap_or(0)),
            _ => real.extend(["/", name]),
        }
        let target = links.get(&real).or_else(|| links.get(&format!("{real}/")));
        if let Some(target) = target.filter(|target| **target != real) {
            followed += 1;
            (followed <= LINKS_FOLLOWED_MAX).then_some(())?;
            ahead.extend(target.rsplit('/'));
            real.clear();
        }
    }
    Some(if real.is_empty() { "/".to_owned() } else { real })
}

/// The paths of a [`Context`], in normal form, and how far a sandbox keeps programs to them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Places<'a> {
    pub(crate) worktree: &'a str,
    pub(crate) cwd: &'a str,
    pub(crate) home: Option<&'a str>,
    pub(crate) runs_root: Option<&'a str>,
    pub(crate) host_token: Option<&'a str>,
    pub(crate) isolation: Isolation,
}

impl<'a> Places<'a> {
    pub(crate) fn new(arena: &'a Bump, context: &'a Context) -> Self {
        Self::by(context, |path| join(arena, "/", path))
    }

    /// The same places with links followed, to judge paths whose links were followed too.
    pub(crate) fn real(arena: &'a Bump, context: &'a Context) -> Self {
        Self::by(context, |path| match resolve_links(&context.links, path) {
            Some(real) => arena.alloc_str(&real),
            None => join(arena, "/", path),
        })
    }

    /// Whether a normal path is at or below the worktree.
    #[inline]
    pub(crate) fn in_worktree(&self, path: &str) -> bool {
        below(path, self.worktree).is_some()
    }

    /// Whether the host's token or the runs' root lies in the worktree, or the worktree in the token.
    pub(crate) fn has_guarded_in_worktree(&self) -> bool {
        [self.host_token, self.runs_root].into_iter().flatten().any(|place| self.in_worktree(place))
            || self.host_token.is_some_and(|token| below(self.worktree, token).is_some())
    }

    fn by(context: &'a Context, normal: impl Fn(&'a str) -> &'a str) -> Self {
        let worktree = normal(&context.worktree);
        let optional = |path: &'a Option<String>| path.as_deref().map(&normal);
        Self {
            worktree,
            cwd: optional(&context.cwd).unwrap_or(worktree),
            home: optional(&context.home),
            runs_root: optional(&context.runs_root),
            host_token: optional(&context.host_token),
            isolation: context.isolation,
        }
    }
}
