//! Who pays for a run's model, and where that model is.

use kedalio_api::Account;
use kedalio_api::client::web_address;
use kedalio_core::Engine;
use reqwest::Url;
use secrecy::SecretString;

use super::Launch;
use super::program::setting;
use crate::error::HostError;

/// One engine's accounts in the host's environment, the preferred one first.
#[derive(Debug)]
pub(super) struct Accounts {
    engine: Engine,
    found: Vec<(Account, SecretString)>,
}

impl Accounts {
    /// Each source is an account's name, the variable with its key, and whether it is metered.
    pub(super) fn from_env(engine: Engine, sources: &[(&str, &str, bool)]) -> Self {
        let find = |&(name, variable, metered): &(&str, &str, bool)| {
            let account =
                Account { name: name.into(), engine, metered, cleared: Default::default() };
            Some((account, setting(variable)?.into()))
        };
        Self { engine, found: sources.iter().filter_map(find).collect() }
    }

    pub(super) fn listed(&self) -> Vec<Account> {
        self.found.iter().map(|(account, _)| account.clone()).collect()
    }

    /// A run's account and its key: the vault's, or else one of these.
    pub(super) fn of(&self, launch: &Launch) -> Result<(Account, SecretString), HostError> {
        let (engine, name) = (self.engine, launch.account.as_deref());
        let saved = launch.key.iter().map(|it| (it.account.clone(), it.key.expose().into()));
        // A name can be saved anew for another engine, whose key must not go to this provider.
        let fits = |it: &Account| it.engine == engine && name.is_none_or(|name| name == it.name);
        saved.chain(self.found.clone()).find(|(account, _)| fits(account)).ok_or_else(|| {
            HostError::Run(format!(
                "neither the vault nor the host has the account {}. Save it with `kedalio account \
                 add --engine {engine}`, or start the host with {} set as when the team started",
                name.unwrap_or("of this run"),
                engine.account_variables()
            ))
        })
    }
}

/// The provider's address, unless `variable` names something that is none.
pub(super) fn provider(variable: &str, default: &str) -> Result<Url, String> {
    web_address(setting(variable).as_deref().unwrap_or(default)).ok_or_else(|| {
        format!("{variable} is no web address. Write it like {default}, or unset it.")
    })
}
