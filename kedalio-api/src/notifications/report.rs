//! The morning report: its contents, and when the next one is due.

use chrono::{DateTime, NaiveDate, TimeZone, Utc};
use kedalio_core::assignment::{Assignment, AssignmentId, FiringState, SkipReason};
use kedalio_core::limits::REFUSED_CONNECTIONS_MAX;
use kedalio_core::time::{Schedule, TimeOfDay};
use kedalio_core::{
    CheckResult, DelayCause, Failure, HeldBack, RefusedConnection, Request, RunId, RunState,
    RunView, TeamId, TeamView, Timestamp, Usd, Verification, truncate,
};

use super::{Concern, NotificationKind, NotificationRecord, PullLink, RequestSummary};
use crate::macros::bodies;
use crate::secret_rules;

const TITLE_LENGTH_MAX: usize = 120;
const NAME_LENGTH_MAX: usize = 60;
const MADE_UP_NAME_LENGTH: usize = 10;
const SUMMARY_LENGTH_MAX: usize = 1_000;

bodies! {
    /// What happened since the last report, in the order in which the owner should read it.
    pub struct Report {
        /// Its day on the owner's clock. None for an interim report of the time since the last
        /// report.
        pub day: Option<NaiveDate>,
        /// Where the last report ended.
        pub since: DateTime<Utc>,
        /// When it was made.
        pub until: DateTime<Utc>,
        /// The requests that were waiting for the owner then.
        pub requests: Vec<RequestSummary>,
        /// The teams that were live or had a notification: those that need the owner, and then the
        /// rest.
        pub teams: Vec<ReportedTeam>,
        /// The firings that were missed or skipped, and those that still cannot start.
        pub unstarted: Vec<UnstartedFirings>,
        /// The runs whose follow-ups were missed.
        pub missed_follow_ups: Vec<RunId>,
        /// The requests that ended unanswered.
        pub unanswered: Vec<RequestSummary>,
        /// What those teams have spent since they were last reported.
        pub cost: Usd,
    }

    /// A team in a report.
    pub struct ReportedTeam {
        /// Its id.
        pub id: TeamId,
        /// Its project.
        pub project: Option<String>,
        /// The assignment that started it.
        pub assignment: Option<AssignmentId>,
        /// The start of its brief.
        pub title: String,
        /// Its state then.
        pub state: RunState,
        /// Why its lead failed, if that is one of the known reasons.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub failure: Option<Failure>,
        /// What holds up one of its runs, such as a spending cap.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub waiting_for: Option<DelayCause>,
        /// What its check says of its work.
        #[serde(default)]
        pub verification: Verification,
        /// What came of that check.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub check_result: Option<CheckResult>,
        /// Whether it or one of its runs is left failed or out of money, time or a host, or it has a
        /// `problem` or a pull request that has stalled.
        pub needs_owner: bool,
        /// The start of its lead's summary, once it has ended.
        pub summary: Option<String>,
        /// Why some of its work is not in the repository.
        pub problem: Option<String>,
        /// Its runs' work that may not be pushed.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub held_back: Vec<HeldBack>,
        /// Its branches in the repository, the lead's first.
        pub branches: Vec<String>,
        /// The pull requests that its runs opened.
        pub pulls: Vec<PullLink>,
        /// The connections that its programs were refused: the first 50, by host.
        #[serde(default)]
        pub refused_connections: Vec<RefusedConnection>,
        /// What it has spent in all.
        pub spent: Usd,
        /// What it has spent since it was last reported.
        pub cost: Usd,
    }

    /// The firings of one assignment that did not start, for one reason.
    pub struct UnstartedFirings as Unstarted {
        /// Their assignment.
        pub assignment: AssignmentId,
        /// The start of its brief, or its id if it was deleted.
        pub title: String,
        /// `missed`, `skipped` or `waiting`.
        pub state: FiringState,
        /// Why they did not start.
        pub reason: SkipReason,
        /// How many.
        pub count: u64,
        /// When the first was due.
        pub first: DateTime<Utc>,
        /// When the last was due.
        pub last: DateTime<Utc>,
    }
}

/// Where the last morning report ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LastReport {
    /// Its day on the owner's clock, or none before the first report.
    pub day: Option<NaiveDate>,
    /// When it was made. Before the first report, when a server first ran.
    pub until: Timestamp,
}

impl LastReport {
    /// The day whose report is due `now`, for an owner who reads it at `time` in `zone`.
    ///
    /// A day has at most one, however the zone or the time is changed. After days of downtime only
    /// the latest is due, and it covers them all.
    pub fn due(self, now: Timestamp, time: TimeOfDay, zone: &impl TimeZone) -> Option<NaiveDate> {
        let mornings = Schedule::daily(time);
        let latest = mornings.times_after(zone, self.until).take_while(|at| *at <= now).last()?;
        Some(latest.with_timezone(zone).date_naive()).filter(|day| Some(*day) > self.day)
    }
}

