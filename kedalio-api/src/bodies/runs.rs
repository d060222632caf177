//! JSON bodies for teams, runs, their money and their requests.

use chrono::{DateTime, Utc};
use kedalio_core::metering::{CostBound, Price, Tokens};
use kedalio_core::{
    Answer, Budget, BudgetSpec, Call, Context, Delay, Delegation, DurationSpec, Engine, Failure,
    InboxEntry, Outcome, Restrictions, Ruling, RunId, TeamId, Usd,
};

use super::bodies;
use crate::schema;

bodies! {
    /// A team to start.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewTeam {
        /// What the lead is to do.
        pub brief: String as schema::FilledText,
        /// An idempotency key.
        pub key: Option<String> as Option<schema::Name>,
        /// Where it works. Only an external team needs none.
        pub project: Option<String>,
        /// By default the project's, and `external` without a project.
        pub engine: Option<Engine>,
        /// An account on the project's list; by default the first.
        pub account: Option<String>,
        /// A model on the project's list, if it has one; by default the first.
        pub model: Option<String>,
        /// The lead's level, below the project's.
        pub delegation: Option<Delegation>,
        /// The owner's rules for this team alone.
        pub rules: Option<Restrictions>,
        /// The same from settings files that the server does not see, one entry for each.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub settings_rules: Vec<Restrictions>,
        /// The whole team's limits.
        pub budget: Option<BudgetSpec>,
        /// How long a request waits for an agent before it is passed up: five minutes by default.
        pub answer_within: Option<DurationSpec>,
        /// How long one waits for the owner before it is unanswered: by default, to the deadline.
        pub owner_answer_within: Option<DurationSpec>,
        /// How long a hosted agent's call waits for the owner before the agent goes on with other
        /// work, while the request stays open: five minutes by default.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub defer_after: Option<DurationSpec>,
        /// Where an external lead works.
        pub context: Option<Context>,
        /// The commit that the lead starts from, instead of the base branch.
        pub start: Option<String> as Option<schema::CommitHash>,
        /// The folder of the repository in which its agents begin, such as `apps/web`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub folder: Option<String>,
        /// The host to run on. By default any that is online.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub host: Option<String> as Option<schema::Name>,
        /// How many follow-ups its runs may schedule in 24 hours: five by default.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub follow_ups_a_day: Option<u32>,
        /// The command that decides whether it is done. By default the project's; if empty, none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schema(pattern = r"^[^\x00]*$", max_length = 32_768)]
        pub check: Option<String>,
        /// Whether to open a pull request when it is done, and see that through.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub pull_request: bool,
        /// How hard its agents' models think. By default as their engines choose.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub effort: Option<kedalio_core::Effort>,
    }

    /// A team that was started.
    pub struct StartedTeam {
        /// Its id.
        pub id: TeamId,
        /// Its first run.
        pub lead: StartedRun,
    }

    /// A run that was started.
    pub struct StartedRun {
        /// Its id.
        pub id: RunId,
        /// Its token, good for its own subtree. Only an external run's is given.
        pub token: Option<String>,
        /// Its limits.
        pub budget: Budget,
        /// What in its delegation grants nothing, such as an `allow` rule that does not parse.
        pub warnings: Vec<String>,
    }

    /// Money to reserve.
    #[serde(deny_unknown_fields)]
    pub struct Hold {
        /// Chosen by the caller. A spend with the same id settles it.
        pub id: String as schema::Name,
        /// The most that the call can cost.
        pub max: Usd as schema::Amount,
    }

    /// A cost to book.
    #[serde(deny_unknown_fields)]
    pub struct Spend {
        /// Chosen by the caller, or a hold's.
        pub id: String as schema::Name,
        /// What it cost.
        pub cost: Usd as schema::Amount,
        /// Whether it is a list price or a guess, and not a provider's bill.
        #[serde(default)]
        pub estimate: bool,
        /// What the provider counted. With none, a model that costs nothing is taken to have used
        /// all that was held for it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub tokens: Option<Tokens>,
    }

    /// A model call that a run is about to make.
    #[serde(deny_unknown_fields)]
    pub struct ModelCall {
        /// Chosen by the caller. A spend with the same id settles its hold.
        pub id: String as schema::Name,
        /// The model that it names.
        pub model: String,
        /// What bounds its cost.
        #[serde(rename = "demand")]
        pub cost_bound: CostBound,
    }

    /// What a run can afford of a model call.
    pub struct Allowance {
        /// The output limit to send it with, whose worst case is now held. With null the run
        /// cannot afford the call, and nothing is held.
        pub output_tokens: Option<u64>,
        /// The least money with which it can be sent.
        pub needs: Usd,
        /// The price to settle it at.
        pub price: Price,
    }

    /// An account that has reached its usage limit.
    #[serde(deny_unknown_fields)]
    pub struct UsageLimit {
        /// When the limit resets.
        pub until: DateTime<Utc>,
        /// The account. If it is named, the run moves to its project's fallback account instead of
        /// waiting, where there is one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub account: Option<String>,
    }

    /// What holds a run up.
    #[serde(deny_unknown_fields)]
    pub struct DelayReport {
        /// Null when nothing does any more.
        pub delay: Option<Delay>,
    }

    /// The end of a run that could not do its work.
    #[serde(deny_unknown_fields)]
    pub struct Failing {
        /// `gave_up`, `blocked` or `loop`.
        pub failure: Failure,
        /// What the parent, or the owner, is told.
        pub summary: Option<String> as Option<schema::Text>,
    }

    /// What a run lacks for its next call.
    #[serde(deny_unknown_fields)]
    pub struct Shortfall {
        /// The hold that was refused.
        pub needs: Usd as schema::Amount,
    }

    /// The end of a run.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct Ending {
        /// A finish is `done` (the default), `failed` or `out_of_budget`. A stop is `stopped`.
        pub outcome: Option<Outcome>,
        /// What the parent is told.
        pub summary: Option<String> as Option<schema::Text>,
    }

    /// The end of an agent's turn.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct EndTurn as Rest {
        /// What the parent is told, if this ends the run.
        pub summary: Option<String> as Option<schema::Text>,
    }

    /// A message to a run.
    #[serde(deny_unknown_fields)]
    pub struct NewMessage as Message {
        /// What it says.
        pub text: String as schema::FilledText,
        /// An idempotency key.
        pub key: Option<String> as Option<schema::Name>,
    }

    /// A question of a run's.
    #[serde(deny_unknown_fields)]
    pub struct NewQuestion {
        /// Chosen by the caller, so that a repeat finds the same request.
        pub id: String as schema::Name,
        /// What it asks, and of whom.
        pub question: kedalio_core::Question,
    }

    /// More work for a run that has ended.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct Continuation {
        /// What it is to do now.
        pub brief: String as schema::FilledText,
        /// New money, beside what it has left.
        pub cost: Option<Usd> as Option<schema::Amount>,
        /// The least time that it has from now. By default as long as the team was first given.
        pub deadline: Option<DurationSpec>,
        /// An idempotency key.
        pub key: Option<String> as Option<schema::Name>,
    }

    /// Later work that a run sets for itself.
    #[serde(deny_unknown_fields)]
    pub struct NewFollowUp {
        /// What is to be done then.
        pub brief: String as schema::FilledText,
        /// A date on the owner's clock, at most 30 days ahead: `2026-11-03T09:00`, `09:00`, `+2h`.
        #[schema(examples("+2h"))]
        pub at: String,
        /// An idempotency key.
        pub key: Option<String> as Option<schema::Name>,
    }

    /// The messages that a run has read.
    #[serde(deny_unknown_fields)]
    pub struct MarkRead {
        /// The number of the last one.
        pub through: u64,
    }

    /// The end of a wait for messages.
    pub struct WaitResult as Waited {
        /// The unread messages, which stay until they are marked as read.
        pub items: Vec<InboxEntry>,
        /// True after a time-out: the run still waits, so ask again.
        pub waiting: bool,
    }

    /// Calls to check against a run's rules, with no request opened.
    #[serde(deny_unknown_fields)]
    pub struct Checks {
        /// At most 1,000.
        #[schema(max_items = 1000)]
        pub calls: Vec<Call>,
    }

    /// One verdict on the audit trail.
    pub struct AuditEntry {
        /// When it was given.
        pub at: DateTime<Utc>,
        /// The run's own id for the call.
        pub call_id: String,
        /// The tool's name.
        pub tool: String,
        /// The first 2 KiB of its command, path or URL.
        pub subject: Option<String>,
        /// The verdict, and its first reasons.
        pub ruling: Ruling,
    }

    /// An answer to a request.
    #[serde(deny_unknown_fields)]
    pub struct RequestAnswer {
        /// The answer.
        pub answer: Answer,
        /// What the agent is told. For a question that is allowed, this is the answer.
        pub note: Option<String> as Option<schema::Text>,
    }

    /// Passing a request up.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct PassUp {
        /// What the next holder is told.
        pub note: Option<String> as Option<schema::Text>,
    }

    /// A rule that would spare the owner questions.
    #[serde(deny_unknown_fields)]
    pub struct Offer {
        /// The project whose delegation would get it.
        pub project: String,
        /// The allow rule.
        pub rule: String,
        /// Whether the project would get it as a default, with all the rules of a new project.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub is_default: bool,
    }
}

impl Offer {
    /// The offer of one rule, which counts as the owner's own once it is taken.
    pub fn new(project: &str, rule: String) -> Self {
        Self { project: project.to_owned(), rule, is_default: false }
    }
}
