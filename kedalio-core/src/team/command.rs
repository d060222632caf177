//! A team's commands, their arguments and their replies.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Answer, CallLocation, Check, CheckResult, Connection, ConnectionRuling, Delay, Event, Failure,
    Governance, HeldBack, Outcome, Passkey, RefUpdate, RefusedConnection, Submission,
};
use crate::metering::{CostBound, Price, Tokens};
use crate::{
    Actor, BudgetSpec, Call, Context, Delegation, DurationSpec, Engine, EngineConfig, FollowUpId,
    Reason, RequestId, Restrictions, RunId, Timestamp, Usd, Verdict,
};

/// Something that a run, the owner or a host asks of a team.
///
/// A command without `by` is the named run's own act: the caller vouches for who gives it, with
/// [`Team::may_act_as`](super::Team::may_act_as). Repeating a command with the same key or id
/// changes nothing, and repeating it with other content is refused.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
#[allow(clippy::large_enum_variant, reason = "commands are moved once and never stored")]
pub enum Command {
    /// Starts a run below `parent`, out of its budget.
    StartChild { parent: RunId, child: ChildSpec },
    /// Decides a tool call. It changes nothing unless it opens a request.
    Call { run: RunId, call: ToolCall },
    /// Decides a push by the refs that it really moves. The run's own branch passes. Any other gets
    /// the verdict of the plain `git push` that would move it, unless a request that showed the
    /// same ref and commit was allowed. A repeat finds the request that is pending.
    Push { run: RunId, updates: Vec<RefUpdate> },
    /// Says that a push has arrived, which uses up the approvals of its updates.
    Landed { run: RunId, updates: Vec<RefUpdate> },
    /// Decides a connection by the `WebFetch(domain:…)` rules. One that they leave open is refused,
    /// and opens a request for its host, which nothing waits for.
    Connect { run: RunId, connection: Connection },
    /// Lists a connection that the run's host has refused for a cause of its own.
    ReportRefusal { run: RunId, connection: RefusedConnection },
    /// Says that the asker's call waits no longer. The request stays open, its end reaches the
    /// asker's inbox, and an allow lets the same call run once, under a new id. It does nothing to
    /// a request that has ended.
    Defer { request: RequestId },
    /// Opens a request for a question, which goes to the nearest run above, or to the owner. The
    /// run works on, and is not done while it is open. The reply reaches its inbox.
    Ask { run: RunId, id: String, question: super::Question },
    /// Answers a request. Allowing a serious one takes a `passkey`. A question is answered by
    /// allowing it, with the answer as the `note`, and declined by denying it.
    Answer {
        by: Actor,
        request: RequestId,
        answer: Answer,
        note: Option<String>,
        passkey: Option<Passkey>,
    },
    /// Sends a request on from its holder.
    PassUp { by: Actor, request: RequestId, note: Option<String> },
    /// Replaces the team's [`Governance`]. Pending requests are checked again.
    Govern(Governance),
    /// Reserves the most that a model call can cost.
    Hold { run: RunId, id: String, max: Usd },
    /// Reserves a model call's worst case, at the highest output limit that the run can afford.
    /// [`Team::held`](super::Team::held) then gives the amount, and
    /// [`CostBound::output_within`] the limit. If the model costs nothing and the team has too few
    /// tokens left, nothing is held, and the run ends as out of budget.
    HoldCall {
        run: RunId,
        id: String,
        #[serde(rename = "demand")]
        bound: CostBound,
        price: Box<Price>,
    },
    /// Says that the run's subscription is at its usage limit: it waits `until` that resets.
    AwaitReset { run: RunId, until: Timestamp },
    /// Says that the account `from` is at its usage limit. If the run is still on it, it moves to
    /// the [`Governance::fallback`], unless there is none that it may use.
    UseFallback { run: RunId, from: String },
    /// Says what holds the run up, or that nothing does any more. It only shows in the run's view.
    ReportDelay { run: RunId, delay: Option<Delay> },
    /// Books a cost, and settles the hold of the same `id`. It is never refused for lack of money.
    Spend { run: RunId, id: String, cost: Usd, estimate: bool },
    /// [`Command::Spend`], with the `tokens` that the provider counted. With none, a model that
    /// costs nothing is taken to have used all that was held for it.
    SettleCall { run: RunId, id: String, cost: Usd, estimate: bool, tokens: Option<Tokens> },
    /// Says that the run cannot go on without `needs`: it waits while money may come back, and
    /// otherwise ends as out of budget.
    AwaitMoney { run: RunId, needs: Usd },
    /// Raises a run's cost or deadline.
    Fund { by: Actor, run: RunId, extension: Extension },
    /// Restarts one run that ran out or failed, after raising its cost or deadline.
    Resume { by: Actor, run: RunId, extension: Extension },
    /// The owner sets a run that has ended, however it did, to work on a new brief. It has what is
    /// left of its money and the `extension`'s, and by default as long as the team was first given.
    Continue { run: RunId, brief: String, extension: Extension },
    /// Puts a message in the inbox of a run below the sender.
    Send { by: Actor, to: RunId, text: String, key: Option<String> },
    /// Takes the messages numbered up to `through` out of the inbox.
    MarkRead { run: RunId, through: u64 },
    /// Makes the run wait, unless it has a message or nobody is left who could write to it.
    #[serde(rename = "await_mail")]
    AwaitMessage { run: RunId },
    /// Ends the agent's turn: it goes on if it has a message, waits if runs below it are live or
    /// it has a deferred request, and is otherwise done. A lead whose team has a [`Check`] waits for
    /// [`Command::Checked`] first. A hosted run that ends on a question is reminded once that nobody
    /// answers, and the second time fails as blocked.
    #[serde(rename = "rest")]
    EndTurn { run: RunId, summary: Option<String> },
    /// Ends the run as done, failed or out of budget. Its children go on.
    Finish { run: RunId, outcome: Outcome, summary: Option<String> },
    /// Ends the run as failed, and says why. Its children go on.
    Fail { run: RunId, failure: Failure, summary: Option<String> },
    /// The host has run the check that the lead waits for. A pass ends the lead as done. A failure
    /// goes to its inbox three times, and then ends it as failed.
    Checked { run: RunId, host: String, result: Box<CheckResult> },
    /// Notes where the team's work was handed in.
    Submit(Submission),
    /// Resumes a lead that is done, with `feedback`, what is left of its money and a fresh deadline.
    /// It does nothing unless one of the `keys` is new, and is refused after three rounds.
    Rework { keys: Vec<String>, feedback: String },
    /// Has the run resumed `at` that time with a new brief. What its subtree leaves unspent stays
    /// set aside until then.
    FollowUp { run: RunId, brief: String, at: Timestamp, key: Option<String> },
    /// Calls off a follow-up that has not fired.
    CancelFollowUp { by: Actor, follow_up: FollowUpId },
    /// The assignment that started the team is closed, so no follow-up is to start.
    CloseFollowUps,
    /// Stops a run and everything below it, and cancels their follow-ups.
    Stop { by: Actor, run: RunId, summary: Option<String> },
    /// A host takes a run before it starts an engine for it, and says where it works. The requests
    /// that an earlier engine's calls waited for are withdrawn.
    Claim { run: RunId, host: String, context: Context },
    /// The host has ended the run's processes and saved its work, so the run's end is complete.
    Release { run: RunId, host: String, commit: Option<String>, problem: Option<String> },
    /// The host tried to push the run's work, perhaps after its end. `commit` is the new tip of its
    /// branch in the project's repository, `problem` says what has failed to get there, and
    /// `held_back` what may not.
    Published {
        run: RunId,
        host: String,
        commit: Option<String>,
        problem: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        held_back: Option<HeldBack>,
    },
    /// The team's host is gone, and its runs are lost. If it returns, it claims and releases each
    /// once more, to save its work.
    LoseHost,
    /// A host will never return. A team that waits for it may then go to any other, unless it
    /// names its host.
    ForgetHost {
        /// Its name.
        host: String,
    },
}

