//! The chain of delegations from the root of a team down to one run.

use std::sync::Arc;

use crate::rules::KeyFilter;
use crate::{Delegation, Restrictions};

/// The delegations from the root of a team down to one run, and the owner's rules over them.
///
/// A call is allowed only when every level allows every part of it. Each delegation brings its own
/// index, so a chain costs next to nothing to build or to clone.
#[derive(Clone, Debug)]
pub struct Chain {
    /// The levels, and then the owner's rules.
    delegations: Arc<[Delegation]>,
    levels: usize,
    pub(crate) restricts_paths: bool,
    pub(crate) path_filter: crate::path_filter::PathFilter,
    /// The programs that a restrictive rule may be about.
    pub(crate) program_filter: KeyFilter,
    pub(crate) restricts_clauses: bool,
    /// The root allows every command only by default, which covers no push but a run's own.
    pub(crate) is_shell_default: bool,
}

impl Chain {
    /// A chain of delegations, root first. An empty one allows only the baseline.
    pub fn new(levels: impl IntoIterator<Item = Delegation>) -> Self {
        let mut levels: Vec<_> = levels.into_iter().collect();
        if levels.is_empty() {
            levels.push(Delegation::default());
        }
        Self::of(levels.len(), levels.into())
    }

    /// This chain under one more set of the owner's rules.
    #[must_use]
    pub fn restricted_by(self, restrictions: Restrictions) -> Self {
        let delegations = self.delegations.iter().cloned().chain([restrictions.0]).collect();
        Self { is_shell_default: self.is_shell_default, ..Self::of(self.levels, delegations) }
    }

    /// This chain, whose root is `written` with default rules added. If `Bash` is among those, it
    /// covers no push that does more than move the context's own branch.
    #[must_use]
    pub fn with_defaults_over(self, written: &Delegation) -> Self {
        let allows_all = |level: &Delegation| level.rule_set().any_command.is_some();
        Self { is_shell_default: allows_all(&self.delegations[0]) && !allows_all(written), ..self }
    }

    fn of(levels: usize, delegations: Arc<[Delegation]>) -> Self {
        let rules = || delegations.iter().map(Delegation::rule_set);
        let restricts_paths = rules().any(|rules| rules.paths.has_restrictions());
        let path_filter =
            rules().fold(Default::default(), |all, rules| rules.paths.filter.union(&all));
        let program_filter =
            rules().fold(Default::default(), |all, rules| rules.restricted.filter.union(&all));
        let restricts_clauses = rules().any(|rules| rules.clauses.has_texts());
        Self {
            delegations,
            levels,
            restricts_paths,
            path_filter,
            program_filter,
            restricts_clauses,
            is_shell_default: false,
        }
    }

    /// The delegations, root first, without the owner's rules.
    pub fn levels(&self) -> &[Delegation] {
        &self.delegations[..self.levels]
    }

    pub(crate) fn delegations(&self) -> &[Delegation] {
        &self.delegations
    }

    /// This chain with other levels, under the same rules of the owner.
    pub(crate) fn with_levels(&self, levels: Vec<Delegation>) -> Self {
        let owners = self.delegations[self.levels..].iter().cloned();
        let chain = Self::of(levels.len(), levels.into_iter().chain(owners).collect());
        Self { is_shell_default: self.is_shell_default, ..chain }
    }
}
