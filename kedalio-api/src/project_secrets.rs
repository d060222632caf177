//! A project's secret variables and private registries, on their way into and out of the vault.

use std::collections::BTreeMap;
use std::fmt;

use kedalio_core::string_schemas;
use serde::{Deserialize, Serialize};

use crate::macros::bodies;
use crate::sandbox::check_variable;
use crate::{ApiRefusal, Result, Secret, address};

/// Every occurrence of a secret is blanked and holds a push back, so a shorter one would be found
/// in ordinary text.
const SECRET_BYTES_MIN: usize = 8;

bodies! {
    /// A secret variable to save. Saving the same name again replaces it.
    #[serde(deny_unknown_fields)]
    pub struct NewSecret {
        /// The name of the variable that commands get.
        pub name: String,
        /// Its value, of 8 bytes or more, which no call gives back to the owner.
        pub value: SecretValue,
    }

    /// A private package registry, and its token.
    #[serde(deny_unknown_fields)]
    pub struct RegistryAccess {
        /// The token is sent only to addresses below this one.
        pub url: String,
        /// With a user, the token is sent as a password. With none, it is a bearer token.
        pub user: Option<String>,
        /// The token, which no call gives back to the owner.
        pub token: Secret,
    }

    /// A private package registry.
    pub struct Registry {
        /// Its address, which ends in a slash.
        pub url: String,
        /// The user that its token belongs to, if it takes one.
        pub user: Option<String>,
    }

    /// What the vault holds for a project, without the values.
    #[derive(Default)]
    pub struct ProjectSecrets {
        /// The names of its secret variables.
        pub variables: Vec<String>,
        /// Its private registries.
        pub registries: Vec<Registry>,
    }

    /// The secrets of a run's project, which only the run's host can read.
    #[derive(Default)]
    pub struct RunSecrets {
        /// Environment variables for the run's commands.
        pub variables: BTreeMap<String, SecretValue>,
        /// Private registries. Their tokens never enter the sandbox.
        pub registries: Vec<RegistryAccess>,
    }
}

/// The value of a secret variable: any text. It never shows in `Debug`.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SecretValue(String);

impl SecretValue {
    /// The value itself.
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// A value as it comes from a file, a pipe or a form: without a byte-order mark, CRs at the
    /// ends of lines, or line breaks at its end.
    pub fn typed(text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        Self(text.trim_end_matches('\n').to_owned())
    }
}

impl From<String> for SecretValue {
    fn from(value: String) -> Self {
        Self(value)
    }
}

impl fmt::Debug for SecretValue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("[secret]")
    }
}

string_schemas!(impl SecretValue, "The value of a secret variable", { "format": "password" });

impl NewSecret {
    /// Refuses a name that a project cannot set, and a value that cannot be blanked.
    pub fn validate(&self) -> Result<()> {
        check_variable(&self.name, self.value.expose())?;
        if self.value.expose().trim().len() < SECRET_BYTES_MIN {
            let (name, min) = (self.name.clone(), SECRET_BYTES_MIN);
            return Err(ApiRefusal::SecretTooShort { name, min });
        }
        Ok(())
    }
}

impl Registry {
    /// A registry, from its address and user as a person pastes them.
    pub fn new(url: &str, user: Option<&str>) -> Result<Self> {
        let user = user.map(str::trim).filter(|user| !user.is_empty());
        if user.is_some_and(|user| user.len() > 256 || user.contains([':', '\0', '\r', '\n'])) {
            return Err(ApiRefusal::RegistryUserInvalid);
        }
        Ok(Self { url: address::registry(url)?, user: user.map(str::to_owned) })
    }
}