/// A command that was carried out.
#[derive(Clone, Debug, PartialEq)]
pub struct Handled {
    /// The answer for whoever gave it.
    pub reply: Reply,
    /// What changed, for the caller to store. Empty when the command was a repeat.
    pub events: Vec<Event>,
}

/// The answer to a command. In JSON it is the bare value, or null.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Reply {
    /// There is nothing to tell.
    Done,
    /// The child that was started.
    Started(RunId),
    /// The verdict on a call.
    Ruled(Ruling),
    /// The decision on a connection.
    Connection(ConnectionRuling),
    /// The follow-up that was scheduled.
    Scheduled(FollowUpId),
    /// The request that a question opened.
    Asked(RequestId),
}

/// The verdict on a run's call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Ruling {
    /// Only `allow` lets the call run at once.
    pub verdict: Verdict,
    /// Why.
    pub reasons: Vec<Reason>,
    /// The request that the call waits for, after `ask` or `serious`.
    pub request: Option<RequestId>,
}

/// A team to start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TeamSpec {
    /// What the lead is to do.
    pub brief: String,
    /// The project's name, as a label.
    pub project: Option<String>,
    /// What the lead runs on.
    #[serde(rename = "seat")]
    pub engine_config: EngineConfig,
    /// The lead's level, below the project's.
    pub delegation: Option<Delegation>,
    /// The owner's rules for this team alone.
    pub rules: Restrictions,
    /// Those of each settings file, kept apart so that a `!` pattern cancels none of another file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub settings_rules: Vec<Restrictions>,
    /// The whole team's limits.
    pub budget: BudgetSpec,
    /// How long an agent has a request before it is passed up: five minutes by default.
    pub answer_within: Option<DurationSpec>,
    /// How long the owner has one before it ends as unanswered: by default, to the deadline.
    pub owner_answer_within: Option<DurationSpec>,
    /// How long a call waits for the owner before [`Team::defer_at`](super::Team::defer_at): five
    /// minutes by default.
    pub defer_after: Option<DurationSpec>,
    /// Where an external lead works. A host gives its own.
    pub context: Option<Context>,
    /// The commit that the lead starts from, instead of the base branch.
    pub start: Option<String>,
    /// The folder of the repository in which its hosted agents begin. By default the top.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// The only host that may take it. By default any.
    pub host: Option<String>,
    /// How many follow-ups its runs may schedule in 24 hours: five by default.
    pub follow_ups_a_day: Option<u32>,
    /// What decides whether a hosted lead is done. With none, its own word does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<Check>,
    /// Whether a hosted lead's work is to be handed in for review once it is done.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub wants_review: bool,
    /// How hard its hosted agents' models think. By default as their engines choose.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effort: Option<crate::Effort>,
}

