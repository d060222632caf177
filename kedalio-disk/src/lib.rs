//! Looks at the disk for what rules need to know of a call, since they read nothing themselves.
#![warn(missing_docs)]

mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use kedalio_policy::{Call, Chain, Context, Search, Verdict, find_links};
use walk::LocalDisk;
pub use walk::{Disk, Entry, Walk};

/// One file is enough to refuse a search. A few more let its agent leave them all out at once.
const FOUND_MAX: usize = 8;

/// Fills a context's [`files`](Context::files) and [`links`](Context::links) for a call.
pub fn look(chain: &Chain, call: &Call, context: &mut Context) {
    look_on(&LocalDisk, chain, call, context);
}

/// [`look`], for a program that cannot open files itself.
pub fn look_on(disk: &dyn Disk, chain: &Chain, call: &Call, context: &mut Context) {
    let searches = if chain.restricts_paths() { call.searches(context) } else { Vec::new() };
    if !searches.is_empty() {
        let files = restricted_files_on(disk, chain, searches, context, Path::new("/"));
        context.files.extend(files);
    }
    context.links.extend(find_links(call.paths(context), |link| disk.read_link(link)));
}

/// The paths that go through a link on this machine, each with where it really leads.
pub fn resolve_links(paths: impl IntoIterator<Item = String>) -> BTreeMap<String, String> {
    find_links(paths, |link| LocalDisk.read_link(link))
}

/// The first restricted files that each search would open. Nothing outside `within` is looked at.
pub fn restricted_files(
    chain: &Chain,
    searches: Vec<Search>,
    context: &Context,
    within: &Path,
) -> BTreeSet<String> {
    restricted_files_on(&LocalDisk, chain, searches, context, within)
}

fn restricted_files_on(
    disk: &dyn Disk,
    chain: &Chain,
    searches: Vec<Search>,
    context: &Context,
    within: &Path,
) -> BTreeSet<String> {
    if !chain.restricts_paths() {
        return BTreeSet::new();
    }
    let real = |path: &Path| disk.real_path(path).map(|real| real.to_string_lossy().into_owned());
    let real_context = Context {
        worktree: real(context.worktree.as_ref()).unwrap_or(context.worktree.clone()),
        home: context.home.as_ref().and_then(|home| real(home.as_ref())),
        ..context.clone()
    };
    let within = Scope { named: within, real: disk.real_path(within).unwrap_or(within.to_owned()) };
    let finder = Finder { disk, chain, context, real_context, within };
    searches.into_iter().flat_map(|search| finder.find(search).unwrap_or_default()).collect()
}

struct Scope<'a> {
    named: &'a Path,
    real: PathBuf,
}

struct Finder<'a> {
    disk: &'a dyn Disk,
    chain: &'a Chain,
    context: &'a Context,
    /// With the worktree and the home folder where they really are.
    real_context: Context,
    within: Scope<'a>,
}

impl Finder<'_> {
    /// None if the folder is not there, or is out of bounds.
    fn find(&self, search: Search) -> Option<Vec<String>> {
        let folder = Path::new(search.folder());
        let top = if self.within.named.starts_with(folder) { self.within.named } else { folder }
            .to_owned();
        let real_top =
            self.disk.real_path(&top).filter(|real| real.starts_with(&self.within.real))?;
        let (follows_links, has_link) = (search.may_follow_links(), real_top != top);
        let restriction = |path: &Path| {
            let named = self.chain.read_restriction(&path.to_string_lossy(), self.context);
            let real = (follows_links || has_link).then(|| self.disk.real_path(path)).flatten();
            let real = real.map(|real| {
                self.chain.read_restriction(&real.to_string_lossy(), &self.real_context)
            });
            named.max(real.unwrap_or(Verdict::Allow))
        };
        // What is no more restricted than the folder is judged with the folder.
        let usual = restriction(&top);
        if usual == Verdict::Deny {
            return None;
        }
        let (mut found, mut reported) = (Vec::new(), None::<PathBuf>);
        let walk = Walk::new(top, search, self.context, self.within.real.clone());
        for path in self.disk.files(walk) {
            let path = path.as_path();
            if reported.as_ref().is_some_and(|folder| path.starts_with(folder))
                || restriction(path) <= usual
            {
                continue;
            }
            found.push(path.to_string_lossy().into_owned());
            if found.len() == FOUND_MAX {
                break;
            }
            // One file stands for a whole folder that is restricted.
            reported = path
                .ancestors()
                .take_while(|it| restriction(it) > usual)
                .last()
                .map(Path::to_owned);
        }
        Some(found)
    }
}
