//! The shell parser, and the syntax tree that it builds. It knows nothing of what programs do.
//!
//! The grammar is bash's. The tree borrows from the text and lives in an arena. The parser picks
//! each branch by looking ahead and never goes back, so its time is linear in the text.

mod command;
mod compound;
mod escapes;
mod redirect;
mod scan;
mod word;

use std::cell::{Cell, RefCell};

use bumpalo::Bump;
use nom::error::{ErrorKind, ParseError};

use crate::NESTING_MAX;
use crate::arena::{has_grown, has_room};
use crate::bytes::has_any;
pub(crate) use scan::{assigned_name, is_name, leading_name};

/// Stands for text that is known only at run time. No real command can contain this character.
pub(crate) const HOLE: char = '\0';

#[inline]
pub(crate) fn has_hole(text: &str) -> bool {
    has_any(text, &[HOLE as u8])
}

/// Pipelines, in the order in which they run.
pub(crate) type Script<'a> = &'a [Pipeline<'a>];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pipeline<'a> {
    pub(crate) stages: &'a [Command<'a>],
    pub(crate) negated: bool,
    pub(crate) then: Separator,
}

/// What joins a pipeline to the next one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Separator {
    Sequence,
    Background,
    And,
    Or,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Command<'a> {
    pub(crate) text: &'a str,
    pub(crate) form: Form<'a>,
    pub(crate) redirects: &'a [Redirect<'a>],
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Form<'a> {
    /// The first `assignments` words are `NAME=value`.
    Simple {
        words: &'a [Word<'a>],
        assignments: usize,
    },
    Subshell(Script<'a>),
    Group(Script<'a>),
    /// Each condition with its body. An `else` has an empty condition.
    If(&'a [(Script<'a>, Script<'a>)]),
    /// `while`, `until`, and the counting `for`.
    Loop {
        condition: Script<'a>,
        body: Script<'a>,
    },
    /// `for` and `select`. The values are absent when the line does not list them.
    For {
        name: &'a str,
        values: Option<&'a [Word<'a>]>,
        body: &'a [Pipeline<'a>],
    },
    /// The subject and every pattern, and the body of each arm.
    Case {
        words: &'a [Word<'a>],
        arms: &'a [Script<'a>],
    },
    /// The words between `[[` and `]]`.
    Test(&'a [Word<'a>]),
    Arithmetic(&'a [Piece<'a>]),
    Function {
        name: &'a str,
        body: &'a Command<'a>,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Word<'a> {
    pub(crate) raw: &'a str,
    /// Empty when the word has no quote, expansion, brace or glob, which most words do not.
    pub(crate) pieces: &'a [Piece<'a>],
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Piece<'a> {
    /// Text outside quotes, where globs and braces are live.
    Bare(&'a str),
    Quoted(&'a str),
    Variable {
        name: &'a str,
        quoted: bool,
    },
    /// Any `${…}` that contains more than a name.
    Parameter {
        parameter: &'a Parameter<'a>,
        quoted: bool,
    },
    Substitution {
        script: Script<'a>,
        quoted: bool,
    },
    /// `<(…)` or `>(…)`.
    Process(Script<'a>),
    Arithmetic(&'a [Piece<'a>]),
    /// The `(…)` of an array assignment.
    Array(&'a [Word<'a>]),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter<'a> {
    /// `#` for a length, `!` for an indirection.
    pub(crate) sigil: Option<char>,
    pub(crate) name: &'a str,
    /// What follows the name, such as `:-default` or `[0]`.
    pub(crate) operation: Word<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Redirect<'a> {
    Read {
        target: Word<'a>,
        stdin: bool,
    },
    Write(Word<'a>),
    /// `>&` and `<&`, whose word is a descriptor or, failing that, a file to write.
    Duplicate {
        target: Word<'a>,
        stdin: bool,
    },
    /// A here-document or a here-string. A document's body follows its line, so it is set later.
    Text {
        body: &'a Cell<Word<'a>>,
        stdin: bool,
    },
}

/// Why text is not a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SyntaxError {
    Syntax,
    TooDeep,
    /// Its tree would leave no room to walk it.
    TooLarge,
}

impl ParseError<&str> for SyntaxError {
    fn from_error_kind(_: &str, _: ErrorKind) -> Self {
        Self::Syntax
    }

    fn append(_: &str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

type Parsed<'a, T> = nom::IResult<&'a str, T, SyntaxError>;

fn fail<'a, T>() -> Parsed<'a, T> {
    Err(nom::Err::Failure(SyntaxError::Syntax))
}

/// Parses text that is already `depth` levels deep. Bash runs what comes before a mistake, so that
/// much is returned beside the fault.
pub(crate) fn parse<'a>(
    arena: &'a Bump,
    text: &'a str,
    depth: usize,
) -> (Script<'a>, Option<SyntaxError>) {
    let (script, rest) = parse_start(arena, text, depth, usize::MAX);
    (script, rest.err())
}

/// [`parse`], but stops between two pipelines once it has read `bytes`, and gives the rest.
#[inline]
pub(crate) fn parse_start<'a, 't: 'a>(
    arena: &'a Bump,
    text: &'t str,
    depth: usize,
    bytes: usize,
) -> (Script<'a>, Result<&'t str, SyntaxError>) {
    let parser = Parser::new(arena, text, depth);
    let mut pipelines = bumpalo::collections::Vec::with_capacity_in(2, arena);
    let stop = text.len().saturating_sub(bytes);
    let rest = match parser.pipelines(text, stop, &mut pipelines) {
        // A word that closes a list stops the next start, before that has read anything.
        Ok((rest, ())) if rest.len() <= stop => Ok(&text[text.len() - rest.len()..]),
        Err(nom::Err::Error(fault) | nom::Err::Failure(fault)) => Err(fault),
        _ => Err(SyntaxError::Syntax),
    };
    (pipelines.into_bump_slice(), rest)
}

struct Parser<'a> {
    arena: &'a Bump,
    depth: Cell<usize>,
    /// Here-documents whose bodies start at the next newline.
    pending: RefCell<Vec<redirect::Pending<'a>>>,
    in_substitution: Cell<bool>,
    /// How many more bytes may be read ahead in vain, to tell `((` from two subshells.
    lookahead_bytes: Cell<usize>,
}

impl<'a> Parser<'a> {
    fn new(arena: &'a Bump, text: &str, depth: usize) -> Self {
        let (pending, in_substitution) = Default::default();
        let lookahead_bytes = Cell::new(text.len() * NESTING_MAX);
        Self { arena, depth: Cell::new(depth), pending, in_substitution, lookahead_bytes }
    }

    fn nested<T>(&self, parse: impl FnOnce() -> Parsed<'a, T>) -> Parsed<'a, T> {
        let depth = self.depth.get();
        if depth >= NESTING_MAX {
            return Err(nom::Err::Failure(SyntaxError::TooDeep));
        }
        self.depth.set(depth + 1);
        let parsed = parse();
        self.depth.set(depth);
        parsed
    }

    /// Fails unless there is room for the tree's lists to grow, and for a walk over it.
    #[inline]
    fn check_room(&self) -> Result<(), nom::Err<SyntaxError>> {
        let used = || self.arena.allocated_bytes() - self.arena.chunk_capacity();
        let has_room = !has_grown(self.arena) || has_room(self.arena, used() * 3 / 2);
        if has_room { Ok(()) } else { Err(nom::Err::Failure(SyntaxError::TooLarge)) }
    }

    fn list<T>(&self, capacity: usize) -> bumpalo::collections::Vec<'a, T> {
        bumpalo::collections::Vec::with_capacity_in(capacity, self.arena)
    }
}
