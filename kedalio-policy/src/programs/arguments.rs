//! A command's arguments, sorted into options and operands.

use super::grammar::{KnownOption, Roles};
use super::{Grammar, Program, Role};
use crate::syntax::HOLE;

/// The most options of one command that are kept. One that has so many is not understood.
pub(crate) const FLAGS_MAX: usize = 16_384;

/// One argument, as the program will get it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Arg<'a> {
    /// Its value, with a [`HOLE`] wherever text is known only at run time.
    pub(crate) text: &'a str,
    /// The word that it came from, as written.
    pub(crate) raw: &'a str,
    pub(crate) kind: Kind,
}

/// How much is known of an argument. Later is less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Literal,
    /// The names of the files that it matches.
    Glob,
    /// One word, with holes.
    Unknown,
    /// Any number of words.
    Words,
}

impl<'a> Arg<'a> {
    pub(crate) const fn literal(text: &'a str) -> Self {
        Self { text, raw: text, kind: Kind::Literal }
    }

    /// A part of this argument.
    pub(crate) fn part(self, text: &'a str) -> Self {
        let is_known = self.kind == Kind::Unknown && !text.contains(HOLE);
        Self { text, kind: if is_known { Kind::Literal } else { self.kind }, ..self }
    }

    /// `tsc` for the package `tsc@5`. A leading `@` starts a scope, and stays.
    pub(crate) fn without_version(self) -> Self {
        match self.text.rfind('@') {
            Some(at) if at > 0 => self.part(&self.text[..at]),
            _ => self,
        }
    }

    pub(crate) fn has_holes(&self) -> bool {
        self.kind >= Kind::Unknown
    }

    /// Whether it could turn out to be an option that is not written.
    pub(crate) fn may_be_option(&self) -> bool {
        match self.kind {
            Kind::Literal => false,
            Kind::Glob => self.text.starts_with('-'),
            Kind::Unknown => self.text.starts_with([HOLE, '-']),
            Kind::Words => true,
        }
    }
}

/// One option. Each letter of a cluster is one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Flag<'a> {
    /// Its name as written, without dashes.
    pub(crate) name: &'a str,
    pub(crate) known: Option<&'static KnownOption>,
    pub(crate) value: Option<Arg<'a>>,
    /// The value is only the next word, which is also among the operands.
    pub(crate) value_is_guess: bool,
    /// It stands before the first operand, where a program's global options do.
    pub(crate) leading: bool,
    /// It belongs to the program, and not to its subcommand or to the command that it runs.
    pub(crate) global: bool,
}

impl<'a> Flag<'a> {
    /// An option that is not written, but that an operand amounts to.
    pub(crate) fn implied(grammar: &'static Grammar, name: &'a str) -> Self {
        let known = grammar.word(name);
        Self { name, known, value: None, value_is_guess: false, leading: true, global: false }
    }

    pub(crate) fn has(&self, role: Role) -> bool {
        self.known.is_some_and(|known| known.roles.has(role))
    }

    /// Its own name, and every synonym.
    pub(crate) fn names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let synonyms = self.known.map_or(&[][..], |known| &known.names);
        synonyms.iter().copied().chain([self.name])
    }

    pub(crate) fn is(&self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand<'a> {
    pub(crate) arg: Arg<'a>,
    /// Another spelling of the same thing, such as `main` for `HEAD:main`.
    pub(crate) alias: Option<&'a str>,
    /// It may be no operand at all: the value of the option before it, or something implied.
    pub(crate) optional: bool,
}

/// A command's arguments, sorted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Invocation<'a> {
    /// The grammar of the program.
    pub(crate) root: &'static Grammar,
    /// The grammar of its subcommand, or the same again.
    pub(crate) grammar: &'static Grammar,
    pub(crate) flags: &'a [Flag<'a>],
    pub(crate) operands: &'a [Operand<'a>],
    /// How many operands name the subcommand, and so come before its own.
    pub(crate) subcommands: usize,
    /// How many operands stand before `--`.
    pub(crate) before_dashes: Option<usize>,
    /// The command that it runs. Its words are among the flags and operands too, from here on.
    pub(crate) command: &'a [Arg<'a>],
    /// How many of the flags, and how many of the operands, are its own.
    pub(crate) own: (usize, usize),
    pub(crate) roles: Roles,
    /// Text known only at run time could add an option.
    pub(crate) may_hide_option: bool,
    /// The value of an option could turn out to be several words.
    pub(crate) may_shift: bool,
}

impl<'a> Invocation<'a> {
    /// Whether text known only at run time could add an option, or shift the later words.
    #[inline]
    pub(crate) fn may_hide_words(&self) -> bool {
        self.may_hide_option || self.may_shift
    }

    pub(crate) fn program(&self) -> &'static Program {
        self.grammar.program
    }

    pub(crate) fn own_flags(&self) -> &'a [Flag<'a>] {
        &self.flags[..self.own.0]
    }

    /// The operands after the subcommand and before the command that it runs.
    pub(crate) fn own_operands(&self) -> &'a [Operand<'a>] {
        &self.operands[self.subcommands..self.own.1]
    }

    pub(crate) fn values(&self, role: Role) -> impl Iterator<Item = Arg<'a>> + use<'a> {
        let flags = if self.roles.has(role) { self.own_flags() } else { &[] };
        flags.iter().filter(move |flag| flag.has(role)).filter_map(|flag| flag.value)
    }

    /// Whether the subcommand, or else the program, has an option that goes by this name.
    pub(crate) fn has_flag(&self, name: &str) -> bool {
        self.own_flags().iter().any(|flag| !flag.global && flag.is(name))
    }
}
