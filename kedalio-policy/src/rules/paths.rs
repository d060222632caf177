//! `Read(…)` and `Edit(…)` rules.

use std::cell::OnceCell;

use bumpalo::Bump;

use super::index::{Index, Key, REPEATS_MAX};
use super::path_pattern::{self, Anchor, Depths, PathPattern, keys_of};
use super::{Hit, RuleId, Strictest};
use crate::effects::{Access, Origin};
use crate::error::RuleError;
use crate::glob::Match;
use crate::path::Places;
use crate::programs::Kind;
use crate::{Hint, RuleFault};
use crate::{Verdict, Visibility};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    Read,
    Edit,
}

#[derive(Default)]
pub(crate) struct PathRules {
    allowed: Index<Entry>,
    restricted: Index<Entry>,
    /// The `!` patterns of every list.
    exceptions: Vec<Entry>,
}

struct Entry {
    id: RuleId,
    family: Family,
    pattern: PathPattern,
}

/// A file that is being matched.
pub(crate) struct Target<'a> {
    pub(super) arena: &'a Bump,
    pub(super) places: &'a Places<'a>,
    pub(super) access: &'a Access<'a>,
    folded: OnceCell<Folded<'a>>,
}

/// The same in lower case, since patterns ignore case.
struct Folded<'a> {
    path: &'a str,
    places: Places<'a>,
    keys: &'a [Key],
}

impl<'a> Target<'a> {
    pub(crate) fn new(arena: &'a Bump, places: &'a Places<'a>, access: &'a Access<'a>) -> Self {
        Self { arena, places, access, folded: OnceCell::new() }
    }

    fn folded(&self) -> &Folded<'a> {
        let fold = |text: &'a str| {
            // Looking at every byte, with no early way out, lets the compiler take many at once.
            let has_case = text
                .bytes()
                .fold(false, |it, byte| it | byte.is_ascii_uppercase() | !byte.is_ascii());
            if has_case { &*self.arena.alloc_str(&path_pattern::fold(text)) } else { text }
        };
        self.folded.get_or_init(|| {
            let (path, own) = (fold(self.access.path), *self.places);
            let mut keys = bumpalo::collections::Vec::with_capacity_in(24, self.arena);
            keys_of(path, |key| keys.push(key));
            // A pattern is matched once for each of its keys, which a long path may repeat.
            if keys.len() > REPEATS_MAX {
                keys.sort_unstable();
                keys.dedup();
            }
            let places = Places { worktree: fold(own.worktree), home: own.home.map(fold), ..own };
            Folded { path, places, keys: keys.into_bump_slice() }
        })
    }

    fn candidates<'r>(&self, index: &'r Index<Entry>) -> impl Iterator<Item = &'r Entry> {
        index.unkeyed().chain(self.folded().keys.iter().flat_map(|&key| index.get(key)))
    }

    /// Whether the path is under a pattern's anchor by its true spelling, and not only in lower case.
    fn is_truly_under(&self, anchor: Anchor) -> bool {
        let start = match anchor {
            Anchor::Worktree(_) => Some(self.places.worktree),
            Anchor::Home => self.places.home,
            Anchor::Root => Some("/"),
        };
        start.is_some_and(|start| crate::path::below(self.access.path, start).is_some())
    }
}

impl PathRules {
    pub(super) fn allow(
        &mut self,
        id: RuleId,
        family: Family,
        pattern: &str,
    ) -> Result<(), RuleError> {
        if !self.except(id, family, pattern)? {
            insert(
                &mut self.allowed,
                Entry { id, family, pattern: PathPattern::exactly(pattern)? },
            );
        }
        Ok(())
    }

    pub(super) fn restrict(
        &mut self,
        id: RuleId,
        family: Family,
        pattern: &str,
    ) -> Result<(), RuleError> {
        if !self.except(id, family, pattern)? {
            for pattern in PathPattern::broadly(pattern)? {
                insert(&mut self.restricted, Entry { id, family, pattern });
            }
        }
        Ok(())
    }

    pub(super) fn restrict_all(&mut self, id: RuleId, family: Family) {
        insert(&mut self.restricted, Entry { id, family, pattern: PathPattern::everything() });
    }

    /// Takes in a pattern if it starts with `!`. As in Claude Code, `!/p` and `!~/p` cancel nothing.
    fn except(&mut self, id: RuleId, family: Family, pattern: &str) -> Result<bool, RuleError> {
        let Some(pattern) = pattern.strip_prefix('!') else { return Ok(false) };
        if pattern.is_empty() {
            return Err(RuleError(RuleFault::EmptyPattern, Hint::NameExceptedPath));
        }
        if !pattern.starts_with(['/', '~']) {
            self.exceptions.push(Entry { id, family, pattern: PathPattern::exactly(pattern)? });
        }
        Ok(true)
    }

    pub(crate) fn has_restrictions(&self) -> bool {
        !self.restricted.all().is_empty()
    }

    pub(crate) fn denies_reading(&self) -> bool {
        self.read_denials().next().is_some()
    }

