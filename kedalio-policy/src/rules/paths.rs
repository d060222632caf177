//! Matches file accesses against `Read(…)` and `Edit(…)` rules.

use std::cell::OnceCell;

use bumpalo::Bump;

use super::index::{Index, Key, drop_repeats};
use super::path_pattern::{self, Anchor, Depths, PathPattern, Reach, keys_of};
use super::{Hit, RuleId, Strictest};
use crate::analysis::{Access, Origin};
use crate::error::RuleError;
use crate::glob::Match;
use crate::path::{Places, below};
use crate::path_filter::PathFilter;
use crate::programs::Kind;
use crate::{Hint, Isolation, RuleFault, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    Read,
    Edit,
}

#[derive(Default)]
pub(crate) struct PathRules {
    allowed: Index<PathRule>,
    restricted: Index<PathRule>,
    pub(crate) filter: PathFilter,
    /// The `!` patterns of every list.
    exceptions: Vec<PathRule>,
}

struct PathRule {
    id: RuleId,
    family: Family,
    pattern: PathPattern,
}

/// A file that is being matched.
pub(crate) struct PathTarget<'a> {
    pub(crate) arena: &'a Bump,
    pub(crate) places: &'a Places<'a>,
    pub(crate) access: &'a Access<'a>,
    folded: OnceCell<Folded<'a>>,
}

/// The same in lower case, since patterns ignore case.
struct Folded<'a> {
    path: &'a str,
    places: Places<'a>,
    keys: &'a [Key],
}

impl<'a> PathTarget<'a> {
    pub(crate) fn new(arena: &'a Bump, places: &'a Places<'a>, access: &'a Access<'a>) -> Self {
        Self { arena, places, access, folded: OnceCell::new() }
    }

    fn folded(&self) -> &Folded<'a> {
        let fold = |text: &'a str| {
            // Looking at every byte, with no early way out, lets the compiler take many at once.
            let has_case = text
                .bytes()
                .fold(false, |found, byte| found | byte.is_ascii_uppercase() | !byte.is_ascii());
            if !has_case {
                text
            } else if text.is_ascii() {
                let copy = self.arena.alloc_str(text);
                copy.make_ascii_lowercase();
                copy
            } else {
                self.arena.alloc_str(&path_pattern::fold(text))
            }
        };
        self.folded.get_or_init(|| {
            let (path, own) = (fold(self.access.path), *self.places);
            let mut keys = bumpalo::collections::Vec::with_capacity_in(24, self.arena);
            keys_of(path, |key| keys.push(key));
            drop_repeats(&mut keys);
            let places = Places { worktree: fold(own.worktree), home: own.home.map(fold), ..own };
            Folded { path, places, keys: keys.into_bump_slice() }
        })
    }

    fn candidates<'r>(&self, index: &'r Index<PathRule>) -> impl Iterator<Item = &'r PathRule> {
        index.unkeyed().chain(self.folded().keys.iter().flat_map(|&key| index.get(key)))
    }

    /// Whether the path is under a pattern's anchor by its true spelling, and not only in lower case.
    fn is_truly_under(&self, anchor: Anchor) -> bool {
        anchor.start(self.places).is_some_and(|start| below(self.access.path, start).is_some())
    }
}

impl PathRules {
    pub(super) fn add(&mut self, id: RuleId, family: Family, text: &str) -> Result<(), RuleError> {
        let rule = |pattern| PathRule { id, family, pattern };
        match text.strip_prefix('!') {
            Some("") => return Err(RuleError(RuleFault::EmptyPattern, Hint::NameExceptedPath)),
            // As in Claude Code, `!/p` and `!~/p` cancel nothing.
            Some(excepted) if excepted.starts_with(['/', '~']) => {}
            Some(excepted) => self.exceptions.push(rule(PathPattern::exactly(excepted)?)),
            None if id.list == Verdict::Allow => {
                insert(&mut self.allowed, rule(PathPattern::exactly(text)?))
            }
            None => {
                for pattern in PathPattern::broadly(text)? {
                    self.restrict(rule(pattern));
                }
            }
        }
        Ok(())
    }

    pub(super) fn restrict_all(&mut self, id: RuleId, family: Family) {
        self.restrict(PathRule { id, family, pattern: PathPattern::everything() });
    }

    fn restrict(&mut self, rule: PathRule) {
        self.filter.add(&rule.pattern.needed_text());
        insert(&mut self.restricted, rule);
    }

