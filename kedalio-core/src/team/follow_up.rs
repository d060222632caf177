//! The `FollowUp` record: later work that an agent schedules for itself.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::text_form::display_as_json_name;
use crate::{DurationSpec, FollowUpId, RunId, Timestamp};

/// How long a follow-up that is due waits for its subtree's end, a free slot and a host.
const GRACE: DurationSpec = DurationSpec::minutes(60);

/// The same run, resumed on a date with a new brief and with what it left unspent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FollowUp {
    /// Its name.
    pub id: FollowUpId,
    /// The run that set it, and that carries it out.
    pub run: RunId,
    /// The team's project.
    pub project: Option<String>,
    /// What is to be done then.
    pub brief: String,
    /// When it is due.
    pub at: DateTime<Utc>,
    /// When it was set.
    pub scheduled_at: DateTime<Utc>,
    /// How long it may work: as long as the team could.
    pub length: DurationSpec,
    /// The idempotency key that it was scheduled with.
    pub key: Option<String>,
    /// Its state.
    pub state: FollowUpState,
    /// Why it waits, was missed or was cancelled.
    pub reason: Option<String>,
}

/// The state of a follow-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum FollowUpState {
    /// Its time has not come.
    Scheduled,
    /// It is due, and its subtree still works or the team has no free slot.
    Waiting,
    /// Its run is live again, and no host has taken it yet.
    Queued,
    /// Its run went to work.
    Started,
    /// It could not start within its grace.
    Missed,
    /// It was called off.
    Cancelled,
}

impl FollowUp {
    pub(super) fn grace_ends(&self) -> Timestamp {
        self.at + GRACE
    }

    pub(super) fn wake_at(&self) -> Option<Timestamp> {
        match self.state {
            FollowUpState::Scheduled => Some(self.at),
            FollowUpState::Waiting | FollowUpState::Queued => Some(self.grace_ends()),
            _ => None,
        }
    }
}

impl FollowUpState {
    /// Whether it is still to fire, and so has money set aside.
    pub fn is_pending(self) -> bool {
        matches!(self, Self::Scheduled | Self::Waiting)
    }

    /// Whether it is a final state.
    pub fn is_settled(self) -> bool {
        matches!(self, Self::Started | Self::Missed | Self::Cancelled)
    }
}

display_as_json_name!(FollowUpState);
