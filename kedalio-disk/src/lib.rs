//! Looks at the disk for what rules need to know of a call, since they read nothing themselves.
#![warn(missing_docs)]

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use ignore::overrides::OverrideBuilder;
use ignore::types::TypesBuilder;
use ignore::{DirEntry, WalkBuilder};
use kedalio_policy::{Call, Chain, Context, Search, Verdict, find_links};

/// One file is enough to refuse a search. A few more let its agent leave them all out at once.
const FOUND_MAX: usize = 8;

/// Fills a context's [`files`](Context::files) and [`links`](Context::links) for a call.
pub fn look(chain: &Chain, call: &Call, context: &mut Context) {
    let searches = if chain.restricts_paths() { call.searches(context) } else { Vec::new() };
    if !searches.is_empty() {
        let files = restricted_files(chain, searches, context, Path::new("/"));
        context.files.extend(files);
    }
    context.links.extend(resolve_links(call.paths(context)));
}

/// The paths that go through a link on this machine, each with where it really leads.
pub fn resolve_links(paths: impl IntoIterator<Item = String>) -> BTreeMap<String, String> {
    find_links(paths, |link| link.read_link().ok())
}

/// The first restricted files that each search would open. Nothing outside `within` is looked at.
pub fn restricted_files(
    chain: &Chain,
    searches: Vec<Search>,
    context: &Context,
    within: &Path,
) -> BTreeSet<String> {
    if !chain.restricts_paths() {
        return BTreeSet::new();
    }
    let real =
        |path: &Path| path.canonicalize().ok().map(|real| real.to_string_lossy().into_owned());
    let real_context = Context {
        worktree: real(context.worktree.as_ref()).unwrap_or(context.worktree.clone()),
        home: context.home.as_ref().and_then(|home| real(home.as_ref())),
        ..context.clone()
    };
    let within = Scope { named: within, real: within.canonicalize().unwrap_or(within.to_owned()) };
    let finder = Finder { chain, context, real_context, within };
    searches.into_iter().flat_map(|search| finder.find(search).unwrap_or_default()).collect()
}

struct Scope<'a> {
    named: &'a Path,
    real: PathBuf,
}

struct Finder<'a> {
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
            top.canonicalize().ok().filter(|real| real.starts_with(&self.within.real))?;
        let (follows_links, has_link) = (search.may_follow_links(), real_top != top);
        let restriction = |path: &Path| {
            let named = self.chain.read_restriction(&path.to_string_lossy(), self.context);
            let real = (follows_links || has_link).then(|| path.canonicalize().ok()).flatten();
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
        for entry in self.walk(&top, search).build().flatten().filter(|entry| !is_folder(entry)) {
            let path = entry.path();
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

    /// The walk that ripgrep would make, which for any other program skips nothing by itself.
    fn walk(&self, top: &Path, search: Search) -> WalkBuilder {
        let mut walk = WalkBuilder::new(top);
        walk.standard_filters(search.obeys_ignore_files).hidden(search.skips_hidden);
        // The program may have another home folder, so the user's own ignore file does not count.
        walk.git_global(false).follow_links(search.may_follow_links());
        if search.obeys_ignore_files {
            walk.add_custom_ignore_filename(".rgignore");
        }
        let mut globs =
            OverrideBuilder::new(self.context.cwd.as_ref().unwrap_or(&self.context.worktree));
        let mut types = TypesBuilder::new();
        let has_all_globs = search.globs.iter().all(|glob| globs.add(glob).is_ok());
        if !search.types.is_empty() {
            types.add_defaults();
            search.types.iter().for_each(|name| _ = types.select(name));
        }
        match (globs.build(), types.build()) {
            (Ok(globs), Ok(types)) if has_all_globs => walk.overrides(globs).types(types),
            _ => walk.standard_filters(false),
        };
        let within = self.within.real.clone();
        walk.filter_entry(move |entry| {
            let is_followed = || {
                search.follows_links_at(entry.depth())
                    && entry.path().canonicalize().is_ok_and(|real| real.starts_with(&within))
            };
            search.reaches(&entry.path().to_string_lossy(), is_folder(entry))
                && (!entry.path_is_symlink() || is_followed())
        });
        walk
    }
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}
