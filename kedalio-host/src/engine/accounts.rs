//! Finds an engine's provider and accounts in the host's environment, and picks a run's key.

use kedalio_api::{Account, EnvAccount, parse_web_url};
use kedalio_core::{DataClass, Engine};
use secrecy::SecretString;
use url::Url;

use crate::config::setting;
use crate::driver::Launch;
use crate::error::{HostError, Result};
use crate::meter::Api;

/// Where an engine's models are served.
#[derive(Debug)]
pub(super) struct ProviderSpec {
    pub(super) api: Api,
    /// The variable that names another address.
    pub(super) variable: &'static str,
    pub(super) default_url: &'static str,
}

/// What the host's environment has for one [`ProviderSpec`].
#[derive(Debug)]
pub(super) struct Accounts {
    engine: Engine,
    pub(super) url: Result<Url, String>,
    pub(super) found: Vec<(Account, SecretString)>,
}

/// What one run needs to call its model.
pub(super) struct Credentials {
    pub(super) url: Url,
    pub(super) key: SecretString,
    pub(super) is_metered: bool,
}

impl Accounts {
    pub(super) fn from_env(engine: Engine, spec: &ProviderSpec) -> Self {
        let ProviderSpec { variable, default_url, .. } = spec;
        let url =
            parse_web_url(setting(variable).as_deref().unwrap_or(default_url)).ok_or_else(|| {
                format!("{variable} is no web address. Write it like {default_url}, or unset it.")
            });
        let find = |&EnvAccount { name, variable, metered }| {
            let (name, cleared) = (name.into(), DataClass::default());
            Some((Account { name, engine, metered, cleared }, setting(variable)?.into()))
        };
        Self { engine, url, found: EnvAccount::of(engine).iter().filter_map(find).collect() }
    }

    /// Takes the key from the vault if the run has one there, and otherwise from the environment.
    pub(super) fn credentials(&self, launch: &Launch) -> Result<Credentials> {
        let url = self.url.clone().map_err(HostError::Run)?;
        let (engine, name) = (self.engine, launch.account.as_deref());
        let saved =
            launch.key.iter().map(|saved| (saved.account.clone(), saved.key.expose().into()));
        // A name can be saved again for another engine, whose key must not go to this provider.
        let found = saved.chain(self.found.clone()).find(|(account, _)| {
            account.engine == engine && name.is_none_or(|name| name == account.name)
        });
        let (account, key) = found.ok_or_else(|| {
            HostError::Run(format!(
                "neither the vault nor the host has the account {}. Save it with `kedalio account \
                 add --engine {engine}`, or start the host with {} set as when the team started",
                name.unwrap_or("of this run"),
                EnvAccount::variables(engine).join(" or ")
            ))
        })?;
        Ok(Credentials { url, key, is_metered: account.metered })
    }
}
