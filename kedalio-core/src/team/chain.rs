//! Builds a run's chain of rules from the project's, its ancestors' and the owner's.

use super::run::Run;
use super::{Governance, Team};
use crate::{Chain, Context, Delegation, HiddenPaths, Isolation, Restrictions, Result, RunId};

impl Team {
    /// What the run's rules, and the owner's, hide from its programs outside its worktree.
    pub fn hidden_paths(&self, run: &RunId) -> Result<HiddenPaths> {
        let run = self.tree.get(run)?;
        Ok(self.chain(run, &run.context).hidden_paths())
    }

    /// The chain of `run` for a call made in `context`, which may be another run's.
    pub(super) fn chain(&self, run: &Run, context: &Context) -> Chain {
        let mut levels: Vec<_> =
            self.tree.lineage(run).filter_map(|ancestor| ancestor.delegation.clone()).collect();
        // Without a level at the root, a child's own would be the whole chain, and widen it.
        if self.governance.delegation.is_none() && self.tree.lead().delegation.is_none() {
            levels.push(Delegation::default());
        }
        let rules = [&self.config.rules].into_iter().chain(&self.config.settings_rules);
        self.governance.chain(context.isolation, levels.into_iter().rev(), rules)
    }
}

impl Governance {
    /// The chain for a call in such a sandbox, with a team's own `levels`, lead first, and `rules`.
    pub fn chain<'a>(
        &'a self,
        isolation: Isolation,
        levels: impl IntoIterator<Item = Delegation>,
        rules: impl IntoIterator<Item = &'a Restrictions>,
    ) -> Chain {
        let closed = self.closed_sandbox_delegation.as_ref();
        let chain = match (&self.delegation, closed.filter(|_| isolation == Isolation::Closed)) {
            (Some(written), Some(closed)) => {
                Chain::new([closed.clone()].into_iter().chain(levels)).with_defaults_over(written)
            }
            (written, _) => Chain::new(written.iter().cloned().chain(levels)),
        };
        let rules = self.restrictions.iter().chain(rules).filter(|rules| !rules.is_empty());
        rules.cloned().fold(chain, Chain::restricted_by)
    }
}
