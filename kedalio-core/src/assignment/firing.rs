//! The `Firing` record: one time that an assignment fell due, and what came of it.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::AssignmentId;
use crate::limits::OUTSIDE_DATA_BYTES_MAX;
use crate::text_form::display_as_json_name;
use crate::{Outcome, Team, TeamId, Timestamp, Usd, Verification};

/// One due time or event, and what came of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Firing {
    /// Its assignment.
    pub assignment: AssignmentId,
    /// Its place among that assignment's firings, from 1.
    pub number: u64,
    /// Its due time, or when its event came.
    pub due: DateTime<Utc>,
    /// What made it.
    pub origin: Origin,
    /// Its event, in a line.
    pub about: Option<String>,
    /// Its state.
    pub state: FiringState,
    /// Why it was missed or skipped, or has not started. With none, it only waits its turn.
    pub reason: Option<SkipReason>,
    /// More about the reason, and the remedy.
    pub detail: Option<String>,
    /// The team that it started.
    pub team: Option<TeamId>,
    /// When that team started.
    pub started_at: Option<DateTime<Utc>>,
    /// How that team ended; none while it is live.
    pub outcome: Option<Outcome>,
    /// What the check said of its team's work, once that has ended.
    #[serde(default)]
    pub verification: Verification,
    /// That team's cost limit.
    pub cost: Usd,
    /// What that team had spent when it last ended.
    pub spent: Usd,
    /// When any of this last changed.
    pub changed_at: DateTime<Utc>,
}

/// What makes a firing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// One of a schedule's times.
    Schedule,
    /// A date.
    Date,
    /// An event of any kind.
    Event,
    /// The owner's "run now".
    Manual,
    /// A brief that the owner queued.
    Backlog,
}

/// The state of a firing. Only `waiting` ever changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum FiringState {
    /// For its turn, or for a host.
    Waiting,
    /// It has a team.
    Started,
    /// It should have started, and could not in time.
    Missed,
    /// A rule kept it from starting.
    Skipped,
}

/// Why a firing did not start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = Hindrance))]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    /// No host that can run its team is online.
    NoHost,
    /// Its team was refused, as for a repository that cannot be read.
    CannotStart,
    /// No server got to it in time.
    ServerDown,
    /// An earlier firing's team was live.
    Overlap,
    /// Its team's cost would pass the daily cap.
    DailyCap,
    /// The assignment was paused.
    Paused,
    /// The assignment was closed.
    Closed,
    /// Too many firings were waiting already.
    QueueFull,
    /// A cap on its project, or on all teams, is used up.
    SpendingCap,
    /// The owner took it out of the queue.
    Cancelled,
}

/// An event of any kind, for one assignment. A trigger makes these, and knows nothing of firings.
#[derive(Clone, Debug, PartialEq)]
pub struct TriggerEvent {
    /// Unique among the assignment's events, so that a repeat fires nothing.
    pub id: String,
    /// What happened, in a line of the trigger's own words, such as "issue #12 got the label fix".
    pub about: String,
    /// Text that others wrote, such as the issue's. The agent gets it marked as data.
    pub data: Option<String>,
}

impl Firing {
    pub(super) fn new(
        assignment: AssignmentId,
        number: u64,
        origin: Origin,
        due: Timestamp,
    ) -> Self {
        Self {
            assignment,
            number,
            due,
            origin,
            about: None,
            state: FiringState::Waiting,
            reason: None,
            detail: None,
            team: None,
            started_at: None,
            outcome: None,
            verification: Verification::Unchecked,
            cost: Usd::ZERO,
            spent: Usd::ZERO,
            changed_at: due,
        }
    }

    /// Its team, while that is live.
    pub fn live_team(&self) -> Option<&TeamId> {
        self.team.as_ref().filter(|_| self.outcome.is_none())
    }

    /// Whether its `team` has ended, gone on again, or changed in what it counts against the
    /// daily cap. Then it is time for [`sync_firing`](super::Assignment::sync_firing).
    pub fn is_outdated(&self, team: &Team) -> bool {
        self.synced_with(team) != *self
    }

    pub(super) fn synced_with(&self, team: &Team) -> Self {
        let lead = team.run(&team.lead()).expect("a team has its lead");
        let outcome = team.outcome();
        let spent = if outcome.is_some() { lead.spent } else { self.spent };
        let verification = outcome.map(|_| team.verification()).unwrap_or_default();
        Self { outcome, verification, cost: lead.budget.cost, spent, ..self.clone() }
    }

    /// A live team counts for all that it may spend, and an ended one for what it did.
    pub(super) fn charge(&self) -> Usd {
        if self.outcome.is_some() { self.spent } else { self.cost.max(self.spent) }
    }

    /// Missed, for the reason that it waited. With none, no server has tried to start it.
    pub(super) fn missed(self) -> Self {
        let reason = self.reason.or(Some(SkipReason::ServerDown));
        Self { state: FiringState::Missed, reason, ..self }
    }

    pub(super) fn skipped(self, reason: SkipReason) -> Self {
        Self { state: FiringState::Skipped, reason: Some(reason), detail: None, ..self }
    }
}

impl TriggerEvent {
    /// Its data, cut to fit in a brief.
    pub fn truncated_data(&self) -> Option<String> {
        let data = self.data.as_deref().filter(|data| !data.trim().is_empty())?;
        let (kept, cut) = data.split_at(data.floor_char_boundary(OUTSIDE_DATA_BYTES_MAX));
        Some(match cut.len() {
            0 => kept.to_owned(),
            bytes => format!("{kept}\n[{bytes} more bytes were left out]"),
        })
    }
}

display_as_json_name!(FiringState);

impl fmt::Display for SkipReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::NoHost => "no host",
            Self::CannotStart => "its team cannot start",
            Self::ServerDown => "the server was down",
            Self::Overlap => "the previous team was still at work",
            Self::DailyCap => "it would pass the daily cap",
            Self::Paused => "the assignment was paused",
            Self::Closed => "the assignment was closed",
            Self::QueueFull => "too many firings were waiting",
            Self::SpendingCap => "a spending cap has no room",
            Self::Cancelled => "it was cancelled",
        })
    }
}
