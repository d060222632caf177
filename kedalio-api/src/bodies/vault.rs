//! JSON bodies that carry a secret: into the vault, or out of it to a run's own host.

use kedalio_core::{DataClass, Engine};

use super::bodies;
use crate::{
    Account, ApiRefusal, Forge, ForgeKind, KeyHeader, Result, Secret, parse_web_url, schema,
};

bodies! {
    /// A forge to save. Saving the same name again replaces it and its token.
    #[serde(deny_unknown_fields)]
    pub struct NewForge {
        /// What projects call it.
        pub name: String as schema::PlainName,
        /// The program that it runs.
        pub kind: ForgeKind,
        /// Its base address.
        pub url: String as schema::Address,
        /// Its token, which no call gives back to the owner.
        pub token: Secret,
        /// The certificates, in PEM, of a private authority to trust for it. With none, a forge
        /// that is saved again at the same address keeps those that it had.
        pub ca: Option<String>,
    }

    /// An account to save. Saving the same name again replaces it and its key.
    #[serde(deny_unknown_fields)]
    pub struct NewAccount {
        /// What projects call it.
        pub name: String as schema::PlainName,
        /// The engine that it serves.
        #[schema(schema_with = schema::account_engine)]
        pub engine: Engine,
        /// Its API key or subscription token, which no call gives back to the owner. It is
        /// needed unless `key_header` is `none`.
        pub key: Option<Secret>,
        /// Whether the key is a subscription's token, and not an API key. It counts only for a
        /// key whose own form does not tell.
        #[serde(default)]
        pub subscription: bool,
        /// The highest class of data that it may see: by default `internal`, or what it had.
        pub cleared: Option<DataClass>,
        /// Its provider's address, as in `ANTHROPIC_BASE_URL` or `OPENAI_BASE_URL`. An empty one
        /// means its host's. Left out, the account keeps the provider that it had.
        pub url: Option<String>,
        /// How its key is sent: by default as its engine's API has it, or as the kept provider does.
        pub key_header: Option<KeyHeader>,
    }

    /// What a host needs to fetch from and push to a run's repository.
    pub struct ForgeAccess {
        /// The forge, which says where the token may go.
        pub forge: Forge,
        /// Its token, as it is now.
        pub token: Secret,
    }

    /// What a host needs to pay for a run on an account from the vault.
    pub struct AccountAccess {
        /// The account.
        pub account: Account,
        /// Its key, as it is now.
        pub key: Secret,
    }
}

impl NewAccount {
    /// The account that it makes in place of `old`, and the key to keep for it.
    pub fn replacing(self, old: Option<&Account>) -> Result<(Account, Secret)> {
        // A gateway's new key must not go to another provider.
        let kept = old.filter(|old| old.engine == self.engine && self.url.is_none());
        let typed = self.url.as_deref().filter(|url| !url.trim().is_empty());
        let typed = typed.map(|url| parse_web_url(url).ok_or(ApiRefusal::ProviderNotAddress));
        let url = typed.transpose()?.or_else(|| kept?.url.clone());
        let key_header = self.key_header.or_else(|| kept?.key_header);
        let cleared = self.cleared.or(old.map(|old| old.cleared)).unwrap_or_default();
        let metered = self.is_metered();
        let account =
            Account { name: self.name, engine: self.engine, metered, cleared, url, key_header };
        account.validate()?;
        let key = match self.key {
            Some(key) => key,
            None if key_header == Some(KeyHeader::None) => Secret::try_from("none".to_owned())?,
            None => return Err(ApiRefusal::AccountNeedsKey),
        };
        Ok((account, key))
    }

    /// Whether its key is billed by use. Anthropic's keys and tokens say what they are.
    pub fn is_metered(&self) -> bool {
        match self.key.as_ref().map_or("", Secret::expose) {
            key if key.starts_with("sk-ant-oat") => false,
            key if key.starts_with("sk-ant-api") => true,
            _ => !self.subscription,
        }
    }
}
