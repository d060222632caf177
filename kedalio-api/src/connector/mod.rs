//! What a chat may do for the owner, how it connects, and what their own agent proposes.
//!
//! A model speaks in a chat, and anything that it has read can steer it. So it handles no secret,
//! reaches no path of the server's machine, and leaves whatever gives up a safeguard to the
//! owner, as a [held change](crate::pending_changes).

mod near;
pub mod oauth;
mod proposal;
mod secrets;

use serde::{Deserialize, Serialize};

pub use self::near::near_names;
pub use self::proposal::{Proposal, ProposalEdits, ProposalState, ProposedWork};
pub use self::secrets::{check_no_secret, without_secrets};
use kedalio_core::{DataClass, DurationSpec, Engine, Refusal, Timestamp};

use crate::{NewAssignment, NewTeam, ProjectChange};

/// For how long the same call, with no key, counts as a repeat.
pub const REPEATS_WITHIN: DurationSpec = DurationSpec::minutes(10);

/// What a connected client may do. The later includes the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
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
    pub fn check_works(self) -> Result<(), Refusal> {
        match self {
            Self::Work => Ok(()),
            Self::Propose => Err(Refusal::Forbidden(
                "this connection can only read and propose; propose the work, and the owner decides",
            )),
        }
    }
}

/// A client that the owner has let in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Connection {
    /// What it is revoked by.
    pub id: String,
    /// What it calls itself, or what the owner called its token.
    pub name: String,
    /// What it may do.
    pub scope: Scope,
    /// The host that its consent went to. A token that the owner made has none.
    pub site: Option<String>,
    /// When it was let in.
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub created_at: Timestamp,
}

/// Refuses settings that a chat cannot give a project, even with the owner's confirmation.
pub fn check_project(change: &ProjectChange, is_new: bool) -> Result<(), Refusal> {
    check_no_secret(change)?;
    let is_web = |address: &str| address.trim().to_lowercase().starts_with("http");
    if change.repository.as_deref().is_some_and(|address| !is_web(address)) {
        return Err(Refusal::invalid(
            "a chat names a repository by its https address, such as \
             https://forge.example/owner/name; only the owner can add a local path, in the app",
        ));
    }
    if change.engine == Some(Engine::External) {
        return Err(Refusal::invalid("a chat's project runs on claude-code or codex"));
    }
    // A new project has no safeguards to compare with, so nothing would be held.
    if is_new && change.data_class == Some(DataClass::Public) {
        return Err(Refusal::invalid(
            "a new project's data is internal or confidential; add it so, and lower that \
             afterwards, which the owner confirms",
        ));
    }
    if is_new && change.protected.is_some() {
        return Err(Refusal::invalid(
            "a new project protects its base and default branches; add it without `protected`, \
             and change that afterwards",
        ));
    }
    Ok(())
}

/// Refuses a team that a chat cannot start.
pub fn check_team(new: &NewTeam) -> Result<(), Refusal> {
    check_no_secret(new)?;
    if new.project.is_none() || new.engine == Some(Engine::External) {
        return Err(Refusal::invalid("a chat starts a team in a project, on that project's hosts"));
    }
    Ok(())
}

/// Refuses an assignment that a chat cannot add.
pub fn check_assignment(new: &NewAssignment) -> Result<(), Refusal> {
    if new.when.webhook.is_some() {
        return Err(Refusal::invalid(
            "a webhook's address is a secret, so only the owner can add one, in the app",
        ));
    }
    check_no_secret(new)
}
