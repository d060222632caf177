//! Projects: a repository's settings with their defaults and checks, and its teams' governance.

use crate::checks::command_of;
use kedalio_core::validate::{Field, check_branch, check_name};
use kedalio_core::{
    Call, Check, Context, DataClass, Delegation, DurationSpec, Engine, EngineConfig, Governance,
    Isolation, Restrictions, Suggestion, Verdict, suggest,
};

use crate::macros::bodies;
use crate::{
    Account, ApiRefusal, Forge, Result, RuleEdit, SandboxChange, SandboxSettings, address,
    check_project_name, default_rules, schema,
};

/// How many similar calls the owner allows before a rule is offered.
const APPROVALS_FOR_OFFER: usize = 3;

const CHECK_TIMEOUT: DurationSpec = DurationSpec::minutes(30);
const SETUP_BYTES_MAX: usize = 32 * 1024;

bodies! {
    /// A repository, and how teams may work on it.
    pub struct Project {
        /// A name like a folder's, such as `personal/site`.
        pub name: String,
        /// An https address or an absolute local path.
        pub repository: String,
        /// The branch that a lead starts from.
        pub base_branch: String,
        /// The repository's own default branch, when last seen.
        pub default_branch: Option<String>,
        /// Branches that it is serious to push to. With null, the base and the default branch.
        pub protected: Option<Vec<String>>,
        /// The forge whose token pushes there. With none, the one whose address it is under.
        pub forge: Option<String>,
        /// How sensitive its data is.
        pub data_class: DataClass,
        /// The engine of its leads.
        pub engine: Engine,
        /// Further engines that its runs may use.
        #[serde(default)]
        pub other_engines: Vec<Engine>,
        /// The accounts that its runs may use, the lead's first. By default the first cleared one.
        pub accounts: Vec<String>,
        /// The models that its runs may use, the lead's first. With none, the engine's default. A
        /// model of another engine is written as `codex/NAME`.
        pub models: Vec<String>,
        /// The first level of every chain in it.
        pub delegation: Delegation,
        /// Whether the delegation allows `Bash` only by default, and so only in a closed sandbox.
        #[serde(default)]
        pub is_shell_default: bool,
        /// The same for `Edit(//tmp/**)`.
        #[serde(default)]
        pub is_tmp_default: bool,
        /// Which default rules it was made with, or last took. One with older ones gets an offer.
        #[serde(default)]
        pub defaults_version: u32,
        /// The owner's rules for it.
        pub rules: Restrictions,
        /// A bash command that prepares each working tree before its agent starts, such as
        /// `pnpm install`. It runs in the sandbox, with the network, no key and no rules.
        #[serde(default)]
        pub setup_command: Option<String>,
        /// How long that may take.
        #[serde(default = "default_setup_timeout")]
        pub setup_timeout: DurationSpec,
        /// A bash command that must pass on a team's work for it to be done, such as `cargo test`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub check_command: Option<String>,
        /// How long a check may take: 30 minutes by default.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub check_timeout: Option<DurationSpec>,
        /// The account that a run goes on with when its own is at a usage limit.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub fallback_account: Option<String>,
        /// How its runs' sandboxes differ from the closed default.
        #[serde(default)]
        pub sandbox: SandboxSettings,
    }

    /// What prepares a working tree before its agent starts.
    pub struct Setup {
        /// A bash command.
        pub command: String,
        /// How long it may take.
        pub timeout: DurationSpec,
    }

    /// Settings of a [`Project`]. Those left out stay as they are, or take their default.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    #[allow(missing_docs, reason = "the fields are those of `Project`")]
    pub struct ProjectChange {
        pub name: String as schema::ProjectName,
        pub repository: Option<String> as Option<schema::Repository>,
        pub base_branch: Option<String> as Option<schema::BranchName>,
        pub protected: Option<Vec<String>> as Option<Vec<schema::BranchPattern>>,
        /// An empty name takes the forge away.
        pub forge: Option<String>,
        pub data_class: Option<DataClass>,
        pub engine: Option<Engine>,
        pub other_engines: Option<Vec<Engine>>,
        pub accounts: Option<Vec<String>> as Option<Vec<schema::Name>>,
        pub models: Option<Vec<String>> as Option<Vec<schema::Name>>,
        pub delegation: Option<Delegation>,
        pub rules: Option<Restrictions>,
        /// An empty text takes the command away.
        #[schema(pattern = r"^[^\x00]*$")]
        pub setup_command: Option<String>,
        pub setup_timeout: Option<DurationSpec>,
        /// An empty text takes the command away.
        #[schema(pattern = r"^[^\x00]*$")]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub check_command: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub check_timeout: Option<DurationSpec>,
        /// An empty name takes the account away.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub fallback_account: Option<String>,
        /// An edit of the delegation as it is by then, which loses no other edit.
        #[serde(default, skip_serializing_if = "RuleEdit::is_empty")]
        pub delegation_edit: RuleEdit,
        /// Whether to add, after that edit, the rules of a new project that the delegation lacks.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub add_default_rules: bool,
        /// An edit of `rules`, in the same way.
        #[serde(default, skip_serializing_if = "RuleEdit::is_empty")]
        pub rules_edit: RuleEdit,
        /// An edit of `sandbox`, in the same way.
        #[serde(default, skip_serializing_if = "SandboxChange::is_empty")]
        pub sandbox: SandboxChange,
    }
}

