//! Sorts a command's arguments by its program's grammar. Commands and the rules that restrict them
//! are both read this way, so that they can be compared.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use super::grammar::{KnownOption, Roles};
use super::{
    Arg, FLAGS_MAX, Flag, Grammar, Invocation, Kind, Operand, Operands, Role, Special, Syntax,
};
use crate::path::base_name;
use crate::syntax::{HOLE, assigned_name};

impl<'a> Invocation<'a> {
    pub(crate) fn scan(arena: &'a Bump, program: &str, args: &'a [Arg<'a>]) -> Self {
        let grammar = Grammar::of(program);
        let mut scanner = Scanner {
            rest: args,
            grammar,
            flags: Vec::with_capacity_in(args.len().min(FLAGS_MAX), arena),
            operands: Vec::with_capacity_in(args.len(), arena),
            options_ended: grammar.program.syntax == Syntax::Plain,
            next_may_be_value: false,
            seeks_subcommand: grammar.has_subcommands(),
            found: Self {
                root: grammar,
                grammar,
                flags: &[],
                operands: &[],
                subcommands: 0,
                before_dashes: None,
                command: &[],
                own: (usize::MAX, usize::MAX),
                roles: Roles::default(),
                may_hide_option: false,
                may_shift: false,
            },
        };
        while !scanner.rest.is_empty() {
            scanner.step();
        }
        let Scanner { flags, operands, found, .. } = scanner;
        let own = (found.own.0.min(flags.len()), found.own.1.min(operands.len()));
        Self { flags: flags.into_bump_slice(), operands: operands.into_bump_slice(), own, ..found }
    }
}

struct Scanner<'a> {
    rest: &'a [Arg<'a>],
    grammar: &'static Grammar,
    flags: Vec<'a, Flag<'a>>,
    operands: Vec<'a, Operand<'a>>,
    options_ended: bool,
    next_may_be_value: bool,
    seeks_subcommand: bool,
    found: Invocation<'a>,
}

impl<'a> Scanner<'a> {
    fn step(&mut self) {
        let arg = self.rest[0];
        let optional = std::mem::take(&mut self.next_may_be_value);
        let is_option = !self.options_ended && arg.text.len() > 1 && arg.text.starts_with('-');
        if !is_option || (arg.kind != Kind::Literal && hides_name(arg)) {
            self.check_unsafe(arg);
            // A first word such as `+nightly` picks a toolchain, and the subcommand follows it.
            let is_toolchain = self.operands.is_empty() && arg.text.starts_with('+');
            self.operand(arg, optional || is_toolchain);
            if self.found.command.is_empty() && !self.options_ended {
                self.found.may_hide_option |= arg.may_be_option();
            }
            return;
        }
        self.rest = &self.rest[1..];
        if arg.text == "--" {
            return self.dashes();
        }
        let grammar = self.grammar;
        let long = arg.text.strip_prefix("--");
        match long.or((grammar.program.syntax == Syntax::Words).then(|| &arg.text[1..])) {
            Some(word) => {
                let equals = word.bytes().position(|byte| byte == b'=');
                let name = &word[..equals.unwrap_or(word.len())];
                let known = if long.is_some() { grammar.long(name) } else { grammar.word(name) };
                self.flag(name, known, equals.map(|at| arg.part(&word[at + 1..])), true);
            }
            None => self.cluster(arg),
        }
    }

    /// A word that is read here as a value, or after `--`, is an option after all if the one before
    /// it was itself the value of an option that is not listed. So it must not be an unsafe one.
    #[inline]
    fn check_unsafe(&mut self, arg: Arg<'a>) {
        if arg.text.starts_with('-') && self.grammar.offers(Role::Unsafe) {
            self.check_unsafe_option(&arg.text[1..]);
        }
    }

    #[cold]
    fn check_unsafe_option(&mut self, word: &str) {
        let grammar = self.grammar;
        let is_unsafe =
            |known: Option<&KnownOption>| known.is_some_and(|known| known.roles.has(Role::Unsafe));
        let looks_unsafe = match word.strip_prefix('-') {
            Some(long) => is_unsafe(grammar.long(long.split('=').next().unwrap_or(long))),
            None if grammar.program.syntax == Syntax::Words => is_unsafe(grammar.word(word)),
            None => word.bytes().any(|letter| is_unsafe(grammar.letter(letter))),
        };
        if looks_unsafe {
            self.found.roles.add(Roles::of(&[Role::Unsafe]));
        }
    }

    fn dashes(&mut self) {
        self.found.before_dashes.get_or_insert(self.operands.len());
        self.options_ended = true;
        if self.grammar.program.operands == Operands::CommandAfterDashes {
            self.start_command();
        }
    }

