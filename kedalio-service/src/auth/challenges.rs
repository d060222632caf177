//! WebAuthn challenges, for registering a passkey and for signing with one.
//!
//! A challenge is random, so the server ties it to its purpose: it is stored with that purpose and
//! its session, expires in minutes, and can be used once.

use chrono::TimeDelta;
use kedalio_api::{PasskeyView, PublicUrl};
use serde::Serialize;
use serde::de::DeserializeOwned;
use webauthn_rs::prelude::{Passkey, Url, Uuid};
use webauthn_rs::{Webauthn, WebauthnBuilder};

use super::Auth;
use super::passkeys::id_of;
use crate::clock::now;
use crate::random::{random_bytes, random_hex};
use crate::store::{ChallengeBinding, SavedPasskey};
use crate::{PasskeyError, Result};

/// As long as the browser gives the owner to answer.
const LIFETIME: TimeDelta = TimeDelta::minutes(5);

/// What a browser needs to ask its authenticator.
#[derive(Clone, Debug, Serialize)]
pub struct Challenge {
    /// Its name, which comes back with the answer.
    pub id: String,
    /// The argument of `navigator.credentials.create` or `get`, with its bytes in base64url.
    pub options: serde_json::Value,
}

/// An authenticator's answer to a [`Challenge`].
#[derive(Clone, Debug)]
pub struct SignedChallenge {
    /// The challenge's name.
    pub challenge: String,
    /// The `PublicKeyCredential`, as JSON.
    pub credential: String,
}

impl Auth {
    pub(super) async fn registration(&self, binding: &ChallengeBinding) -> Result<Challenge> {
        let url = self.settings.public_url().await?;
        let saved = self.store.all_settings::<SavedPasskey>().await?;
        let known = saved.iter().map(|passkey| passkey.credential.cred_id().clone()).collect();
        // An authenticator keeps one passkey for each user of a site, and installations on
        // localhost share a site. So each passkey has a user of its own.
        let user = Uuid::from_bytes(random_bytes());
        let party = relying_party(&url)?;
        let started = party.start_passkey_registration(user, "Kedalio", "Kedalio", Some(known));
        let (options, state) = started.map_err(rejected)?;
        self.save_challenge(binding, &options, &state).await
    }

    pub(super) async fn register(
        &self,
        binding: &ChallengeBinding,
        signed: &SignedChallenge,
    ) -> Result<Passkey> {
        let state = self.take_challenge(binding, signed).await?;
        let party = relying_party(&self.settings.public_url().await?)?;
        Ok(party.finish_passkey_registration(&read(signed)?, &state).map_err(rejected)?)
    }

    pub(crate) async fn challenge(&self, binding: &ChallengeBinding) -> Result<Challenge> {
        let url = self.settings.public_url().await?;
        let party = relying_party(&url)?;
        let saved = self.store.all_settings::<SavedPasskey>().await?;
        let usable = saved.iter().filter(|passkey| passkey.view.site == url.host());
        let usable: Vec<_> = usable.map(|passkey| passkey.credential.clone()).collect();
        if saved.is_empty() {
            return Err(PasskeyError::NoPasskeyYet.into());
        }
        if usable.is_empty() {
            return Err(PasskeyError::PasskeyForOtherSite { site: url.host().into() }.into());
        }
        let (options, state) = party.start_passkey_authentication(&usable).map_err(rejected)?;
        self.save_challenge(binding, &options, &state).await
    }

    /// Uses up a challenge, and gives the passkey that signed it.
    pub(crate) async fn verify(
        &self,
        binding: &ChallengeBinding,
        signed: &SignedChallenge,
    ) -> Result<PasskeyView> {
        let state = self.take_challenge(binding, signed).await?;
        let party = relying_party(&self.settings.public_url().await?)?;
        let proof =
            party.finish_passkey_authentication(&read(signed)?, &state).map_err(rejected)?;
        let id = id_of(proof.cred_id());
        let used = self.store.change_setting(&id, |saved: Option<SavedPasskey>| {
            // It may have been removed since the challenge was made.
            let mut saved = saved.ok_or(PasskeyError::PasskeyRejected)?;
            saved.credential.update_credential(&proof);
            saved.view.used_at = Some(now());
            Ok(saved)
        });
        Ok(used.await?.view)
    }

    async fn save_challenge(
        &self,
        binding: &ChallengeBinding,
        options: &impl Serialize,
        state: &impl Serialize,
    ) -> Result<Challenge> {
        let id = random_hex::<16>();
        self.store.add_challenge(&id, binding, now() + LIFETIME, state).await?;
        Ok(Challenge { id, options: serde_json::json!(options) })
    }

    async fn take_challenge<T: DeserializeOwned>(
        &self,
        binding: &ChallengeBinding,
        signed: &SignedChallenge,
    ) -> Result<T> {
        let state = self.store.take_challenge(&signed.challenge, binding, now()).await?;
        Ok(state.ok_or(PasskeyError::PasskeyStale)?)
    }
}

/// The relying party. It accepts only the public address's own origin, port included.
fn relying_party(url: &PublicUrl) -> Result<Webauthn, PasskeyError> {
    let origin = Url::parse(&url.join("/")).ok().filter(|_| url.is_https() || url.is_loopback());
    let party = origin.and_then(|origin| {
        WebauthnBuilder::new(url.host(), &origin).ok()?.rp_name("Kedalio").build().ok()
    });
    party.ok_or_else(|| PasskeyError::PasskeyAddress { url: url.clone() })
}

fn read<T: DeserializeOwned>(signed: &SignedChallenge) -> Result<T, PasskeyError> {
    serde_json::from_str(&signed.credential).map_err(|_| PasskeyError::PasskeyRejected)
}

fn rejected(cause: webauthn_rs::prelude::WebauthnError) -> PasskeyError {
    tracing::warn!(%cause, "a passkey was not accepted");
    PasskeyError::PasskeyRejected
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Installation;

    #[tokio::test]
    async fn a_challenge_is_taken_once_in_time_by_its_own_session_for_its_own_purpose() {
        let Installation { folder: _folder, service, .. } = Installation::new().await;
        let binding =
            |session: &str, purpose: &str| ChallengeBinding::new(session.to_owned(), &purpose);
        let id =
            service.auth().save_challenge(&binding("phone", "push"), &(), &7).await.unwrap().id;
        let tries = [
            (binding("laptop", "push"), now(), None),
            (binding("phone", "deploy"), now(), None),
            (binding("phone", "push"), now() + LIFETIME, None),
            (binding("phone", "push"), now(), Some(7)),
            (binding("phone", "push"), now(), None),
        ];
        for (binding, at, expected) in tries {
            assert_eq!(service.store().take_challenge(&id, &binding, at).await.unwrap(), expected);
        }
    }

    #[test]
    fn passkeys_need_a_name_that_browsers_trust() {
        let works = |url: &str| relying_party(&url.parse().unwrap()).is_ok();
        assert!(works("https://kedalio.example:8443") && works("http://localhost:7700"));
        for url in ["http://kedalio.example", "http://127.0.0.1:7700", "https://192.0.2.1"] {
            assert!(!works(url), "{url}");
        }
    }
}
