//! Tells whether a file tool can do its work in a sandbox, so that no request is opened in vain.

use std::fmt;
use std::path::{Path, PathBuf};

use kedalio_core::{Call, Context, Effect, follow_links};

use super::layout::{Layout, Mount};
use super::{SHOWN_VARIABLE, TEMPORARY};

const SHARED_MEMORY: &str = "/dev/shm";

/// Why no answer to a request would give a file tool what it names.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Obstacle {
    Hidden(PathBuf),
    /// A folder of which the sandbox has only some entries.
    PartlyHidden(PathBuf),
    ReadOnly(PathBuf),
    /// The engine would open its own memory and descriptors there.
    Kernel(PathBuf),
}

impl Obstacle {
    /// A command meets none: it runs, and finds nothing.
    pub(super) fn find(layout: &Layout, call: &Call, context: &Context) -> Option<Self> {
        if call.tool == "Bash" {
            return None;
        }
        call.effects(context).into_iter().find_map(|effect| match effect {
            Effect::Read { path, exact: true } => Self::at(layout, &path, false, context),
            Effect::Write { path, exact: true } => Self::at(layout, &path, true, context),
            _ => None,
        })
    }

    fn at(layout: &Layout, named: &str, writes: bool, context: &Context) -> Option<Self> {
        let path = follow_links(Path::new(named), |link| layout.read_link(link));
        let is_temporary = |start: &Path| TEMPORARY.iter().any(|folder| start == Path::new(folder));
        let (mount, rest) = layout.enclosing(&path);
        let obstacle = match mount {
            _ if path.starts_with(&context.worktree) || path.starts_with(SHARED_MEMORY) => None?,
            Mount::Devices | Mount::Processes => Self::Kernel,
            Mount::Overlay { .. } => None?,
            Mount::ReadOnly | Mount::File(_) => writes.then_some(Self::ReadOnly as fn(_) -> _)?,
            Mount::Writable(own) => {
                let is_in_temporary =
                    path.ancestors().nth(rest.iter().count()).is_some_and(is_temporary);
                let is_there = |rest: &Path| own.join(rest).symlink_metadata().is_ok();
                // A new file in the run's home, where the owner has a file or a folder of theirs.
                let shadows = || {
                    let missing = path.ancestors().zip(rest.ancestors()).take(2);
                    missing.take_while(|(_, rest)| !is_there(rest)).any(|(path, _)| path.exists())
                };
                match is_there(rest) {
                    true if !is_in_temporary && layout.has_mounts_in(&path) => Self::PartlyHidden,
                    true => None?,
                    false if writes && (is_in_temporary || !shadows()) => None?,
                    false => Self::Hidden,
                }
            }
            Mount::Empty if layout.has_mounts_in(&path) && !writes => Self::PartlyHidden,
            Mount::Empty | Mount::Masked | Mount::Link(_) => Self::Hidden,
        };
        Some(obstacle(named.into()))
    }
}

/// What the agent is told.
impl fmt::Display for Obstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hidden(path) | Self::PartlyHidden(path) => write!(
                formatter,
                "{} is not in your sandbox, which hides the owner's files. No request was opened, \
                 since an answer would not show it. If you need it, say so in your summary: the \
                 owner can show it to later runs with a `Read` allow rule or \
                 `additionalDirectories` in the project's rules, or with {SHOWN_VARIABLE} on the \
                 host.",
                path.display()
            ),
            Self::ReadOnly(path) => write!(
                formatter,
                "{} is read-only in your sandbox, so no request was opened. You can write in your \
                 working tree, your home folder and /tmp.",
                path.display()
            ),
            Self::Kernel(path) => {
                write!(formatter, "File tools do not open {}. Use a command.", path.display())
            }
        }
    }
}