impl Report {
    /// The report of a period's `records`, its `teams`, and the `requests` that wait for the owner.
    pub fn new(
        (since, until): (Timestamp, Timestamp),
        records: &[NotificationRecord],
        mut teams: Vec<ReportedTeam>,
        requests: &[Request],
    ) -> Self {
        teams.sort_by_key(|team| !team.needs_owner);
        let mut report = Self {
            day: None,
            since,
            until,
            requests: requests.iter().map(RequestSummary::from).collect(),
            cost: teams.iter().map(|team| team.cost).sum(),
            teams,
            unstarted: Vec::new(),
            missed_follow_ups: Vec::new(),
            unanswered: Vec::new(),
        };
        for record in records {
            match record.kind.clone() {
                NotificationKind::RequestUnanswered(asked) => report.unanswered.push(asked),
                NotificationKind::FollowUpMissed { run } => report.missed_follow_ups.push(run),
                NotificationKind::FiringsUnstarted {
                    assignment,
                    state,
                    reason,
                    count,
                    first,
                    last,
                } => {
                    let title = assignment.to_string();
                    let new =
                        UnstartedFirings { assignment, title, state, reason, count, first, last };
                    report.unstarted.push(new);
                }
                _ => {}
            }
        }
        report.unstarted.sort_by_cached_key(UnstartedFirings::group_key);
        report.unstarted.dedup_by(|later, earlier| earlier.merge_if_same(later));
        report
    }

    /// How many of its requests and teams need the owner.
    pub fn needing_owner(&self) -> u64 {
        (self.requests.len() + self.teams.iter().filter(|team| team.needs_owner).count()) as u64
    }

    /// How many firings and follow-ups did not start.
    pub fn not_started(&self) -> u64 {
        self.unstarted.iter().map(|firings| firings.count).sum::<u64>()
            + self.missed_follow_ups.len() as u64
    }
}

impl ReportedTeam {
    /// A team, given all `records` about it and what it had spent when it was last `reported`.
    pub fn new(team: TeamView, records: &[NotificationRecord], reported: Usd) -> Self {
        let (mut assignment, mut pulls) = (None, Vec::new());
        for record in records {
            match &record.kind {
                NotificationKind::Fired { assignment: id, .. } => assignment = Some(id.clone()),
                NotificationKind::PullOpened { pull, .. } if !pulls.contains(pull) => {
                    pulls.push(pull.clone())
                }
                _ => {}
            }
        }
        let (lead, runs) = (&team.runs[0], team.runs.iter());
        let problem = runs.clone().find_map(RunView::unsaved_work).map(str::to_owned);
        Self {
            title: title_of(&lead.brief),
            needs_owner: !Concern::of_team(&team, records).is_empty(),
            failure: lead.failure,
            waiting_for: runs.clone().find_map(|run| run.waiting_for).map(|delay| delay.cause),
            verification: team.verification,
            check_result: team.check_result.clone(),
            summary: lead
                .summary
                .as_deref()
                .filter(|_| !team.state.is_live())
                .map(|text| truncate(text.trim(), SUMMARY_LENGTH_MAX).into()),
            held_back: runs.clone().filter_map(|run| run.held_back.clone()).collect(),
            branches: runs.filter(|run| run.pushed.is_some()).map(|run| run.id.branch()).collect(),
            refused_connections: team
                .refused_connections()
                .into_iter()
                .take(REFUSED_CONNECTIONS_MAX)
                .cloned()
                .collect(),
            cost: team.spent.saturating_sub(reported),
            id: team.id,
            project: team.project,
            state: team.state,
            spent: team.spent,
            assignment,
            problem,
            pulls,
        }
    }

    /// The part of `problem` that `held_back` does not say.
    pub fn other_problem(&self) -> Option<&str> {
        HeldBack::rest_of(self.problem.as_deref(), &self.held_back)
    }
}

impl UnstartedFirings {
    /// The firings of `assignment` that wait, if the next of them cannot start.
    pub fn held_up(assignment: &Assignment, now: Timestamp) -> Option<Self> {
        let next = assignment.startable()?;
        Some(Self {
            assignment: assignment.id().clone(),
            title: assignment.id().to_string(),
            state: FiringState::Waiting,
            reason: next.reason?,
            count: assignment.view(now).waiting as u64,
            first: next.due,
            last: next.due,
        })
    }

    /// Takes its title from its assignment's brief.
    pub fn set_title(&mut self, brief: &str) {
        if !brief.trim().is_empty() {
            self.title = title_of(brief);
        }
    }

    fn group_key(&self) -> (AssignmentId, u8, u8) {
        (self.assignment.clone(), self.state as u8, self.reason as u8)
    }

    fn merge_if_same(&mut self, other: &Self) -> bool {
        let is_same = self.group_key() == other.group_key();
        if is_same {
            self.count += other.count;
            (self.first, self.last) = (self.first.min(other.first), self.last.max(other.last));
        }
        is_same
    }
}

/// What to call an assignment whose name was made up: the start of its brief, with no secret.
pub fn assignment_title(id: &AssignmentId, brief: &str) -> Option<String> {
    // A chosen name that has the shape of a made-up one only gets a title that it does not need.
    let is_made_up = id.as_str().len() == MADE_UP_NAME_LENGTH && !id.as_str().contains('-');
    is_made_up.then(|| truncate(&title_of(&secret_rules::blank(brief)), NAME_LENGTH_MAX).into())
}

pub(crate) fn title_of(brief: &str) -> String {
    truncate(brief.trim().lines().next().unwrap_or_default().trim_end(), TITLE_LENGTH_MAX).into()
}
