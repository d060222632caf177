//! The limits on a chat that uses the MCP connector: its scopes, and what it may not ask for.
//!
//! Anything that a chat's model has read can steer it. So a chat handles no secret and names no
//! path on the server's machine, and any change that gives up a safeguard becomes a
//! [pending change](crate::pending_changes) for the owner to confirm.

pub mod oauth;
mod proposal;
mod secret_detection;
mod similar_names;

use chrono::{DateTime, Utc};
use kedalio_core::{DataClass, DurationSpec, Engine};
use serde::{Deserialize, Serialize};

pub use self::proposal::{Proposal, ProposalEdits, ProposalState, ProposedWork};
pub use self::secret_detection::{check_no_secret, without_secrets};
pub use self::similar_names::similar_names;
use crate::{ApiRefusal, AssignmentChange, NewAssignment, NewTeam, NewWhen, ProjectChange, Result};
use kedalio_core::assignment::{Plan, When};

/// For how long the same call, with no idempotency key, counts as a repeat.
pub const REPEAT_WINDOW: DurationSpec = DurationSpec::minutes(10);

const USE_PRECISION: DurationSpec = DurationSpec::minutes(1);

/// What a connected client may do. `work` includes `propose`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// Read, and propose work.
    Propose,
    /// Also set projects, start and stop teams, and manage assignments.
    Work,
}

impl Scope {
    /// Its name in JSON and in OAuth.
    pub fn name(self) -> &'static str {
        match self {
            Self::Propose => "propose",
            Self::Work => "work",
        }
    }

    /// Refuses a client that may only read and propose.
    pub fn check_may_work(self) -> Result<()> {
        match self {
            Self::Work => Ok(()),
            Self::Propose => Err(ApiRefusal::ChatMayOnlyPropose),
        }
    }
}

/// A client that the owner has authorized.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Connection {
    /// The id to revoke it by.
    pub id: String,
    /// What the owner called it. By default that is what a client calls itself.
    pub name: String,
    /// What it may do.
    pub scope: Scope,
    /// The host of its redirect address. A token that the owner made has none.
    pub site: Option<String>,
    /// When it was authorized.
    pub created_at: DateTime<Utc>,
    /// When it last called the connector, to within a minute.
    #[serde(default)]
    pub used_at: Option<DateTime<Utc>>,
}

impl Connection {
    /// `name`, numbered if one of `others` has it.
    pub fn free_name(name: &str, others: &[Self]) -> String {
        let numbered = (2..).map(|number| format!("{name} {number}"));
        let mut names = [name.to_owned()].into_iter().chain(numbered);
        let is_free = |name: &String| others.iter().all(|other| other.name != *name);
        names.find(is_free).expect("there are more numbers than connections")
    }

    /// Notes a call, and says whether that changed anything. Most calls then write nothing.
    pub fn note_use(&mut self, now: DateTime<Utc>) -> bool {
        let is_stale = self.used_at.is_none_or(|at| at + USE_PRECISION <= now);
        if is_stale {
            self.used_at = Some(now);
        }
        is_stale
    }
}

/// Refuses settings that a chat cannot give a project, even with the owner's confirmation.
pub fn check_project(change: &ProjectChange, is_new: bool) -> Result<()> {
    check_no_secret(change)?;
    let is_web = |address: &str| address.trim().to_lowercase().starts_with("http");
    if change.repository.as_deref().is_some_and(|address| !is_web(address)) {
        return Err(ApiRefusal::ChatLocalRepository);
    }
    if change.engine.is_some_and(|engine| !engine.is_hosted()) {
        return Err(ApiRefusal::ChatExternalEngine { engines: Engine::hosted().collect() });
    }
    // A new project has no safeguards to compare with, so nothing would wait for the owner.
    if is_new && change.data_class == Some(DataClass::Public) {
        return Err(ApiRefusal::ChatPublicData);
    }
    if is_new && change.protected.is_some() {
        return Err(ApiRefusal::ChatProtectedBranches);
    }
    Ok(())
}

/// Refuses a team that a chat cannot start.
pub fn check_team(new: &NewTeam) -> Result<()> {
    check_no_secret(new)?;
    if new.project.is_none() || new.engine.is_some_and(|engine| !engine.is_hosted()) {
        return Err(ApiRefusal::ChatTeamWithoutProject);
    }
    Ok(())
}

/// Refuses an assignment that a chat cannot add.
pub fn check_assignment(new: &NewAssignment) -> Result<()> {
    check_when(&new.when)?;
    check_no_secret(new)
}

/// Refuses a change that a chat cannot make to an assignment with this `plan`. It cannot say what
/// is done with the owner's mail, calendar or deliveries, since it could not add those triggers.
pub fn check_assignment_change(plan: &Plan, change: &AssignmentChange) -> Result<()> {
    change.when.iter().try_for_each(check_when)?;
    match plan.when {
        When::Webhook { .. } | When::Mail { .. } | When::Calendar { .. } => {
            Err(ApiRefusal::ChatEdit)
        }
        _ => check_no_secret(change),
    }
}

fn check_when(when: &NewWhen) -> Result<()> {
    if when.webhook.is_some() {
        return Err(ApiRefusal::ChatWebhook);
    }
    if when.mail.is_some() || when.calendar.is_some() {
        return Err(ApiRefusal::ChatSource);
    }
    Ok(())
}
