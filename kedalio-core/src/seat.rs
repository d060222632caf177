//! What a run runs on: an engine, an account and a model.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::project::check_plain_name;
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

    pub(crate) fn default_model(self) -> Option<String> {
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

/// A way to pay for an engine's model. It never holds the secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Account {
    /// What projects and runs call it.
    pub name: String,
    /// The engine that it serves.
    pub engine: Engine,
    /// Whether its model calls pass through a host's proxy, as an API key's do.
    pub metered: bool,
    /// The highest class of data that it may see.
    #[serde(default)]
    pub cleared: DataClass,
}

impl Account {
    /// The vault's accounts and then the hosts' own, the metered ones first: the order in which a
    /// project picks them. The first of a name hides the rest, and only the owner clears one,
    /// whatever a host says.
    pub fn merged(mut vault: Vec<Self>, of_hosts: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut of_hosts: Vec<_> = of_hosts.into_iter().collect();
        of_hosts.sort_by_key(|it| !it.metered);
        for account in of_hosts {
            if vault.iter().all(|it| it.name != account.name) {
                vault.push(Self { cleared: DataClass::default(), ..account });
            }
        }
        vault
    }

    /// Refuses an account that no run could use.
    pub fn validate(&self) -> Result<(), Refusal> {
        if !self.engine.is_hosted() {
            return Err(Refusal::invalid(
                "an external run pays for its own model, with no account",
            ));
        }
        if self.engine == Engine::Codex && !self.metered {
            return Err(Refusal::invalid("Codex runs on an API key, not on a subscription"));
        }
        check_plain_name("account", &self.name)
    }
}

/// The engine, account and model of one run. The default is an external run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seat {
    /// The program that drives it.
    pub engine: Engine,
    /// The account's name. With none, its host picks its first.
    pub account: Option<String>,
    /// With none, the engine's own default.
    pub model: Option<String>,
    /// See [`Account::metered`].
    pub metered: bool,
}

/// The parts of a [`Seat`] that a caller names.
#[derive(Clone, Copy, Debug, Default)]
pub struct SeatChoice<'a> {
    /// The engine, if named.
    pub engine: Option<Engine>,
    /// The account, if named.
    pub account: Option<&'a str>,
    /// The model, if named.
    pub model: Option<&'a str>,
}

impl SeatChoice<'_> {
    /// The first of `seats` that has everything named.
    pub fn among<'s>(&self, seats: impl IntoIterator<Item = &'s Seat>) -> Result<Seat, Refusal> {
        let seats: Vec<_> = seats.into_iter().collect();
        let fits = |seat: &Seat| {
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
    pub(crate) fn for_child(&self, parent: &Seat, above: &Governance) -> Result<Seat, Refusal> {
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

impl fmt::Display for Seat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.engine)?;
        [&self.account, &self.model]
            .into_iter()
            .flatten()
            .try_for_each(|it| write!(formatter, ", {it}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_neither_replaces_an_account_of_the_vault_nor_clears_its_own() {
        let account = |name: &str, cleared| Account {
            name: name.to_owned(),
            engine: Engine::ClaudeCode,
            metered: true,
            cleared,
        };
        let saved = account("work", DataClass::Public);
        let reported = ["work", "own", "own"].map(|name| account(name, DataClass::Confidential));
        let merged = Account::merged(vec![saved.clone()], reported);
        assert_eq!(merged, [saved, account("own", DataClass::Internal)]);
    }
}
