//! The kinds of notification, and the keys that keep one from being sent twice.

use std::fmt;

use crate::pull_watch::PullStall;
use chrono::{DateTime, NaiveDate, Utc};
use kedalio_core::assignment::{AssignmentId, FiringState, SkipReason};
use kedalio_core::{
    DelayCause, DurationSpec, Failure, Outcome, Request, RequestId, RunId, TeamId, Timestamp, Usd,
    Verification,
};
use serde::{Deserialize, Serialize};

use crate::macros::bodies;

/// How long a condition that persists is not notified again.
const QUIET_PERIOD: DurationSpec = DurationSpec::minutes(12 * 60);
/// The same for a fault that every run meets, and that may come back in one night.
const OUTAGE_QUIET_PERIOD: DurationSpec = DurationSpec::minutes(3 * 60);
const TOOL_BYTES_MAX: usize = 64;

/// A notification as it is stored, with the project that it is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NotificationRecord {
    /// None for a team without a project, and for the whole server.
    pub project: Option<String>,
    /// What happened.
    #[serde(rename = "news")]
    pub kind: NotificationKind,
}

/// Something that the owner can be notified of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = News)]
#[serde(tag = "type", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum NotificationKind {
    /// A request has reached the owner.
    #[serde(rename = "asked")]
    RequestWaiting(RequestSummary),
    /// The owner's time to answer a request ran out.
    #[serde(rename = "unanswered")]
    RequestUnanswered(RequestSummary),
    /// A change waits for the owner to confirm it.
    #[serde(rename = "change_held")]
    ChangePending { change: String },
    /// All passkeys were removed, at the server's terminal.
    PasskeysReset,
    /// A run has used up its `cost`.
    OutOfBudget { run: RunId, cost: Usd },
    /// A run's deadline came.
    Expired { run: RunId },
    /// A run's work does not reach its repository.
    PushFailing { run: RunId },
    /// A run's work may not be pushed, and no request can change that.
    WorkHeldBack { run: RunId },
    /// A team's host went silent.
    HostLost { team: TeamId, host: String },
    /// A subscription takes no more calls `until` then.
    UsageLimited { run: RunId, account: String, until: DateTime<Utc> },
    /// A run opened a pull request.
    PullOpened { run: RunId, pull: PullLink },
    /// A team's pull request cannot be seen through without the owner.
    PullStalled { run: RunId, cause: PullStall },
    /// A fault has held a run up for ten minutes.
    Outage { run: RunId, cause: DelayCause },
    /// A run's account is at its usage limit, so it goes on with `account`.
    AccountChanged { run: RunId, account: String },
    /// A lead has failed, or a run that has nobody live above it.
    RunFailed { run: RunId, failure: Option<Failure> },
    /// A team's last run ended.
    TeamEnded {
        team: TeamId,
        assignment: Option<AssignmentId>,
        outcome: Outcome,
        spent: Usd,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        verification: Option<Verification>,
    },
    /// A firing started a team.
    Fired { assignment: AssignmentId, team: TeamId },
    /// `count` firings, due from `first` to `last`, were missed or skipped.
    #[serde(rename = "unstarted")]
    FiringsUnstarted {
        assignment: AssignmentId,
        state: FiringState,
        reason: SkipReason,
        count: u64,
        first: DateTime<Utc>,
        last: DateTime<Utc>,
    },
    /// A run went back to work for a follow-up.
    FollowUpStarted { run: RunId },
    /// A run's follow-up could not start within its grace.
    FollowUpMissed { run: RunId },
    /// The issues that an assignment watches cannot be read.
    IssuesUnread { assignment: AssignmentId },
    /// The mailbox or the calendar of an assignment cannot be read.
    SourceUnread { assignment: AssignmentId },
    /// A message or an event matched an assignment, and could not fire it.
    SourceIgnored { assignment: AssignmentId },
    /// The next brief of a backlog cannot start.
    BacklogStalled { assignment: AssignmentId, reason: SkipReason },
    /// A cap on its project, or on all teams, is used up, so a run waits or has ended.
    CapUsedUp { run: RunId },
    /// The server's clock has jumped by so many `seconds`.
    ClockJumped { seconds: i64 },
    /// An agent proposes work, whose brief starts with `title`.
    Proposed { proposal: String, by: String, title: String },
    /// The morning report of `day` is ready. The numbers are those of its lists.
    Report { day: NaiveDate, needs_owner: u64, teams: u64, unstarted: u64, cost: Usd },
}

bodies! {
    /// A request, without its call.
    pub struct RequestSummary as Asked {
        /// Its id.
        pub request: RequestId,
        /// The run that asks.
        pub run: RunId,
        /// The start of the tool's name.
        pub tool: String,
        /// The host that it asks to connect to, if it is for a connection.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub host: Option<String>,
        /// Whether it asks to push changes to restricted files.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub holds_back_work: bool,
        /// Whether it is a question.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub is_question: bool,
        /// Whether allowing it takes a passkey.
        pub serious: bool,
    }

    /// A pull request.
    pub struct PullLink {
        /// Its number in its repository.
        pub number: u64,
        /// Its page on the forge.
        pub url: String,
    }
}

/// A condition that is notified once while it persists. Its `Display` is a stable name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DedupKey(String);

