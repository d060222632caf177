//! Checking a webhook delivery's signature, and reading its id.

use hmac::{Hmac, KeyInit, Mac};
use kedalio_api::Secret;
use reqwest::header::HeaderMap;
use sha2::{Digest, Sha256};

use crate::{Result, SignatureError};

/// The headers in which senders repeat an id when they repeat a delivery.
const ID_HEADERS: [&str; 3] = ["x-github-delivery", "idempotency-key", "webhook-id"];

/// One request to a webhook.
#[derive(Clone, Copy, Debug)]
pub struct Delivery<'a> {
    /// Its headers.
    pub headers: &'a HeaderMap,
    /// Its body, byte for byte as it was signed.
    pub body: &'a [u8],
}

impl Delivery<'_> {
    /// Checks GitHub's signature, which Forgejo and Gitea send too.
    pub(super) fn check_signature(&self, secret: &str) -> Result<()> {
        let claimed =
            self.header("x-hub-signature-256").and_then(|value| value.strip_prefix("sha256="));
        let claimed = claimed.and_then(|digits| hex::decode(digits).ok()).unwrap_or_default();
        let mac = keyed(secret).chain_update(self.body);
        mac.verify_slice(&claimed).map_err(|_| SignatureError::WrongHubSignature.into())
    }

    /// GitLab sends the secret itself. Comparing two HMACs takes the same time for any guess.
    pub(super) fn check_gitlab_token(&self, secret: &Secret) -> Result<()> {
        let secret = secret.expose();
        let claimed = keyed(secret).chain_update(self.header("x-gitlab-token").unwrap_or_default());
        let right = keyed(secret).chain_update(secret).finalize().into_bytes();
        claimed.verify_slice(&right).map_err(|_| SignatureError::WrongGitlabToken.into())
    }

    /// A fingerprint of the sender's own id for it, if it gives one.
    pub(super) fn id(&self) -> Option<String> {
        let mut ids = ID_HEADERS.iter().filter_map(|name| self.headers.get(*name));
        ids.find(|id| !id.is_empty()).map(fingerprint)
    }

    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

pub(super) fn fingerprint(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

fn keyed(secret: &str) -> Hmac<Sha256> {
    Hmac::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length")
}
