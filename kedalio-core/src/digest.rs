//! SHA-256 fingerprints, which tell a repeated command from another one under the same key.

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// The SHA-256 of a value's JSON, whatever the order of its keys.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Digest(String);

impl Digest {
    /// Fingerprints `value`.
    ///
    /// # Panics
    ///
    /// If the value has no JSON form, such as a map whose keys are not text.
    pub fn of(value: &impl Serialize) -> Self {
        let mut json = serde_json::to_value(value).expect("the value has a JSON form");
        json.sort_all_objects();
        Self::of_bytes(json.to_string().as_bytes())
    }

    /// Fingerprints bytes as they are.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(hex::encode(Sha256::digest(bytes)))
    }

    /// The fingerprint in hexadecimal.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}
