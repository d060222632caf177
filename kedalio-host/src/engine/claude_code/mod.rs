//! Claude Code, driven over its own JSON pipe.

mod command;
mod control;
mod pipe;
mod session;
mod usage;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use kedalio_api::{Account, EngineReport};
use reqwest::Url;

use self::command::Access;
use self::session::Conversation;
use super::accounts::{self, Accounts};
use super::program::{Product, Program};
use super::{Engine, Launch, Session};
use crate::error::HostError;
use crate::meter::{Api, Meter, Provider};
use crate::run::Agent;

const CLAUDE_CODE: Product = Product {
    title: "Claude Code",
    command: "claude",
    variable: "KEDALIO_CLAUDE_CODE",
    install: "npm install -g @anthropic-ai/claude-code@2.1.358",
    // An older one may not block a call on a failure. A newer one shows at each start that it does.
    known_versions: [2, 1, 358]..[u32::MAX, 0, 0],
    quiet: &command::QUIET,
};

#[derive(Debug)]
pub(crate) struct ClaudeCode {
    program: Program,
    provider: Result<Url, String>,
    accounts: Accounts,
}

impl ClaudeCode {
    pub(crate) fn from_env() -> Self {
        let sources = [
            ("anthropic-api-key", "ANTHROPIC_API_KEY", true),
            ("claude-subscription", "CLAUDE_CODE_OAUTH_TOKEN", false),
        ];
        Self {
            program: Program::from_env(&CLAUDE_CODE),
            provider: accounts::provider("ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
            accounts: Accounts::from_env(kedalio_core::Engine::ClaudeCode, &sources),
        }
    }

    fn access(&self, launch: &Launch, agent: &Agent) -> Result<Access, HostError> {
        let address = self.provider.clone().map_err(HostError::Run)?;
        let (account, key) = self.accounts.of(launch)?;
        if !account.metered {
            return Ok(Access::Subscription { provider: address, token: key });
        }
        let provider = Provider::new(Api::Messages, address, &key)?;
        Ok(Access::Metered(Meter::start(provider, agent.ledger())?))
    }
}

impl Engine for ClaudeCode {
    fn name(&self) -> kedalio_core::Engine {
        kedalio_core::Engine::ClaudeCode
    }

    fn probe(&self) -> BoxFuture<'_, EngineReport> {
        Box::pin(self.program.report(self.name(), self.provider.clone().err()))
    }

    fn accounts(&self) -> Vec<Account> {
        self.accounts.listed()
    }

    fn start(&self, launch: Launch, agent: Arc<Agent>) -> Result<Box<dyn Session>, HostError> {
        let access = self.access(&launch, &agent)?;
        Ok(Box::new(Conversation::start(self.program.path(), launch, access, agent)?))
    }
}
