//! A team's events. They state results, so replaying them decides nothing.

use serde::{Deserialize, Serialize};

use super::{
    Awaited, CheckResult, Delay, Escalation, Failure, FollowUp, FollowUpState, Governance,
    HeldBack, MessageBody, Outcome, RefUpdate, RefusedConnection, Request, Resolution, Submission,
    TeamConfig,
};
use crate::metering::Tokens;
use crate::{
    Actor, Budget, Context, Delegation, Digest, DurationSpec, EngineConfig, FollowUpId, Limit,
    Reason, RequestId, RunId, Timestamp, Usd,
};

/// A change to a team, and when it happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// The time of the command or time-out that caused it.
    pub at: Timestamp,
    /// What happened.
    #[serde(flatten)]
    pub kind: EventKind,
}

/// One change to a team.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a box would break programs that match on it")]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum EventKind {
    /// The first event of every team. Its lead's start follows.
    TeamStarted {
        #[serde(rename = "charter")]
        config: TeamConfig,
        governance: Governance,
    },
    /// The team's [`Governance`] changed.
    Governed { governance: Governance },
    /// A run joined the tree.
    RunStarted {
        run: RunId,
        parent: Option<RunId>,
        brief: String,
        #[serde(rename = "seat")]
        engine_config: EngineConfig,
        budget: Budget,
        delegation: Option<Delegation>,
        context: Box<Context>,
        start: Option<String>,
    },
    /// `by` used a command's key on `run`, and got the run `result`.
    KeyUsed { run: RunId, by: Actor, key: String, content: Digest, result: RunId },
    /// A host took the run.
    Claimed { run: RunId, host: String, context: Box<Context> },
    /// The team's host went silent. The ends of its runs follow.
    HostLost { host: String },
    /// The team's host was removed, so any other may take its queued runs.
    HostForgotten { host: String },
    /// A host that was lost has returned, and saved the run's work up to `commit`.
    #[serde(rename = "salvaged")]
    WorkRecovered { run: RunId, commit: Option<String>, problem: Option<String> },
    /// The run began to wait.
    Waiting { run: RunId, awaits: Awaited },
    /// The run works again.
    Woken { run: RunId },
    /// Something holds the run up, or nothing does any more.
    Delayed { run: RunId, delay: Option<Delay> },
    /// The lead would be done, and waits for the team's check.
    CheckDue { run: RunId, summary: Option<String> },
    /// The team's check has ended.
    Checked { run: RunId, result: Box<CheckResult> },
    /// The run is about to end as failed, for this reason.
    Failing { run: RunId, failure: Failure },
    /// The run's account is at its usage limit, so it goes on with `account`.
    AccountChanged { run: RunId, account: String },
    /// The team's work was handed in.
    Submitted { submission: Submission },
    /// The lead was just resumed for the feedback with these keys, and has `length` to work.
    Reworking { keys: Vec<String>, length: DurationSpec },
    /// The owner has just resumed the run with a new brief. The team was first given `length`.
    Continued { run: RunId, length: DurationSpec },
    /// The run may do nothing more. It stays live until its processes are gone.
    RunEnding { run: RunId, outcome: Outcome, summary: Option<String> },
    /// The run's end is complete, and its open holds are booked in full as estimates.
    RunEnded { run: RunId, commit: Option<String>, problem: Option<String> },
    /// The run's branch is at `commit` in the project's repository. A `problem` says why some
    /// of its work has failed to get there, and `held_back` why some may not.
    Published {
        run: RunId,
        commit: Option<String>,
        problem: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        held_back: Option<HeldBack>,
    },
    /// A run that had ended is live again.
    Resumed { run: RunId },
    /// A run set later work for itself.
    FollowUpScheduled { follow_up: Box<FollowUp> },
    /// The run was just resumed for this follow-up, and `reserved` stays for its others.
    FollowUpFired { follow_up: FollowUpId, reserved: Usd },
    /// A follow-up waits, or has started, been missed or been cancelled.
    FollowUpMoved { follow_up: FollowUpId, state: FollowUpState, reason: Option<String> },
    /// The run's cost or deadline ran out, or its team's tokens.
    Exhausted { run: RunId, limit: Limit },
    /// The run has used up a cap that its team shares with others. Its end follows.
    Capped { run: RunId },
    /// The run's limits changed.
    #[serde(rename = "rebudgeted")]
    BudgetChanged { run: RunId, budget: Budget },
    /// Money was reserved, or `tokens` of a model that costs nothing.
    Held {
        run: RunId,
        id: String,
        max: Usd,
        #[serde(default, skip_serializing_if = "super::run::is_default")]
        tokens: u64,
    },
    /// The limit on tokens counts afresh from here.
    TokensRenewed,
    /// The run's open holds were a dead engine's, and are booked in full as estimates.
    #[serde(rename = "holds_presumed")]
    HoldsBooked { run: RunId },
    /// The run's subscription is at its usage limit, and it waits `until` that resets.
    UsageLimited { run: RunId, until: Timestamp },
    /// A cost was booked, in place of any hold of the same id.
    Spent {
        run: RunId,
        id: String,
        cost: Usd,
        estimate: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        tokens: Option<Tokens>,
    },
    /// A message reached the run's inbox.
    Delivered {
        run: RunId,
        #[serde(rename = "letter")]
        body: MessageBody,
    },
    /// Messages left the run's inbox. The numbers ascend.
    #[serde(rename = "mail_taken")]
    MessagesRemoved { run: RunId, numbers: Vec<u64> },
    /// A call began to wait for an answer. Its first holder follows.
    RequestOpened { request: Box<Request>, content: Digest },
    /// A request has a new holder, until `due`.
    #[serde(rename = "request_held")]
    RequestEscalated {
        request: RequestId,
        #[serde(rename = "handover")]
        escalation: Escalation,
        due: Option<Timestamp>,
    },
    /// A change of rules made a pending request serious.
    RequestTurnedSerious { request: RequestId, reasons: Vec<Reason> },
    /// The call waits no longer, and its request stays open.
    RequestDeferred { request: RequestId },
    /// The call of a deferred request was made again as `call_id`, which used up its allow.
    AllowUsed { request: RequestId, call_id: String, content: Digest },
    /// A connection was refused that the run's list did not have yet.
    ConnectionRefused { run: RunId, connection: RefusedConnection },
    /// A request ended.
    RequestClosed {
        request: RequestId,
        #[serde(rename = "closing")]
        resolution: Resolution,
    },
    /// The run may repeat the call with this `fingerprint` until it ends, because of `request`.
    Granted {
        run: RunId,
        #[serde(rename = "same")]
        fingerprint: Digest,
        request: RequestId,
    },
    /// An approved push arrived, so the same updates would ask again.
    ApprovalUsed { run: RunId, updates: Vec<RefUpdate> },
    /// After the denial of `request`, the same call is denied to the run `until` then.
    #[serde(rename = "barred")]
    CooldownStarted {
        run: RunId,
        #[serde(rename = "same")]
        fingerprint: Digest,
        request: RequestId,
        until: Timestamp,
    },
}
