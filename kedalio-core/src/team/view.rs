//! The read-only views of a team and its runs.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::pushes::join_problems;
use super::run::{Phase, Run};
use super::{
    Awaited, Check, CheckResult, Delay, DelayCause, Failure, HeldBack, Outcome, RefusedConnection,
    Request, Submission, Team, Verification,
};
use crate::text_form::display_as_json_name;
use crate::{Budget, Engine, EngineConfig, FollowUpId, HostObstacle, Result, RunId, TeamId, Usd};

/// A run's state: live, or the name of its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the ends are those of `Outcome`")]
pub enum RunState {
    /// No host has taken it yet.
    Queued,
    /// It works, or its host is still ending it.
    Working,
    /// It waits for a message, money, an answer, the reset of a usage limit, or its `waiting_for`.
    Waiting,
    Done,
    Failed,
    Stopped,
    OutOfBudget,
    Expired,
    Lost,
}

/// One run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RunView {
    /// Its name.
    pub id: RunId,
    /// Its team.
    pub team: TeamId,
    /// The run that started it; none for the lead.
    pub parent: Option<RunId>,
    /// What it is to do.
    pub brief: String,
    /// Its state.
    pub state: RunState,
    /// The end that it is on its way to, while its host ends its processes and saves its work.
    pub ending: Option<Outcome>,
    /// While its subscription is at its usage limit: when that resets.
    pub limited_until: Option<DateTime<Utc>>,
    /// What holds it up: an outside fault, its background commands, or the team's check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiting_for: Option<Delay>,
    /// While it is live: the first line of what its agent last said or did. Only a server knows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// Why it failed, if that is one of the known reasons.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// How often it was resumed.
    pub resumes: u32,
    /// Its follow-ups that are still to fire, for which what it leaves unspent is set aside.
    #[serde(default)]
    pub follow_ups: Vec<FollowUpId>,
    /// The program that drives it.
    pub engine: Engine,
    /// The account that pays.
    pub account: Option<String>,
    /// The model that it asks for.
    pub model: Option<String>,
    /// The host that runs it, or that it waits for.
    pub host: Option<String>,
    /// The limits of its subtree.
    pub budget: Budget,
    /// What its subtree has spent.
    pub spent: Usd,
    /// The part of `spent` that is an estimate, and not a provider's bill.
    pub estimated: Usd,
    /// What it has spent itself.
    pub own_spent: Usd,
    /// What its subtree holds for calls in flight.
    pub held: Usd,
    /// The tokens of its subtree's metered calls.
    #[serde(default)]
    pub tokens: super::TokenTotals,
    /// Its cost, less its own spend and holds, less its children's charges.
    pub available: Usd,
    /// The branch of a hosted run.
    pub branch: Option<String>,
    /// The commit that it starts from, if one was named.
    pub start: Option<String>,
    /// The tip of its branch at its end.
    pub commit: Option<String>,
    /// What it said at its end, or why it was ended.
    pub summary: Option<String>,
    /// After its end: what went wrong in saving its work, with any `push_problem`.
    pub problem: Option<String>,
    /// The tip of its branch in the project's repository, as its host last pushed it.
    pub pushed: Option<String>,
    /// Why its latest work is not on that branch. It goes away when a push succeeds.
    pub push_problem: Option<String>,
    /// Its work that is saved but may not be pushed. `push_problem` says the same in English.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held_back: Option<HeldBack>,
    /// The first connections that its programs were refused, each listed once.
    #[serde(default)]
    pub refused_connections: Vec<RefusedConnection>,
    /// When it started.
    pub started_at: DateTime<Utc>,
    /// When it ended.
    pub ended_at: Option<DateTime<Utc>>,
}

/// One team.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TeamView {
    /// Its name.
    pub id: TeamId,
    /// Its project.
    pub project: Option<String>,
    /// Live while any run is, and then its lead's end.
    pub state: RunState,
    /// Its limits.
    pub budget: Budget,
    /// What all its runs have spent.
    pub spent: Usd,
    /// The part of `spent` that is an estimate.
    pub estimated: Usd,
    /// Its runs: the lead first, and each parent right before its children.
    pub runs: Vec<RunView>,
    /// Why no host takes it, while it is queued. Only a server knows.
    pub obstacle: Option<HostObstacle>,
    /// What its check says of its work.
    #[serde(default)]
    pub verification: Verification,
    /// The command that decides whether it is done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<Check>,
    /// What came of that when it last ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check_result: Option<CheckResult>,
    /// Whether a pull request is to be opened once it is done.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pull_request: bool,
    /// That pull request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pull: Option<Submission>,
}

