//! Lists what a call runs, reads, writes and pushes, apart from any rule.

use serde::Serialize;

use crate::analysis::{Action, Hazard, Mentions, Origin, displayed, visit};
use crate::programs::Kind;
use crate::syntax::HOLE;
use crate::{Call, CallError, Context, Uncertainty, normalize_path};

/// The most `..` in one path for which [`Call::paths`] gives the folder before it.
const CLIMBS_MAX: usize = 16;
/// About how much [`Call::paths`] gives of a line that is too much to follow.
const PATHS_BYTES_MAX: usize = 4 << 20;

/// One thing that a call may do. In its texts, `…` stands for what is known only at run time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Effect {
    /// Runs a program or a builtin.
    Run {
        /// The program as it is named, and its arguments.
        words: Vec<String>,
        /// Every word is just as the program will get it: no glob, and nothing unknown.
        exact: bool,
    },
    /// Reads a file or a folder.
    Read {
        /// Its absolute path.
        path: String,
        /// The path has no glob, and nothing unknown.
        exact: bool,
    },
    /// Writes or deletes a file or a folder.
    Write {
        /// Its absolute path.
        path: String,
        /// The path has no glob, and nothing unknown.
        exact: bool,
    },
    /// Pushes with git.
    Push {
        /// The branch, when it can be known and is only one.
        branch: Option<String>,
    },
    /// Does something that cannot be told from the text.
    Unknown {
        /// Why not.
        why: String,
    },
}

/// One ref that a call is seen to push, as its command names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refspec {
    /// The revision that is pushed, such as `HEAD`. With none, the destination is deleted.
    pub source: Option<String>,
    /// The branch or other ref that it goes to, without `refs/heads/`.
    pub destination: String,
    /// Whether it may replace history there.
    pub forced: bool,
}

impl Call {
    /// The folders whose files it is seen to open, so that a host can fill [`Context::files`].
    pub fn searches(&self, context: &Context) -> Vec<crate::Search> {
        crate::analysis::searches_of(self, context)
    }

    /// Checks that the call has the input that rules read, within the limits on size and nesting.
    /// A call that fails this is never allowed.
    pub fn validate(&self) -> Result<(), CallError> {
        let mut is_too_deep = false;
        visit(self, &Context::new("/"), Mentions::None, |action| {
            is_too_deep |= matches!(action, Action::Hazard { hazard: Hazard::TooDeep, .. });
        })?;
        if is_too_deep { Err(CallError::CallTooDeep) } else { Ok(()) }
    }

    /// Everything that the call is seen to do, in order, on any way through its command.
    pub fn effects(&self, context: &Context) -> Vec<Effect> {
        let mut effects = Vec::new();
        let visited =
            visit(self, context, Mentions::None, |action| effects.extend(Effect::of(action)));
        effects.extend(visited.err().map(|error| Effect::Unknown { why: error.to_string() }));
        effects
    }

    /// The pushes whose refs the call's text tells, so that a host can look up their commits.
    pub fn refspecs(&self, context: &Context) -> Vec<Refspec> {
        let mut refspecs = Vec::new();
        // A call that is not valid pushes nothing, since it is never allowed.
        let _ = visit(self, context, Mentions::None, |action| refspecs.extend(Refspec::of(action)));
        refspecs
    }

    /// Every absolute path that the call is seen to touch or to name, so that a host can resolve
    /// symbolic links and fill [`Context::links`]. Of a glob it gives the folder before the first
    /// wildcard. Of a path with `..` it also gives what stands before that, which may be a link.
    ///
    /// Of a line that is too much to follow, and so is never allowed, it gives only the first.
    pub fn paths(&self, context: &Context) -> Vec<String> {
        let (paths, is_cut, gave_up) = self.first_paths(context, Mentions::All, PATHS_BYTES_MAX);
        let is_followed = || !self.first_paths(context, Mentions::None, 0).2;
        if !(is_cut || gave_up) || !is_followed() {
            return paths;
        }
        drop(paths);
        // A decision that looks at mentions would give up too, and any other needs every file.
        let mentions = if gave_up { Mentions::None } else { Mentions::All };
        self.first_paths(context, mentions, usize::MAX).0
    }

