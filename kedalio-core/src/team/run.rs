//! The stored state of one run.

use serde::{Deserialize, Serialize};

use super::inbox::Inbox;
use super::ledger::{Ledger, Money};
use super::memory::Memory;
use super::pushes::Publication;
use super::{CheckResult, Delay, Failure, RefusedConnection, RunState};
use crate::refusal::ensure;
use crate::text_form::display_as_json_name;
use crate::{
    Budget, Context, Delegation, EngineConfig, Forbidden, Limit, Refusal, Remaining, Result, RunId,
    Timestamp, Usd,
};

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It finished its work.
    Done,
    /// It gave up, or could not go on. A [`Failure`] may say why.
    Failed,
    /// The owner or an ancestor stopped it.
    Stopped,
    /// Its money, or that of an ancestor, ran out.
    OutOfBudget,
    /// Its deadline came.
    Expired,
    /// Its host disappeared.
    Lost,
}

display_as_json_name!(Outcome);

/// What a waiting run waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Awaited {
    /// A result, a message or a request.
    #[serde(rename = "mail")]
    Message,
    /// Room under a cap that its team shares with others. Unless that `is_used_up`, the end of their
    /// calls may make some.
    #[allow(missing_docs, reason = "the variant's text covers them")]
    Cap { since: Timestamp, is_used_up: bool },
    /// This much money, for its next call.
    Money(Usd),
    /// The reset of its subscription's usage limit.
    Reset(Timestamp),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Phase {
    Queued,
    Working,
    Waiting(Awaited),
    Ending(Outcome),
    Ended(Outcome),
}

/// Sums over a run and everything below it, kept so that no check walks the whole tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Totals {
    pub(super) money: Money,
    pub(super) runs: u32,
    pub(super) live: u32,
    /// Those that are still to fire.
    #[serde(default)]
    pub(super) follow_ups: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Run {
    pub(super) id: RunId,
    pub(super) parent: Option<RunId>,
    pub(super) brief: String,
    #[serde(rename = "seat")]
    pub(super) engine_config: EngineConfig,
    pub(super) budget: Budget,
    /// Required even when it is null, since a level that went missing would widen the chain.
    #[serde(deserialize_with = "Option::deserialize")]
    pub(super) delegation: Option<Delegation>,
    pub(super) context: Context,
    pub(super) start: Option<String>,
    pub(super) started_at: Timestamp,
    pub(super) phase: Phase,
    /// A host may have processes for it, so its end waits for that host.
    pub(super) claimed: bool,
    /// It ended without its host, which may still have to save its work.
    #[serde(default, rename = "is_stranded")]
    pub(super) has_unsaved_work: bool,
    pub(super) resumes: u32,
    /// Its own that are still to fire.
    #[serde(default)]
    pub(super) follow_ups: u32,
    /// The part of its cost that it must leave for those.
    #[serde(default)]
    pub(super) reserved: Usd,
    pub(super) end: End,
    pub(super) publication: Publication,
    pub(super) ledger: Ledger,
    pub(super) subtree: Totals,
    pub(super) inbox: Inbox,
    pub(super) memory: Memory,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) refused_connections: Vec<RefusedConnection>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) delay: Option<Delay>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) attempt: Attempt,
}

/// How a run has fared in finishing, since it started or was last resumed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Attempt {
    /// It was told that nobody answers a question at the end of a turn.
    pub(super) was_reminded: bool,
    /// What it said when the check last became due.
    pub(super) summary: Option<String>,
    pub(super) check: Option<Box<CheckResult>>,
    pub(super) check_failures: u32,
    pub(super) failure: Option<Failure>,
    /// The money that its next call was waiting for when it ended.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) needed: Usd,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct End {
    pub(super) at: Option<Timestamp>,
    pub(super) summary: Option<String>,
    pub(super) commit: Option<String>,
    pub(super) problem: Option<String>,
}

impl Run {
    pub(super) fn is_hosted(&self) -> bool {
        self.engine_config.engine.is_hosted()
    }

    /// The refusal of a command that needs more than is `left` under one of this run's limits.
    pub(super) fn limit_reached(&self, left: Remaining) -> Refusal {
        let limit = match left {
            Remaining::MoneyLeft { .. } => Limit::Cost,
            Remaining::LevelsLeft { .. } => Limit::Depth,
            Remaining::AgentsLeft { .. } => Limit::Agents,
            Remaining::SlotCeiling { .. } | Remaining::NoSlotLeft => Limit::Concurrent,
            Remaining::SecondsLeft { .. } | Remaining::NoTimeLeft => Limit::Deadline,
        };
        Refusal::LimitReached { limit, run: self.id.clone(), left }
    }

    /// A live run counts against `concurrent`, and keeps its share of money.
    pub(super) fn is_live(&self) -> bool {
        !matches!(self.phase, Phase::Ended(_))
    }

    /// Live, and not ending.
    pub(super) fn is_active(&self) -> bool {
        self.outcome().is_none()
    }

    /// Could take a turn to answer a request.
    pub(super) fn can_answer(&self) -> bool {
        self.is_active()
            && !matches!(self.phase, Phase::Waiting(awaited) if awaited != Awaited::Message)
    }

    pub(super) fn limited_until(&self) -> Option<Timestamp> {
        if let Phase::Waiting(Awaited::Reset(until)) = self.phase { Some(until) } else { None }
    }

    /// Ended or ending in a way from which it may be resumed.
    pub(super) fn may_go_on(&self) -> bool {
        self.outcome().is_some_and(|outcome| RunState::from(outcome).is_resumable())
    }

    pub(super) fn outcome(&self) -> Option<Outcome> {
        match self.phase {
            Phase::Ending(outcome) | Phase::Ended(outcome) => Some(outcome),
            Phase::Queued | Phase::Working | Phase::Waiting(_) => None,
        }
    }

    /// Refuses a run that has ended. Its deadline applies even before the timer has fired.
    pub(super) fn check_active(&self, now: Timestamp) -> Result<&Self> {
        match self.outcome().or((self.budget.deadline <= now).then_some(Outcome::Expired)) {
            Some(outcome) => Err(Refusal::RunEnded { run: self.id.clone(), outcome }),
            None => Ok(self),
        }
    }

    /// Also refuses a run that no host has claimed: it has no engine, nor a worktree of its own.
    pub(super) fn check_can_call(&self, now: Timestamp) -> Result<&Self> {
        ensure!(self.check_active(now)?.phase != Phase::Queued, Forbidden::UnclaimedRun);
        Ok(self)
    }

    /// The phase in which a run begins.
    pub(super) fn first_phase(engine_config: &EngineConfig) -> Phase {
        if engine_config.engine.is_hosted() { Phase::Queued } else { Phase::Working }
    }
}
