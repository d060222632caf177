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
//! // What it may not do itself climbs to the nearest ancestor that may.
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
//! | Keep a model call under a cap | [`metering`], [`Command::HoldCall`] |
//! | Tell the owner what happened | The news and reports in [`telling`] |
//! | Let a chat act for the owner | The limits and proposals in [`connector`] |
//! | Talk to a server | The bodies in [`api`] |
//! | Build a server or a host | The projects, forges and accounts in [`hosting`] |
#![warn(missing_docs)]

mod address;
pub mod api;
pub mod assignment;
mod branches;
mod budget;
mod checkup;
pub mod connector;
mod digest;
mod fleet;
mod forge;
mod git_names;
pub mod held;
mod id;
pub mod limits;
pub mod metering;
mod money;
mod project;
mod public_url;
mod push_endpoint;
mod refusal;
mod rule_draft;
mod seat;
mod seating;
mod span;
mod team;
pub mod telling;
mod text_form;
pub mod time;

pub use budget::{Budget, BudgetSpec, Limit};
pub use id::{Actor, FollowUpId, RequestId, RunId, TeamId};
pub use kedalio_policy::*;
pub use money::Usd;
pub use refusal::{Refusal, RefusalKind};
pub use seat::{DataClass, Engine, Seat};
pub use span::Span;
pub use team::{
    Answer, Awaited, Cause, Change, Charter, ChildSpec, Closing, Command, Event, Extension,
    FollowUp, FollowUpState, Governance, Handled, Handover, Letter, Mail, Outcome, Passkey, Place,
    RefUpdate, Reply, Request, RequestState, Ruling, RunState, RunView, Team, TeamSpec, TeamView,
    ToolCall,
};

use crate::hosting::{Account, Digest, Forge, ForgeKind, SeatChoice, check_branch, check_commit};

/// What only a server and its hosts need. A program that embeds a [`Team`] can do without it.
pub mod hosting {
    pub use crate::address::server as server_address;
    pub use crate::branches::is_run_branch;
    pub use crate::digest::Digest;
    pub use crate::fleet::{
        Fleet, HostObstacle, OWN_HOST, Presence, check_host_name, name_of_further_own_host,
        unknown_host,
    };
    pub use crate::forge::{Forge, ForgeKind, ForgeTrouble};
    pub use crate::git_names::{check_branch, check_commit};
    pub use crate::project::{Project, ProjectChange, Setup, check_plain_name, check_project_name};
    pub use crate::public_url::PublicUrl;
    pub use crate::push_endpoint::{PushEndpoint, is_public_address};
    pub use crate::refusal::check_name;
    pub use crate::seat::{Account, SeatChoice};
}

/// An instant, always given by the caller.
pub type Timestamp = chrono::DateTime<chrono::Utc>;