    /// The paths up to about this size, whether there are more, and whether the walk gave up.
    fn first_paths(
        &self,
        context: &Context,
        mentions: Mentions,
        bytes_max: usize,
    ) -> (Vec<String>, bool, bool) {
        let mut gave_up = false;
        let (mut paths, mut directory, mut bytes) = (Vec::new(), Vec::new(), 0);
        directory.push(context.cwd.clone().unwrap_or_else(|| context.worktree.clone()));
        // A call that is not valid touches nothing, since it is never allowed.
        let _ = visit(self, context, mentions, |action| match action {
            Action::Hazard { hazard: Hazard::Unknown(Uncertainty::TooManyExpansions), .. } => {
                gave_up = true
            }
            Action::Exec(exec) => {
                directory = exec.directories.iter().map(|dir| dir.text.to_owned()).collect()
            }
            Action::File(access) if bytes <= bytes_max => {
                let mut add = |path: String| {
                    // A sorted list takes far less memory than a set.
                    if paths.len() == paths.capacity() {
                        sort_and_dedup(&mut paths);
                        paths.reserve(paths.len() / 4);
                    }
                    bytes += path.len() + size_of::<String>();
                    paths.push(path);
                };
                let is_wild =
                    |ch| ch == HOLE || (access.kind != Kind::Literal && "*?[".contains(ch));
                let known =
                    access.path.find(is_wild).map(|at| access.path[..at].rfind('/').unwrap_or(0));
                add(access.path[..known.unwrap_or(access.path.len()).max(1)].to_owned());
                let climbs = access.written.match_indices("/..").take(CLIMBS_MAX);
                for before in climbs
                    .map(|(at, _)| &access.written[..at])
                    .filter(|text| !text.contains(is_wild))
                {
                    let starts =
                        if before.starts_with('/') { &[String::new()][..] } else { &directory };
                    let known = starts.iter().filter(|start| !start.contains(HOLE));
                    known.for_each(|start| add(normalize_path(&format!("{start}/{before}"))));
                }
            }
            _ => {}
        });
        sort_and_dedup(&mut paths);
        (paths, bytes > bytes_max, gave_up)
    }
}

fn sort_and_dedup(paths: &mut Vec<String>) {
    paths.sort_unstable();
    paths.dedup();
}

impl Refspec {
    fn of(action: Action<'_>) -> Option<Self> {
        let Action::Push { branch, from, .. } = action else { return None };
        let (source, forced) = from?;
        let source = (!source.is_empty()).then(|| source.to_owned());
        Some(Self { source, destination: branch?.to_owned(), forced })
    }
}

impl Effect {
    fn of(action: Action<'_>) -> Option<Self> {
        Some(match action {
            Action::Exec(exec) if !exec.argv.words.is_empty() => Self::Run {
                words: exec.argv.words.iter().map(|word| displayed(word.text)).collect(),
                exact: exec.argv.words.iter().all(|word| word.kind == Kind::Literal),
            },
            Action::File(access) if access.mode.origin != Origin::Mention => {
                let (path, exact) = (displayed(access.path), access.kind == Kind::Literal);
                if access.mode.writes {
                    Self::Write { path, exact }
                } else {
                    Self::Read { path, exact }
                }
            }
            Action::Push { branch, .. } => Self::Push { branch: branch.map(str::to_owned) },
            Action::Hazard { hazard: Hazard::WidePush, .. } => Self::Push { branch: None },
            Action::Hazard { hazard: Hazard::Unknown(why), .. } => {
                Self::Unknown { why: why.to_string() }
            }
            Action::Hazard { hazard: Hazard::TooDeep, .. } => {
                Self::Unknown { why: CallError::CallTooDeep.to_string() }
            }
            _ => return None,
        })
    }
}