    fn cluster(&mut self, arg: Arg<'a>) {
        let letters = &arg.text[1..];
        for (at, letter) in letters.bytes().enumerate() {
            if !letter.is_ascii_alphanumeric() {
                // Something like `-o/tmp/x` of an unknown program: the value follows the first letter.
                let (name, value) = letters.split_at(letters.ceil_char_boundary(1));
                return self.flag(name, None, Some(arg.part(value.trim_start_matches('='))), false);
            }
            let (known, after) = (self.grammar.letter(letter), &letters[at + 1..]);
            let takes_rest = known.is_some_and(|known| {
                known.roles.takes_value()
                    || known.roles.has(Role::Attached)
                    || known.roles.has(Role::Starts)
            });
            let attached = (takes_rest && !after.is_empty()).then(|| {
                // Most programs that do not use getopt read `-f=a` as `-f a`.
                let is_loose = self.grammar.program.syntax == Syntax::Loose;
                arg.part(after.strip_prefix('=').filter(|_| is_loose).unwrap_or(after))
            });
            self.flag(&letters[at..=at], known, attached, after.is_empty());
            if takes_rest {
                return;
            }
        }
    }

    fn flag(
        &mut self,
        name: &'a str,
        known: Option<&'static KnownOption>,
        attached: Option<Arg<'a>>,
        is_last: bool,
    ) {
        let roles = known.map(|known| known.roles).unwrap_or_default();
        let mut value = attached;
        if value.is_none() && roles.takes_value() {
            for _ in 0..=usize::from(roles.has(Role::Pair)) {
                value = self.rest.split_off_first().copied();
                value.inspect(|&value| self.check_unsafe(value));
            }
        }
        let splits = value.is_some_and(|value| value.kind == Kind::Words);
        let value_is_guess = value.is_none()
            && known.is_none()
            && is_last
            && self.grammar.program.syntax != Syntax::Getopt;
        if value_is_guess {
            value = self.rest.first().copied();
            self.next_may_be_value = true;
        }
        let leading = self.operands.is_empty();
        let global = self.seeks_subcommand && leading;
        if self.flags.len() < FLAGS_MAX {
            self.flags.push(Flag { name, known, value, value_is_guess, leading, global });
        }
        if self.found.command.is_empty() {
            self.found.roles.add(roles);
            self.found.may_shift |= splits;
        }
        if roles.has(Role::Starts) {
            if let Some(first) = attached {
                let mut words = Vec::with_capacity_in(self.rest.len() + 1, self.flags.bump());
                words.extend([first].iter().chain(self.rest));
                self.rest = words.into_bump_slice();
            }
            self.start_command();
        }
    }

    fn operand(&mut self, arg: Arg<'a>, optional: bool) {
        let own_before = self.operands.len() - self.found.subcommands;
        if self.seeks_subcommand {
            if let Some(grammar) = self.grammar.subcommand(arg.text) {
                self.rest = &self.rest[1..];
                self.operands.push(Operand { arg, alias: None, optional });
                self.found.subcommands = self.operands.len();
                self.seeks_subcommand = grammar.has_subcommands();
                (self.grammar, self.found.grammar) = (grammar, grammar);
                return;
            }
            self.seeks_subcommand = optional;
            if !optional
                && self.grammar.program.operands == Operands::Named
                && self.found.subcommands == 0
            {
                self.grammar = self.grammar.other_subcommand();
            }
        }
        let starts_command = match self.grammar.program.operands {
            Operands::Command(own) | Operands::Script(own) => own_before == own,
            Operands::Shell => true,
            _ => false,
        };
        if starts_command {
            return self.start_command();
        }
        self.rest = &self.rest[1..];
        self.operands.push(Operand { arg, alias: None, optional });
    }

    /// Notes that the rest is a command, and goes on reading it as any program's arguments.
    #[inline(never)]
    fn start_command(&mut self) {
        let fetches = self.grammar.program.special == Special::Fetches;
        self.found.command = self.rest;
        self.found.own = (self.flags.len(), self.operands.len());
        (self.grammar, self.options_ended, self.seeks_subcommand) =
            (Grammar::unknown(), false, false);
        while let Some(&arg) = self.rest.split_off_first() {
            let optional = assigned_name(arg.text).is_some();
            let package = arg.without_version().text;
            let name = if fetches && package != arg.text { package } else { base_name(arg.text) };
            self.operands.push(Operand { arg, alias: Some(name), optional });
            if !optional {
                break;
            }
        }
    }
}

/// Whether the name of an option, and not only its value, is known only at run time.
fn hides_name(arg: Arg<'_>) -> bool {
    let name = match arg.text.strip_prefix("--") {
        Some(long) => long.split('=').next().unwrap_or(long),
        None => &arg.text[..arg.text.ceil_char_boundary(2)],
    };
    name.contains([HOLE, '*', '?', '['])
}