impl NotificationKind {
    /// The team that it is about.
    pub fn team(&self) -> Option<&TeamId> {
        match self {
            Self::RequestWaiting(RequestSummary { run, .. })
            | Self::RequestUnanswered(RequestSummary { run, .. })
            | Self::OutOfBudget { run, .. }
            | Self::Expired { run }
            | Self::CapUsedUp { run }
            | Self::PushFailing { run }
            | Self::WorkHeldBack { run }
            | Self::FollowUpStarted { run }
            | Self::FollowUpMissed { run }
            | Self::UsageLimited { run, .. }
            | Self::PullStalled { run, .. }
            | Self::Outage { run, .. }
            | Self::AccountChanged { run, .. }
            | Self::RunFailed { run, .. }
            | Self::PullOpened { run, .. } => Some(run.team()),
            Self::HostLost { team, .. }
            | Self::TeamEnded { team, .. }
            | Self::Fired { team, .. } => Some(team),
            Self::FiringsUnstarted { .. }
            | Self::IssuesUnread { .. }
            | Self::SourceUnread { .. }
            | Self::SourceIgnored { .. }
            | Self::BacklogStalled { .. }
            | Self::ClockJumped { .. }
            | Self::Proposed { .. }
            | Self::Report { .. }
            | Self::ChangePending { .. }
            | Self::PasskeysReset => None,
        }
    }

    /// The assignment that it names.
    pub fn assignment(&self) -> Option<&AssignmentId> {
        match self {
            Self::TeamEnded { assignment, .. } => assignment.as_ref(),
            Self::Fired { assignment, .. }
            | Self::FiringsUnstarted { assignment, .. }
            | Self::SourceUnread { assignment }
            | Self::SourceIgnored { assignment }
            | Self::BacklogStalled { assignment, .. }
            | Self::IssuesUnread { assignment } => Some(assignment),
            _ => None,
        }
    }

    /// The team that it may give a [`Concern`](super::Concern) before or after the team's end.
    pub fn troubled_team(&self) -> Option<&TeamId> {
        match self {
            Self::PushFailing { run }
            | Self::WorkHeldBack { run }
            | Self::RunFailed { run, .. }
            | Self::PullStalled { run, .. } => Some(run.team()),
            _ => None,
        }
    }

    /// The page of the app that shows more.
    pub fn path(&self) -> String {
        match self {
            Self::RequestWaiting(summary) | Self::RequestUnanswered(summary) => {
                format!("/requests/{}", summary.request)
            }
            Self::FiringsUnstarted { assignment, .. }
            | Self::IssuesUnread { assignment }
            | Self::SourceUnread { assignment }
            | Self::SourceIgnored { assignment }
            | Self::BacklogStalled { assignment, .. } => {
                format!("/assignments/{assignment}")
            }
            Self::ChangePending { change } => format!("/changes/{change}"),
            Self::Report { day, .. } => format!("/report?day={day}"),
            Self::CapUsedUp { .. } => "/spend".to_owned(),
            Self::PasskeysReset => "/system/passkeys".to_owned(),
            Self::Proposed { proposal, .. } => format!("/proposals/{proposal}"),
            _ => self.team().map_or_else(|| "/".to_owned(), |team| format!("/teams/{team}")),
        }
    }

    /// Whether an agent's call waits until the owner acts. None waits for a connection, or for saved
    /// work.
    pub fn is_urgent(&self) -> bool {
        matches!(
            self,
            Self::RequestWaiting(RequestSummary { host: None, holds_back_work: false, .. })
        )
    }

    /// The key that it shares with notifications that would only repeat it.
    pub fn dedup_key(&self) -> Option<DedupKey> {
        Some(match self {
            Self::RequestWaiting(summary) => DedupKey::request(&summary.request),
            Self::ChangePending { change } => DedupKey::change(change),
            Self::Proposed { proposal, .. } => DedupKey::proposal(proposal),
            Self::PushFailing { run } | Self::WorkHeldBack { run } => DedupKey::pushes(run.team()),
            Self::UsageLimited { account, .. } => DedupKey(format!("usage of {account}")),
            Self::Outage { cause, .. } => DedupKey(format!("outage of {cause}")),
            Self::AccountChanged { account, .. } => DedupKey(format!("fallback to {account}")),
            Self::PullStalled { run, cause } => DedupKey(format!("pull of {run}: {cause:?}")),
            Self::PullOpened { pull, .. } => DedupKey(format!("pull {}", pull.url)),
            Self::CapUsedUp { .. } => DedupKey::caps(),
            Self::ClockJumped { .. } => DedupKey("clock".to_owned()),
            Self::SourceIgnored { assignment } => DedupKey(format!("source of {assignment}")),
            Self::FiringsUnstarted { assignment, reason, .. }
            | Self::BacklogStalled { assignment, reason } => {
                DedupKey(format!("firings of {assignment}: {reason}"))
            }
            _ => return None,
        })
    }

    /// When it may be sent again, if it is sent `now` and its condition persists.
    pub fn quiet_until(&self, now: Timestamp) -> Timestamp {
        match self {
            Self::UsageLimited { until, .. } => *until,
            Self::Outage { .. } | Self::AccountChanged { .. } => now + OUTAGE_QUIET_PERIOD,
            _ => now + QUIET_PERIOD,
        }
    }
}

impl From<&Request> for RequestSummary {
    fn from(request: &Request) -> Self {
        let Request { id, run, call, host, serious, .. } = request;
        let holds_back_work = request.holds_back_work();
        let tool = call.tool[..call.tool.floor_char_boundary(TOOL_BYTES_MAX)].to_owned();
        Self {
            request: id.clone(),
            run: run.clone(),
            tool,
            host: host.clone(),
            holds_back_work,
            is_question: request.question.is_some(),
            serious: *serious,
        }
    }
}

impl DedupKey {
    /// The key of a pending change.
    pub fn change(id: &str) -> Self {
        Self(format!("change {id}"))
    }

    /// The key of a cap that is used up.
    pub fn caps() -> Self {
        Self("caps".to_owned())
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
