//! What a run runs on: an engine, an account and a model.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Governance, Refusal};

/// The program that drives an agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Engine {
    /// Claude Code, run by a host.
    ClaudeCode,
    /// Codex, run by a host. It never opens a request.
    Codex,
    /// Some other program, which holds the run's token and gives the commands itself.
    #[default]
    External,
}

impl Engine {
    /// Whether a host runs it, in a working tree of its own.
    pub fn is_hosted(self) -> bool {
        self != Self::External
    }

    /// The variables from which a host takes its own accounts.
    pub fn account_variables(self) -> &'static str {
        match self {
            Self::Codex => "OPENAI_API_KEY",
            Self::ClaudeCode | Self::External => "ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN",
        }
    }

    /// The model that it runs when none is named.
    pub fn default_model(self) -> Option<String> {
        (self == Self::ClaudeCode).then(|| "sonnet".to_owned())
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::External => "external",
        })
    }
}

/// How closely a project's data is kept. An account sees data up to the class it is cleared for.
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

impl fmt::Display for DataClass {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Public => "public",
            Self::Internal => "internal",
            Self::Confidential => "confidential",
        })
    }
}

/// The engine, account and model of one run. The default is an external run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EngineConfig {
    /// The program that drives it.
    pub engine: Engine,
    /// The account's name. With none, its host picks its first.
    pub account: Option<String>,
    /// With none, the engine's own default.
    pub model: Option<String>,
    /// Whether its model calls pass through a host's proxy, as an API key's do.
    pub metered: bool,
}

/// The parts of a [`EngineConfig`] that a caller names.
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
    /// The first of `seats` that has everything named.
    pub fn among<'s>(
        &self,
        seats: impl IntoIterator<Item = &'s EngineConfig>,
    ) -> Result<EngineConfig, Refusal> {
        let seats: Vec<_> = seats.into_iter().collect();
        let fits = |seat: &EngineConfig| {
            self.engine.is_none_or(|it| it == seat.engine)
                && self.account.is_none_or(|it| seat.account.as_deref() == Some(it))
                && self.model.is_none_or(|it| seat.model.as_deref() == Some(it))
        };
        if let Some(&seat) = seats.iter().find(|seat| fits(seat)) {
            return Ok(seat.clone());
        }
        let mut listed: Vec<_> = seats.iter().map(ToString::to_string).collect();
        listed.dedup();
        Err(Refusal::Seat(format!(
            "that engine, account or model is not on the project's list; choose from: {}",
            listed.join("; ")
        )))
    }

    /// A child's seat: its parent's, or the listed one that keeps the most of it.
    pub(crate) fn for_child(
        &self,
        parent: &EngineConfig,
        above: &Governance,
    ) -> Result<EngineConfig, Refusal> {
        let mut seats: Vec<_> = std::iter::once(parent).chain(&above.seats).collect();
        seats.sort_by_key(|seat| {
            let loses_meter = parent.metered && !seat.metered;
            let same_engine = seat.engine == parent.engine;
            let account = (seat.account != parent.account, above.check_filled(seat).is_err());
            (loses_meter, !same_engine, account, seat.model != parent.model)
        });
        let seat = self.among(seats)?;
        above.check_filled(&seat)?;
        if parent.metered && !seat.metered {
            return Err(Refusal::Seat(format!(
                "a metered run cannot start an unmetered one ({seat}); name a metered account"
            )));
        }
        Ok(seat)
    }
}

impl fmt::Display for EngineConfig {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.engine)?;
        [&self.account, &self.model]
            .into_iter()
            .flatten()
            .try_for_each(|it| write!(formatter, ", {it}"))
    }
}
