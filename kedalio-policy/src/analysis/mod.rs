//! Analyses a call: the programs that it runs, the files that it touches, where it pushes, and
//! what cannot be known before it runs. Nothing here knows of any rule.
//!
//! A walk over the shell's tree follows directories, variables and branches through the line, and
//! hands each [`Action`] to its caller as it is found.

mod agents;
mod awk;
mod builtins;
mod code;
mod command;
mod expand;
mod files;
mod find;
mod git;
mod guesses;
mod long_line;
mod operands;
mod output;
mod push;
mod pushed_files;
mod runners;
mod safety;
mod searches;
mod sed;
mod state;
#[cfg(test)]
mod table_examples;
mod tools;
mod variables;
mod walk;

use bumpalo::Bump;

use crate::arena::{Arena, has_room};
use crate::call::Tool;
use crate::path::Places;
use crate::path_filter::PathFilter;
use crate::programs::{Arg, Invocation, Kind, SafetyClass};
use crate::search::Searcher;
use crate::syntax::{Command, HOLE};
use crate::{Call, CallError, Context, NESTING_MAX, Uncertainty};
pub(crate) use command::name_of;
pub(crate) use push::{REFSPEC_OPTIONS, destination};
pub(crate) use searches::searches_of;
use state::State;
pub(crate) use variables::Variables;

/// One thing that a call does.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Action<'a> {
    Exec(&'a Exec<'a>),
    File(&'a Access<'a>),
    /// The text of a command of any form, for rules that are no simple command.
    Clause(&'a str),
    /// A push to a branch, which is absent when it cannot be known.
    Push {
        text: &'a str,
        branch: Option<&'a str>,
        /// The revision that is pushed, which is empty for a deletion, and whether by force.
        from: Option<(&'a str, bool)>,
    },
    Hazard {
        text: &'a str,
        hazard: Hazard,
    },
}

/// Something that no `allow` rule covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hazard {
    /// What will run cannot be told from the text, for this reason.
    Unknown(Uncertainty),
    TooDeep,
    /// Deletes the whole worktree, or what may be the whole disk.
    WideDelete,
    WidePush,
    SandboxOff,
    HostToken,
}

/// A simple command, or one that another command runs.
#[derive(Debug)]
pub(crate) struct Exec<'a> {
    /// The simple command that it is written in.
    pub(crate) source: &'a str,
    pub(crate) argv: Argv<'a>,
    /// Another spelling that allow rules may match: a git command without its harmless options.
    pub(crate) plain: Option<Argv<'a>>,
    /// The program's base name, in lower case. It is empty when the command only assigns.
    pub(crate) name: &'a str,
    pub(crate) invocation: Invocation<'a>,
    pub(crate) safety: SafetyClass,
    /// The rule of the command that runs it covers it, so only restrictions apply.
    pub(crate) covered: bool,
    /// It may be only text in another command's arguments, so no rule surely matches it.
    pub(crate) is_guess: bool,
    /// The same for all stages of one pipeline.
    pub(crate) pipeline: usize,
    pub(crate) directories: &'a [Arg<'a>],
    pub(crate) variables: Variables<'a>,
}

/// A command as allow rules see it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Argv<'a> {
    pub(crate) assignments: &'a [Arg<'a>],
    pub(crate) words: &'a [Arg<'a>],
    /// The transparent wrapper around it, whose rule covers it too.
    pub(crate) outer: Option<&'a Argv<'a>>,
}

impl<'a> Argv<'a> {
    /// The words as they are written. One that expands to several is given once.
    pub(crate) fn written(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.words.chunk_by(|a, b| std::ptr::eq(a.raw, b.raw)).map(|fields| fields[0].raw)
    }

    pub(crate) fn text(&self) -> String {
        let words: Vec<_> =
            self.assignments.iter().map(|arg| arg.raw).chain(self.written()).collect();
        displayed(&words.join(" "))
    }
}

/// Text for a person, with `…` where it is known only at run time.
pub(crate) fn displayed(text: &str) -> String {
    text.replace(HOLE, "…")
}

/// A file or folder that is touched.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access<'a> {
    /// Absolute and normal. When its kind is `Unknown` it may really be anywhere.
    pub(crate) path: &'a str,
    pub(crate) kind: Kind,
    /// The text that names it.
    pub(crate) written: &'a str,
    pub(crate) mode: AccessMode,
    /// It is where a link leads, and so is measured against where the context's paths lead.
    pub(crate) is_real: bool,
    /// Only restrictions apply to it.
    pub(crate) covered: bool,
    /// A command whose allow rule would cover it too.
    pub(crate) allowed_by: Option<Argv<'a>>,
}

