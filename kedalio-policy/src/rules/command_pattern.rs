//! Matches one compiled restrictive `Bash(…)` rule against a command's options and operands.

use super::command_target::CommandTarget;
use super::term::Term;
use super::wildcard::Wildcard;
use crate::glob::Match;
use crate::programs::{Arg, Flag, Kind};

/// The most operands that a pattern names, so that the positions among them fit in one integer.
pub(super) const SLOTS_MAX: usize = 127;

/// A variable's value is matched again for each later command, so a longer one counts as unknown.
const VALUE_BYTES_MAX: usize = 1024;

#[derive(Clone, Debug, Default)]
pub(super) struct CommandPattern {
    pub(super) assignments: Vec<(String, Term)>,
    /// The program's base name, in lower case. Absent for any program.
    pub(super) name: Option<Term>,
    /// The program's path, when the rule gives one, and whether that is in a `bin` folder.
    pub(super) location: Option<(Term, bool)>,
    pub(super) options: Vec<RequiredOption>,
    /// Absent when only the text is compared.
    pub(super) operands: Option<Vec<Slot>>,
    /// The command may have options that the rule does not name.
    pub(super) is_open: bool,
    /// The rule as plain text, for a star that is glued to a word and may span several.
    pub(super) texts: Vec<Wildcard>,
}

#[derive(Clone, Debug)]
pub(super) struct RequiredOption {
    pub(super) name: Term,
    pub(super) value: Option<Term>,
}

#[derive(Clone, Debug)]
pub(super) enum Slot {
    /// Any operands, or none.
    Gap,
    Word(Term),
}

impl Slot {
    pub(super) fn term(&self) -> Option<&Term> {
        if let Self::Word(term) = self { Some(term) } else { None }
    }
}

impl CommandPattern {
    pub(super) fn matches(&self, target: &CommandTarget<'_>) -> Match {
        let mut program = self.program(target);
        if target.exec.is_guess {
            program = program.min(Match::possibly(!self.names_source_file(target.exec.name)));
        }
        for (name, term) in &self.assignments {
            program = program.min(match target.exec.variables.get(name) {
                None => Match::No,
                Some(value) if value.text.len() > VALUE_BYTES_MAX => Match::Maybe,
                Some(value) => term.matches(value, target.base),
            });
        }
        if program == Match::No {
            return Match::No;
        }
        let mut arguments =
            self.operands.as_ref().map_or(Match::No, |slots| operands(slots, target));
        if arguments != Match::No {
            arguments = arguments.min(self.options(target));
        }
        if arguments != Match::Yes {
            arguments = arguments.max(self.text(target));
        }
        program.min(arguments)
    }

    /// Whether a name matches only as `docker.go` does `docker:*`. Among arguments, that is a file.
    #[cold]
    fn names_source_file(&self, name: &str) -> bool {
        name.rsplit_once('.').zip(self.name.as_ref()).is_some_and(|((stem, extension), own)| {
            own.is_stem()
                && own.matches_text(stem)
                && extension.bytes().all(|byte| byte.is_ascii_alphabetic())
        })
    }

    fn program(&self, target: &CommandTarget<'_>) -> Match {
        if self.name.as_ref().is_some_and(|name| !name.matches_text(target.exec.name)) {
            return Match::No;
        }
        match (&self.location, target.exec.argv.words.first()) {
            (None, _) => Match::Yes,
            (Some(_), None) => Match::No,
            // `/bin/rm` is also what `rm` and `/usr/bin/rm` run.
            (Some((_, true)), Some(word))
                if word.text.starts_with('/') || !word.text.contains('/') =>
            {
                Match::Yes
            }
            (Some(_), Some(word)) if !word.text.contains(['/', '.']) => Match::No,
            (Some((path, _)), Some(word)) => {
                let folder = &word.text[..word.text.len() - target.exec.name.len()];
                let text = [folder, target.exec.name].concat();
                path.matches(Arg { text: &text, ..*word }, target.base)
            }
        }
    }

