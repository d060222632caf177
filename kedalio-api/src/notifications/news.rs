//! The things that the owner can be told.

use std::fmt;

use chrono::NaiveDate;
use kedalio_core::assignment::{AssignmentId, FiringState, SkipReason};
use kedalio_core::{DurationSpec, Outcome, Request, RequestId, RunId, TeamId, Timestamp, Usd};
use serde::{Deserialize, Serialize};

/// How long a matter that stands is not told again.
const QUIET: DurationSpec = DurationSpec::minutes(12 * 60);
const TOOL_BYTES_MAX: usize = 64;

/// News, and the project that it is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// None for a team without a project, and for news of the whole server.
    pub project: Option<String>,
    /// What happened.
    pub news: NotificationKind,
}

/// Something that the owner can be told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
#[cfg_attr(feature = "openapi", schema(as = News))]
pub enum NotificationKind {
    /// A request has reached the owner.
    Asked(Asked),
    /// The owner's time to answer a request ran out.
    Unanswered(Asked),
    /// A change waits for the owner to confirm it.
    ChangeHeld { change: String },
    /// All passkeys were removed, at the server's terminal.
    PasskeysReset,
    /// A run has used up its `cost`.
    OutOfBudget { run: RunId, cost: Usd },
    /// A run's deadline came.
    Expired { run: RunId },
    /// A run's work does not reach its repository.
    PushFailing { run: RunId },
    /// A team's host went silent.
    HostLost { team: TeamId, host: String },
    /// A subscription takes no more calls `until` then.
    UsageLimited {
        run: RunId,
        account: String,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        until: Timestamp,
    },
    /// A run opened a pull request.
    PullOpened { run: RunId, pull: PullLink },
    /// A team's last run ended.
    TeamEnded { team: TeamId, assignment: Option<AssignmentId>, outcome: Outcome, spent: Usd },
    /// A firing started a team.
    Fired { assignment: AssignmentId, team: TeamId },
    /// `count` firings, due from `first` to `last`, were missed or skipped.
    Unstarted {
        assignment: AssignmentId,
        state: FiringState,
        reason: SkipReason,
        count: u64,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        first: Timestamp,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        last: Timestamp,
    },
    /// A run went back to work for a follow-up.
    FollowUpStarted { run: RunId },
    /// A run's follow-up could not start within its grace.
    FollowUpMissed { run: RunId },
    /// The issues that an assignment watches cannot be read.
    IssuesUnread { assignment: AssignmentId },
    /// An agent proposes work, whose brief starts with `title`.
    Proposed { proposal: String, by: String, title: String },
    /// The morning report of `day` is ready. The numbers are those of its lists.
    Report { day: NaiveDate, needs_owner: u64, teams: u64, unstarted: u64, cost: Usd },
}

/// A request, without its call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Asked {
    /// Its name.
    pub request: RequestId,
    /// The run that asks.
    pub run: RunId,
    /// The start of the tool's name.
    pub tool: String,
    /// Whether allowing it takes a passkey.
    pub serious: bool,
}

/// A pull request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PullLink {
    /// Its number in its repository.
    pub number: u64,
    /// Its page on the forge.
    pub url: String,
}

/// A state of affairs that is told once while it stands. Its `Display` is a stable name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DedupKey(String);

impl NotificationKind {
    /// The team that it is about.
    pub fn team(&self) -> Option<&TeamId> {
        match self {
            Self::Asked(Asked { run, .. })
            | Self::Unanswered(Asked { run, .. })
            | Self::OutOfBudget { run, .. }
            | Self::Expired { run }
            | Self::PushFailing { run }
            | Self::FollowUpStarted { run }
            | Self::FollowUpMissed { run }
            | Self::UsageLimited { run, .. }
            | Self::PullOpened { run, .. } => Some(run.team()),
            Self::HostLost { team, .. }
            | Self::TeamEnded { team, .. }
            | Self::Fired { team, .. } => Some(team),
            Self::Unstarted { .. }
            | Self::IssuesUnread { .. }
            | Self::Proposed { .. }
            | Self::Report { .. }
            | Self::ChangeHeld { .. }
            | Self::PasskeysReset => None,
        }
    }

    /// The page of the app that shows more.
    pub fn path(&self) -> String {
        match self {
            Self::Asked(asked) | Self::Unanswered(asked) => format!("/requests/{}", asked.request),
            Self::Unstarted { assignment, .. } | Self::IssuesUnread { assignment } => {
                format!("/assignments/{assignment}")
            }
            Self::ChangeHeld { change } => format!("/changes/{change}"),
            Self::PasskeysReset => "/system/passkeys".to_owned(),
            Self::Proposed { proposal, .. } => format!("/proposals/{proposal}"),
            _ => self.team().map_or_else(|| "/".to_owned(), |team| format!("/teams/{team}")),
        }
    }

    /// Whether an agent stands still until the owner acts.
    pub fn is_urgent(&self) -> bool {
        matches!(self, Self::Asked(_))
    }

    /// What it shares with news that would only repeat it.
    pub fn matter(&self) -> Option<DedupKey> {
        Some(match self {
            Self::Asked(asked) => DedupKey::request(&asked.request),
            Self::ChangeHeld { change } => DedupKey::change(change),
            Self::Proposed { proposal, .. } => DedupKey::proposal(proposal),
            Self::PushFailing { run } => DedupKey::pushes(run.team()),
            Self::UsageLimited { account, .. } => DedupKey(format!("usage of {account}")),
            Self::PullOpened { pull, .. } => DedupKey(format!("pull {}", pull.url)),
            Self::Unstarted { assignment, reason, .. } => {
                DedupKey(format!("firings of {assignment}: {reason}"))
            }
            _ => return None,
        })
    }

    /// When its matter, if it is told `now` and still stands, may be told again.
    pub fn quiet_until(&self, now: Timestamp) -> Timestamp {
        match self {
            Self::UsageLimited { until, .. } => *until,
            _ => now + QUIET,
        }
    }
}

impl From<&Request> for Asked {
    fn from(Request { id, run, call, serious, .. }: &Request) -> Self {
        let tool = call.tool[..call.tool.floor_char_boundary(TOOL_BYTES_MAX)].to_owned();
        Self { request: id.clone(), run: run.clone(), tool, serious: *serious }
    }
}

impl DedupKey {
    /// That a held change waits.
    pub fn change(id: &str) -> Self {
        Self(format!("change {id}"))
    }

    pub(super) fn request(request: &RequestId) -> Self {
        Self(format!("request {request}"))
    }

    pub(crate) fn proposal(id: &str) -> Self {
        Self(format!("proposal {id}"))
    }

    pub(super) fn pushes(team: &TeamId) -> Self {
        Self(format!("pushes of {team}"))
    }
}

impl fmt::Display for DedupKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}