impl<'a> Access<'a> {
    pub(crate) fn reading(path: &'a str) -> Self {
        let (kind, mode) = (Kind::Literal, AccessMode::READ);
        Self { path, kind, written: path, mode, is_real: false, covered: false, allowed_by: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AccessMode {
    pub(crate) reads: bool,
    pub(crate) writes: bool,
    /// Everything below it is touched too.
    pub(crate) tree: bool,
    pub(crate) origin: Origin,
}

impl AccessMode {
    const READ: Self = Self { reads: true, writes: false, tree: false, origin: Origin::Operand };
    const WRITE: Self = Self { reads: false, writes: true, ..Self::READ };
    const NAME_READ: Self = Self::READ.from(Origin::Mention);
    const NAME: Self = Self { reads: true, writes: true, tree: false, origin: Origin::Mention };

    const fn from(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    const fn tree(self, tree: bool) -> Self {
        Self { tree, ..self }
    }

    pub(crate) fn verb(self) -> &'static str {
        match self.origin {
            Origin::Mention => "name",
            _ if self.writes => "write",
            _ => "read",
        }
    }
}

/// How a path comes to be in a call, which decides what it takes to allow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The input of a file tool.
    Tool,
    Redirection,
    /// An operand of a file command, whose rule covers it inside the worktree.
    Operand,
    /// A file of another program, whose rule covers it anywhere.
    Incidental,
    /// Text in an argument that may or may not be used as a path.
    Mention,
    /// One of the context's restricted files, below the folder that [`Access::written`] then names.
    Found(Searcher),
    /// A file that a push changes, whatever wrote it.
    Push,
}

/// Which of the actions that need no allowing are worth reporting.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interest {
    pub(crate) mentions: Mentions,
    /// Reads that a command's rule covers wherever they are.
    pub(crate) covered_reads: bool,
    pub(crate) clauses: bool,
}

/// Which of the paths that arguments merely mention are worth reporting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mentions {
    None,
    /// Those that may lie outside the worktree.
    Outside,
    All,
}

/// Walks one call, and hands each [`Action`] that it finds to a sink.
pub(crate) struct Walker<'a, 's> {
    arena: &'a Bump,
    context: &'a Context,
    places: Places<'a>,
    interest: Interest,
    sink: &'s mut dyn FnMut(Action<'_>),
    /// Which programs are worth a guess. Without it the walk makes none.
    is_watched: Option<&'s dyn Fn(&str) -> bool>,

    /// The state in which the next command starts, if the last one succeeded.
    state: State<'a>,
    /// The states in which `break`, `continue` or `return` was reached.
    jumped: Option<State<'a>>,
    scope: Scope<'a>,
    /// What the last command printed, when the line spells it out.
    output: Option<Arg<'a>>,
    functions: Vec<Function<'a>>,
    deferred_scripts: Vec<Arg<'a>>,
    /// Links that the line makes, with their targets.
    links: Vec<(&'a str, &'a str)>,
    /// The searches so far, if they are being listed.
    searches: Option<Vec<crate::Search>>,
    /// What a mention inside the worktree must pass to be worth reporting.
    mention_filter: Option<&'a PathFilter>,
    /// The directories that were last put to that filter, and whether none of them passed.
    filtered_directories: (&'a [Arg<'a>], bool),
    /// The argument whose paths were last reported, with all that those depend on.
    last_mention: Option<(Arg<'a>, AccessMode, &'a [Arg<'a>], usize)>,
    pipelines: usize,
    /// How many more bytes may be copied or walked again. This keeps time and memory linear.
    fuel: Option<usize>,
    /// Loops are not unrolled into this much of the fuel.
    fuel_reserve: usize,
}

/// What a command inherits from those around it.
#[derive(Clone, Copy, Default)]
struct Scope<'a> {
    /// The innermost simple command, for reports.
    text: &'a str,
    depth: usize,
    /// How much the expansions of this command, and of those around it, have added to them.
    expanded_bytes: u32,
    covered: bool,
    /// It runs in another repository, or on another machine.
    elsewhere: bool,
    /// It is a second reading of a command that has been walked already.
    is_respelled: bool,
    is_guess: bool,
    /// It is a guess at words that may be no command at all.
    may_be_prose: bool,
    /// What it prints goes to a substitution or down a pipe.
    is_captured: bool,
    stdin: Stdin<'a>,
    pipeline: Option<usize>,
    /// The `xargs` that supplies its arguments.
    xargs: Option<&'a Argv<'a>>,
    /// The `sudo` or its like that it runs under, and the depth of that one's own command.
    sudo: Option<&'a (&'a str, usize)>,
}

impl Scope<'_> {
    /// The scope of several commands with one input, of which each may leave any part to the next.
    fn shared(self) -> Self {
        let stdin = if let Stdin::Text(_) = self.stdin { Stdin::Unknown } else { self.stdin };
        Self { stdin, ..self }
    }
}

#[derive(Clone, Copy, Default)]
enum Stdin<'a> {
    /// What the line itself was given.
    #[default]
    Inherited,
    Unknown,
    File(Arg<'a>),
    Text(Arg<'a>),
}

#[derive(Clone, Copy)]
struct Function<'a> {
    name: &'a str,
    body: &'a Command<'a>,
    is_running: bool,
}

