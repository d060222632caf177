//! The call that stands for the files which a git push changes, and what other calls write.

use serde_json::json;

use crate::analysis::{Action, Mentions, Origin, visit};
use crate::path::{at_or_below, below, names};
use crate::programs::Kind;
use crate::{Call, Context};

/// No tool's name has a space, so no rule allows this one and no engine has it.
pub(crate) const TOOL: &str = "git push";
pub(crate) const FIELD: &str = "paths";
/// The line that stands for the whole worktree.
pub(crate) const EVERYTHING: &str = "./";
/// Past the longest path that Linux opens, so a path that is cut here is still seen as too long.
const LINE_BYTES_MAX: usize = 4_100;

/// What package managers write by themselves in an ordinary install or build.
const INSTALLED_PATHS: [&str; 6] = [
    "/.mvn/wrapper/maven-wrapper.jar",
    "/.pnp.cjs",
    "/.yarn/build-state.yml",
    "/.yarn/cache",
    "/.yarn/install-state.gz",
    "/.yarn/unplugged",
];
/// Folders of other people's packages, which come with their authors' settings.
const PACKAGE_FOLDERS: [&str; 3] = ["node_modules", "site-packages", "vendor"];

/// The files and folders of the worktree that a call is seen to write.
#[derive(Clone, Debug, Default)]
pub struct WrittenPaths(Vec<Written>);

#[derive(Clone, Debug)]
struct Written {
    /// From the worktree, with a leading slash.
    path: String,
    is_glob: bool,
    has_contents: bool,
}

impl Call {
    /// The edits of a push: paths from the worktree's root, of which one that ends in `/` stands
    /// for all below it too. Only restrictive rules and protected paths judge them.
    ///
    /// ```
    /// use kedalio_policy::{Call, Chain, Context, Delegation, Verdict};
    ///
    /// let chain = Chain::new([Delegation::from_lists([], ["Edit(/ci/**)"], [])?]);
    /// let verdict = |path| chain.check(&Call::push_of([path]), &Context::new("/work")).verdict();
    /// assert_eq!(["src/a.rs", "ci/test.sh"].map(verdict), [Verdict::Allow, Verdict::Ask]);
    /// # Ok::<(), kedalio_policy::PolicyError>(())
    /// ```
    pub fn push_of(paths: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let lines: Vec<_> = paths.into_iter().map(|path| pushed_path(path.as_ref())).collect();
        Self::new(TOOL, json!({ FIELD: lines.join("\n") }))
    }

    /// Whether it is a [`Call::push_of`].
    pub fn is_push_of_files(&self) -> bool {
        self.tool == TOOL
    }

    /// What the call surely names as written. A path that an argument merely mentions is not.
    pub fn written_paths(&self, context: &Context) -> WrittenPaths {
        let (mut written, worktree) = (Vec::new(), crate::normalize_path(&context.worktree));
        // A call that is not valid writes nothing, since it is never allowed.
        let _ = visit(self, context, Mentions::None, |action| {
            if let Action::File(access) = action
                && let mode = access.mode
                && mode.writes
                && mode.origin != Origin::Mention
                && matches!(access.kind, Kind::Literal | Kind::Glob)
                && let Some(path) = below(access.path, &worktree)
                // A command on the whole tree, such as `chmod -R . …`, names no file.
                && (!path.is_empty() || mode.origin == Origin::Push)
            {
                let (path, is_glob) = (path.to_owned(), access.kind == Kind::Glob);
                written.push(Written { path, is_glob, has_contents: mode.tree });
            }
        });
        if self.is_push_of_files() {
            // As they were shown, since a path that is too long or climbs has another normal form.
            let lines = self.subject().unwrap_or_default().split('\n');
            let shown = |line| Written { path: rooted(line), is_glob: false, has_contents: false };
            written.extend(lines.map(shown));
        }
        WrittenPaths(written)
    }
}

impl WrittenPaths {
    /// Whether they include a path of a [`Call::push_of`].
    pub fn covers(&self, path: &str) -> bool {
        let path = rooted(&pushed_path(path));
        self.0.iter().any(|written| {
            let is_named = at_or_below(&written.path, written.is_glob, &path)
                .is_some_and(|(rest, _)| rest.is_empty());
            is_named || written.has_contents && below(&path, &written.path).is_some()
        })
    }
}

/// A path as a line of [`Call::push_of`]: of bounded length, and with no control character.
pub fn pushed_path(path: &str) -> String {
    let mut line = path.replace(char::is_control, "\u{fffd}");
    line.truncate(line.floor_char_boundary(LINE_BYTES_MAX));
    line
}

fn rooted(line: &str) -> String {
    if line == EVERYTHING { String::new() } else { format!("/{}", line.trim_end_matches('/')) }
}

/// Whether a protected path, given from the worktree, is one that installing packages writes.
pub(crate) fn is_installed(path: &str) -> bool {
    // Only the first hidden name counts, so that nothing in `.claude` passes for a package.
    let mut hidden = path.match_indices("/.").map(|(at, _)| path.split_at(at));
    let Some((folder, rest)) = hidden.find(|(_, rest)| below(rest, "/.venv").is_none()) else {
        return false;
    };
    let is_installed = names(folder).any(|name| PACKAGE_FOLDERS.contains(&name))
        || INSTALLED_PATHS.iter().any(|installed| below(rest, installed).is_some());
    is_installed && !names(rest).any(|name| name.eq_ignore_ascii_case(".git"))
}
