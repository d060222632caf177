//! The morning report.

use chrono::NaiveDate;
use kedalio_core::assignment::{AssignmentId, FiringState, SkipReason};
use kedalio_core::{Request, RunId, RunState, RunView, TeamId, TeamView, Timestamp, Usd};
use serde::{Deserialize, Serialize};

use super::{Asked, Entry, NotificationKind, PullLink};

const TITLE_BYTES_MAX: usize = 120;
const SUMMARY_BYTES_MAX: usize = 1_000;

/// What happened since the last report, in the order in which the owner should read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Report {
    /// Its day on the owner's clock. None for a look at the time since the last report.
    pub day: Option<NaiveDate>,
    /// Where the last report ended.
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub since: Timestamp,
    /// When it was made.
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub until: Timestamp,
    /// The requests that were waiting for the owner then.
    pub requests: Vec<Asked>,
    /// The teams that were live or made news: those that need the owner, and then the rest.
    pub teams: Vec<ReportedTeam>,
    /// The firings that were missed or skipped.
    pub unstarted: Vec<Unstarted>,
    /// The runs whose follow-ups were missed.
    pub missed_follow_ups: Vec<RunId>,
    /// The requests that ended unanswered.
    pub unanswered: Vec<Asked>,
    /// What those teams have spent since they were last reported.
    pub cost: Usd,
}

/// A team in a report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ReportedTeam {
    /// Its name.
    pub id: TeamId,
    /// Its project.
    pub project: Option<String>,
    /// The assignment that started it.
    pub assignment: Option<AssignmentId>,
    /// The start of its brief.
    pub title: String,
    /// Where it stood.
    pub state: RunState,
    /// Whether it failed, ran out of money, time or a host, or has a `problem`.
    pub needs_owner: bool,
    /// The start of its lead's summary.
    pub summary: Option<String>,
    /// Why some of its work is not in the repository.
    pub problem: Option<String>,
    /// Its branches in the repository, the lead's first.
    pub branches: Vec<String>,
    /// The pull requests that its runs opened.
    pub pulls: Vec<PullLink>,
    /// What it has spent in all.
    pub spent: Usd,
    /// What it has spent since it was last reported.
    pub cost: Usd,
}

/// The firings of one assignment that did not start, for one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Unstarted {
    /// Whose they are.
    pub assignment: AssignmentId,
    /// The start of its brief, or its id if it was deleted.
    pub title: String,
    /// `missed` or `skipped`.
    pub state: FiringState,
    /// Why.
    pub reason: SkipReason,
    /// How many.
    pub count: u64,
    /// When the first was due.
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub first: Timestamp,
    /// When the last was due.
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub last: Timestamp,
}

impl Report {
    /// The report of a period's `entries`, its `teams`, and the `requests` that wait for the owner.
    pub fn new(
        (since, until): (Timestamp, Timestamp),
        entries: &[Entry],
        mut teams: Vec<ReportedTeam>,
        requests: &[Request],
    ) -> Self {
        teams.sort_by_key(|team| !team.needs_owner);
        let mut report = Self {
            day: None,
            since,
            until,
            requests: requests.iter().map(Asked::from).collect(),
            cost: teams.iter().map(|team| team.cost).sum(),
            teams,
            unstarted: Vec::new(),
            missed_follow_ups: Vec::new(),
            unanswered: Vec::new(),
        };
        for entry in entries {
            match entry.news.clone() {
                NotificationKind::Unanswered(asked) => report.unanswered.push(asked),
                NotificationKind::FollowUpMissed { run } => report.missed_follow_ups.push(run),
                NotificationKind::Unstarted { assignment, state, reason, count, first, last } => {
                    let title = assignment.to_string();
                    let new = Unstarted { assignment, title, state, reason, count, first, last };
                    report.unstarted.push(new);
                }
                _ => {}
            }
        }
        report.unstarted.sort_by_cached_key(Unstarted::kind);
        report.unstarted.dedup_by(|later, earlier| earlier.absorbs(later));
        report
    }

    /// How many of its requests and teams need the owner.
    pub fn needing_owner(&self) -> u64 {
        (self.requests.len() + self.teams.iter().filter(|team| team.needs_owner).count()) as u64
    }

    /// How many firings and follow-ups did not start.
    pub fn not_started(&self) -> u64 {
        self.unstarted.iter().map(|it| it.count).sum::<u64>() + self.missed_follow_ups.len() as u64
    }
}

impl ReportedTeam {
    /// A team, given all `entries` about it and what it had spent when it was last `reported`.
    pub fn new(team: TeamView, entries: &[Entry], reported: Usd) -> Self {
        let (mut assignment, mut pulls) = (None, Vec::new());
        for entry in entries {
            match &entry.news {
                NotificationKind::Fired { assignment: id, .. } => assignment = Some(id.clone()),
                NotificationKind::PullOpened { pull, .. } if !pulls.contains(pull) => {
                    pulls.push(pull.clone())
                }
                _ => {}
            }
        }
        let (lead, runs) = (&team.runs[0], team.runs.iter());
        let problem = runs.clone().find_map(RunView::unsaved_work).map(str::to_owned);
        let is_well =
            team.state.is_live() || matches!(team.state, RunState::Done | RunState::Stopped);
        Self {
            title: title_of(&lead.brief),
            needs_owner: !is_well || problem.is_some(),
            summary: lead.summary.as_deref().map(|it| shortened(it, SUMMARY_BYTES_MAX)),
            branches: runs.filter(|run| run.pushed.is_some()).map(|run| run.id.branch()).collect(),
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
}

impl Unstarted {
    /// Takes its title from its assignment's brief.
    pub fn entitle(&mut self, brief: &str) {
        self.title = title_of(brief);
    }

    fn kind(&self) -> (AssignmentId, u8, u8) {
        (self.assignment.clone(), self.state as u8, self.reason as u8)
    }

    fn absorbs(&mut self, other: &Self) -> bool {
        let is_same = self.kind() == other.kind();
        if is_same {
            self.count += other.count;
            (self.first, self.last) = (self.first.min(other.first), self.last.max(other.last));
        }
        is_same
    }
}

pub(crate) fn title_of(brief: &str) -> String {
    shortened(brief.trim().lines().next().unwrap_or_default(), TITLE_BYTES_MAX)
}

/// The start of a text, with a mark if there was more.
pub fn shortened(text: &str, bytes_max: usize) -> String {
    match text.trim().split_at(text.trim().floor_char_boundary(bytes_max)) {
        (whole, "") => whole.to_owned(),
        (start, _) => format!("{start}…"),
    }
}
