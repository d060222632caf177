//! What a call is seen to do, apart from any rule.

use serde::Serialize;

use crate::arena::Arena;
use crate::effects::{Act, Hazard, Interest, Mentions, Origin, Tool, Walker, shown};
use crate::path::Places;
use crate::programs::Kind;
use crate::{Call, CallError, Context};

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

impl Refspec {
    pub(crate) fn of(act: Act<'_>) -> Option<Self> {
        let Act::Push { branch, from, .. } = act else { return None };
        let (source, forced) = from?;
        let source = (!source.is_empty()).then(|| source.to_owned());
        Some(Self { source, destination: branch?.to_owned(), forced })
    }
}

impl Effect {
    pub(crate) fn of(act: Act<'_>) -> Option<Self> {
        Some(match act {
            Act::Run(run) if !run.face.words.is_empty() => Self::Run {
                words: run.face.words.iter().map(|word| shown(word.text)).collect(),
                exact: run.face.words.iter().all(|word| word.kind == Kind::Literal),
            },
            Act::File(access) if access.how.origin != Origin::Mention => {
                let (path, exact) = (shown(access.path), access.kind == Kind::Literal);
                if access.how.writes {
                    Self::Write { path, exact }
                } else {
                    Self::Read { path, exact }
                }
            }
            Act::Push { branch, .. } => Self::Push { branch: branch.map(str::to_owned) },
            Act::Hazard { hazard: Hazard::WidePush, .. } => Self::Push { branch: None },
            Act::Hazard { hazard: Hazard::Unknown(why), .. } => {
                Self::Unknown { why: why.to_string() }
            }
            Act::Hazard { hazard: Hazard::TooDeep, .. } => {
                Self::Unknown { why: CallError::CallTooDeep.to_string() }
            }
            _ => return None,
        })
    }
}

/// Shows everything that a call does to `visit`.
pub(crate) fn visit(
    call: &Call,
    context: &Context,
    mentions: Mentions,
    mut visit: impl FnMut(Act<'_>),
) -> Result<(), CallError> {
    let (tool, field) = Tool::of(call);
    let subject = call.checked_subject(field)?;
    context.validate()?;
    let arena = Arena::take();
    let interest = Interest { mentions, covered_reads: true, clauses: false };
    Walker::new(&arena, context, Places::new(&arena, context), interest, &mut visit)
        .walk(call, tool, subject);
    Ok(())
}
