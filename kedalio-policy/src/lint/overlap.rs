//! Lint checks for rules that are repeated, or shadowed by other rules.

use std::collections::HashMap;

use super::samples::{self, Probe};
use super::text_index::TextIndex;
use super::{Finding, LintKind, Rule, meaning};
use crate::{Call, Hint, RuleFault, RuleLocation, Verdict};

pub(super) struct Overlaps<'a> {
    rules: &'a [Rule<'a>],
    /// Each rule by itself.
    probes: Vec<Probe>,
    /// For each rule, the sample calls that it matches, each with the number of its parts that do.
    samples: Vec<Vec<(usize, Call)>>,
    first: HashMap<(Verdict, &'a str), usize>,
    texts: TextIndex,
    /// The plain commands of each restrictive list, which also match other spellings.
    commands: [Probe; 3],
    /// If any rule is a `!` pattern, order matters, and a path rule cannot be judged alone.
    has_exceptions: bool,
}

impl<'a> Overlaps<'a> {
    pub(super) fn new(rules: &'a [Rule<'a>]) -> Self {
        let mut first = HashMap::new();
        let distinct: Vec<_> = (rules.iter().enumerate())
            .filter(|&(number, rule)| {
                *first.entry((rule.list, rule.text.as_str())).or_insert(number) == number
            })
            .collect();
        let probes: Vec<_> = rules.iter().map(Probe::of).collect();
        let samples = rules.iter().zip(&probes).map(|(rule, probe)| {
            let counted = |call| (probe.matches(&call).len(), call);
            samples::candidates(rule)
                .into_iter()
                .map(counted)
                .filter(|(parts, _)| *parts > 0)
                .collect()
        });
        let commands = |list| {
            let own = distinct.iter().filter(|(number, rule)| {
                rule.list == list && is_plain_command(rule, &probes[*number])
            });
            Probe::new(list, own.map(|(_, rule)| *rule))
        };
        Self {
            samples: samples.collect(),
            commands: [Verdict::Deny, Verdict::Serious, Verdict::Ask].map(commands),
            texts: TextIndex::new(distinct.into_iter()),
            has_exceptions: rules.iter().any(|rule| is_path_rule(rule) && rule.text.contains("(!")),
            rules,
            probes,
            first,
        }
    }

    pub(super) fn repeat(&self, number: usize) -> Option<Finding> {
        let rule = self.judged(number)?;
        let first = self.first[&(rule.list, rule.text.as_str())];
        let fix =
            if self.rules[first].file == rule.file { Hint::RemoveRule } else { Hint::KeepOneRule };
        let cause = RuleFault::RepeatsRule { location: location(&self.rules[first], rule) };
        (first != number).then_some(Finding(LintKind::Repeated, cause, fix))
    }

    /// A stricter rule that wins on every call.
    pub(super) fn stricter(&self, number: usize) -> Option<Finding> {
        let rule = self.judged(number)?;
        let call = self.most_general(number)?;
        let spelt = self.texts.candidates(call);
        let mut lists = self.commands.iter().filter(|probe| probe.list > rule.list);
        let other = lists.find_map(|probe| {
            let matched = probe.matches(call);
            let respelt = matched.iter().filter_map(|text| self.first.get(&(probe.list, text)));
            let spelt = spelt.iter().filter(|other| self.rules[**other].list == probe.list);
            respelt.chain(spelt).copied().find(|other| self.covers(*other, number))
        })?;
        let other = &self.rules[other];
        let (list, location, other) = (other.list, location(other, rule), other.written.clone());
        let fix = Hint::RemoveOrNarrow { other: other.clone() };
        let cause = RuleFault::OverriddenByRule { list, other, location };
        Some(Finding(LintKind::Shadowed, cause, fix))
    }

    /// A broader rule in the same list of the same file. Of two that are equal, the first stays.
    pub(super) fn broader(&self, number: usize) -> Option<Finding> {
        let rule = self.judged(number)?;
        let place = |rule: &Rule<'a>| (rule.file, rule.list);
        let other = (self.texts.candidates(self.most_general(number)?).into_iter())
            .filter(|other| *other != number && place(&self.rules[*other]) == place(rule))
            .filter(|other| self.covers(*other, number))
            .find(|other| *other < number || !self.covers(number, *other))?;
        let other = &self.rules[other];
        let (location, other) = (location(other, rule), other.written.clone());
        let cause = RuleFault::CoveredByRule { other, location };
        Some(Finding(LintKind::Shadowed, cause, Hint::RemoveOrNarrowOther))
    }

    fn judged(&self, number: usize) -> Option<&Rule<'a>> {
        Some(&self.rules[number]).filter(|rule| !(self.has_exceptions && is_path_rule(rule)))
    }

    fn most_general(&self, number: usize) -> Option<&Call> {
        self.samples[number].last().map(|(_, call)| call)
    }

    fn covers(&self, broad: usize, narrow: usize) -> bool {
        let Some(rule) = self.judged(broad) else { return false };
        let (probe, samples) = (&self.probes[broad], &self.samples[narrow]);
        let matches = |(parts, call): &(usize, Call)| match rule.list {
            Verdict::Allow => probe.matches(call).len() >= *parts,
            _ => !probe.matches(call).is_empty(),
        };
        !samples.is_empty()
            && can_stand_in(rule, &self.rules[narrow])
            && samples.iter().rev().all(matches)
    }
}