const FUEL_BYTES_MIN: usize = 4 << 20;
const FUEL_BYTES_PER_BYTE: usize = 64;
/// What it costs to parse or walk one byte of text again.
const WALK_BYTES_PER_BYTE: usize = 32;

impl<'a, 's> Walker<'a, 's> {
    pub(crate) fn new(
        arena: &'a Bump,
        context: &'a Context,
        places: Places<'a>,
        interest: Interest,
        sink: &'s mut dyn FnMut(Action<'_>),
    ) -> Self {
        Self {
            arena,
            context,
            places,
            interest,
            sink,
            is_watched: None,
            state: State::new(arena, places.cwd, context.branch.as_deref()),
            jumped: None,
            scope: Scope::default(),
            output: None,
            functions: Vec::new(),
            deferred_scripts: Vec::new(),
            links: Vec::new(),
            searches: None,
            mention_filter: None,
            filtered_directories: (&[], false),
            last_mention: None,
            pipelines: 0,
            fuel: None,
            fuel_reserve: 0,
        }
    }

    #[cold]
    fn hazard(&mut self, hazard: Hazard) {
        (self.sink)(Action::Hazard { text: self.scope.text, hazard });
    }

    #[inline]
    fn clause(&mut self, text: &str) {
        if self.interest.clauses {
            (self.sink)(Action::Clause(text));
        }
    }

    fn unknown(&mut self, why: Uncertainty) {
        self.hazard(Hazard::Unknown(why));
    }

    /// Pays for work that is not bounded by the size of the text. Once the fuel is gone the call is
    /// reported as not understood, and the walk goes on with only what costs nothing.
    fn spend(&mut self, bytes: usize) -> bool {
        let Some(fuel) = self.fuel else { return false };
        match fuel.checked_sub(bytes) {
            Some(left) if has_room(self.arena, 0) => self.fuel = Some(left),
            _ => self.give_up(),
        }
        self.fuel.is_some()
    }

    /// Reports, once, that the call is more than can be followed.
    #[cold]
    fn give_up(&mut self) {
        if self.fuel.take().is_some() {
            self.unknown(Uncertainty::TooManyExpansions);
        }
    }

    /// Whether this many more bytes fit in the arena. If not, the call is not understood.
    #[inline]
    fn fits(&mut self, bytes: usize) -> bool {
        let fits = has_room(self.arena, bytes);
        if !fits {
            self.give_up();
        }
        fits
    }

    fn spend_on_text(&mut self, text: &str) -> bool {
        self.spend(text.len() * WALK_BYTES_PER_BYTE)
    }

    /// Walks something in a changed scope.
    fn within<T>(&mut self, scope: Scope<'a>, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = walk(self);
        self.scope = outer;
        result
    }

    /// Walks something one level deeper, unless that is past the limit.
    fn deeper(&mut self, scope: Scope<'a>, walk: impl FnOnce(&mut Self) -> State<'a>) -> State<'a> {
        if scope.depth >= NESTING_MAX {
            self.hazard(Hazard::TooDeep);
            return self.state;
        }
        self.within(Scope { depth: scope.depth + 1, ..scope }, walk)
    }

    fn concat(&self, parts: &[&str]) -> &'a str {
        let bytes = parts.iter().map(|part| part.len()).sum();
        let mut text = bumpalo::collections::String::with_capacity_in(bytes, self.arena);
        parts.iter().for_each(|part| text.push_str(part));
        text.into_bump_str()
    }

    #[inline]
    fn lowercase<'t>(&self, name: &'t str) -> &'t str
    where
        'a: 't,
    {
        if !name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            return name;
        }
        let copy = self.arena.alloc_str(name);
        copy.make_ascii_lowercase();
        copy
    }

    fn chained<T: Copy>(&self, first: &[T], second: &[T]) -> &'a [T] {
        let mut all = self.list(first.len() + second.len());
        all.extend(first.iter().chain(second));
        all.into_bump_slice()
    }

    fn list<T>(&self, capacity: usize) -> bumpalo::collections::Vec<'a, T> {
        bumpalo::collections::Vec::with_capacity_in(capacity, self.arena)
    }
}

/// Calls `visit` with everything that a call does.
pub(crate) fn visit(
    call: &Call,
    context: &Context,
    mentions: Mentions,
    mut visit: impl FnMut(Action<'_>),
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

/// One word of which nothing is known.
const UNKNOWN: Arg<'static> = Arg { text: "\0", raw: "\0", kind: Kind::Unknown };
/// Any number of words of which nothing is known.
const ANY_WORDS: Arg<'static> = Arg { kind: Kind::Words, ..UNKNOWN };
/// A number or an id that is known only at run time. It can be no option and can leave no folder.
pub(crate) const NUMBER: Arg<'static> = Arg { text: "[0-9]", raw: "\0", kind: Kind::Glob };