impl Team {
    /// The whole team.
    pub fn view(&self) -> TeamView {
        let lead = self.tree.lead();
        let runs: Vec<_> = self.tree.subtree(lead).map(|run| self.view_of(run)).collect();
        let live = [RunState::Working, RunState::Waiting, RunState::Queued];
        let live = live.into_iter().find(|state| runs.iter().any(|run| run.state == *state));
        TeamView {
            id: self.id().clone(),
            project: self.config.project.clone(),
            state: live.unwrap_or(runs[0].state),
            budget: lead.budget,
            spent: lead.subtree.money.spent,
            estimated: lead.subtree.money.estimated,
            runs,
            obstacle: None,
            verification: self.verification(),
            check: self.final_check().cloned(),
            check_result: self.check_result().cloned(),
            pull_request: self.wants_review(),
            pull: self.submission().cloned(),
        }
    }

    /// One run.
    pub fn run(&self, run: &RunId) -> Result<RunView> {
        Ok(self.view_of(self.tree.get(run)?))
    }

    /// A run and everything below it, each parent right before its children.
    pub fn subtree(&self, run: &RunId) -> Result<Vec<RunView>> {
        Ok(self.tree.subtree(self.tree.get(run)?).map(|run| self.view_of(run)).collect())
    }

    fn view_of(&self, run: &Run) -> RunView {
        let asks = || self.pending_requests_of(&run.id).any(Request::blocks_call);
        let is_hosted = run.is_hosted();
        let push_problem = run.publication.problem_text();
        let unpushed = push_problem.clone().filter(|_| !run.is_live());

        RunView {
            id: run.id.clone(),
            team: self.id().clone(),
            parent: run.parent.clone(),
            brief: run.brief.clone(),
            state: match run.phase {
                Phase::Queued => RunState::Queued,
                Phase::Working if run.delay.is_some() || asks() => RunState::Waiting,
                Phase::Working | Phase::Ending(_) => RunState::Working,
                Phase::Waiting(_) => RunState::Waiting,
                Phase::Ended(outcome) => outcome.into(),
            },
            ending: run.outcome().filter(|_| run.is_live()),
            limited_until: run.limited_until(),
            waiting_for: match run.phase {
                Phase::Waiting(Awaited::Cap { since, .. }) => {
                    Some(Delay { cause: DelayCause::SpendingCap, since, until: None })
                }
                _ => run.delay,
            },
            step: None,
            failure: run.attempt.failure,
            resumes: run.resumes,
            follow_ups: self.pending_follow_ups(|id| *id == run.id),
            engine: run.engine_config.engine,
            account: run.engine_config.account.clone(),
            model: run.engine_config.model.clone(),
            host: self.host().filter(|_| is_hosted).map(str::to_owned),
            budget: run.budget,
            spent: run.subtree.money.spent,
            estimated: run.subtree.money.estimated,
            own_spent: run.ledger.money.spent,
            held: run.subtree.money.held,
            tokens: run.subtree.money.tokens,
            available: self.available(run),
            branch: is_hosted.then(|| run.id.branch()),
            start: run.start.clone(),
            commit: run.end.commit.clone(),
            summary: run.end.summary.clone(),
            problem: join_problems([run.end.problem.clone(), unpushed]),
            pushed: run.publication.commit.clone(),
            push_problem,
            held_back: run.publication.held_back.clone(),
            refused_connections: run.refused_connections.clone(),
            started_at: run.started_at,
            ended_at: run.end.at,
        }
    }
}

impl RunView {
    /// Its engine, account and model, which is what a host must have for it.
    pub fn engine_config(&self) -> EngineConfig {
        let (account, model) = (self.account.clone(), self.model.clone());
        EngineConfig { engine: self.engine, account, model, ..EngineConfig::default() }
    }

    /// Whether it is live, and not ending.
    pub fn is_active(&self) -> bool {
        self.state.is_live() && self.ending.is_none()
    }

    /// Whether it waits for its host to run the team's check.
    pub fn awaits_check(&self) -> bool {
        self.waiting_for.is_some_and(|delay| delay.cause == super::DelayCause::Check)
    }

    /// Why some of its work is not on its branch, whether it is live or has ended.
    pub fn unsaved_work(&self) -> Option<&str> {
        self.problem.as_deref().or(self.push_problem.as_deref())
    }

    /// The part of [`RunView::unsaved_work`] that `held_back` does not say.
    pub fn other_problem(&self) -> Option<&str> {
        HeldBack::rest_of(self.unsaved_work(), &self.held_back)
    }
}

impl RunState {
    /// Whether it is queued, working or waiting.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Queued | Self::Working | Self::Waiting)
    }
}

impl From<Outcome> for RunState {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Done => Self::Done,
            Outcome::Failed => Self::Failed,
            Outcome::Stopped => Self::Stopped,
            Outcome::OutOfBudget => Self::OutOfBudget,
            Outcome::Expired => Self::Expired,
            Outcome::Lost => Self::Lost,
        }
    }
}

display_as_json_name!(RunState);
