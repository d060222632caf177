//! JSON bodies that carry a secret: into the vault, or out of it to a run's own host.

use kedalio_core::{DataClass, Engine};

use super::bodies;
use crate::{Account, Forge, ForgeKind, Secret, schema};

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
        /// Its API key or subscription token, which no call gives back to the owner.
        pub key: Secret,
        /// Whether the key is a subscription's token, and not an API key. It counts only for a
        /// key whose own form does not tell.
        #[serde(default)]
        pub subscription: bool,
        /// The highest class of data that it may see: by default `internal`, or what it had.
        pub cleared: Option<DataClass>,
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
    /// Whether its key is billed by use. Anthropic's keys and tokens say what they are.
    pub fn is_metered(&self) -> bool {
        match self.key.expose() {
            key if key.starts_with("sk-ant-oat") => false,
            key if key.starts_with("sk-ant-api") => true,
            _ => !self.subscription,
        }
    }
}
