//! The command-line options that change a project's settings or the owner's rules.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use kedalio_api::{Project, ProjectChange, RuleEdit};
use kedalio_core::{DataClass, Delegation, DurationSpec, Engine, Verdict};

use super::sandbox::SandboxOptions;
use crate::arguments::{RestrictiveRules, data_class, engine_among};
use crate::settings::SettingsFile;

#[derive(Debug, clap::Args)]
pub(crate) struct Changes {
    /// The branch that a lead starts from, unless `kedalio run` starts it
    #[arg(long, value_name = "BRANCH")]
    base_branch: Option<String>,
    /// All the branches that it is serious to push to; `*` stands for any text
    #[arg(long, value_name = "BRANCH,…", value_delimiter = ',')]
    protected: Option<Vec<String>>,
    /// The forge whose token pushes there [default: the one whose address it is under]
    #[arg(long, value_name = "NAME")]
    forge: Option<String>,
    /// How sensitive its data is. No run starts on an account that is cleared for less
    #[arg(long, value_name = "CLASS", value_parser = data_class())]
    data_class: Option<DataClass>,
    /// All the engines that its runs may use, the lead's first
    #[arg(long, value_name = "ENGINE,…", value_delimiter = ',')]
    #[arg(value_parser = engine_among(Engine::ALL))]
    engine: Vec<Engine>,
    /// All the accounts that its runs may use, the lead's first
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    accounts: Option<Vec<String>>,
    /// All the models that its runs may use, the lead's first; another engine's as codex/NAME
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    models: Option<Vec<String>>,
    /// A command that prepares each working tree, such as 'pnpm install'. An empty one removes it
    #[arg(long, value_name = "COMMAND")]
    setup: Option<String>,
    /// How long that command may take [default: 15m]
    #[arg(long, value_name = "DURATION")]
    setup_timeout: Option<DurationSpec>,
    /// A command that must pass on a team's final work, such as 'cargo test'. An empty one removes it
    #[arg(long, value_name = "COMMAND")]
    check: Option<String>,
    /// How long a check may take [default: 30m]
    #[arg(long, value_name = "DURATION")]
    check_timeout: Option<DurationSpec>,
    /// The account that a run goes on with at a usage limit. An empty name removes it
    #[arg(long, value_name = "NAME")]
    fallback_account: Option<String>,
    /// Replace its whole delegation with the permissions of a settings file
    #[arg(long, value_name = "FILE")]
    delegation: Option<PathBuf>,
    /// Let agents make the calls that match, such as 'Bash(cargo test:*)'. Can be repeated
    #[arg(long, value_name = "RULE")]
    allow: Vec<String>,
    /// Add the rules of a new project that its delegation lacks
    #[arg(long)]
    default_rules: bool,
    #[command(flatten)]
    rules: RuleChanges,
    #[command(flatten)]
    sandbox: Box<SandboxOptions>,
}

#[derive(Debug, clap::Args)]
pub(crate) struct RuleChanges {
    #[command(flatten)]
    added: RestrictiveRules,
    /// Take this rule out of whichever list has it. Can be repeated
    #[arg(long, value_name = "RULE")]
    remove: Vec<String>,
}

impl Changes {
    /// The change to send. `project` is only checked against: the server edits its current rules.
    pub(super) fn for_project(&self, project: &Project) -> Result<ProjectChange> {
        let load = |file| SettingsFile::named(file)?.load_with_warnings();
        let change = ProjectChange {
            name: project.name.clone(),
            forge: self.forge.clone(),
            data_class: self.data_class,
            base_branch: self.base_branch.clone(),
            protected: self.protected.as_deref().map(names),
            engine: self.engine.first().copied(),
            other_engines: self.engine.get(1..).map(<[_]>::to_vec),
            accounts: self.accounts.as_deref().map(names),
            models: self.models.as_deref().map(names),
            delegation: self.delegation.as_deref().map(load).transpose()?,
            setup_command: self.setup.clone(),
            setup_timeout: self.setup_timeout,
            check_command: self.check.clone(),
            check_timeout: self.check_timeout,
            fallback_account: self.fallback_account.clone(),
            sandbox: self.sandbox.edit(&project.sandbox)?,
            ..ProjectChange::default()
        };
        let allowed = Delegation::default().with_rules(Verdict::Allow, self.allow.clone())?;
        if let Some(warning) = allowed.warnings().first() {
            bail!("{warning}. Nothing was changed");
        }
        let Project { delegation, rules, .. } = project.clone().changed(change.clone())?;
        let rules_edit =
            self.rules.edit(|list| [delegation.rules(list), rules.rules(list)].concat())?;
        let add = [(Verdict::Allow, self.allow.clone())].into();
        let delegation_edit = RuleEdit { add, ..rules_edit.clone() };
        let add_default_rules = self.default_rules;
        Ok(ProjectChange { delegation_edit, add_default_rules, rules_edit, ..change })
    }
}

impl RuleChanges {
    /// The edit of the owner's rules. Each rule to remove must be in a list that `current` gives.
    pub(super) fn edit(&self, current: impl Fn(Verdict) -> Vec<String>) -> Result<RuleEdit> {
        let current = Verdict::ALL.map(current).concat();
        for rule in &self.remove {
            ensure!(current.contains(rule), "there is no rule `{rule}`; write it as it is shown");
        }
        Ok(RuleEdit { add: self.added.edit().add, ..RuleEdit::removing(&self.remove) })
    }
}

/// A list as it is typed: `a, b` is two names, and an empty text is none.
fn names(typed: &[String]) -> Vec<String> {
    typed.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use clap::{Args, FromArgMatches};

    use super::*;

    #[test]
    fn two_changes_made_from_the_same_read_both_take_effect() {
        let (name, repository) = ("site".into(), Some("/srv/site".into()));
        let read = Project::new(ProjectChange { name, repository, ..Default::default() }).unwrap();
        let apply = |stored: Project, rule| {
            let parser = Changes::augment_args(clap::Command::new("set"));
            let typed = parser.get_matches_from(["set", "--allow", rule, "--deny", rule]);
            let change = Changes::from_arg_matches(&typed).unwrap().for_project(&read).unwrap();
            stored.changed(change).unwrap()
        };
        let rules = ["Bash(make)", "Bash(just)"];
        let stored = rules.into_iter().fold(read.clone(), apply);
        assert!(stored.delegation.rules(Verdict::Allow).ends_with(&rules.map(String::from)));
        assert_eq!(stored.rules.rules(Verdict::Deny), rules);
    }
}
