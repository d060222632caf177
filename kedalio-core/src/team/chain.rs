//! Builds a run's chain of rules from the project's, its ancestors' and the owner's.

use super::Team;
use super::run::Run;
use crate::{Chain, Delegation, HiddenPaths, Result, RunId};

impl Team {
    /// What the run's rules, and the owner's, hide from its programs outside its worktree.
    pub fn hidden_paths(&self, run: &RunId) -> Result<HiddenPaths> {
        Ok(self.chain(self.tree.get(run)?).hidden_paths())
    }

    pub(super) fn chain(&self, run: &Run) -> Chain {
        let mut levels: Vec<_> =
            self.tree.lineage(run).filter_map(|ancestor| ancestor.delegation.clone()).collect();
        let has_shell = |run: &Run| run.engine_config.engine.info().has_default_shell;
        let with_shell = self.governance.default_shell_delegation.as_ref();
        let with_shell = with_shell.filter(|_| self.tree.lineage(run).all(has_shell));
        match with_shell.or(self.governance.delegation.as_ref()) {
            Some(project) => levels.push(project.clone()),
            // Without a level at the root, a child's own would be the whole chain, and widen it.
            None if self.tree.lead().delegation.is_none() => levels.push(Delegation::default()),
            None => {}
        }
        let owner = self.governance.restrictions.iter().chain([&self.config.rules]);
        let owner = owner.filter(|rules| !rules.is_empty()).cloned();
        owner.fold(Chain::new(levels.into_iter().rev()), Chain::restricted_by)
    }
}