    fn read_denials(&self) -> impl Iterator<Item = &Entry> {
        let denies = |it: &&Entry| it.family == Family::Read && it.id.list == Verdict::Deny;
        self.restricted.all().iter().filter(denies)
    }

    /// What the `Read` denies hide of a target outside the worktree.
    pub(crate) fn visibility(&self, target: &Target<'_>) -> Visibility {
        let Folded { path, places, .. } = target.folded();
        let outside = self.read_denials().filter(|it| it.pattern.anchor != Anchor::Worktree(0));
        let visibility = |entry: &Entry| match depths(entry, target).sure {
            0 => entry.pattern.visibility_below(path, places),
            _ => Visibility::Hidden,
        };
        outside.map(visibility).max().unwrap_or(Visibility::Visible)
    }

    /// The rule that allows an access. `Edit` allows reading too.
    pub(crate) fn find_allowed(&self, target: &Target<'_>) -> Option<RuleId> {
        if self.allowed.all().is_empty() {
            return None;
        }
        let (access, exceptions) = (target.access, Exceptions::new(&self.exceptions));
        let covers = |entry: &&Entry| match access.kind {
            _ if access.how.writes && entry.family == Family::Read => false,
            Kind::Unknown => {
                entry.pattern.anchor == Anchor::Root && entry.pattern.is_whole_anchor()
            }
            _ => {
                let uncancelled = !exceptions.cancelled(entry, target).possible;
                depths(entry, target).sure & uncancelled != 0
                    && target.is_truly_under(entry.pattern.anchor)
            }
        };
        target.candidates(&self.allowed).find(covers).map(|entry| entry.id)
    }

    #[inline]
    pub(crate) fn strictest(&self, target: &Target<'_>) -> Option<Hit> {
        if self.has_restrictions() { self.search(target) } else { None }
    }

    #[inline(never)]
    fn search(&self, target: &Target<'_>) -> Option<Hit> {
        let Access { how, kind, .. } = *target.access;
        let (mut strictest, exceptions) = (Strictest::default(), Exceptions::new(&self.exceptions));
        let mut offer = |entry: &Entry| {
            let applies = match entry.family {
                Family::Read => how.reads || entry.id.list == Verdict::Deny,
                Family::Edit => how.writes,
            };
            if applies {
                strictest.offer(entry.id, Self::restriction(entry, &exceptions, target));
            }
            strictest.0.is_some()
        };
        let is_hit =
            target.candidates(&self.restricted).fold(false, |is_hit, entry| offer(entry) | is_hit);
        // Every sure match has been seen, so one possible match is as good as another.
        if !is_hit && (kind != Kind::Literal || (how.tree && how.writes)) {
            self.restricted.all().iter().any(offer);
        }
        strictest.0
    }

    fn restriction(entry: &Entry, exceptions: &Exceptions<'_>, target: &Target<'_>) -> Match {
        let Access { how, kind, written, .. } = *target.access;
        let Depths { sure, possible, whole, lies_below } = depths(entry, target);
        let kept = if possible == 0 { 0 } else { !exceptions.cancelled(entry, target).sure };
        if how.origin == Origin::Mention {
            // A word like `test` is taken for a path only when the rule names it in particular.
            let counts = match written.contains(['/', '.']) {
                true => u128::MAX,
                false if entry.pattern.ends_in_star() => 0,
                false => whole,
            };
            return Match::possibly(possible & kept & counts != 0);
        }
        let is_possible =
            possible & kept != 0 || kind == Kind::Unknown || (lies_below && how.tree && how.writes);
        Match::surely(sure & kept != 0).max(Match::possibly(is_possible))
    }
}

/// The `!` patterns that match one target, each matched once however many patterns it follows.
struct Exceptions<'a> {
    all: &'a [Entry],
    matching: OnceCell<Vec<(&'a Entry, Depths)>>,
}

impl<'a> Exceptions<'a> {
    fn new(all: &'a [Entry]) -> Self {
        Self { all, matching: OnceCell::new() }
    }

    /// The depths at which a later `!` pattern of the same list cancels a pattern.
    fn cancelled(&self, entry: &Entry, target: &Target<'_>) -> Depths {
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
        cancelled_by(matching, entry)
    }
}

fn cancelled_by(exceptions: &[(&Entry, Depths)], entry: &Entry) -> Depths {
    let follows = |(it, _): &&(&Entry, Depths)| {
        (it.id.list, it.family, it.pattern.anchor)
            == (entry.id.list, entry.family, entry.pattern.anchor)
            && it.id.position > entry.id.position
    };
    exceptions.iter().filter(follows).fold(Depths::default(), |all, (_, own)| Depths {
        sure: all.sure | own.sure,
        possible: all.possible | own.possible,
        ..all
    })
}

fn depths(entry: &Entry, target: &Target<'_>) -> Depths {
    let folded = target.folded();
    entry.pattern.depths(folded.path, target.access.kind, &folded.places)
}

fn insert(index: &mut Index<Entry>, entry: Entry) {
    let key = index.rarest(entry.pattern.keys(), |key| key);
    index.insert(entry, key);
}
