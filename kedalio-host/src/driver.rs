//! The interface between a run and the engine that drives its agent.
//!
//! Claude Code and Codex are built in. A program supplies an engine of its own by implementing
//! [`EngineDriver`] and [`Session`], and passing it to
//! [`HostConfig::with_drivers`](crate::HostConfig::with_drivers).

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::future::BoxFuture;
use kedalio_api::conversation::StepContent;
use kedalio_api::{Account, AccountAccess, EngineReport, Spend};
use kedalio_core::{Call, Engine};
use serde_json::Value;
use tokio::process::Command;

use crate::error::HostError;
use crate::meter::{Ledger, Meter, Provider};
use crate::network::Network;
use crate::redactor::Redactor;
use crate::sandbox::Sandbox;
use crate::tree_reader::TreeReader;

/// A boxed future that can fail with a [`HostError`].
pub type HostFuture<'a, T> = BoxFuture<'a, Result<T, HostError>>;

/// Starts the agents of one engine.
pub trait EngineDriver: Debug + Send + Sync {
    /// The engine whose runs it takes.
    fn engine(&self) -> Engine;

    /// Looks for the engine's program, and says what is wrong if it cannot run.
    fn probe(&self) -> BoxFuture<'_, EngineReport>;

    /// The accounts that this host has for the engine, the preferred one first.
    fn accounts(&self) -> Vec<Account>;

    /// What the system prompt says about calls that the rules do not allow.
    fn instructions(&self) -> &str {
        ""
    }

    /// Starts an agent, which must have each tool call decided by `run` before it makes the call.
    fn start(&self, launch: Launch, run: Arc<dyn RunHandle>)
    -> Result<Box<dyn Session>, HostError>;
}

/// A running engine. Any of its futures may be dropped, as long as [`Session::close`] follows.
pub trait Session: Send {
    /// Waits until the engine has shown that it will have every call decided.
    fn ready(&mut self) -> HostFuture<'_, ()>;

    /// Whether it continues an earlier conversation.
    fn is_resumed(&self) -> bool;

    /// Gives the agent a message, and so starts a turn.
    fn prompt(&mut self, text: &str);

    /// Waits for the engine to start a turn by itself, as when a background command ends.
    fn turn_start(&mut self) -> BoxFuture<'_, ()>;

    /// Waits for a turn to end with no prompt left unread.
    fn turn_end(&mut self) -> HostFuture<'_, TurnEnd>;

    /// The agent's commands that have outlasted their calls.
    fn background(&self) -> Background {
        Background::default()
    }
    /// Ends all of the agent's processes, and records what they cost.
    fn close(self: Box<Self>) -> BoxFuture<'static, ()>;
}

/// What an engine can ask of its run. The run's token stays behind this interface.
pub trait RunHandle: Debug + Send + Sync {
    /// Has the server decide a call made in `cwd`, and waits for the answer if that opens a
    /// request. `id` is the engine's id for the call.
    fn decide<'a>(&'a self, id: &'a str, call: Call, cwd: &'a str) -> HostFuture<'a, Permission>;

    /// Tells the run what a call gave, a refused one too, so that it can find a loop.
    fn note_result<'a>(&'a self, _call: Call, _result: &'a str) -> HostFuture<'a, ()> {
        Box::pin(async { Ok(()) })
    }
    /// Adds what the agent has said, or what a call has given, to the run's conversation. Calls,
    /// messages and costs are recorded without this.
    fn record(&self, _step: StepContent) {}

    /// The agent's unread messages, as text for its next step. Messages after the first that would
    /// take the text past `bytes_max` stay unread.
    fn take_messages(&self, bytes_max: usize) -> HostFuture<'_, Option<String>>;

    /// The team tools, as MCP's `tools/list` describes them.
    fn tools(&self) -> Value;

    /// Calls a team tool, and returns the text for the agent. `key` is the idempotency key.
    fn call_tool<'a>(
        &'a self,
        key: &'a str,
        name: &'a str,
        input: &'a Value,
    ) -> HostFuture<'a, String>;

    /// Fails the run and closes its session, when the engine waits for an answer that cannot come.
    fn halt(&self, error: HostError);
}

/// The settings and resources with which an engine starts one run.
#[derive(Debug)]
pub struct Launch {
    /// The run's working tree.
    pub worktree: PathBuf,
    /// The folder in which the agent begins, from the top of that tree.
    pub folder: PathBuf,
    /// A folder for the engine's own files, which is still there when the run resumes.
    pub state: PathBuf,
    /// The name of the run's account, if it names one.
    pub account: Option<String>,
    /// The account's key, if it is in the vault and not in the host's environment.
    pub key: Option<AccountAccess>,
    /// With none, the engine chooses.
    pub model: Option<String>,
    /// How hard the model thinks. With none, the engine chooses.
    pub effort: Option<kedalio_core::Effort>,
    /// What to add to the system prompt.
    pub instructions: String,
    pub(crate) reader: TreeReader,
    /// The owner's own `CLAUDE.md` and rules, as sections of a system prompt.
    pub(crate) owner_notes: String,
    /// The project's MCP servers, whose definitions name variables that the engine gets.
    pub(crate) mcp_servers: serde_json::Map<String, Value>,
    pub(crate) sandbox: Arc<Sandbox>,
    /// None if the run shares the host's network.
    pub(crate) network: Option<Arc<Network>>,
    pub(crate) ledger: Arc<Ledger>,
    pub(crate) redactor: Redactor,
}

impl Launch {
    /// A command that runs `program` in the run's sandbox and working tree. Its standard input must
    /// be a pipe: closing that ends the program and all that it started.
    pub fn command(&self, program: &Path) -> Result<Command, HostError> {
        self.sandbox.command(program, &[])
    }

    /// Starts a meter that charges the run for its calls to `provider`, and blanks the project's
    /// secrets in them.
    pub fn meter(&self, provider: Provider) -> Result<Meter, HostError> {
        let meter = Meter::start(provider, self.ledger.clone(), self.redactor.clone())?;
        self.forward(meter.port)?;
        Ok(meter)
    }

    /// Lets the run's processes reach a server of the driver's at this port of 127.0.0.1. Their
    /// loopback is otherwise their own.
    pub fn forward(&self, port: u16) -> Result<(), HostError> {
        self.network.as_ref().map_or(Ok(()), |network| network.forward(port))
    }

    /// Charges the run a cost that no meter saw, and returns when the server has it.
    pub async fn book(&self, spend: Spend) -> Result<(), HostError> {
        self.ledger.record(spend);
        Ok(self.ledger.flush().await?)
    }
}

/// An agent's commands in the background.
#[derive(Clone, Debug, Default)]
pub struct Background {
    /// Those that still run, by the engine's id for each, with a description.
    pub running: BTreeMap<String, String>,
    /// The ids of those that have ended, and that the engine has yet to start a turn for.
    pub unheard: BTreeSet<String>,
}

/// Whether a call may run.
#[derive(Debug)]
pub enum Permission {
    /// It may.
    Granted,
    /// It may not, and this is what to tell the agent.
    Refused(String),
}

/// How an agent's turn ended.
#[derive(Debug)]
pub enum TurnEnd {
    /// Normally, with this last message.
    Finished(String),
    /// The engine could not go on, for this reason.
    Failed(String),
}