fn default_setup_timeout() -> DurationSpec {
    DurationSpec::minutes(15)
}

impl Project {
    /// A project with the defaults for whatever `settings` leaves out.
    pub fn new(settings: ProjectChange) -> Result<Self> {
        let defaults = Self {
            name: settings.name.clone(),
            repository: String::new(),
            base_branch: "dev".to_owned(),
            default_branch: None,
            protected: None,
            forge: None,
            data_class: DataClass::default(),
            engine: Engine::DEFAULT_HOSTED,
            other_engines: Vec::new(),
            accounts: Vec::new(),
            models: Vec::new(),
            delegation: Delegation::default(),
            is_shell_default: false,
            is_tmp_default: false,
            defaults_version: default_rules::VERSION,
            rules: Restrictions::default(),
            setup_command: None,
            setup_timeout: default_setup_timeout(),
            check_command: None,
            check_timeout: None,
            fallback_account: None,
            sandbox: SandboxSettings::default(),
        };
        match settings.delegation {
            Some(_) => defaults.changed(settings),
            None => defaults.with_default_rules()?.changed(settings),
        }
    }

    /// The project with `change` applied. Its name stays.
    pub fn changed(self, change: ProjectChange) -> Result<Self> {
        let repository =
            address::repository(change.repository.as_ref().unwrap_or(&self.repository))?;
        let mut project = Self {
            default_branch: self.default_branch.filter(|_| repository == self.repository),
            repository,
            forge: change.forge.or(self.forge).filter(|name| !name.is_empty()),
            data_class: change.data_class.unwrap_or(self.data_class),
            base_branch: change.base_branch.unwrap_or(self.base_branch),
            protected: change.protected.or(self.protected),
            engine: change.engine.unwrap_or(self.engine),
            other_engines: change.other_engines.unwrap_or(self.other_engines),
            accounts: change.accounts.unwrap_or(self.accounts),
            models: change.models.unwrap_or(self.models),
            rules: change.rules_edit.apply_to_rules(&change.rules.unwrap_or(self.rules))?,
            setup_command: change.setup_command.map_or(Ok(self.setup_command), setup_command)?,
            setup_timeout: change.setup_timeout.unwrap_or(self.setup_timeout),
            check_command: change.check_command.map_or(self.check_command, |it| command_of(&it)),
            check_timeout: change.check_timeout.or(self.check_timeout),
            fallback_account: change
                .fallback_account
                .or(self.fallback_account)
                .filter(|name| !name.is_empty()),
            sandbox: self.sandbox.changed(change.sandbox)?,
            ..self
        };
        project.normalize_engines()?;
        if let Some(delegation) = change.delegation {
            project = project.with_delegation(delegation);
        }
        let edit = change.delegation_edit;
        project.delegation = edit.apply_to_delegation(project.delegation)?;
        project.unmark_defaults(edit.add.get(&Verdict::Allow).map_or(&[], Vec::as_slice));
        if change.add_default_rules {
            project = project.with_default_rules()?;
        }
        check_project_name(&project.name)?;
        check_branch(&project.base_branch)?;
        for pattern in project.protected.iter().flatten() {
            check_branch(&pattern.replace('*', "x"))?;
        }
        if let Some(command) = project.check_command.clone() {
            Check { command, folder: None }.validate()?;
        }
        for name in project.accounts.iter().chain(&project.models).chain(&project.fallback_account)
        {
            check_name(Field::AccountOrModelName, name)?;
        }
        Ok(project)
    }

    /// What prepares its working trees, if anything does.
    pub fn setup(&self) -> Option<Setup> {
        Some(Setup { command: self.setup_command.clone()?, timeout: self.setup_timeout })
    }

    /// How long a check may take.
    pub fn check_time(&self) -> DurationSpec {
        self.check_timeout.unwrap_or(CHECK_TIMEOUT)
    }

    /// The repository's path, unless it is on a forge.
    pub fn local_path(&self) -> Option<&str> {
        self.repository.starts_with('/').then_some(&self.repository)
    }

