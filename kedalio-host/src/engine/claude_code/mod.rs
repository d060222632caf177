//! Claude Code, driven over its own JSON pipe.

mod command;
mod control;
mod mcp;
mod pipe;
mod session;
mod usage;

use std::env;
use std::path::{self, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use kedalio_core::api::EngineReport;
use kedalio_core::hosting::Account;
use reqwest::Url;
use secrecy::SecretString;
use tokio::process::Command;

use self::command::Access;
use self::session::Conversation;
use super::{Engine, Launch, Session, environment};
use crate::client::web_address;
use crate::error::HostError;
use crate::meter::{Api, Meter, Provider};
use crate::run::Agent;

const PROGRAM_VARIABLE: &str = "KEDALIO_CLAUDE_CODE";
const API_KEY_ACCOUNT: &str = "anthropic-api-key";
const SUBSCRIPTION_ACCOUNT: &str = "claude-subscription";

/// The version that the recipe was measured with. An older one may not block a call on a failure.
const OLDEST_VERSION: [u32; 3] = [2, 1, 358];
const INSTALL: &str = "npm install -g @anthropic-ai/claude-code@2.1.358";
const PROBE_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub(crate) struct ClaudeCode {
    program: PathBuf,
    /// `None` when the environment names something that is no address.
    provider: Option<Url>,
    api_key: Option<SecretString>,
    subscription: Option<SecretString>,
}

impl ClaudeCode {
    pub(crate) fn from_env() -> Self {
        let setting =
            |name| env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        let address = setting("ANTHROPIC_BASE_URL");
        let provider = web_address(address.as_deref().unwrap_or("https://api.anthropic.com"));
        let mut program = PathBuf::from(setting(PROGRAM_VARIABLE).unwrap_or("claude".into()));
        // An engine starts in its working tree, where a relative path would name an agent's file.
        if program.components().count() > 1 {
            program = path::absolute(&program).unwrap_or(program);
        }
        Self {
            program,
            provider,
            api_key: setting("ANTHROPIC_API_KEY").map(SecretString::from),
            subscription: setting("CLAUDE_CODE_OAUTH_TOKEN").map(SecretString::from),
        }
    }

    fn provider(&self) -> Result<Url, &'static str> {
        let problem =
            "ANTHROPIC_BASE_URL is no web address. Write it as https://host, or unset it.";
        self.provider.clone().ok_or(problem)
    }

    async fn version(&self) -> Result<String, String> {
        if !cfg!(target_os = "linux") {
            return Err("Agents run only on Linux. Start the host on a Linux machine.".into());
        }
        self.provider()?;
        let mut command = Command::new(&self.program);
        command.arg("--version").env_clear().envs(environment::inherited()).envs(command::QUIET);
        command.stdin(Stdio::null()).kill_on_drop(true);
        let unusable = |cause: &str| {
            format!(
                "Claude Code cannot be run as `{}`: {cause}. Install it with `{INSTALL}`, \
                 or name its program in {PROGRAM_VARIABLE}.",
                self.program.display()
            )
        };
        let output = tokio::time::timeout(PROBE_TIMEOUT, command.output())
            .await
            .map_err(|_| unusable("it does not answer"))?
            .map_err(|error| unusable(&error.to_string()))?;
        let text = String::from_utf8_lossy(&output.stdout);
        let version = text.split_whitespace().next().unwrap_or_default();
        match version.split('.').map(str::parse).collect::<Result<Vec<u32>, _>>() {
            Ok(parts) if *parts >= OLDEST_VERSION[..] => Ok(version.to_owned()),
            Ok(_) => Err(unusable(&format!("version {version} is too old to be governed"))),
            Err(_) => Err(unusable("it does not tell its version")),
        }
    }

    fn access(&self, launch: &Launch, agent: &Arc<Agent>) -> Result<Access, HostError> {
        let provider = self.provider().map_err(|problem| HostError::Run(problem.into()))?;
        let account = launch.account.as_deref();
        let (is_metered, key) = match (&launch.key, account, &self.api_key, &self.subscription) {
            (Some(saved), ..) => (saved.account.metered, saved.key.expose().into()),
            (_, Some(API_KEY_ACCOUNT) | None, Some(key), _) => (true, key.clone()),
            (_, Some(SUBSCRIPTION_ACCOUNT) | None, _, Some(token)) => (false, token.clone()),
            _ => Err(HostError::Run(format!(
                "neither the vault nor the host has the account {}. Save it with `kedalio account \
                 add`, or start the host with ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN set as \
                 when the team started",
                account.unwrap_or("of this run")
            )))?,
        };
        Ok(match is_metered {
            true => Access::Metered(Meter::start(
                Provider::new(Api::Messages, provider, &key)?,
                agent.ledger(),
            )?),
            false => Access::Subscription { provider, token: key },
        })
    }
}

impl Engine for ClaudeCode {
    fn name(&self) -> kedalio_core::Engine {
        kedalio_core::Engine::ClaudeCode
    }

    fn probe(&self) -> BoxFuture<'_, EngineReport> {
        Box::pin(async {
            let version = self.version().await;
            let problem = version.as_ref().err().cloned();
            EngineReport { engine: self.name(), version: version.ok(), problem }
        })
    }

    fn accounts(&self) -> Vec<Account> {
        let account = |name: &str, metered| Account {
            name: name.to_owned(),
            engine: self.name(),
            metered,
            cleared: Default::default(),
        };
        let key = self.api_key.as_ref().map(|_| account(API_KEY_ACCOUNT, true));
        let subscription = self.subscription.as_ref().map(|_| account(SUBSCRIPTION_ACCOUNT, false));
        key.into_iter().chain(subscription).collect()
    }

    fn start(&self, launch: Launch, agent: Arc<Agent>) -> Result<Box<dyn Session>, HostError> {
        let access = self.access(&launch, &agent)?;
        Ok(Box::new(Conversation::start(&self.program, launch, access, agent)?))
    }
}
