//! A new project's delegation, and the rules in it that count only in a closed sandbox.
//!
//! Those are marked as defaults for as long as the owner has not written them too.

use kedalio_core::{Delegation, Isolation, Verdict};

use crate::{Offer, Project, Result};

pub(crate) const SHELL: &str = "Bash";
/// In a sandbox, `/tmp` is the run's own.
const TEMPORARY_FILES: &str = "Edit(//tmp/**)";

/// Agents edit their worktree, commit, merge their children's branches and read the repository's
/// skills, in any sandbox or none.
const ALLOW: [&str; 6] = [
    "Edit(/**)",
    "Bash(mkdir:*)",
    "Bash(git add:*)",
    "Bash(git commit:*)",
    "Bash(git merge:*)",
    "Skill",
];

/// A push would run these with the secrets of the forge, or of a CI service.
const ASK: [&str; 12] = [
    "Edit(/.github/workflows/**)",
    "Edit(/.gitea/workflows/**)",
    "Edit(/.forgejo/workflows/**)",
    "Edit(/.gitlab-ci.yml)",
    "Edit(/.{github,gitea,forgejo}/actions/**)",
    "Edit(action.{yml,yaml})",
    "Edit(/.gitlab/ci/**)",
    "Edit(Jenkinsfile)",
    "Edit(/.{azure-pipelines,buildkite,circleci,semaphore,teamcity,tekton,woodpecker}/**)",
    "Edit(/.{appveyor,cirrus,drone,travis,woodpecker}.{yml,yaml})",
    "Edit(/{azure,bitbucket}-pipelines.{yml,yaml})",
    "Edit(/{appveyor,buildspec,cloudbuild}.{yml,yaml})",
];

/// Raised when the defaults change, so that stored projects are offered the new ones.
pub(crate) const VERSION: u32 = 1;

impl Project {
    /// The `allow` rules of its delegation that count only in a closed sandbox.
    pub fn closed_sandbox_rules(&self) -> impl Iterator<Item = &'static str> + use<> {
        let marks = [(SHELL, self.is_shell_default), (TEMPORARY_FILES, self.is_tmp_default)];
        marks.into_iter().filter_map(|(rule, is_default)| is_default.then_some(rule))
    }

    /// Its delegation without those rules.
    pub fn delegation_in_any_sandbox(&self) -> Delegation {
        self.closed_sandbox_rules().fold(self.delegation.clone(), |delegation, rule| {
            // Fewer rules always load, and the empty delegation would allow nothing.
            delegation.without_rule(Verdict::Allow, rule).unwrap_or_default()
        })
    }

    /// Whether its settings and its rules leave its sandboxes closed.
    pub fn is_sandbox_closed(&self) -> bool {
        self.sandbox.isolation() == Isolation::Closed && !self.delegation.opens_network()
    }

    /// The offer of a new project's rules, if it was stored before those and lacks some of them.
    pub fn offer_of_defaults(&self) -> Option<Offer> {
        let would_change = || {
            let taken = self.clone().with_default_rules();
            taken.is_ok_and(|taken| taken.delegation != self.delegation)
        };
        (self.defaults_version < VERSION && self.engine.is_hosted() && would_change())
            .then(|| Offer { project: self.name.clone(), rule: SHELL.into(), is_default: true })
    }

    /// The project with the rules of a new one that it lacks.
    pub(crate) fn with_default_rules(mut self) -> Result<Self> {
        let allowed = self.delegation.rules(Verdict::Allow).to_vec();
        for (rule, is_default) in self.marks() {
            *is_default |= !has(&allowed, rule);
        }
        let allow = ALLOW.into_iter().chain([SHELL, TEMPORARY_FILES]).map(str::to_owned);
        let delegation = self.delegation.with_rules(Verdict::Allow, allow)?;
        let delegation = delegation.with_rules(Verdict::Ask, ASK.map(str::to_owned))?;
        Ok(Self { delegation, defaults_version: VERSION, ..self })
    }

    /// The project with a delegation of the owner's. One that keeps every default rule was made from
    /// the present one, so those stay defaults.
    pub(crate) fn with_delegation(mut self, delegation: Delegation) -> Self {
        let allowed = delegation.rules(Verdict::Allow);
        let keeps_defaults = self.closed_sandbox_rules().all(|rule| has(allowed, rule));
        self.marks().into_iter().for_each(|(_, is_default)| *is_default &= keeps_defaults);
        Self { delegation, ..self }
    }

    /// Unmarks the default rules that are gone, and those that the owner has now `written`.
    pub(crate) fn unmark_defaults(&mut self, written: &[String]) {
        let allowed = self.delegation.rules(Verdict::Allow).to_vec();
        for (rule, is_default) in self.marks() {
            *is_default &= has(&allowed, rule) && !has(written, rule);
        }
    }

    fn marks(&mut self) -> [(&'static str, &mut bool); 2] {
        [(SHELL, &mut self.is_shell_default), (TEMPORARY_FILES, &mut self.is_tmp_default)]
    }
}

fn has(rules: &[String], rule: &str) -> bool {
    rules.iter().any(|own| own == rule)
}