    /// The forge whose token may go to its repository, or none for a local one.
    pub fn forge_among<'a>(&self, forges: &'a [Forge]) -> Result<Option<&'a Forge>> {
        let (project, repository) = (self.name.clone(), self.repository.clone());
        let hosts_it = |forge: &&Forge| forge.path_of(&self.repository).is_some();
        Err(match self.forge.clone() {
            Some(forge) => match forges.iter().find(|saved| saved.name == forge) {
                Some(saved) if hosts_it(&saved) => return Ok(Some(saved)),
                Some(Forge { url, .. }) => {
                    let url = url.clone();
                    ApiRefusal::RepositoryNotOnForge { repository, url, forge, project }
                }
                None => ApiRefusal::NamedForgeMissing { forge },
            },
            None if self.local_path().is_some() => return Ok(None),
            None => match forges.iter().filter(hosts_it).collect::<Vec<_>>()[..] {
                [only] => return Ok(Some(only)),
                [] => ApiRefusal::RepositoryOnNoForge { repository },
                _ => ApiRefusal::RepositoryOnSeveralForges { repository, project },
            },
        })
    }

    /// The branches that it is serious to push to.
    pub fn protected_branches(&self) -> Vec<String> {
        self.protected.clone().unwrap_or_else(|| {
            let other = self.default_branch.iter().filter(|name| **name != self.base_branch);
            std::iter::once(&self.base_branch).chain(other).cloned().collect()
        })
    }

    /// Whether it is serious to push to `branch`.
    pub fn protects(&self, branch: &str) -> bool {
        let context = Context { protected: self.protected_branches(), ..Context::new("/") };
        context.protects(branch.trim_start_matches("refs/heads/"))
    }

    /// Whether it protects a default branch that it has never seen, which may be any branch.
    pub fn protects_unseen_branch(&self) -> bool {
        self.protected.is_none() && self.default_branch.is_none()
    }

    /// Whether a git remote leads to its repository, which the server at `server_url` knows by an
    /// address or by a path on its own machine.
    pub fn is_at(&self, remote: &str, server_url: &str) -> bool {
        address::is_remote_of(remote, &self.repository, server_url)
    }

    /// The other projects on its repository.
    pub fn siblings<'a>(&'a self, projects: &'a [Self]) -> impl Iterator<Item = &'a Self> {
        let others = projects.iter().filter(|other| other.name != self.name);
        others.filter(|other| address::is_same_repository(&other.repository, &self.repository))
    }

    /// The project with its repository's default branch, if only its siblings have seen that.
    pub fn with_sibling_default_branch(self, projects: &[Self]) -> Self {
        let seen = self.siblings(projects).find_map(|other| other.default_branch.clone());
        Self { default_branch: self.default_branch.or(seen), ..self }
    }

    /// The governance of its teams, given the owner's rules for everything and all accounts.
    pub fn governance(&self, everywhere: Restrictions, accounts: &[Account]) -> Governance {
        let defaults_count = self.is_sandbox_closed() && self.closed_sandbox_rules().count() > 0;
        Governance {
            delegation: Some(self.delegation_in_any_sandbox()),
            closed_sandbox_delegation: defaults_count.then(|| self.delegation.clone()),
            restrictions: vec![everywhere, self.rules.clone()],
            protected: self.protected_branches(),
            engine_configs: self.engine_configs(accounts),
            fallback: accounts
                .iter()
                .find(|it| Some(&it.name) == self.fallback_account.as_ref())
                .map(|it| EngineConfig {
                    engine: it.engine,
                    account: Some(it.name.clone()),
                    model: None,
                    metered: true,
                }),
            data_class: self.data_class,
            clearances: accounts.iter().map(|one| (one.name.clone(), one.cleared)).collect(),
            ..Governance::default()
        }
    }

    /// Rules worth adding to its delegation, given the calls that the owner has allowed in it.
    pub fn offers(&self, everywhere: Restrictions, allowed: &[(Call, Context)]) -> Vec<Suggestion> {
        let governance = self.governance(everywhere, &[]);
        let chain = |isolation| governance.chain(isolation, [], []);
        let calls = allowed.iter().map(|(call, context)| (call, context));
        let asked = calls.filter(|(call, context)| {
            chain(context.isolation).check(call, context).verdict() != Verdict::Allow
        });
        let mut offers = suggest(&chain(Isolation::None), asked);
        offers.retain(|offer| offer.calls >= APPROVALS_FOR_OFFER);
        offers
    }
}

fn setup_command(typed: String) -> Result<Option<String>> {
    if typed.len() > SETUP_BYTES_MAX || typed.contains('\0') {
        return Err(ApiRefusal::SetupCommandInvalid { kib: SETUP_BYTES_MAX / 1024 });
    }
    Ok(command_of(&typed))
}