    pub(crate) fn has_restrictions(&self) -> bool {
        !self.restricted.all().is_empty()
    }

    /// How each `Read` rule of a list reaches a target outside the worktree, by the rule's position.
    pub(crate) fn reach(
        &self,
        list: Verdict,
        target: &PathTarget<'_>,
    ) -> impl Iterator<Item = (usize, Reach)> {
        let rules = if list == Verdict::Allow { &self.allowed } else { &self.restricted };
        let counts = move |rule: &&PathRule| {
            (rule.family, rule.id.list) == (Family::Read, list)
                && rule.pattern.anchor != Anchor::Worktree(0)
        };
        rules.all().iter().filter(counts).map(move |rule| {
            let Folded { path, places, .. } = target.folded();
            let is_match = depths(rule, target).sure != 0
                && (list != Verdict::Allow || target.is_truly_under(rule.pattern.anchor));
            let reach =
                if is_match { Reach::Whole } else { rule.pattern.reach_below(path, places) };
            (rule.id.position, reach)
        })
    }

    /// The rule that allows an access. `Edit` allows reading too.
    pub(crate) fn find_allowed(&self, target: &PathTarget<'_>) -> Option<RuleId> {
        if self.allowed.all().is_empty() {
            return None;
        }
        let (access, exceptions) = (target.access, Exceptions::new(&self.exceptions));
        let covers = |rule: &&PathRule| match access.kind {
            _ if access.mode.writes && rule.family == Family::Read => false,
            Kind::Unknown => rule.pattern.anchor == Anchor::Root && rule.pattern.is_whole_anchor(),
            _ => {
                let uncancelled = !exceptions.cancelled(rule, target).possible;
                depths(rule, target).sure & uncancelled != 0
                    && target.is_truly_under(rule.pattern.anchor)
            }
        };
        target.candidates(&self.allowed).find(covers).map(|rule| rule.id)
    }

    /// The `allow` rules for paths outside the worktree, other than `/tmp` as a whole.
    pub(crate) fn allowing_outside(&self) -> impl Iterator<Item = RuleId> {
        let is_outside = |rule: &&PathRule| {
            rule.pattern.anchor != Anchor::Worktree(0) && !rule.pattern.is_temporary_folder()
        };
        self.allowed.all().iter().filter(is_outside).map(|rule| rule.id)
    }

    #[inline]
    pub(crate) fn strictest(&self, target: &PathTarget<'_>) -> Option<Hit> {
        if self.has_restrictions() { self.search(target) } else { None }
    }

    #[inline(never)]
    fn search(&self, target: &PathTarget<'_>) -> Option<Hit> {
        let Access { mode, kind, .. } = *target.access;
        let (mut strictest, exceptions) = (Strictest::default(), Exceptions::new(&self.exceptions));
        let mut offer = |rule: &PathRule| {
            let applies = match rule.family {
                Family::Read => mode.reads || rule.id.list == Verdict::Deny,
                Family::Edit => mode.writes,
            };
            if applies {
                let certainty = Self::restriction(rule, &exceptions, target);
                if certainty != Match::Maybe || !is_left_to_sandbox(rule, target) {
                    strictest.offer(rule.id, certainty);
                }
            }
            strictest.0.is_some()
        };
        let is_hit =
            target.candidates(&self.restricted).fold(false, |is_hit, rule| offer(rule) | is_hit);
        // Every sure match has been seen, so one possible match is as good as another.
        if !is_hit && (kind != Kind::Literal || (mode.tree && mode.writes)) {
            self.restricted.all().iter().any(offer);
        }
        strictest.0
    }

    fn restriction(rule: &PathRule, exceptions: &Exceptions<'_>, target: &PathTarget<'_>) -> Match {
        let Access { mode, kind, written, .. } = *target.access;
        let Depths { sure, possible, whole, lies_below } = depths(rule, target);
        let kept = match possible {
            0 => 0,
            _ => !exceptions.cancelled(rule, target).sure & !depths_around_runs(rule, target),
        };
        if mode.origin == Origin::Mention {
            // A word like `test` is taken for a path only when the rule names it in particular.
            let counts = match written {
                _ if written.contains(['/', '.']) => u128::MAX,
                _ if rule.pattern.ends_in_star() => 0,
                _ => whole,
            };
            return Match::possibly(possible & kept & counts != 0);
        }
        let is_possible = possible & kept != 0
            || kind == Kind::Unknown
            || (lies_below && mode.tree && mode.writes);
        Match::surely(sure & kept != 0).max(Match::possibly(is_possible))
    }
}