impl TeamSpec {
    /// An external team with the default budget.
    pub fn new(brief: impl Into<String>) -> Self {
        Self { brief: brief.into(), ..Self::default() }
    }
}

/// A child to start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ChildSpec {
    /// What it is to do.
    #[cfg_attr(feature = "openapi", schema(value_type = crate::schema::FilledText))]
    pub brief: String,
    /// An idempotency key.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<crate::schema::Name>))]
    pub key: Option<String>,
    /// A further level, which can only narrow. With none, it has its parent's chain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delegation: Option<Delegation>,
    /// Its limits, out of its parent's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<BudgetSpec>,
    /// A new worktree of its own, for an external child. The guards stay its parent's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<Context>,
    /// Another engine on the project's list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<Engine>,
    /// Another account on the project's list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account: Option<String>,
    /// Another model on the project's list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The commit that it starts from: its parent's current one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<crate::schema::CommitHash>))]
    pub start: Option<String>,
}

impl ChildSpec {
    /// A child that inherits everything, with the default share.
    pub fn new(brief: impl Into<String>) -> Self {
        Self { brief: brief.into(), ..Self::default() }
    }
}

/// A call that a run is about to make.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ToolCall {
    /// Remembered if the call opens a request, so that a repeat finds the same one.
    #[cfg_attr(feature = "openapi", schema(value_type = crate::schema::Name))]
    pub id: String,
    /// The tool's name.
    pub tool: String,
    /// The tool's input.
    #[cfg_attr(feature = "openapi", schema(value_type = Value))]
    pub input: Value,
    /// Where the run is at this moment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<CallLocation>,
}

impl ToolCall {
    /// A call made from where the run started.
    pub fn new(id: impl Into<String>, call: Call) -> Self {
        Self { id: id.into(), tool: call.tool, input: call.input, context: None }
    }
}

/// More money or time for a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Extension {
    /// Added to its cost. An ancestor gives it from what it has available; the owner's is new
    /// money, and raises every cost above the run too.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<crate::schema::Amount>))]
    pub cost: Option<Usd>,
    /// Its new deadline, counted from now. Only the owner gives time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<DurationSpec>,
    /// An idempotency key.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<crate::schema::Name>))]
    pub key: Option<String>,
}
