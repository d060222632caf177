//! Changes that wait for the owner, because they would get round a passkey.
//!
//! Before a server changes anything that stands above teams, it takes a [`Preview`] of the
//! change. If [`Preview::is_held`], it makes no change, and keeps a [`PendingChange`] for the owner
//! to confirm or decline.

mod difference;
mod relaxation;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::difference::Difference;
pub use self::relaxation::Relaxation;
use kedalio_core::{DataClass, DurationSpec, Refusal, Restrictions, Timestamp};

use crate::{Account, HostSettings, Merge, MergeMethod, Project, ProjectChange, Pull};

/// How long a held change waits for the owner.
const WAITS: DurationSpec = DurationSpec::days(1);

/// Where a change comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", schema(as = Asker))]
pub enum ChangeSource {
    /// The app, the command line, or a program with the owner's token.
    Owner,
    /// A chat, in which a model speaks for the owner.
    Connector,
}

/// What a change is to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
#[allow(missing_docs, reason = "the fields name what the variant is about")]
pub enum Subject {
    /// A project that does not exist yet.
    NewProject { project: String },
    /// A project's settings.
    Project { project: String },
    /// A project that is to go.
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
    /// An account in the vault.
    Account { account: String },
    /// A host.
    Host { host: String },
    /// One of the owner's passkeys.
    Passkey { name: String },
}

impl Subject {
    /// The project that it is in.
    pub fn project(&self) -> Option<&str> {
        match self {
            Self::NewProject { project }
            | Self::Project { project }
            | Self::RemovedProject { project }
            | Self::Merge { project, .. } => Some(project),
            Self::Rules | Self::Account { .. } | Self::Host { .. } | Self::Passkey { .. } => None,
        }
    }
}

/// Exactly what a change would do. A confirmation holds only while this stays the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Preview {
    /// What it is to.
    pub subject: Subject,
    /// The safeguards that it gives up.
    pub loosenings: Vec<Relaxation>,
    /// Every setting that it changes.
    pub differences: Vec<Difference>,
}

impl Preview {
    /// Of saving `new`, among the `projects` that exist. One of its name is replaced.
    pub fn of_project(new: &Project, projects: &[Project]) -> Result<Self, Refusal> {
        let project = new.name.clone();
        let old = projects.iter().find(|it| it.name == project);
        let mut loosenings = match old {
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
            loosenings.extend(others.flat_map(|other| Relaxation::of_safeguards(other, new)));
        }
        loosenings.sort();
        loosenings.dedup();
        // The default branch is a fact about the repository, and no setting.
        let settings = |it: &Project| Project { default_branch: None, ..it.clone() };
        let differences = Difference::between(&old.map(settings), &settings(new));
        let subject = match old {
            Some(_) => Subject::Project { project },
            None => Subject::NewProject { project },
        };
        Ok(Self { subject, loosenings, differences })
    }

    /// Of removing a project.
    pub fn of_removed_project(name: &str) -> Self {
        let subject = Subject::RemovedProject { project: name.to_owned() };
        Self::of(subject, Some(Relaxation::ProjectRemoved))
    }

    /// Of replacing the owner's rules for everything.
    pub fn of_rules(old: &Restrictions, new: &Restrictions) -> Self {
        let (loosenings, differences) =
            (Relaxation::of_rules(old, new), Difference::between(old, new));
        Self { subject: Subject::Rules, loosenings, differences }
    }

