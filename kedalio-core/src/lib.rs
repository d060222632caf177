//! Teams of agents under one budget and one chain of delegations, as a pure state machine.
//!
//! ```
//! use kedalio_core::*;
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let now: Timestamp = "2027-01-04T08:00:00Z".parse()?;
//! let mut spec = TeamSpec::new("Make the tests pass");
//! spec.delegation = Some(Delegation::from_lists(["Bash(make:*)"], [], [])?);
//! let (mut team, _events) = Team::start(now, "demo".parse()?, spec, Governance::default())?;
//! let lead = team.lead();
//!
//! // A child with an empty delegation gets a share of the $10, and only the baseline.
//! let mut child = ChildSpec::new("Fix the parser");
//! child.delegation = Some(Delegation::default());
//! let (child, _events) = team.start_child(now, &lead, child)?;
//! assert_eq!(team.run(&child)?.available, "2.50".parse()?);
//!
//! // What it may not do itself goes to the nearest ancestor that may.
//! let call = ToolCall::new("call-1", Call::bash("make test"));
//! let (ruling, _events) = team.call(now, &child, call)?;
//! let request = ruling.request.expect("the child's own rules do not cover it");
//! assert_eq!(team.request(&request)?.holder, Actor::Run(lead));
//! # Ok(())
//! # }
//! ```
//!
//! A [`Command`] and the time go in. [`Event`]s come out, or a [`Refusal`] that changed nothing.
//! The crate does no I/O and reads no clock or random source: the caller stores the events, and
//! calls [`Team::handle_timeout`] when [`Team::poll_timeout`] says so.
//!
//! | To | Start at |
//! |---|---|
//! | Decide calls with no team | [`Delegation`], [`Chain`], [`Decision`] |
//! | Run a team | [`Team`], [`TeamSpec`], [`Command`], [`Refusal`] |
//! | Look at one | [`Team::view`], [`Team::request`], [`Team::inbox`] |
//! | Save and restore one | Its serde form, [`Team::replay`], [`Team::caught_up`] |
//! | Read schedules and dates | [`time`] |
//! | Start teams on a schedule or an event | [`assignment`] |
//! | See what an engine can do | [`Engine::info`] |
//! | Keep a model call under a cap | [`metering`], [`Command::HoldCall`] |
//! | Cap what many teams spend together | [`spending`] |
//! | Find an agent that repeats itself | [`loops`] |
#![warn(missing_docs)]

pub mod assignment;
mod budget;
mod digest;
mod duration;
mod engine;
mod id;
pub mod limits;
pub mod loops;
pub mod metering;
mod money;
mod outside_data;
mod refusal;
#[cfg(feature = "openapi")]
pub mod schema;
pub mod spending;
mod team;
#[doc(hidden)]
pub mod text_form;
pub mod time;
pub mod validate;

pub use budget::{Budget, BudgetSpec, Limit};
pub use digest::Digest;
pub use duration::DurationSpec;
pub use engine::{DataClass, Effort, Engine, EngineConfig, EngineInfo, EngineSelector};
pub use id::{Actor, BRANCH_PREFIX, FollowUpId, RequestId, RunId, TeamId};
pub use kedalio_policy::*;
pub use money::Usd;
pub use outside_data::mark_as_data;
pub use refusal::{
    AmountKind, EngineRefusal, Forbidden, InvalidInput, Refusal, RefusalKind, Remaining,
};
pub use team::{
    Access, Answer, ArchivedEntry, Awaited, CallLocation, Cause, Check, CheckResult, ChildSpec,
    Command, Connection, ConnectionRefusal, ConnectionRuling, Delay, DelayCause, Escalation, Event,
    EventKind, Extension, Failure, FollowUp, FollowUpState, Governance, Handled, HeldBack,
    HostObstacle, HostRun, InboxEntry, Inconsistency, MessageBody, Outcome, Passkey, PushFinding,
    PushFindings, PushObstacle, PushedEdits, Question, RefUpdate, RefusedConnection, Reply,
    Request, RequestState, Resolution, RestrictedEdit, Ruling, RunPart, RunState, RunView,
    Submission, Team, TeamConfig, TeamSpec, TeamView, TokenTotals, ToolCall, Verification,
    call_for_host, rule_for_host,
};

/// An instant, always given by the caller.
pub type Timestamp = chrono::DateTime<chrono::Utc>;

type Result<T, E = Refusal> = std::result::Result<T, E>;
