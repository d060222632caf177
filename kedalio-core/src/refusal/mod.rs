//! The errors of every command and parser in this crate.

mod invalid;

pub use self::invalid::{AmountKind, InvalidInput};
use crate::id::AssignmentId;
use crate::spending::Cap;
use crate::{
    CallError, DataClass, FollowUpId, FollowUpState, Limit, Outcome, PolicyError, RequestId,
    RequestState, RunId, Usd, messages,
};

messages! {
    /// A command that was not carried out. The machine is exactly as it was before.
    #[non_exhaustive]
    pub enum Refusal {
        UnknownRun { run: RunId } => "there is no run {run}";
        UnknownRequest { request: RequestId } => "there is no request {request}";
        UnknownFollowUp { follow_up: FollowUpId } => "there is no follow-up {follow_up}";
        UnknownPrice { model: String } => "no price is known for the model {model:.100}, so its \
            cost cannot be counted; name another model";
        FollowUpLimit { max: u32 }
            => "this team has scheduled {max} follow-ups in 24 hours, which is its limit";
        FollowUpClosed { follow_up: FollowUpId, state: FollowUpState }
            => "{follow_up} is already {state}; to end a run that works, stop it";
        LimitReached { limit: Limit, run: RunId, left: Remaining }
            => "this would pass the {limit} limit of {run}, which has {left} left; {}",
            remedy(*limit);
        CapReached { cap: Cap } => "this would pass {cap}";
        CapLeavesTooLittle { cap: Cap, needs: Usd }
            => "{cap} leaves less than the ${needs} that a new team's first call needs";
        ShareTooSmall { share: Usd, model: String, needs: Usd } => "${share} is too little for a \
            first call of {model}, which needs ${needs}; give it more, or name a cheaper model";
        TooLittleToResume { run: RunId, least: Usd }
            => "{run} would run out again before its next call; add ${least} or more";
        NeedsPasskey { request: RequestId } => "{request} is serious: allowing it takes the \
            owner's passkey, once; it can be denied";
        KeyReused { key: String }
            => "the key or id {key:?} was already used with other content; choose a new one";
        RunEnded { run: RunId, outcome: Outcome } => "{run} has ended as {outcome}";
        NotEnding { run: RunId } => "{run} has not ended, so its host cannot release it";
        NotResumable { run: RunId }
            => "{run} cannot be resumed: only a run that has failed, or is out of budget, \
                expired or lost, can";
        StillLive { run: RunId } => "{run} has not ended, so it takes a message instead";
        NotDone { run: RunId } => "{run} is not done, so it cannot be sent back to work";
        ReworkLimit { max: usize } => "this team was sent back to work {max} times, which is the limit";
        RequestClosed { request: RequestId, state: RequestState }
            => "{request} is already {state}, and the first answer stands";
        TooManyRequests { run: RunId, max: usize } => "{run} already has {max} pending requests, \
            which is the limit; try again when it has fewer";
        TooManyUnread { run: RunId, max: usize } => "{run} already has {max} unread items, which \
            is the limit; try again when it has fewer";
        AssignmentClosed { assignment: AssignmentId }
            => "the assignment {assignment} is closed for good; add a new one";
        QueueFull { assignment: AssignmentId, max: usize }
            => "{max} firings of {assignment} are waiting, which is the limit; try again later";
        NotStartable { firing: u64 }
            => "firing {firing} cannot start: it waits its turn, or waits no more";
        NotWaiting { firing: u64 } => "nothing with the number {firing} waits in that queue";
        ..Invalid(InvalidInput);
        ..Forbidden(Forbidden);
        ..Engine(EngineRefusal);
        ..Rules(PolicyError);
        ..Call(CallError);
    }

    /// What is left under the limit that a command would pass.
    pub enum Remaining {
        MoneyLeft { amount: Usd } => "${amount}";
        LevelsLeft { count: u32 } => "{count} levels";
        AgentsLeft { count: u32 } => "{count} agents";
        SlotCeiling { count: u32 } => "a ceiling of {count}";
        NoSlotLeft => "no free slot";
        SecondsLeft { seconds: i64 } => "{seconds}s";
        NoTimeLeft => "no time";
    }

    /// The authority that a command's sender lacks.
    pub enum Forbidden {
        OutsideSubtree => "a run reaches only itself and the runs below it";
        NotAncestor => "only the owner or a run above it can do this to a run";
        OnlyOwnerExtends => "only the owner can extend a deadline";
        OnlyHolderAnswers => "only a request's holder or the owner can answer it";
        OnlyHolderPassesUp => "only the run that holds a request can pass it up";
        OnlyHostActs => "only its host speaks for a hosted run";
        OnlyTeamStartsCheck => "a run cannot speak for its team's check";
        OtherHostsRun => "this run is not for this host";
        ClaimFirst => "a host must claim the run first";
        UnclaimedRun => "a run that no host has claimed makes no calls";
        NoOwnBranch => "an external run has no branch of its own";
    }

    /// Why a run cannot use an engine, an account or a model.
    pub enum EngineRefusal {
        EngineNotListed { choices: String }
            => "that engine, account or model is not on the project's list; choose from: {choices}";
        /// `problem` is the caller's own text, from [`Governance`](crate::Governance).
        EngineUnavailable { problem: String } => "{problem}";
        UnmeteredChild { config: String }
            => "a metered run cannot start an unmetered one ({config}); name a metered account";
        AccountNotCleared { account: String, class: DataClass, cleared: DataClass } => "the \
            project's data is {class}, and the account {account} is cleared only for {cleared}";
        HostAccountNotCleared { class: DataClass, cleared: DataClass } => "the project's data is \
            {class}, and the account of its host is cleared only for {cleared}";
    }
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
            Self::UnknownRun { .. }
            | Self::UnknownRequest { .. }
            | Self::UnknownFollowUp { .. } => ("not_found", Unknown),
            Self::UnknownPrice { .. } => ("unknown_price", Unknown),
            Self::Forbidden(_) => ("forbidden", Forbidden),
            Self::NeedsPasskey { .. } => ("passkey", Forbidden),
            Self::FollowUpLimit { .. } => ("follow_ups", Conflict),
            Self::LimitReached { limit, .. } => (limit.name(), Conflict),
            Self::ShareTooSmall { .. } | Self::TooLittleToResume { .. } => {
                (Limit::Cost.name(), Conflict)
            }
            Self::CapReached { .. } | Self::CapLeavesTooLittle { .. } => ("cap", Conflict),
            Self::KeyReused { .. } => ("conflict", Conflict),
            Self::RunEnded { .. } => ("ended", Conflict),
            Self::NotEnding { .. } => ("not_ending", Conflict),
            Self::NotResumable { .. }
            | Self::StillLive { .. }
            | Self::NotDone { .. }
            | Self::ReworkLimit { .. } => ("not_resumable", Conflict),
            Self::RequestClosed { .. }
            | Self::FollowUpClosed { .. }
            | Self::AssignmentClosed { .. } => ("closed", Conflict),
            Self::Engine(_) => ("seat", Conflict),
            Self::TooManyRequests { .. } | Self::TooManyUnread { .. } => ("too_many", Conflict),
            Self::QueueFull { .. } => ("queue_full", Conflict),
            Self::NotStartable { .. } | Self::NotWaiting { .. } => ("not_startable", Conflict),
        }
    }
}

/// Refuses with `refusal` unless the condition is true.
macro_rules! ensure {
    ($condition:expr, $refusal:expr) => {
        let holds: bool = $condition;
        if !holds {
            return Err($refusal.into());
        }
    };
}
pub(crate) use ensure;

fn remedy(limit: Limit) -> &'static str {
    match limit {
        Limit::Depth => "do the work at this level",
        Limit::Concurrent => "wait for a run to end",
        Limit::Agents => "a run starts others only when its own `agents` is above 1",
        Limit::Cost => "ask for less, or add to its budget",
        Limit::Deadline => "name a nearer deadline, or have the owner extend it",
        Limit::Tokens => "have the owner resume it",
    }
}
