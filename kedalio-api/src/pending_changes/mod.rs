//! Pending changes: changes of settings that give up a safeguard, and wait for the owner.
//!
//! Before a server changes a setting that governs teams, it makes a [`Preview`] of the change. If
//! that [needs confirmation](Preview::needs_confirmation), the server changes nothing, and stores a
//! [`PendingChange`] for the owner to confirm or decline.

mod difference;
mod relaxation;

use chrono::{DateTime, Utc};
use kedalio_core::spending::Caps;
use kedalio_core::{DataClass, DurationSpec, Restrictions, Timestamp};
use serde::{Deserialize, Serialize};

pub use self::difference::Difference;
pub use self::relaxation::Relaxation;
use crate::macros::bodies;
pub use crate::pending_state::PendingState;
use crate::{Account, HostSettings, Merge, MergeMethod, Project, ProjectChange, Pull, Result};

/// How long a pending change waits for the owner.
const LIFETIME: DurationSpec = DurationSpec::days(1);

/// Where a change comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = Asker)]
#[serde(rename_all = "snake_case")]
pub enum ChangeSource {
    /// The app, the command line, or a program with the owner's token.
    Owner,
    /// A chat, in which a model speaks for the owner.
    Connector,
}

/// What a change applies to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = Subject)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[allow(missing_docs, reason = "the fields name what the variant is about")]
pub enum ChangeTarget {
    /// A project that does not exist yet.
    NewProject { project: String },
    /// A project's settings.
    Project { project: String },
    /// A project that is to be removed.
    RemovedProject { project: String },
    /// The owner's rules for everything.
    Rules,
    /// A pull request to merge, at exactly this commit.
    Merge {
        project: String,
        repository: String,
        number: u64,
        title: String,
        head: String,
        base: String,
        commit: String,
        method: MergeMethod,
    },
    /// The caps on a project, or with none those on all teams.
    Caps { project: Option<String> },
    /// An account in the vault.
    Account { account: String },
    /// A host.
    Host { host: String },
    /// One of the owner's passkeys.
    Passkey { name: String },
}

impl ChangeTarget {
    /// The project that it is in.
    pub fn project(&self) -> Option<&str> {
        match self {
            Self::NewProject { project }
            | Self::Project { project }
            | Self::RemovedProject { project }
            | Self::Merge { project, .. } => Some(project),
            Self::Caps { project } => project.as_deref(),
            Self::Rules | Self::Account { .. } | Self::Host { .. } | Self::Passkey { .. } => None,
        }
    }
}

bodies! {
    /// Exactly what a change would do. A confirmation is valid only while this stays the same.
    pub struct Preview {
        /// What it applies to.
        #[serde(rename = "subject")]
        pub target: ChangeTarget,
        /// The safeguards that it gives up.
        #[serde(rename = "loosenings")]
        pub relaxations: Vec<Relaxation>,
        /// Every setting that it changes.
        pub differences: Vec<Difference>,
    }

    /// A change that was not made, and waits or waited for the owner.
    pub struct PendingChange as HeldChange {
        /// Its id.
        pub id: String,
        /// Where it comes from.
        #[serde(rename = "asker")]
        pub source: ChangeSource,
        /// What it would do.
        pub preview: Preview,
        /// Whether it still waits, or how it ended.
        pub state: PendingState,
        /// When it was asked for.
        pub at: DateTime<Utc>,
        /// When it lapses, unless the owner has answered.
        pub due: DateTime<Utc>,
        /// The passkey that confirmed it.
        pub passkey: Option<String>,
        /// Why it failed.
        pub problem: Option<String>,
    }
}

impl Preview {
    /// The preview of saving `new`, among the `projects` that exist, in place of any of its name.
    pub fn of_project(new: &Project, projects: &[Project]) -> Result<Self> {
        let project = new.name.clone();
        let old = projects.iter().find(|old| old.name == project);
        let mut relaxations = match old {
            Some(old) => Relaxation::of_settings(old, new),
            None => {
                // Under a second name, a repository's teams would escape the first one's rules.
                let mut found = Relaxation::of_widening(&with_defaults(new)?, new);
                for other in new.siblings(projects) {
                    found.extend(Relaxation::of_widening(other, new));
                }
                found
            }
        };
        if old.is_none_or(|old| old.repository != new.repository) {
            let others = new.siblings(projects);
            relaxations.extend(others.flat_map(|other| Relaxation::of_safeguards(other, new)));
        }
        relaxations.sort();
        relaxations.dedup();
        // The default branch is a fact about the repository, and no setting.
        let settings = |project: &Project| Project { default_branch: None, ..project.clone() };
        let differences = Difference::between(&old.map(settings), &settings(new));
        let target = match old {
            Some(_) => ChangeTarget::Project { project },
            None => ChangeTarget::NewProject { project },
        };
        Ok(Self { target, relaxations, differences })
    }

    /// The preview of removing a project.
    pub fn of_removed_project(name: &str) -> Self {
        let target = ChangeTarget::RemovedProject { project: name.to_owned() };
        Self::of(target, Some(Relaxation::ProjectRemoved))
    }

    /// The preview of saving the token of a project's registry, which may be new to it.
    pub fn of_registry(project: &str, url: &str, is_new: bool) -> Self {
        let target = ChangeTarget::Project { project: project.to_owned() };
        Self::of(target, is_new.then(|| Relaxation::RegistryAdded { url: url.to_owned() }))
    }