/// The `!` patterns that match one target, each matched once however many patterns it follows.
struct Exceptions<'a> {
    all: &'a [PathRule],
    matching: OnceCell<Vec<(&'a PathRule, Depths)>>,
}

impl<'a> Exceptions<'a> {
    fn new(all: &'a [PathRule]) -> Self {
        Self { all, matching: OnceCell::new() }
    }

    /// The depths at which a later `!` pattern of the same list cancels a pattern.
    fn cancelled(&self, rule: &PathRule, target: &PathTarget<'_>) -> Depths {
        let matching = self.matching.get_or_init(|| {
            // A pattern adds nothing to later ones that cancel all that it does.
            self.all.iter().rev().fold(Vec::new(), |mut later, exception| {
                let (own, old) = (depths(exception, target), cancelled_by(&later, exception));
                if own.sure & !old.sure != 0 || own.possible & !old.possible != 0 {
                    later.push((exception, own));
                }
                later
            })
        });
        cancelled_by(matching, rule)
    }
}

fn cancelled_by(exceptions: &[(&PathRule, Depths)], rule: &PathRule) -> Depths {
    let follows = |(exception, _): &&(&PathRule, Depths)| {
        (exception.id.list, exception.family, exception.pattern.anchor)
            == (rule.id.list, rule.family, rule.pattern.anchor)
            && exception.id.position > rule.id.position
    };
    exceptions.iter().filter(follows).fold(Depths::default(), |all, (_, own)| Depths {
        sure: all.sure | own.sure,
        possible: all.possible | own.possible,
        ..all
    })
}

fn depths(rule: &PathRule, target: &PathTarget<'_>) -> Depths {
    let folded = target.folded();
    rule.pattern.depths(folded.path, target.access.kind, &folded.places)
}

/// The depths at which a rule matches a file of a hosted run's tree only because the host keeps its
/// runs there, as `Read(~/**)` does. Whoever wrote it meant their own files.
fn depths_around_runs(rule: &PathRule, target: &PathTarget<'_>) -> u128 {
    let (pattern, places) = (&rule.pattern, target.places);
    let is_everything = pattern.anchor == Anchor::Root && pattern.is_whole_anchor();
    let Some(root) = places.runs_root.filter(|root| below(places.worktree, root).is_some()) else {
        return 0;
    };
    if is_everything
        || pattern.anchor == Anchor::Worktree(0)
        || !places.in_worktree(target.access.path)
    {
        return 0;
    }
    match pattern.depths(&path_pattern::fold(root), Kind::Literal, &target.folded().places).sure {
        0 => 0,
        _ if pattern.ends_in_everything() => u128::MAX,
        around => around,
    }
}

/// Whether a closed sandbox enforces a rule that an access only could match. It hides what a deny
/// names outside the worktree, keeps no write there, and asks about edits before they are pushed.
#[cold]
fn is_left_to_sandbox(rule: &PathRule, target: &PathTarget<'_>) -> bool {
    let Access { kind, mode, .. } = *target.access;
    let is_guess = kind != Kind::Literal || mode.origin == Origin::Mention;
    if target.places.isolation != Isolation::Closed || mode.origin == Origin::Push || !is_guess {
        return false;
    }
    match (rule.family, rule.id.list) {
        (Family::Edit, Verdict::Ask) => true,
        (Family::Edit, _) | (Family::Read, Verdict::Deny) => !reaches_worktree(rule, target),
        (Family::Read, _) => false,
    }
}

fn reaches_worktree(rule: &PathRule, target: &PathTarget<'_>) -> bool {
    let worktree = Access::reading(target.places.worktree);
    let worktree = PathTarget::new(target.arena, target.places, &worktree);
    let Folded { path, places, .. } = worktree.folded();
    let counted = !depths_around_runs(rule, &worktree);
    depths(rule, &worktree).possible & counted != 0
        || (counted != 0 && rule.pattern.reach_below(path, places) != Reach::Nothing)
}

fn insert(index: &mut Index<PathRule>, rule: PathRule) {
    let key = index.rarest(rule.pattern.keys(), |key| key);
    index.insert(rule, key);
}
