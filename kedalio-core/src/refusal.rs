//! Why a command changed nothing.

use crate::assignment::AssignmentId;
use crate::limits::WAITING_FIRINGS_MAX;
use crate::{
    CallError, FollowUpId, FollowUpState, Limit, Outcome, PolicyError, RequestId, RequestState,
    RunId, Usd,
};

/// A command that was not carried out. The machine is exactly as it was before.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Refusal {
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Rules(#[from] PolicyError),
    #[error(transparent)]
    Call(#[from] CallError),
    #[error("there is no run {0}")]
    UnknownRun(RunId),
    #[error("there is no request {0}")]
    UnknownRequest(RequestId),
    #[error("there is no follow-up {0}")]
    UnknownFollowUp(FollowUpId),
    #[error("this team has scheduled {0} follow-ups in 24 hours, which is its limit")]
    FollowUpLimit(u32),
    #[error("{follow_up} is already {state}; to end a run that works, stop it")]
    FollowUpPast { follow_up: FollowUpId, state: FollowUpState },
    #[error("this would pass the {limit} limit of {run}, which has {left} left; {}", remedy(*limit))]
    Limit { limit: Limit, run: RunId, left: String },
    #[error(
        "${share} is too little for a first call of {model}, which needs ${needs}; give it more, \
         or name a cheaper model"
    )]
    ShareTooSmall { share: Usd, model: String, needs: Usd },
    #[error(
        "no price is known for the model {0:.100}, so its cost cannot be counted; name another \
         model, or save its price with `kedalio price add`"
    )]
    UnknownPrice(String),
    #[error("{0}")]
    Forbidden(&'static str),
    #[error("{0} is serious: allowing it takes the owner's passkey, once; it can be denied")]
    NeedsPasskey(RequestId),
    #[error("the key or id {0:?} was already used with other content; choose a new one")]
    Conflict(String),
    #[error("{run} has ended as {outcome}")]
    Ended { run: RunId, outcome: Outcome },
    #[error("{0} has not ended, so its host cannot release it")]
    NotEnding(RunId),
    #[error("{0} cannot be resumed: only a run that is out of budget, expired or lost can")]
    NotResumable(RunId),
    #[error("{request} is already {state}, and the first answer stands")]
    Closed { request: RequestId, state: RequestState },
    #[error("{0}")]
    Seat(String),
    #[error("{0}")]
    Forge(String),
    #[error("{run} already has {max} {what}, which is the limit; try again when it has fewer")]
    TooMany { run: RunId, what: &'static str, max: usize },
    #[error("the assignment {0} is closed for good; add a new one")]
    AssignmentClosed(AssignmentId),
    #[error(
        "{WAITING_FIRINGS_MAX} firings of {0} are waiting, which is the limit; try again later"
    )]
    QueueFull(AssignmentId),
    #[error("firing {0} cannot start: it waits its turn, or waits no more")]
    NotStartable(u64),
}

/// The broad kind of a [`Refusal`], for a front end to map to its own statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    /// The command makes no sense in any state.
    Invalid,
    /// It names something that does not exist.
    Unknown,
    /// Its sender lacks the authority.
    Forbidden,
    /// It does not fit the present state.
    Conflict,
}

impl Refusal {
    /// A value that makes no sense.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    /// A stable name for programs to match on.
    pub fn code(&self) -> &'static str {
        self.classify().0
    }

    /// The broad kind.
    pub fn kind(&self) -> RefusalKind {
        self.classify().1
    }

    fn classify(&self) -> (&'static str, RefusalKind) {
        use RefusalKind::{Conflict, Forbidden, Invalid, Unknown};
        match self {
            Self::Invalid(_) => ("invalid", Invalid),
            Self::Rules(error) => (error.code(), Invalid),
            Self::Call(error) => (error.code(), Invalid),
            Self::UnknownRun(_) | Self::UnknownRequest(_) | Self::UnknownFollowUp(_) => {
                ("not_found", Unknown)
            }
            Self::FollowUpLimit(_) => ("follow_ups", Conflict),
            Self::Limit { limit, .. } => (limit.name(), Conflict),
            Self::ShareTooSmall { .. } => (Limit::Cost.name(), Conflict),
            Self::UnknownPrice(_) => ("unknown_price", Unknown),
            Self::Forbidden(_) => ("forbidden", Forbidden),
            Self::NeedsPasskey(_) => ("passkey", Forbidden),
            Self::Conflict(_) => ("conflict", Conflict),
            Self::Ended { .. } => ("ended", Conflict),
            Self::NotEnding(_) => ("not_ending", Conflict),
            Self::NotResumable(_) => ("not_resumable", Conflict),
            Self::Closed { .. } | Self::FollowUpPast { .. } => ("closed", Conflict),
            Self::Seat(_) => ("seat", Conflict),
            Self::Forge(_) => ("forge", Conflict),
            Self::TooMany { .. } => ("too_many", Conflict),
            Self::AssignmentClosed(_) => ("closed", Conflict),
            Self::QueueFull(_) => ("queue_full", Conflict),
            Self::NotStartable(_) => ("not_startable", Conflict),
        }
    }
}

fn remedy(limit: Limit) -> &'static str {
    match limit {
        Limit::Depth => "do the work at this level",
        Limit::Concurrent => "wait for a run to end",
        Limit::Agents => "a run starts others only when its own `agents` is above 1",
        Limit::Cost => "ask for less, or add to its budget",
        Limit::Deadline => "name a nearer deadline, or have the owner extend it",
    }
}
