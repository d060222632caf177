//! The one interface behind which every engine sits.

mod accounts;
mod claude_code;
mod codex;
pub(crate) mod demo;
mod exchange;
mod hook;
mod mcp;
mod notes;
mod process;
mod program;

use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use kedalio_api::{Account, AccountAccess, EngineReport};

use self::claude_code::ClaudeCode;
use self::codex::Codex;
use crate::error::HostError;
use crate::run::Agent;
use crate::sandbox::Sandbox;

/// Every engine, as the environment sets it up.
pub(crate) fn from_env() -> Vec<Box<dyn Engine>> {
    vec![Box::new(ClaudeCode::from_env()), Box::new(Codex::from_env())]
}

/// A program that runs coding agents.
pub(crate) trait Engine: Debug + Send + Sync {
    fn name(&self) -> kedalio_core::Engine;

    /// Looks for the program, and says what is wrong if it cannot run.
    fn probe(&self) -> BoxFuture<'_, EngineReport>;

    /// The accounts that this host has for it, the preferred one first.
    fn accounts(&self) -> Vec<Account>;

    /// Starts the program. From then on it must put every tool call, and every model request, to
    /// `agent` first.
    fn start(&self, launch: Launch, agent: Arc<Agent>) -> Result<Box<dyn Session>, HostError>;
}

/// What an engine needs to know about one run.
#[derive(Debug)]
pub(crate) struct Launch {
    /// Where each of the engine's processes must start.
    pub(crate) sandbox: Arc<Sandbox>,
    pub(crate) worktree: PathBuf,
    /// A folder for the engine's own files, which is still there when the run resumes.
    pub(crate) state: PathBuf,
    pub(crate) account: Option<String>,
    /// The account's key, if it is in the vault and not in the host's environment.
    pub(crate) key: Option<AccountAccess>,
    pub(crate) model: Option<String>,
    /// What to add to the system prompt.
    pub(crate) instructions: String,
}

/// A running engine. Any of its futures may be dropped, as long as [`Session::close`] follows.
pub(crate) trait Session: Send {
    /// Waits until the engine has shown that it can be governed.
    fn ready(&mut self) -> BoxFuture<'_, Result<(), HostError>>;

    /// Whether it goes on with an earlier conversation.
    fn is_resumed(&self) -> bool;

    /// Gives the agent a message, and so starts a turn.
    fn prompt(&mut self, text: &str);

    /// Waits for the engine to start a turn by itself, as when a background command ends.
    fn turn_start(&mut self) -> BoxFuture<'_, ()>;

    /// Waits for a turn to end with no prompt left unread.
    fn turn_end(&mut self) -> BoxFuture<'_, Result<Turn, HostError>>;

    /// Ends all of the agent's processes, and records what they cost.
    fn close(self: Box<Self>) -> BoxFuture<'static, ()>;
}

/// How a turn ended.
#[derive(Debug)]
pub(crate) enum Turn {
    /// The agent's last words.
    Said(String),
    /// Why the engine could not go on.
    Failed(String),
}