/// Kedalio sees through spellings that Claude Code does not. So `rm -fr` beside `rm -rf` is not
/// pointless: removing it would change what Claude Code does.
fn can_stand_in(broad: &Rule<'_>, narrow: &Rule<'_>) -> bool {
    let ((tool, pattern), (narrow_tool, narrow_pattern)) = (broad.parts(), narrow.parts());
    if broad.list != Verdict::Allow && meaning::ignored_by_claude_code(broad).is_some() {
        return false;
    }
    match (tool, pattern, narrow_pattern) {
        _ if narrow.list == Verdict::Allow && broad.list != Verdict::Allow => true,
        ("Bash", Some(pattern), Some(narrow)) => {
            let (stem, mut rest) = (samples::stem(pattern).0, samples::stem(narrow).0);
            let is_word_end =
                |rest: &str| stem.ends_with('*') || rest.is_empty() || rest.starts_with(' ');
            let mut pieces = stem.split('*').enumerate();
            narrow_tool == tool
                && pieces.all(|(place, piece)| {
                    let found = rest.find(piece).filter(|at| place > 0 || *at == 0);
                    found.map(|at| rest.drain(..at + piece.len()).count()).is_some()
                })
                && is_word_end(&rest)
        }
        _ => tool == narrow_tool || pattern.is_none() && !is_path_rule(broad),
    }
}

/// Whether a restrictive rule is one command of whole words. The engine finds those by an index, and
/// may have to try each of the others on every call.
fn is_plain_command(rule: &Rule<'_>, probe: &Probe) -> bool {
    let ("Bash", Some(pattern)) = rule.parts() else { return false };
    let stem = samples::stem(pattern).0;
    !probe.chain.restricts_clauses
        && !stem.starts_with('*')
        && !stem.contains(['|', '&', ';', '<', '>'])
        && !stem.split(' ').take(1).any(|first| first.contains('='))
        && stem.split(' ').all(|word| word == "*" || !word.contains('*'))
}

fn is_path_rule(rule: &Rule<'_>) -> bool {
    matches!(rule.parts().0, "Read" | "Edit" | "Write" | "Glob" | "Grep")
}

fn location(other: &Rule<'_>, seen_from: &Rule<'_>) -> RuleLocation {
    if other.file == seen_from.file {
        RuleLocation::InSameFile { line: other.line }
    } else {
        RuleLocation::InOtherFile { line: other.line, file: other.file.to_owned() }
    }
}
