//! Finds what a delegation allows past a closed sandbox: any host, or files outside the worktree.

use crate::{Delegation, Verdict};

impl Delegation {
    /// The `allow` rules and `additionalDirectories` that widen a sandbox. A rule for one domain
    /// and its subdomains does not, nor one for `/tmp` as a whole, which is a run's own there.
    pub fn past_sandbox(&self) -> impl Iterator<Item = &String> {
        let rules = self.rule_set();
        let ids = rules.tools.allowing_any_host().iter().copied();
        let ids = ids.chain(rules.paths.allowing_outside());
        let allowed = ids.map(|id| &self.rules(Verdict::Allow)[id.position]);
        let is_outside = |directory: &&String| {
            directory.starts_with(['/', '~']) || directory.split('/').any(|name| name == "..")
        };
        allowed.chain(self.permissions().additional_directories.iter().filter(is_outside))
    }

    /// Whether it allows connections to any host, as bare `WebFetch` and `domain:*` do.
    pub fn opens_network(&self) -> bool {
        !self.rule_set().tools.allowing_any_host().is_empty()
    }
}
