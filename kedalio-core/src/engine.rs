//! The table of engines and their capabilities, and the choice of an engine, account and model.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::text_form::display_as_json_name;
use crate::validate::quoted;
use crate::{EngineRefusal, InvalidInput, Refusal, Result};

/// The program that drives an agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Engine {
    /// Claude Code, run by a host.
    ClaudeCode,
    /// Codex, run by a host. It never opens a request.
    Codex,
    /// Some other program, which has the run's token and gives the commands itself.
    #[default]
    External,
}

/// What an [`Engine`] can do. Code asks this, and never tests for an engine by name.
#[derive(Debug)]
#[non_exhaustive]
pub struct EngineInfo {
    /// Its name in JSON.
    pub name: &'static str,
    /// Its product's name, if it has one.
    pub title: Option<&'static str>,
    /// Whether a host runs it, in a working tree of its own.
    pub is_hosted: bool,
    /// Whether a call that the rules leave open becomes a request. If not, the call is denied.
    pub can_ask: bool,
    /// Whether it runs on a subscription as well as on an API key.
    pub supports_subscriptions: bool,
    /// The model that it is told to use when none is named. With none, it picks its own.
    pub default_model: Option<&'static str>,
    /// The provider's name for the model that it ends up with when none is named.
    pub priced_model: &'static str,
    /// Its short names for models, each with the provider's name.
    pub model_aliases: &'static [(&'static str, &'static str)],
    /// Whether its calls may be kept within one region, which costs more.
    pub may_be_regional: bool,
}

const CLAUDE_CODE: EngineInfo = EngineInfo {
    name: "claude-code",
    title: Some("Claude Code"),
    is_hosted: true,
    can_ask: true,
    supports_subscriptions: true,
    default_model: Some("sonnet"),
    priced_model: "claude-sonnet-5-6",
    model_aliases: &[
        ("sonnet", "claude-sonnet-5-6"),
        ("opus", "claude-opus-5-6"),
        ("default", "claude-opus-5-6"),
        ("fable", "claude-fable-5-2"),
        ("haiku", "claude-haiku-5-5"),
    ],
    may_be_regional: true,
};

const CODEX: EngineInfo = EngineInfo {
    name: "codex",
    title: Some("Codex"),
    is_hosted: true,
    can_ask: false,
    supports_subscriptions: false,
    default_model: None,
    priced_model: "gpt-6.3-astra",
    model_aliases: &[],
    may_be_regional: false,
};

const EXTERNAL: EngineInfo = EngineInfo {
    name: "external",
    title: None,
    is_hosted: false,
    can_ask: true,
    supports_subscriptions: false,
    default_model: None,
    priced_model: CLAUDE_CODE.priced_model,
    model_aliases: &[],
    may_be_regional: false,
};

impl Engine {
    /// Every engine.
    pub const ALL: [Self; 3] = [Self::ClaudeCode, Self::Codex, Self::External];
    /// The engine of a project or an account that names none.
    pub const DEFAULT_HOSTED: Self = Self::ClaudeCode;

    /// What it can do.
    pub fn info(self) -> &'static EngineInfo {
        match self {
            Self::ClaudeCode => &CLAUDE_CODE,
            Self::Codex => &CODEX,
            Self::External => &EXTERNAL,
        }
    }

    /// The engines that a host runs.
    pub fn hosted() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|engine| engine.is_hosted())
    }

    /// Whether a host runs it, in a working tree of its own.
    pub fn is_hosted(self) -> bool {
        self.info().is_hosted
    }
}

impl FromStr for Engine {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|engine| engine.info().name == text).ok_or_else(|| {
            let names = Self::ALL.map(|engine| engine.info().name).join(", ");
            InvalidInput::BadEngine { text: quoted(text), names }.into()
        })
    }
}

/// How sensitive a project's data is. An account sees data up to the class it is cleared for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum DataClass {
    /// Anyone may see it.
    Public,
    /// The default, for projects and accounts alike.
    #[default]
    Internal,
    /// Only accounts that were cleared for it on purpose may see it.
    Confidential,
}

/// How much a model thinks before it answers. More is slower, and costs more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "they are the engines' own levels")]
pub enum Effort {
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

impl Effort {
    /// Each level's name in JSON, from the least.
    pub const NAMES: [&str; 5] = ["low", "medium", "high", "xhigh", "max"];
}

display_as_json_name!(Engine, DataClass, Effort);

/// The engine, account and model of one run. The default is an external run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EngineConfig {
    /// The program that drives it.
    pub engine: Engine,
    /// The account's name. With none, its host picks its first.
    pub account: Option<String>,
    /// With none, the engine's own default.
    pub model: Option<String>,
    /// Whether its model calls pass through a host's proxy, which holds their cost first.
    pub metered: bool,
}

impl EngineConfig {
    /// The provider's name for its model, under which that model is priced.
    pub fn priced_model(&self) -> &str {
        let Some(model) = &self.model else { return self.engine.info().priced_model };
        let model = crate::metering::Price::name_of(model);
        let mut aliases = Engine::ALL.iter().flat_map(|engine| engine.info().model_aliases);
        aliases.find(|(alias, _)| *alias == model).map_or(model, |(_, name)| name)
    }
}

impl fmt::Display for EngineConfig {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.engine)?;
        self.account.iter().chain(&self.model).try_for_each(|name| write!(formatter, ", {name}"))
    }
}

/// The parts of an [`EngineConfig`] that a caller names.
#[derive(Clone, Copy, Debug, Default)]
pub struct EngineSelector<'a> {
    /// The engine, if named.
    pub engine: Option<Engine>,
    /// The account, if named.
    pub account: Option<&'a str>,
    /// The model, if named.
    pub model: Option<&'a str>,
}

impl EngineSelector<'_> {
    /// The first of `configs` that has everything named.
    pub fn select(&self, configs: &[EngineConfig]) -> Result<EngineConfig> {
        let matches = |config: &&EngineConfig| {
            self.engine.is_none_or(|engine| engine == config.engine)
                && self.account.is_none_or(|name| config.account.as_deref() == Some(name))
                && self.model.is_none_or(|name| config.model.as_deref() == Some(name))
        };
        configs.iter().find(matches).cloned().ok_or_else(|| {
            let mut choices: Vec<_> = configs.iter().map(ToString::to_string).collect();
            choices.dedup();
            EngineRefusal::EngineNotListed { choices: choices.join("; ") }.into()
        })
    }
}
