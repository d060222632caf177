//! Accounts: the API keys and subscriptions that pay for an engine's model.

use std::fmt;

use kedalio_core::{DataClass, Engine};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::address::{check_encrypted, has_login};
use crate::{ApiRefusal, NameOf, Result, check_plain_name};

/// A way to pay for an engine's model. It never contains the secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Account {
    /// What projects and runs call it.
    pub name: String,
    /// The engine that it serves.
    pub engine: Engine,
    /// Whether it is an API key, which is billed by use. If not, it is a subscription.
    pub metered: bool,
    /// The highest class of data that it may see.
    #[serde(default)]
    pub cleared: DataClass,
    /// Its provider's address. By default its host's, which is Anthropic's or OpenAI's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub url: Option<Url>,
    /// How its key is sent. By default as its engine's API has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key_header: Option<KeyHeader>,
}

/// How a provider takes a key: in `Authorization: Bearer`, `x-api-key` or `api-key`, or not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the enum's text covers them")]
pub enum KeyHeader {
    Bearer,
    XApiKey,
    ApiKey,
    None,
}

impl KeyHeader {
    /// Each one's name in JSON.
    pub const NAMES: [&str; 4] = ["bearer", "x-api-key", "api-key", "none"];
}

impl fmt::Display for KeyHeader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// An account whose secret is in an environment variable.
#[derive(Debug)]
pub struct EnvAccount {
    /// The account's name.
    pub name: &'static str,
    /// The variable's name.
    pub variable: &'static str,
    /// Whether the secret is an API key, and not a subscription's token.
    pub metered: bool,
}

impl EnvAccount {
    /// Those that a host looks for on behalf of `engine`, in order of preference.
    pub fn of(engine: Engine) -> &'static [Self] {
        match engine {
            Engine::ClaudeCode => &[
                Self { name: "anthropic-api-key", variable: "ANTHROPIC_API_KEY", metered: true },
                Self {
                    name: "claude-subscription",
                    variable: "CLAUDE_CODE_OAUTH_TOKEN",
                    metered: false,
                },
            ],
            Engine::Codex => {
                &[Self { name: "openai-api-key", variable: "OPENAI_API_KEY", metered: true }]
            }
            Engine::External => &[],
        }
    }

    /// The names of their variables.
    pub fn variables(engine: Engine) -> Vec<&'static str> {
        Self::of(engine).iter().map(|account| account.variable).collect()
    }
}

impl Account {
    /// One with the default clearance and provider.
    pub fn new(name: impl Into<String>, engine: Engine, metered: bool) -> Self {
        let cleared = DataClass::default();
        Self { name: name.into(), engine, metered, cleared, url: None, key_header: None }
    }

    /// The vault's accounts and then the hosts' own, the API keys first: the order in which a
    /// project picks them. Those with an address of their own come last, since they may serve other
    /// models. The first of a name hides the rest. A host's account gets the default clearance and
    /// provider whatever the host says, since only the owner may change those.
    pub fn merged(mut vault: Vec<Self>, of_hosts: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut of_hosts: Vec<_> = of_hosts.into_iter().collect();
        of_hosts.sort_by_key(|account| !account.metered);
        for account in of_hosts {
            if vault.iter().all(|earlier| earlier.name != account.name) {
                vault.push(Self::new(account.name, account.engine, account.metered));
            }
        }
        vault.sort_by_key(|account| account.url.is_some());
        vault
    }

    /// Refuses an account that no run could use.
    pub fn validate(&self) -> Result<()> {
        let info = self.engine.info();
        let engine = info.title.filter(|_| info.is_hosted).ok_or(ApiRefusal::ExternalAccount)?;
        if !self.metered && !info.supports_subscriptions {
            return Err(ApiRefusal::SubscriptionUnsupported { engine });
        }
        self.check_provider()?;
        check_plain_name(NameOf::Account, &self.name)
    }

    fn check_provider(&self) -> Result<()> {
        if !self.metered && self.key_header.is_some_and(|header| header != KeyHeader::Bearer) {
            return Err(ApiRefusal::SubscriptionIsBearer);
        }
        let is_keyless = self.key_header == Some(KeyHeader::None);
        let Some(url) = &self.url else {
            return if is_keyless { Err(ApiRefusal::KeylessNeedsAddress) } else { Ok(()) };
        };
        // The address is shown and stored in the clear, so it must not carry the key.
        if has_login(url) || url.query().is_some() || url.fragment().is_some() {
            return Err(ApiRefusal::ProviderNotAddress);
        }
        if is_keyless { Ok(()) } else { check_encrypted(url) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_neither_replaces_an_account_of_the_vault_nor_clears_its_own() {
        let account = |name: &str, cleared| Account {
            cleared,
            ..Account::new(name, Engine::ClaudeCode, true)
        };
        let saved = account("work", DataClass::Public);
        let reported = ["work", "own", "own"].map(|name| account(name, DataClass::Confidential));
        let merged = Account::merged(vec![saved.clone()], reported);
        assert_eq!(merged, [saved, account("own", DataClass::Internal)]);
    }

    #[test]
    fn an_account_with_its_own_provider_is_picked_last() {
        let [local, usual] =
            ["local", "usual"].map(|it| Account::new(it, Engine::ClaudeCode, true));
        let local = Account { url: "http://localhost:8080".parse().ok(), ..local };
        assert_eq!(Account::merged(vec![local.clone()], [usual.clone()]), [usual, local]);
    }

    #[test]
    fn a_key_goes_over_plain_http_only_to_loopback_and_never_in_the_address() {
        let check = |url: &str, key_header| {
            let account = Account::new("a", Engine::ClaudeCode, true);
            Account { url: url.parse().ok(), key_header, ..account }.validate()
        };
        assert_eq!(check("http://localhost:8080", None), Ok(()));
        assert_eq!(check("http://models.example", Some(KeyHeader::None)), Ok(()));
        assert_eq!(check("http://models.example", None), Err(ApiRefusal::PlainHttpAddress));
        assert_eq!(check("", Some(KeyHeader::None)), Err(ApiRefusal::KeylessNeedsAddress));
        for url in ["https://me:key@models.example", "https://models.example/?key=1"] {
            assert_eq!(check(url, None), Err(ApiRefusal::ProviderNotAddress));
        }
    }
}
