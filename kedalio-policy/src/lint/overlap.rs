//! Lint checks for rules that are repeated, or shadowed by other rules.

use std::collections::HashMap;

use super::samples::{self, Probe};
use super::{Finding, LintKind, Rule, meaning};
use crate::{Call, Hint, RuleFault, RuleLocation, Verdict};

pub(super) struct Overlaps<'a> {
    rules: &'a [Rule<'a>],
    /// For each rule, the sample calls that it matches, each with the number of its parts that do.
    samples: Vec<Vec<(usize, Call)>>,
    first: HashMap<(Verdict, &'a str), usize>,
    /// Each restrictive list, across the files.
    lists: [Probe; 3],
    /// Each file's lists, halved by each bit of a rule's number. Any two rules are apart in some
    /// halving, so a rule meets all the others in a few probes.
    halves: HashMap<Half<'a>, Probe>,
    /// If any rule is a `!` pattern, order matters, and a path rule cannot be judged alone.
    has_exceptions: bool,
}

/// A file, a list, a bit, and its value.
type Half<'a> = (&'a str, Verdict, u32, bool);

impl<'a> Overlaps<'a> {
    pub(super) fn new(rules: &'a [Rule<'a>]) -> Self {
        let (mut first, mut members) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (number, rule) in rules.iter().enumerate() {
            if *first.entry((rule.list, rule.text.as_str())).or_insert(number) == number {
                halves_of(rules, number)
                    .for_each(|half| members.entry(half).or_default().push(rule));
            }
        }
        let samples = rules.iter().map(|rule| {
            let probe = Probe::of(rule);
            let counted = |call| (probe.matches(&call).len(), call);
            samples::candidates(rule)
                .into_iter()
                .map(counted)
                .filter(|(parts, _)| *parts > 0)
                .collect()
        });
        let whole = |list| Probe::new(list, rules.iter().filter(|rule| rule.list == list));
        let halves = members.into_iter().map(|(half, rules)| (half, Probe::new(half.1, rules)));
        Self {
            samples: samples.collect(),
            lists: [Verdict::Deny, Verdict::Serious, Verdict::Ask].map(whole),
            halves: halves.collect(),
            has_exceptions: rules.iter().any(|rule| is_path_rule(rule) && rule.text.contains("(!")),
            rules,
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
        let mut probes = self.lists.iter().filter(|probe| probe.list > rule.list);
        let other = probes.find_map(|probe| self.covering(probe, number))?;
        let other = &self.rules[other];
        let (list, location, other) = (other.list, location(other, rule), other.written.clone());
        let fix = Hint::RemoveOrNarrow { other: other.clone() };
        let cause = RuleFault::OverriddenByRule { list, other, location };
        Some(Finding(LintKind::Shadowed, cause, fix))
    }

    /// A broader rule in the same list of the same file. Of two that are equal, the first stays.
    pub(super) fn broader(&self, number: usize) -> Option<Finding> {
        let rule = self.judged(number)?;
        let others = halves_of(self.rules, number)
            .filter_map(|(file, list, bit, value)| self.halves.get(&(file, list, bit, !value)));
        let other = others
            .filter_map(|probe| self.covering(probe, number))
            .find(|other| *other < number || !self.covers(number, *other))?;
        let other = &self.rules[other];
        let (location, other) = (location(other, rule), other.written.clone());
        let cause = RuleFault::CoveredByRule { other, location };
        Some(Finding(LintKind::Shadowed, cause, Hint::RemoveOrNarrowOther))
    }

    fn judged(&self, number: usize) -> Option<&Rule<'a>> {
        Some(&self.rules[number]).filter(|rule| !(self.has_exceptions && is_path_rule(rule)))
    }

    /// A rule of the probe that matches all that rule `number` does.
    fn covering(&self, probe: &Probe, number: usize) -> Option<usize> {
        let (_, most_general) = self.samples[number].last()?;
        let matched = probe.matches(most_general);
        let mut others = matched.iter().filter_map(|text| self.first.get(&(probe.list, text)));
        others.find(|other| self.covers(**other, number)).copied()
    }

    fn covers(&self, broad: usize, narrow: usize) -> bool {
        let Some(rule) = self.judged(broad) else { return false };
        let (probe, samples) = (Probe::of(rule), &self.samples[narrow]);
        let matches = |(parts, call): &(usize, Call)| match rule.list {
            Verdict::Allow => probe.matches(call).len() >= *parts,
            _ => !probe.matches(call).is_empty(),
        };
        !samples.is_empty()
            && samples.iter().all(matches)
            && can_stand_in(rule, &self.rules[narrow])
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

fn halves_of<'a>(rules: &[Rule<'a>], number: usize) -> impl Iterator<Item = Half<'a>> + use<'a> {
    let Rule { file, list, .. } = rules[number];
    (0..=rules.len().ilog2()).map(move |bit| (file, list, bit, number >> bit & 1 == 1))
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