    fn options(&self, target: &CommandTarget<'_>) -> Match {
        let invocation = &target.exec.invocation;
        if !self.is_open {
            let has_subcommand = self.operands.as_ref().is_some_and(|slots| !slots.is_empty())
                && !invocation.root.program.is_file_command();
            let is_expected = |flag: &Flag<'_>| {
                (flag.leading && has_subcommand)
                    || self.options.iter().any(|wanted| wanted.names(flag))
            };
            if !invocation.flags.iter().all(is_expected) {
                return Match::No;
            }
        }
        let presence = |wanted: &RequiredOption| {
            let flags = invocation.flags.iter().filter(|flag| wanted.names(flag));
            let values = flags.map(|flag| match (&wanted.value, flag.value) {
                (None, _) => Match::Yes,
                (Some(term), Some(value)) => term.matches(value, target.base),
                (Some(_), None) => Match::No,
            });
            values.max().unwrap_or(Match::No).max(Match::possibly(target.may_hide_option()))
        };
        self.options.iter().map(presence).min().unwrap_or(Match::Yes)
    }

    fn text(&self, target: &CommandTarget<'_>) -> Match {
        let matches = |wildcard: &Wildcard| match wildcard.start() {
            "" if wildcard.matches(target.text()) => Match::Yes,
            "" => Match::possibly(target.args().iter().any(Arg::has_holes)),
            _ => Match::surely(wildcard.matches(target.text_without_data())),
        };
        self.texts.iter().map(matches).max().unwrap_or(Match::No)
    }
}

impl RequiredOption {
    fn names(&self, flag: &Flag<'_>) -> bool {
        flag.names().any(|name| self.name.matches_text(name))
    }
}

/// Follows every way at once in which the operands could fill the slots. Bit `n` of a set says that
/// the first `n` slots are filled: surely in one set, and possibly in the other.
fn operands(slots: &[Slot], target: &CommandTarget<'_>) -> Match {
    let is_gap = |(at, slot): (usize, &Slot)| u128::from(matches!(slot, Slot::Gap)) << at;
    let gaps: u128 = slots.iter().enumerate().map(is_gap).sum();
    let past_gaps = |set: u128| set | (set & gaps) << 1;
    let and_later = |set: u128| if set == 0 { 0 } else { u128::MAX << set.trailing_zeros() };
    let end = 1 << slots.len();
    let done = (end >> 1) & gaps;

    let invocation = &target.exec.invocation;
    let (mut sure, mut possible) = (past_gaps(1), past_gaps(1));
    // The value of an option may split into operands. Only a global one can precede the subcommand.
    let shifts_from = invocation.may_shift.then(|| {
        let splits = |flag: &Flag<'_>| {
            flag.leading && flag.value.is_some_and(|value| value.kind == Kind::Words)
        };
        if invocation.flags.iter().any(splits) { 0 } else { invocation.subcommands.max(1) }
    });
    for (position, operand) in invocation.operands.iter().enumerate() {
        if shifts_from.is_some_and(|from| position >= from) {
            possible = and_later(possible);
        }
        if sure & done != 0 || possible == 0 {
            break;
        }
        let stay = if operand.optional { u128::MAX } else { gaps };
        let may_vanish = operand.arg.kind != Kind::Literal && operand.arg.may_be_option();
        let (mut next_sure, mut next_possible) =
            (sure & stay, possible & if may_vanish { u128::MAX } else { stay });
        for (at, slot) in slots.iter().enumerate().filter(|(at, _)| possible & (1 << at) != 0) {
            let Slot::Word(term) = slot else { continue };
            let by_alias =
                Match::surely(operand.alias.is_some_and(|alias| term.matches_text(alias)));
            match term.matches(operand.arg, target.base).max(by_alias) {
                Match::No => continue,
                Match::Maybe => {}
                Match::Yes => next_sure |= (sure & (1 << at)) << 1,
            }
            next_possible |= 2 << at;
        }
        if operand.arg.kind == Kind::Words {
            next_possible |= and_later(possible);
        }
        (sure, possible) = (past_gaps(next_sure), past_gaps(next_possible));
    }
    if shifts_from.is_some() {
        possible = and_later(possible);
    }
    Match::surely(sure & end != 0).max(Match::possibly(possible & end != 0))
}