    /// The preview of saving a project's secret, which may have that value already.
    pub fn of_secret(project: &str, name: &str, is_same: bool) -> Self {
        let target = ChangeTarget::Project { project: project.to_owned() };
        Self::of(target, (!is_same).then(|| Relaxation::SecretSet { name: name.to_owned() }))
    }

    /// The preview of replacing the owner's rules for everything.
    pub fn of_rules(old: &Restrictions, new: &Restrictions) -> Self {
        let (relaxations, differences) =
            (Relaxation::of_rules(old, new), Difference::between(old, new));
        Self { target: ChangeTarget::Rules, relaxations, differences }
    }

    /// The preview of merging a pull request. Any project on the repository may protect its base.
    pub fn of_merge(project: &Project, projects: &[Project], pull: &Pull, merge: &Merge) -> Self {
        let mut sharing = project.siblings(projects).chain([project]);
        let is_protected =
            sharing.any(|one| one.protects(&pull.base) || one.protects_unseen_branch());
        let target = ChangeTarget::Merge {
            project: project.name.clone(),
            repository: project.repository.clone(),
            number: pull.number,
            title: pull.title.clone(),
            head: pull.head.clone(),
            base: pull.base.clone(),
            commit: merge.commit.clone(),
            method: merge.method,
        };
        let branch = pull.base.clone();
        Self::of(target, is_protected.then_some(Relaxation::ProtectedMerge { branch }))
    }

    /// The preview of saving an account in place of `old`. A clearance belongs to a key, so a new
    /// key keeps no more of it than a new account has.
    pub fn of_account(old: Option<&Account>, new: &Account, is_same_key: bool) -> Self {
        let had = old.map(|old| old.cleared).unwrap_or_default();
        let had = if is_same_key { had } else { had.min(DataClass::default()) };
        let raised = (new.cleared > had).then_some(Relaxation::ClearanceRaised { to: new.cleared });
        // Whoever answers at that address reads the code, and steers the agents.
        let moved = new.url.as_ref().filter(|_| old.is_none_or(|old| old.url != new.url));
        let moved = moved.map(|url| Relaxation::ProviderChanged { url: url.to_string() });
        let relaxations = raised.into_iter().chain(moved);
        let target = ChangeTarget::Account { account: new.name.clone() };
        Self { differences: Difference::between(&old, new), ..Self::of(target, relaxations) }
    }

    /// The preview of changing a host's settings.
    pub fn of_host(host: &str, old: &HostSettings, new: &HostSettings) -> Self {
        let target = ChangeTarget::Host { host: host.to_owned() };
        let relaxation = (old.is_sandboxed && !new.is_sandboxed).then_some(Relaxation::SandboxOff);
        Self { differences: Difference::between(old, new), ..Self::of(target, relaxation) }
    }

    /// The preview of replacing the caps on a project, or those on all teams.
    pub fn of_caps(project: Option<String>, old: &Caps, new: &Caps) -> Self {
        let relaxation = new.is_looser_than(old).then_some(Relaxation::CapRaised);
        let target = ChangeTarget::Caps { project };
        Self { differences: Difference::between(old, new), ..Self::of(target, relaxation) }
    }

    /// The preview of adding a host.
    pub fn of_new_host(host: &str) -> Self {
        Self::of(ChangeTarget::Host { host: host.to_owned() }, Some(Relaxation::HostAdded))
    }

    /// The preview of adding a passkey.
    pub fn of_new_passkey(name: &str) -> Self {
        Self::of(ChangeTarget::Passkey { name: name.to_owned() }, Some(Relaxation::PasskeyAdded))
    }

    /// The preview of removing a passkey.
    pub fn of_removed_passkey(name: &str) -> Self {
        Self::of(ChangeTarget::Passkey { name: name.to_owned() }, Some(Relaxation::PasskeyRemoved))
    }

    /// Whether the change must wait for the owner.
    pub fn needs_confirmation(&self, source: ChangeSource, has_passkey: bool) -> bool {
        match source {
            ChangeSource::Owner => {
                has_passkey && self.relaxations.iter().any(Relaxation::needs_passkey)
            }
            ChangeSource::Connector => !self.relaxations.is_empty(),
        }
    }

    fn of(target: ChangeTarget, relaxations: impl IntoIterator<Item = Relaxation>) -> Self {
        Self { target, relaxations: Vec::from_iter(relaxations), differences: Vec::new() }
    }
}

fn with_defaults(project: &Project) -> Result<Project> {
    Project::new(ProjectChange {
        name: project.name.clone(),
        repository: Some(project.repository.clone()),
        ..ProjectChange::default()
    })
}

impl PendingChange {
    /// A change that waits from `now`.
    pub fn new(now: Timestamp, id: String, source: ChangeSource, preview: Preview) -> Self {
        let (state, due) = (PendingState::Pending, now + LIFETIME);
        Self { id, source, preview, state, at: now, due, passkey: None, problem: None }
    }

    /// The change at `now`, by which time it may have lapsed.
    pub fn as_of(self, now: Timestamp) -> Self {
        match self.state {
            PendingState::Pending if self.due <= now => {
                Self { state: PendingState::Lapsed, ..self }
            }
            _ => self,
        }
    }

    /// The path of its page in the app.
    pub fn path(&self) -> String {
        format!("/changes/{}", self.id)
    }
}
