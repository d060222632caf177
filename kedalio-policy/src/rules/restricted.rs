//! Indexes restrictive `Bash(…)` rules, and finds the strictest that matches a command.

use rustc_hash::FxHashMap;

use super::command_pattern::{CommandPattern, Slot};
use super::command_target::CommandTarget;
use super::index::{Index, Key, KeyFilter, atoms};
use super::term::Term;
use super::{Hit, RuleId, Strictest};
use crate::glob::Match;
use crate::programs::Kind;

// A pattern is filed several ways under its program. The first finds every sure match, and the
// others narrow down what text known only at run time could complete.
const BY_ATOM: Key = Key::of("* atom");
const BY_FIRST_OPERAND: Key = Key::of("* first");
/// Patterns that have more than plain words and options: a path, a wildcard or an option's value.
const NOT_PLAIN: Key = Key::of("* not plain");
const ALL: Key = Key::of("* all");

#[derive(Default)]
pub(crate) struct RestrictedCommands {
    index: Index<CommandRule>,
    programs: FxHashMap<Key, AtomSummary>,
    /// The keys of `programs`, or every key if a rule has no program. A chain joins its levels'.
    pub(crate) filter: KeyFilter,
}

/// A Bloom filter of the atoms that one program's patterns are filed under. It saves most look-ups.
#[derive(Default)]
struct AtomSummary {
    /// The empty key stands for patterns that have none.
    atoms: KeyFilter,
    /// Some pattern contains a word of several atoms, so an argument's first is not enough.
    needs_all_atoms: bool,
}

struct CommandRule {
    id: RuleId,
    stage: Option<Stage>,
    pattern: CommandPattern,
}

/// The place of a command in a rule of several, such as `curl * | sh`.
#[derive(Clone, Copy)]
pub(super) struct Stage {
    pub(super) index: usize,
    pub(super) is_piped: bool,
    pub(super) is_last: bool,
}

/// How far a line has come through the rules of several commands.
#[derive(Default)]
pub(crate) struct Progress {
    /// Which command of the line is being matched.
    command: usize,
    reached: Vec<Reached>,
}

#[derive(Clone, Copy)]
struct Reached {
    /// The delegation, the rule and the stage.
    place: (usize, RuleId, usize),
    command: usize,
    pipeline: usize,
    certainty: Match,
}

impl Progress {
    pub(crate) fn next_command(&mut self) {
        self.command += 1;
    }

    /// Notes that a command matches a stage, and says how surely that completes the rule.
    fn advance(
        &mut self,
        set: usize,
        id: RuleId,
        stage: Stage,
        pipeline: usize,
        own: Match,
    ) -> Match {
        let precedes = |earlier: &&Reached| {
            earlier.place == (set, id, stage.index - 1)
                && earlier.command < self.command
                && (!stage.is_piped || (pipeline != 0 && earlier.pipeline == pipeline))
        };
        let before = match stage.index {
            0 => Some(Match::Yes),
            _ => self.reached.iter().filter(precedes).map(|earlier| earlier.certainty).max(),
        };
        let certainty = own.min(before.unwrap_or(Match::No));
        if stage.is_last || certainty == Match::No {
            return certainty;
        }
        let place = (set, id, stage.index);
        match self.reached.iter_mut().find(|old| (old.place, old.certainty) == (place, certainty)) {
            Some(old) => old.pipeline = pipeline,
            None => {
                self.reached.push(Reached { place, command: self.command, pipeline, certainty })
            }
        }
        Match::No
    }
}

