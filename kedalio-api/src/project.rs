//! Projects: where teams work, and the rules that stand above them.

use kedalio_core::text_form::quoted;
use kedalio_core::validate::{check_branch, check_name};
use kedalio_core::{
    Call, Chain, Context, DataClass, Delegation, DurationSpec, Engine, Governance, Refusal,
    Restrictions, Suggestion, suggest,
};
use serde::{Deserialize, Serialize};

use crate::{Account, Forge, address};

/// How many like calls the owner allows before a rule is offered.
const APPROVALS_FOR_OFFER: usize = 3;

const SETUP_BYTES_MAX: usize = 32 * 1024;

/// Agents edit their worktree, commit, and merge their children's branches.
const DEFAULT_ALLOW: [&str; 5] =
    ["Edit(/**)", "Bash(mkdir:*)", "Bash(git add:*)", "Bash(git commit:*)", "Bash(git merge:*)"];

/// A push would run these with the forge's secrets.
const DEFAULT_ASK: [&str; 4] = [
    "Edit(/.github/workflows/**)",
    "Edit(/.gitea/workflows/**)",
    "Edit(/.forgejo/workflows/**)",
    "Edit(/.gitlab-ci.yml)",
];

/// A repository, and how teams may work on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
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
    /// How closely its data is kept.
    pub data_class: DataClass,
    /// The engine of its leads.
    pub engine: Engine,
    /// Further engines that its runs may use.
    #[serde(default)]
    pub other_engines: Vec<Engine>,
    /// The accounts that its runs may use, the lead's first. With none, the first that is cleared.
    pub accounts: Vec<String>,
    /// The models that its runs may use, the lead's first. With none, the engine's default. One of
    /// its other engines' is written as `codex/NAME`.
    pub models: Vec<String>,
    /// The first level of every chain in it.
    pub delegation: Delegation,
    /// Whether the delegation allows `Bash` only by default, because Codex is its only engine.
    #[serde(default)]
    pub is_shell_default: bool,
    /// The owner's rules for it.
    pub rules: Restrictions,
    /// A bash command that prepares each working tree before its agent starts, such as
    /// `pnpm install`. It runs in the sandbox, with the network and no key, and no rule judges it.
    #[serde(default)]
    pub setup_command: Option<String>,
    /// How long that may take.
    #[serde(default = "default_setup_timeout")]
    pub setup_timeout: DurationSpec,
}

/// What prepares a working tree before its agent starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Setup {
    /// A bash command.
    pub command: String,
    /// How long it may take.
    pub timeout: DurationSpec,
}

fn default_setup_timeout() -> DurationSpec {
    DurationSpec::minutes(15)
}

/// Settings of a [`Project`]. Those left out stay as they are, or take their default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "the fields are those of `Project`")]
pub struct ProjectChange {
    pub name: String,
    pub repository: Option<String>,
    pub base_branch: Option<String>,
    pub protected: Option<Vec<String>>,
    /// An empty name takes the forge away.
    pub forge: Option<String>,
    pub data_class: Option<DataClass>,
    pub engine: Option<Engine>,
    pub other_engines: Option<Vec<Engine>>,
    pub accounts: Option<Vec<String>>,
    pub models: Option<Vec<String>>,
    pub delegation: Option<Delegation>,
    pub rules: Option<Restrictions>,
    /// An empty text takes the command away.
    pub setup_command: Option<String>,
    pub setup_timeout: Option<DurationSpec>,
}

impl Project {
    /// A project with the defaults for whatever `settings` leaves out.
    pub fn new(settings: ProjectChange) -> Result<Self, Refusal> {
        let defaults = Self {
            name: settings.name.clone(),
            repository: String::new(),
            base_branch: "dev".to_owned(),
            default_branch: None,
            protected: None,
            forge: None,
            data_class: DataClass::default(),
            engine: Engine::ClaudeCode,
            other_engines: Vec::new(),
            accounts: Vec::new(),
            models: Vec::new(),
            delegation: default_delegation()?,
            is_shell_default: false,
            rules: Restrictions::default(),
            setup_command: None,
            setup_timeout: default_setup_timeout(),
        };
        defaults.changed(settings)
    }

