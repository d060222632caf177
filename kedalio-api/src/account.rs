//! Accounts: the API keys and subscriptions that pay for an engine's model.

use kedalio_core::{DataClass, Engine};
use serde::{Deserialize, Serialize};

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
    /// The vault's accounts and then the hosts' own, the API keys first: the order in which a
    /// project picks them. The first of a name hides the rest. A host's account gets the default
    /// clearance whatever the host says, since only the owner may raise one.
    pub fn merged(mut vault: Vec<Self>, of_hosts: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut of_hosts: Vec<_> = of_hosts.into_iter().collect();
        of_hosts.sort_by_key(|account| !account.metered);
        for account in of_hosts {
            if vault.iter().all(|earlier| earlier.name != account.name) {
                vault.push(Self { cleared: DataClass::default(), ..account });
            }
        }
        vault
    }

    /// Refuses an account that no run could use.
    pub fn validate(&self) -> Result<()> {
        let info = self.engine.info();
        let engine = info.title.filter(|_| info.is_hosted).ok_or(ApiRefusal::ExternalAccount)?;
        if !self.metered && !info.supports_subscriptions {
            return Err(ApiRefusal::SubscriptionUnsupported { engine });
        }
        check_plain_name(NameOf::Account, &self.name)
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
