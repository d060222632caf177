//! The demo's engine: agents that follow a script instead of a model.
//!
//! Nothing else is staged. Their calls are decided, their costs booked and their commits pushed as
//! any agent's are.

mod actor;
mod site;
mod story;

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use kedalio_api::{Account, EngineReport};
use kedalio_core::DataClass;

use self::actor::Actor;
pub use self::story::{demo_assignments, demo_project, demo_team};
use super::{Engine, Launch, Session};
use crate::error::HostError;
use crate::run::Agent;

const ACCOUNT: &str = "demo";

/// Stands in for Claude Code.
#[derive(Debug)]
pub(crate) struct Demo;

impl Engine for Demo {
    fn name(&self) -> kedalio_core::Engine {
        kedalio_core::Engine::ClaudeCode
    }

    fn probe(&self) -> BoxFuture<'_, EngineReport> {
        let version = Some("scripted".to_owned());
        std::future::ready(EngineReport { engine: self.name(), version, problem: None }).boxed()
    }

    fn accounts(&self) -> Vec<Account> {
        let (name, cleared) = (ACCOUNT.to_owned(), DataClass::default());
        vec![Account { name, engine: self.name(), metered: false, cleared }]
    }

    fn start(&self, launch: Launch, agent: Arc<Agent>) -> Result<Box<dyn Session>, HostError> {
        Ok(Box::new(Actor::new(&launch, agent)))
    }
}
