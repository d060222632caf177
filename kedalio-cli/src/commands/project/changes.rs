//! The command-line options that change a project's settings or the owner's rules.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use kedalio_api::{Project, ProjectChange};
use kedalio_core::{DataClass, Delegation, DurationSpec, Engine, Restrictions, Verdict};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::arguments::{RestrictiveRules, data_class, one_of};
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
    #[arg(value_parser = one_of::<Engine>(&["claude-code", "codex", "external"]))]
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
    /// Replace its whole delegation with the permissions of a settings file
    #[arg(long, value_name = "FILE")]
    delegation: Option<PathBuf>,
    /// Let agents make the calls that match, such as 'Bash(cargo test:*)'. Can be repeated
    #[arg(long, value_name = "RULE")]
    allow: Vec<String>,
    #[command(flatten)]
    rules: RuleChanges,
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
    pub(super) fn for_project(&self, project: &Project) -> Result<ProjectChange> {
        let engines = ProjectChange {
            engine: self.engine.first().copied(),
            other_engines: self.engine.get(1..).map(<[_]>::to_vec),
            ..ProjectChange::default()
        };
        // The default delegation depends on the engines.
        let project = &project.clone().changed(engines.clone())?;
        let Project { name, rules, .. } = project;
        let replacement = self.delegation.as_deref().map(load).transpose()?;
        let delegation = replacement.as_ref().unwrap_or(&project.delegation);
        let allowed = Delegation::default().with_rules(Verdict::Allow, self.allow.clone())?;
        if let Some(warning) = allowed.warnings().first() {
            bail!("{warning}. Nothing was changed");
        }
        self.rules.check_removable(|list| [delegation.rules(list), rules.rules(list)].concat())?;
        let new_delegation = self.rules.removed_from(delegation)?;
        let new_delegation = new_delegation.with_rules(Verdict::Allow, self.allow.clone())?;
        let new_rules = self.rules.added.added_to(&self.rules.removed_from(rules)?)?;
        Ok(ProjectChange {
            name: name.clone(),
            repository: None,
            forge: self.forge.clone(),
            data_class: self.data_class,
            base_branch: self.base_branch.clone(),
            protected: self.protected.as_deref().map(names),
            engine: engines.engine,
            other_engines: engines.other_engines,
            accounts: self.accounts.as_deref().map(names),
            models: self.models.as_deref().map(names),
            delegation: Some(new_delegation).filter(|new| *new != project.delegation),
            rules: Some(new_rules).filter(|new| new != rules),
            setup_command: self.setup.clone(),
            setup_timeout: self.setup_timeout,
        })
    }
}

impl RuleChanges {
    pub(super) fn for_everything(&self, rules: &Restrictions) -> Result<Restrictions> {
        self.check_removable(|list| rules.rules(list).to_vec())?;
        self.added.added_to(&self.removed_from(rules)?)
    }

    fn check_removable(&self, rules_of: impl Fn(Verdict) -> Vec<String>) -> Result<()> {
        let held = Verdict::ALL.map(rules_of).concat();
        for rule in &self.remove {
            ensure!(held.contains(rule), "there is no rule `{rule}`; write it as it is shown");
        }
        Ok(())
    }

    fn removed_from<T: Serialize + DeserializeOwned>(&self, rules: &T) -> Result<T> {
        let mut lists = serde_json::to_value(rules)?;
        for list in Verdict::ALL {
            if let Some(Value::Array(list)) = lists.get_mut(list.as_str()) {
                list.retain(|rule| !self.remove.iter().any(|removed| rule == removed));
            }
        }
        Ok(serde_json::from_value(lists)?)
    }
}

fn load(file: &Path) -> Result<Delegation> {
    SettingsFile::named(file)?.load_with_warnings()
}

/// A list as it is typed: `a, b` is two names, and an empty text is none.
fn names(typed: &[String]) -> Vec<String> {
    typed.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
}