impl RestrictedCommands {
    pub(super) fn add(&mut self, id: RuleId, stage: Option<Stage>, pattern: CommandPattern) {
        let program = pattern.name.as_ref().and_then(|name| name.first_atom());
        match program {
            Some(program) => self.filter.add(program),
            None => self.filter = KeyFilter::FULL,
        }
        let keys = program.map(|program| {
            let slots = pattern.operands.as_deref().unwrap_or_default();
            let terms = || slots.iter().filter_map(Slot::term);
            let operands = terms().filter_map(Term::last_atom);
            let options = pattern.options.iter().filter_map(|wanted| wanted.name.last_atom());
            let filed_under = |atom| program.then(BY_ATOM).then(atom);
            let atom = self.index.rarest(options.chain(operands), filed_under).unwrap_or_default();
            let summary = self.programs.entry(program).or_default();
            summary.atoms.add(atom);
            summary.needs_all_atoms |=
                pattern.options.iter().any(|option| option.name.has_several_atoms())
                    || terms().any(Term::has_several_atoms);
            let first = slots.first().and_then(Slot::term).and_then(Term::first_atom);
            let by_first = program.then(BY_FIRST_OPERAND).then(first.unwrap_or_default());
            let is_plain = pattern.options.iter().all(|wanted| wanted.value.is_none())
                && terms().all(Term::is_plain);
            let not_plain = (!is_plain).then_some(program.then(NOT_PLAIN));
            [filed_under(atom), by_first, program.then(ALL)].into_iter().chain(not_plain)
        });
        self.index.insert(CommandRule { id, stage, pattern }, keys.into_iter().flatten());
    }

    /// Whether some rule may be about the program of this name.
    pub(crate) fn names(&self, program: &str) -> bool {
        let is_named = |rule: &CommandRule| {
            rule.pattern.name.as_ref().is_some_and(|name| name.matches_text(program))
        };
        atoms(program).next().is_some_and(|key| self.programs.contains_key(&key))
            || self.index.unkeyed().any(is_named)
    }

    /// The strictest rule that matches a command. `set` tells this delegation from the others.
    #[inline]
    pub(crate) fn strictest(
        &self,
        target: &CommandTarget<'_>,
        set: usize,
        progress: &mut Progress,
    ) -> Option<Hit> {
        let summary = self.programs.get(&target.program);
        let may_match = |summary: &AtomSummary| {
            target.atoms(summary.needs_all_atoms).iter().any(|&atom| summary.atoms.may_have(atom))
                || target.is_partly_unknown()
        };
        if summary.is_some_and(may_match) || self.index.has_unkeyed() {
            self.search(summary, target, set, progress)
        } else {
            None
        }
    }

    #[inline(never)]
    fn search(
        &self,
        summary: Option<&AtomSummary>,
        target: &CommandTarget<'_>,
        set: usize,
        progress: &mut Progress,
    ) -> Option<Hit> {
        let mut strictest = Strictest::default();
        let mut offer = |rule: &CommandRule| {
            let own = rule.pattern.matches(target);
            let certainty = match rule.stage {
                Some(stage) if own != Match::No => {
                    progress.advance(set, rule.id, stage, target.exec.pipeline, own)
                }
                _ => own,
            };
            strictest.offer(rule.id, certainty);
            strictest.0.is_some()
        };
        let mut is_hit = false;
        self.index.unkeyed().for_each(|rule| is_hit |= offer(rule));
        let program = target.program;
        if let Some(summary) = summary {
            let (by_atom, atoms) = (program.then(BY_ATOM), target.atoms(summary.needs_all_atoms));
            for &atom in atoms.iter().filter(|atom| summary.atoms.may_have(**atom)) {
                self.index.get(by_atom.then(atom)).for_each(|rule| is_hit |= offer(rule));
            }
            // Every sure match has been seen, so one possible match is as good as another.
            if !is_hit && target.is_partly_unknown() {
                self.possible(program, target).any(offer);
            }
        }
        strictest.0
    }

    /// The patterns that text known only at run time could complete.
    fn possible(
        &self,
        program: Key,
        target: &CommandTarget<'_>,
    ) -> impl Iterator<Item = &CommandRule> {
        let invocation = &target.exec.invocation;
        let first = invocation.operands.first().filter(|first| {
            first.arg.kind == Kind::Literal
                && !first.optional
                && !first.arg.text.contains(['/', '.'])
        });
        let shifts = invocation.may_shift && invocation.flags.iter().any(|flag| flag.leading);
        let by_first = program.then(BY_FIRST_OPERAND);
        let keys = match first.and_then(|first| atoms(first.arg.text).next()).filter(|_| !shifts) {
            _ if !target.may_hide_word() => [Some(program.then(NOT_PLAIN)), None],
            Some(first) => [Some(by_first.then(first)), Some(by_first.then(Key::default()))],
            None => [Some(program.then(ALL)), None],
        };
        keys.into_iter().flatten().flat_map(|key| self.index.get(key))
    }
}
