//! Tokens and keys, as types that check their form and never show in a log.

use std::fmt;

use kedalio_core::schema::BLANK;
use kedalio_core::string_schemas;
use serde::{Deserialize, Serialize};

use crate::{ApiRefusal, Result};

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

    fn try_from(pasted: String) -> Result<Self> {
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SigningSecret(Secret);

impl SigningSecret {
    /// The secret itself.
    pub fn expose(&self) -> &str {
        self.0.expose()
    }
}

impl TryFrom<String> for SigningSecret {
    type Error = ApiRefusal;

    fn try_from(secret: String) -> Result<Self> {
        if secret.trim().is_empty() || secret.len() > SECRET_BYTES_MAX {
            return Err(ApiRefusal::SigningSecretMalformed);
        }
        Ok(Self(Secret(secret)))
    }
}

/// A password or a private address: any text, byte for byte.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Password(Secret);

impl Password {
    /// The secret itself.
    pub fn expose(&self) -> &str {
        self.0.expose()
    }
}

impl TryFrom<String> for Password {
    type Error = ApiRefusal;

    fn try_from(secret: String) -> Result<Self> {
        SigningSecret::try_from(secret).map(|it| Self(it.0)).or(Err(ApiRefusal::PasswordMalformed))
    }
}

string_schemas!(impl Password, "A password or a private address", {
    "format": "password", "pattern": format!("[^{BLANK}]")
});

string_schemas!(impl Secret, "A token or a key", {
    "format": "password", "pattern": format!(r"^\ufeff*[{BLANK}]*[!-~]+[{BLANK}]*$")
});

string_schemas!(impl SigningSecret, "The key of a webhook's HMAC: any text, byte for byte", {
    "format": "password", "pattern": format!("[^{BLANK}]")
});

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
