//! Codex, driven over the pipe of its app server. Its commands run in a sandbox of its own, with no
//! network, and it asks for nothing: a call is allowed or refused.

mod command;
mod desk;
mod opening;
mod pipe;
mod session;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use kedalio_api::{Account, EngineReport};
use reqwest::Url;

use self::session::Conversation;
use super::accounts::{self, Accounts};
use super::program::{Product, Program};
use super::{Engine, Launch, Session};
use crate::error::HostError;
use crate::meter::{Api, Meter, Provider};
use crate::run::Agent;

const CODEX: Product = Product {
    title: "Codex",
    command: "codex",
    variable: "KEDALIO_CODEX",
    install: "npm install -g @openai/codex@0.177.4",
    // Each minor release may bring tools that no hook sees, and change the app server's protocol.
    known_versions: [0, 177, 4]..[0, 178, 0],
    // It would otherwise make folders in the user's own ~/.codex.
    quiet: &[("CODEX_HOME", "/dev/null")],
};

#[derive(Debug)]
pub(crate) struct Codex {
    program: Program,
    provider: Result<Url, String>,
    accounts: Accounts,
}

impl Codex {
    pub(crate) fn from_env() -> Self {
        let sources = [("openai-api-key", "OPENAI_API_KEY", true)];
        Self {
            program: Program::from_env(&CODEX),
            provider: accounts::provider("OPENAI_BASE_URL", "https://api.openai.com/v1"),
            accounts: Accounts::from_env(kedalio_core::Engine::Codex, &sources),
        }
    }
}

impl Engine for Codex {
    fn name(&self) -> kedalio_core::Engine {
        kedalio_core::Engine::Codex
    }

    fn probe(&self) -> BoxFuture<'_, EngineReport> {
        Box::pin(self.program.report(self.name(), self.provider.clone().err()))
    }

    fn accounts(&self) -> Vec<Account> {
        self.accounts.listed()
    }

    fn start(&self, launch: Launch, agent: Arc<Agent>) -> Result<Box<dyn Session>, HostError> {
        let address = self.provider.clone().map_err(HostError::Run)?;
        let (_, key) = self.accounts.of(&launch)?;
        let meter = Meter::start(Provider::new(Api::Responses, address, &key)?, agent.ledger())?;
        Ok(Box::new(Conversation::start(&self.program, launch, meter, agent)?))
    }
}