    /// The project with `change` applied. Its name stays.
    pub fn changed(self, change: ProjectChange) -> Result<Self, Refusal> {
        let repository =
            address::repository(change.repository.as_ref().unwrap_or(&self.repository))?;
        let may_gain_shell = !self.has_codex_alone()
            && change.delegation.is_none()
            && self.delegation == default_delegation()?;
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
            delegation: change.delegation.unwrap_or(self.delegation),
            rules: change.rules.unwrap_or(self.rules),
            setup_command: change.setup_command.map_or(Ok(self.setup_command), setup_command)?,
            setup_timeout: change.setup_timeout.unwrap_or(self.setup_timeout),
            ..self
        };
        project.tidy_engines()?;
        project.review_default_shell();
        if may_gain_shell && project.has_codex_alone() {
            project.grant_default_shell()?;
        }
        check_project_name(&project.name)?;
        check_branch(&project.base_branch)?;
        for pattern in project.protected.iter().flatten() {
            check_branch(&pattern.replace('*', "x"))?;
        }
        for name in project.accounts.iter().chain(&project.models) {
            check_name("name of an account or model", name)?;
        }
        Ok(project)
    }

    /// What prepares its working trees, if anything does.
    pub fn setup(&self) -> Option<Setup> {
        Some(Setup { command: self.setup_command.clone()?, timeout: self.setup_timeout })
    }

    /// The repository's path, unless it is on a forge.
    pub fn local_path(&self) -> Option<&str> {
        self.repository.starts_with('/').then_some(&self.repository)
    }

    /// The forge whose token may go to its repository, or none for a local one.
    pub fn forge_among<'a>(&self, forges: &'a [Forge]) -> Result<Option<&'a Forge>, Refusal> {
        let Self { name, repository, .. } = self;
        let holds = |forge: &&Forge| forge.path_of(repository).is_some();
        let problem = match &self.forge {
            Some(named) => match forges.iter().find(|forge| forge.name == *named) {
                Some(forge) if holds(&forge) => return Ok(Some(forge)),
                Some(Forge { url, .. }) => format!(
                    "{repository} is not under {url}, so the token of the forge {named} does not \
                     go there; give {name} the forge that has its repository"
                ),
                None => format!("there is no forge {named:?}; `kedalio forge add` saves one"),
            },
            None if self.local_path().is_some() => return Ok(None),
            None => match forges.iter().filter(holds).collect::<Vec<_>>()[..] {
                [only] => return Ok(Some(only)),
                [] => format!("no forge is saved for {repository}; `kedalio forge add` saves one"),
                _ => format!("several forges have {repository}; set the forge of {name} to one"),
            },
        };
        Err(Refusal::Forge(problem))
    }

    /// The branches that it is serious to push to.
    pub fn protected_branches(&self) -> Vec<String> {
        self.protected.clone().unwrap_or_else(|| {
            let other = self.default_branch.iter().filter(|it| **it != self.base_branch);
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

    /// The other projects on its repository.
    pub fn siblings<'a>(&'a self, projects: &'a [Self]) -> impl Iterator<Item = &'a Self> {
        let others = projects.iter().filter(|it| it.name != self.name);
        others.filter(|it| address::is_same_repository(&it.repository, &self.repository))
    }

    /// The project with its repository's default branch, if only its siblings have seen that.
    pub fn among(self, projects: &[Self]) -> Self {
        let seen = self.siblings(projects).find_map(|it| it.default_branch.clone());
        Self { default_branch: self.default_branch.or(seen), ..self }
    }

    /// What stands above its teams, given the owner's rules for everything and the accounts
    /// that exist.
    pub fn governance(&self, everywhere: Restrictions, accounts: &[Account]) -> Governance {
        Governance {
            delegation: Some(self.delegation_for_any_engine()),
            codex_delegation: self.is_shell_default.then(|| self.delegation.clone()),
            restrictions: vec![everywhere, self.rules.clone()],
            protected: self.protected_branches(),
            seats: self.seats(accounts),
            data_class: self.data_class,
            clearances: accounts.iter().map(|it| (it.name.clone(), it.cleared)).collect(),
            ..Governance::default()
        }
    }

    /// Rules worth adding to its delegation, given the calls that the owner has allowed in it.
    pub fn offers(&self, everywhere: Restrictions, allowed: &[(Call, Context)]) -> Vec<Suggestion> {
        let chain = Chain::new([self.delegation.clone()])
            .restricted_by(everywhere)
            .restricted_by(self.rules.clone());
        let mut offers = suggest(&chain, allowed.iter().map(|(call, context)| (call, context)));
        offers.retain(|offer| offer.calls >= APPROVALS_FOR_OFFER);
        offers
    }
}

/// A form sends its lines with CRLF, and bash would take the CR for part of a word.
fn setup_command(typed: String) -> Result<Option<String>, Refusal> {
    if typed.len() > SETUP_BYTES_MAX || typed.contains('\0') {
        return Err(Refusal::invalid(format!(
            "a set-up command is text of at most {} KiB; put a longer one in a script",
            SETUP_BYTES_MAX / 1024
        )));
    }
    Ok(Some(typed.trim().replace("\r\n", "\n")).filter(|command| !command.is_empty()))
}

fn default_delegation() -> Result<Delegation, Refusal> {
    Ok(Delegation::from_lists(DEFAULT_ALLOW.to_vec(), DEFAULT_ASK.to_vec(), [])?)
}

/// Checks the name of a project, which is like a folder's.
pub fn check_project_name(name: &str) -> Result<(), Refusal> {
    check_name("project's name", name)?;
    if name.split('/').all(is_plain) {
        return Ok(());
    }
    Err(Refusal::invalid(format!(
        "{} is no name for a project; write it like a folder, such as personal/site, in letters, \
         digits, '.', '_' and '-'",
        quoted(name)
    )))
}

/// Checks the name of a forge or an account, which stands alone in addresses and commands.
pub fn check_plain_name(what: &str, name: &str) -> Result<(), Refusal> {
    check_name("name", name)?;
    if is_plain(name) {
        return Ok(());
    }
    Err(Refusal::invalid(format!("write the {what}'s name in letters, digits, '.', '_' and '-'")))
}

fn is_plain(name: &str) -> bool {
    name.starts_with(|it: char| it.is_alphanumeric() || it == '_')
        && name.chars().all(|it| it.is_alphanumeric() || "._-".contains(it))
}
