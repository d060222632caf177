//! The shell's possible directories, variables and git branches at one point of a command line.
//!
//! A state contains every possibility: after `cd a; …` the directory is `a`, or the old one if `cd`
//! failed. Where two ways through the line meet, their states are merged.

use bumpalo::Bump;

use super::{UNKNOWN, Variables, Walker};
use crate::path::join;
use crate::programs::Arg;

/// The most directories or branches that are told apart.
const POSSIBILITIES_MAX: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct State<'a> {
    pub(super) directories: &'a [Arg<'a>],
    pub(super) variables: Variables<'a>,
    pub(super) branches: &'a [Arg<'a>],
    pub(super) git: GitChanges,
    /// The shell has exited, so this state joins no other.
    pub(super) ended: bool,
}

/// What the line has done to git so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct GitChanges {
    pub(super) redirects_pushes: bool,
    pub(super) widens_pushes: bool,
    pub(super) defines_alias: bool,
    pub(super) makes_repository: bool,
}

impl GitChanges {
    fn or(self, other: Self) -> Self {
        Self {
            redirects_pushes: self.redirects_pushes | other.redirects_pushes,
            widens_pushes: self.widens_pushes | other.widens_pushes,
            defines_alias: self.defines_alias | other.defines_alias,
            makes_repository: self.makes_repository | other.makes_repository,
        }
    }
}

impl<'a> State<'a> {
    pub(super) fn new(arena: &'a Bump, cwd: &'a str, branch: Option<&'a str>) -> Self {
        Self {
            directories: arena.alloc([Arg::literal(cwd)]),
            variables: Variables::default(),
            branches: arena.alloc([branch.map_or(UNKNOWN, Arg::literal)]),
            git: GitChanges::default(),
            ended: false,
        }
    }

    pub(super) fn ended(self) -> Self {
        Self { ended: true, ..self }
    }

    #[inline]
    pub(super) fn is_identical(&self, other: &Self) -> bool {
        std::ptr::eq(self.directories, other.directories)
            && std::ptr::eq(self.branches, other.branches)
            && self.variables.is_identical(other.variables)
            && self.git == other.git
    }
}

impl<'a> Walker<'a, '_> {
    #[inline]
    pub(super) fn merge(&mut self, one: State<'a>, other: State<'a>) -> State<'a> {
        match (one.ended, other.ended) {
            (true, false) => other,
            (false, false) if !one.is_identical(&other) => self.merge_different(one, other),
            _ => one,
        }
    }

    #[inline(never)]
    fn merge_different(&mut self, one: State<'a>, other: State<'a>) -> State<'a> {
        let directories = self.union(one.directories, other.directories);
        State {
            directories: directories.unwrap_or_else(|| self.unknown_directory()),
            variables: self.merge_variables(one.variables, other.variables),
            branches: self.union(one.branches, other.branches).unwrap_or(&[UNKNOWN]),
            git: one.git.or(other.git),
            ended: false,
        }
    }

    /// Makes the current state contain another's possibilities too.
    #[inline]
    pub(super) fn merge_in(&mut self, other: State<'a>) {
        self.state = self.merge(self.state, other);
    }

    /// Both sets as one, unless that is too many. A set that contains an unknown is kept as it is
    /// once it is full, so that merging again and again reaches a fixed point.
    pub(super) fn union(&self, one: &'a [Arg<'a>], other: &[Arg<'a>]) -> Option<&'a [Arg<'a>]> {
        let is_new =
            |arg: &&Arg<'a>| !one.iter().any(|own| (own.text, own.kind) == (arg.text, arg.kind));
        let added = other.iter().filter(is_new).count();
        if added == 0 || (one.len() + added > POSSIBILITIES_MAX && one.iter().any(Arg::has_holes)) {
            return Some(one);
        }
        let mut all = self.list(one.len() + added);
        all.extend(one.iter().chain(other.iter().filter(is_new)));
        (all.len() <= POSSIBILITIES_MAX).then(|| all.into_bump_slice())
    }

    pub(super) fn unknown_directory(&self) -> &'a [Arg<'a>] {
        self.arena
            .alloc([Arg { text: join(self.arena, self.places.worktree, UNKNOWN.text), ..UNKNOWN }])
    }

    /// Walks something in a shell of its own. Only what it does to the repository outlasts it.
    pub(super) fn subshell(&mut self, walk: impl FnOnce(&mut Self) -> State<'a>) -> State<'a> {
        let (before, jumped) = (self.state, self.jumped.take());
        let failed = walk(self);
        let outlasting =
            |inner: State<'a>| State { branches: inner.branches, git: inner.git, ..before };
        let (mut succeeded, mut failed) = (outlasting(self.state), outlasting(failed));
        if let Some(left) = std::mem::replace(&mut self.jumped, jumped) {
            succeeded = self.merge(succeeded, outlasting(left));
            failed = self.merge(failed, outlasting(left));
        }
        self.state = succeeded;
        failed
    }
}