    /// Of merging a pull request. Any project on the repository may protect its base.
    pub fn of_merge(project: &Project, projects: &[Project], pull: &Pull, merge: &Merge) -> Self {
        let mut guardians = project.siblings(projects).chain([project]);
        let is_protected =
            guardians.any(|it| it.protects(&pull.base) || it.protects_unseen_branch());
        let subject = Subject::Merge {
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
        Self::of(subject, is_protected.then_some(Relaxation::ProtectedMerge { branch }))
    }

    /// Of saving an account in place of `old`. A clearance is given to a key, so another key
    /// keeps no more of it than a new account has.
    pub fn of_account(old: Option<&Account>, new: &Account, is_same_key: bool) -> Self {
        let had = old.map(|it| it.cleared).unwrap_or_default();
        let had = if is_same_key { had } else { had.min(DataClass::default()) };
        let loosening =
            (new.cleared > had).then_some(Relaxation::ClearanceRaised { to: new.cleared });
        let subject = Subject::Account { account: new.name.clone() };
        Self { differences: Difference::between(&old, new), ..Self::of(subject, loosening) }
    }

    /// Of changing a host's settings.
    pub fn of_host(host: &str, old: &HostSettings, new: &HostSettings) -> Self {
        let subject = Subject::Host { host: host.to_owned() };
        let loosening = (old.is_sandboxed && !new.is_sandboxed).then_some(Relaxation::SandboxOff);
        Self { differences: Difference::between(old, new), ..Self::of(subject, loosening) }
    }

    /// Of adding a host.
    pub fn of_new_host(host: &str) -> Self {
        Self::of(Subject::Host { host: host.to_owned() }, Some(Relaxation::HostAdded))
    }

    /// Of adding a passkey.
    pub fn of_new_passkey(name: &str) -> Self {
        Self::of(Subject::Passkey { name: name.to_owned() }, Some(Relaxation::PasskeyAdded))
    }

    /// Of removing a passkey.
    pub fn of_removed_passkey(name: &str) -> Self {
        Self::of(Subject::Passkey { name: name.to_owned() }, Some(Relaxation::PasskeyRemoved))
    }

    /// Whether the change must wait for the owner.
    pub fn is_held(&self, asker: ChangeSource, has_passkey: bool) -> bool {
        match asker {
            ChangeSource::Owner => {
                has_passkey && self.loosenings.iter().any(Relaxation::takes_passkey)
            }
            ChangeSource::Connector => !self.loosenings.is_empty(),
        }
    }

    fn of(subject: Subject, loosening: Option<Relaxation>) -> Self {
        Self { subject, loosenings: Vec::from_iter(loosening), differences: Vec::new() }
    }
}

fn with_defaults(project: &Project) -> Result<Project, Refusal> {
    Project::new(ProjectChange {
        name: project.name.clone(),
        repository: Some(project.repository.clone()),
        engine: Some(project.engine),
        other_engines: Some(project.other_engines.clone()),
        ..ProjectChange::default()
    })
}

/// A change that was not made, and waits or waited for the owner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(as = HeldChange))]
pub struct PendingChange {
    /// Its name.
    pub id: String,
    /// Where it comes from.
    pub asker: ChangeSource,
    /// What it would do.
    pub preview: Preview,
    /// Whether it still waits, or how it ended.
    pub state: PendingState,
    /// When it was asked for.
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub at: Timestamp,
    /// When it lapses, unless the owner has answered.
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub due: Timestamp,
    /// The passkey that confirmed it.
    pub passkey: Option<String>,
    /// Why it failed.
    pub problem: Option<String>,
}

/// Where a held change stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", schema(as = HeldState))]
pub enum PendingState {
    /// It waits for the owner.
    Pending,
    /// The owner confirmed it, and it was made.
    Confirmed,
    /// The owner said no.
    Declined,
    /// The owner did not answer in time.
    Lapsed,
    /// It would no longer have done what the owner was shown, so it was not made.
    Outdated,
    /// The owner confirmed it, but it could not be made.
    Failed,
}

impl fmt::Display for PendingState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Pending => "waits for the owner",
            Self::Confirmed => "is already made",
            Self::Declined => "was declined",
            Self::Lapsed => "has lapsed; ask for it again",
            Self::Outdated => "would no longer do what was shown; ask for it again",
            Self::Failed => "was confirmed, and failed; ask for it again",
        })
    }
}

impl PendingChange {
    /// A change that waits from `now`.
    pub fn new(now: Timestamp, id: String, asker: ChangeSource, preview: Preview) -> Self {
        let (state, due) = (PendingState::Pending, now + WAITS);
        Self { id, asker, preview, state, at: now, due, passkey: None, problem: None }
    }

    /// The change as it stands at `now`.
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
