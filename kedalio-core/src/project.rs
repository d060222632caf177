//! Projects: where teams work, and the rules that stand above them.

use serde::{Deserialize, Serialize};

use crate::refusal::check_name;
use crate::text_form::quoted;
use crate::{
    Account, Call, Chain, Context, Delegation, Engine, Governance, Refusal, Restrictions, Seat,
    Suggestion, Verdict, suggest,
};

/// How many like calls the owner allows before a rule is offered.
const APPROVALS_FOR_OFFER: usize = 3;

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
    /// The engine of its teams.
    pub engine: Engine,
    /// The accounts that its runs may use, the lead's first. With none, the first there is.
    pub accounts: Vec<String>,
    /// The models that its runs may use, the lead's first. With none, the engine's default.
    pub models: Vec<String>,
    /// The first level of every chain in it.
    pub delegation: Delegation,
    /// The owner's rules for it.
    pub rules: Restrictions,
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
    pub engine: Option<Engine>,
    pub accounts: Option<Vec<String>>,
    pub models: Option<Vec<String>>,
    pub delegation: Option<Delegation>,
    pub rules: Option<Restrictions>,
}

impl Project {
    /// A project with the defaults for whatever `settings` leaves out.
    pub fn new(settings: ProjectChange) -> Result<Self, Refusal> {
        let delegation = Delegation::default()
            .with_rules(Verdict::Allow, DEFAULT_ALLOW.map(String::from))?
            .with_rules(Verdict::Ask, DEFAULT_ASK.map(String::from))?;
        let defaults = Self {
            name: settings.name.clone(),
            repository: String::new(),
            base_branch: "dev".to_owned(),
            default_branch: None,
            protected: None,
            engine: Engine::ClaudeCode,
            accounts: Vec::new(),
            models: Vec::new(),
            delegation,
            rules: Restrictions::default(),
        };
        defaults.changed(settings)
    }

    /// The project with `change` applied. Its name stays.
    pub fn changed(self, change: ProjectChange) -> Result<Self, Refusal> {
        let project = Self {
            repository: change.repository.unwrap_or(self.repository),
            base_branch: change.base_branch.unwrap_or(self.base_branch),
            protected: change.protected.or(self.protected),
            engine: change.engine.unwrap_or(self.engine),
            accounts: change.accounts.unwrap_or(self.accounts),
            models: change.models.unwrap_or(self.models),
            delegation: change.delegation.unwrap_or(self.delegation),
            rules: change.rules.unwrap_or(self.rules),
            ..self
        };
        check_project_name(&project.name)?;
        check_repository(&project.repository)?;
        check_branch(&project.base_branch)?;
        for pattern in project.protected.iter().flatten() {
            check_branch(&pattern.replace('*', "x"))?;
        }
        for name in project.accounts.iter().chain(&project.models) {
            check_name("name of an account or model", name)?;
        }
        Ok(project)
    }

    /// The repository's path, unless it is on a forge.
    pub fn local_path(&self) -> Option<&str> {
        self.repository.starts_with('/').then_some(&self.repository)
    }

    /// The branches that it is serious to push to.
    pub fn protected_branches(&self) -> Vec<String> {
        self.protected.clone().unwrap_or_else(|| {
            let other = self.default_branch.iter().filter(|it| **it != self.base_branch);
            std::iter::once(&self.base_branch).chain(other).cloned().collect()
        })
    }

    /// What stands above its teams, given the owner's rules for everything and the accounts
    /// that exist.
    pub fn governance(&self, everywhere: Restrictions, accounts: &[Account]) -> Governance {
        Governance {
            delegation: Some(self.delegation.clone()),
            restrictions: vec![everywhere, self.rules.clone()],
            protected: self.protected_branches(),
            seats: self.seats(accounts),
        }
    }

    /// Every pairing of its accounts and models, the lead's first.
    fn seats(&self, accounts: &[Account]) -> Vec<Seat> {
        let engine = self.engine;
        let usable = || accounts.iter().filter(|it| it.engine == engine);
        let names = match &self.accounts[..] {
            [] => vec![usable().next().map(|it| it.name.clone())],
            named => named.iter().cloned().map(Some).collect(),
        };
        let models = match &self.models[..] {
            [] => vec![engine.default_model()],
            named => named.iter().cloned().map(Some).collect(),
        };
        let mut seats = Vec::new();
        for account in names {
            let metered = usable().any(|it| it.metered && Some(&it.name) == account.as_ref());
            let seat = |model| Seat { engine, account: account.clone(), model, metered };
            seats.extend(models.iter().cloned().map(seat));
        }
        seats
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

fn check_project_name(name: &str) -> Result<(), Refusal> {
    check_name("project's name", name)?;
    let is_plain = |part: &str| {
        part.starts_with(|it: char| it.is_alphanumeric() || it == '_')
            && part.chars().all(|it| it.is_alphanumeric() || "._-".contains(it))
    };
    if name.split('/').all(is_plain) {
        return Ok(());
    }
    Err(Refusal::invalid(format!(
        "{} is no name for a project; write it like a folder, such as personal/site, in letters, \
         digits, '.', '_' and '-'",
        quoted(name)
    )))
}

// The address stays out of the messages, since it may hold a password.
fn check_repository(repository: &str) -> Result<(), Refusal> {
    let host = repository.strip_prefix("https://").and_then(|rest| rest.split('/').next());
    if host.is_some_and(|host| host.contains('@')) {
        return Err(Refusal::invalid("take the user and password out of the repository's address"));
    }
    let is_located = repository.starts_with('/') || host.is_some_and(|host| !host.is_empty());
    if !is_located || repository.contains(char::is_control) {
        return Err(Refusal::invalid(
            "a project needs a repository: an absolute local path, or an https address",
        ));
    }
    Ok(())
}

fn check_branch(branch: &str) -> Result<(), Refusal> {
    check_name("branch's name", branch)?;
    let is_odd = branch.starts_with('-')
        || branch.contains(|it: char| it.is_whitespace() || "~^:?*[\\".contains(it))
        || ["..", "@{"].iter().any(|it| branch.contains(it));
    if is_odd {
        return Err(Refusal::invalid(format!(
            "{} is no name for a git branch; write one such as main",
            quoted(branch)
        )));
    }
    Ok(())
}
