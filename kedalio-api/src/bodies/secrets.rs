//! JSON bodies that carry a secret: into the vault, or out of it to a run's own host.

use std::fmt;

use kedalio_core::{DataClass, Engine};
use serde::{Deserialize, Serialize};

use super::bodies;
#[cfg(feature = "openapi")]
use crate::schema;
use crate::{Account, ApiRefusal, Forge, ForgeKind};

/// The longest token or key.
const SECRET_BYTES_MAX: usize = 8 * 1024;

/// A token or key. It shows only in JSON and through [`Secret::expose`], never in `Debug`.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Secret(String);

impl Secret {
    /// The secret itself.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

/// Drops the blanks and the byte-order mark that come along when a secret is pasted or piped.
impl TryFrom<String> for Secret {
    type Error = ApiRefusal;

    fn try_from(pasted: String) -> Result<Self, ApiRefusal> {
        let secret = pasted.trim_start_matches('\u{feff}').trim();
        let fits = (1..=SECRET_BYTES_MAX).contains(&secret.len());
        if fits && secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Ok(Self(secret.to_owned()));
        }
        Err(ApiRefusal::SecretMalformed)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("[secret]")
    }
}

/// The key of a webhook's HMAC: any text, byte for byte, since its sender signs with exactly that.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SigningSecret(String);

impl SigningSecret {
    /// The secret itself.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for SigningSecret {
    type Error = ApiRefusal;

    fn try_from(secret: String) -> Result<Self, ApiRefusal> {
        if secret.trim().is_empty() || secret.len() > SECRET_BYTES_MAX {
            return Err(ApiRefusal::SigningSecretMalformed);
        }
        Ok(Self(secret))
    }
}

impl fmt::Debug for SigningSecret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("[secret]")
    }
}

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
        pub engine: Engine,
        /// Its API key or subscription token, which no call gives back to the owner.
        pub key: Secret,
        /// Whether the key is a subscription's token, and not an API key.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pasted_secret_is_cleaned_and_never_shown() {
        let secret = Secret::try_from("\u{feff} hunter2\r\n".to_owned()).unwrap();
        assert_eq!((secret.expose(), format!("{secret:?}").as_str()), ("hunter2", "[secret]"));
        for bad in ["", "hunter2\nX-Header: 1", "token hunter2"] {
            assert!(!Secret::try_from(bad.to_owned()).unwrap_err().to_string().contains("hunter2"));
        }
    }
}
