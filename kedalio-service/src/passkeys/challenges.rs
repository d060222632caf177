//! WebAuthn's two ceremonies. A challenge is random, so it is tied to its purpose here, on the
//! server: it is stored with that purpose and its session, lasts minutes, and is taken once.

use chrono::TimeDelta;
use kedalio_api::{PasskeyView, PublicUrl};
use kedalio_core::Digest;
use serde::Serialize;
use serde::de::DeserializeOwned;
use webauthn_rs::prelude::{Passkey, Url, Uuid};
use webauthn_rs::{Webauthn, WebauthnBuilder};

use super::{SavedPasskey, id_of};
use crate::tokens::random_bytes;
use crate::{Result, Service, now};

/// As long as the browser gives the owner to answer.
const LASTS: TimeDelta = TimeDelta::minutes(5);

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
pub struct Signed {
    /// The challenge's name.
    pub challenge: String,
    /// The `PublicKeyCredential`, as JSON.
    pub credential: String,
}

/// Why a passkey could not be made or used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PasskeyTrouble {
    /// One exists, and did not sign.
    #[error("this takes a passkey")]
    Needed,
    /// There is none.
    #[error("there is no passkey yet; add one in the app, under System")]
    Missing,
    /// All were made for another host than this one, the public address's.
    #[error(
        "no passkey was made for {0}; serve at the old address, or run `kedalio passkeys reset`"
    )]
    OtherSite(String),
    /// Browsers make none at this public address.
    #[error("passkeys do not work at {0}; set --public-url to an https name, or to localhost")]
    Address(PublicUrl),
    /// The challenge has lapsed, was used, or was made for something else.
    #[error("the passkey's answer is too old, already used, or for something else; try again")]
    Stale,
    /// The answer does not hold.
    #[error("the passkey's answer was not accepted; try again")]
    Rejected,
    /// The passkey of this name is the same one, or has the name that was asked for.
    #[error("there is already a passkey {0:?}; choose another name")]
    Taken(String),
}

/// What a challenge is good for.
pub(crate) struct Binding {
    /// The hash of the session that asked for it.
    pub(crate) session: String,
    pub(crate) purpose: Digest,
}

impl Binding {
    pub(crate) fn new(session: String, purpose: &impl Serialize) -> Self {
        Self { session, purpose: Digest::of(purpose) }
    }
}

impl Service {
    pub(super) async fn registration(&self, binding: &Binding) -> Result<Challenge> {
        let url = self.public_url().await?;
        let saved = self.store().settings::<SavedPasskey>().await?;
        let known = saved.iter().map(|(_, it)| it.credential.cred_id().clone()).collect();
        // An authenticator keeps one passkey for each user of a site, and installations on
        // localhost share a site. So each passkey has a user of its own.
        let user = Uuid::from_bytes(random_bytes());
        let started =
            party(&url)?.start_passkey_registration(user, "Kedalio", "Kedalio", Some(known));
        let (options, state) = started.map_err(rejected)?;
        self.remember(binding, &options, &state).await
    }

    pub(super) async fn register(&self, binding: &Binding, signed: &Signed) -> Result<Passkey> {
        let (state, party) = (self.take(binding, signed).await?, party(&self.public_url().await?)?);
        Ok(party.finish_passkey_registration(&read(signed)?, &state).map_err(rejected)?)
    }

    pub(crate) async fn challenge(&self, binding: &Binding) -> Result<Challenge> {
        let url = self.public_url().await?;
        let party = party(&url)?;
        let saved = self.store().settings::<SavedPasskey>().await?;
        let usable = saved.iter().filter(|(_, it)| it.view.site == url.host());
        let usable: Vec<_> = usable.map(|(_, it)| it.credential.clone()).collect();
        match (saved.len(), usable.len()) {
            (0, _) => return Err(PasskeyTrouble::Missing.into()),
            (_, 0) => return Err(PasskeyTrouble::OtherSite(url.host().to_owned()).into()),
            _ => {}
        }
        let (options, state) = party.start_passkey_authentication(&usable).map_err(rejected)?;
        self.remember(binding, &options, &state).await
    }

    /// Uses up a challenge, and gives the passkey that signed it.
    pub(crate) async fn verify(&self, binding: &Binding, signed: &Signed) -> Result<PasskeyView> {
        let (state, party) = (self.take(binding, signed).await?, party(&self.public_url().await?)?);
        let proof =
            party.finish_passkey_authentication(&read(signed)?, &state).map_err(rejected)?;
        let id = id_of(proof.cred_id());
        let used = self.store().change_setting(&id, |saved: Option<SavedPasskey>| {
            // It may have been removed since the challenge was made.
            let mut saved = saved.ok_or(PasskeyTrouble::Rejected)?;
            saved.credential.update_credential(&proof);
            saved.view.used_at = Some(now());
            Ok(saved)
        });
        Ok(used.await?.view)
    }

    async fn remember(
        &self,
        binding: &Binding,
        options: &impl Serialize,
        state: &impl Serialize,
    ) -> Result<Challenge> {
        let id = hex::encode(random_bytes::<16>());
        self.store().add_challenge(&id, binding, now() + LASTS, state).await?;
        Ok(Challenge { id, options: serde_json::json!(options) })
    }

    async fn take<T: DeserializeOwned>(&self, binding: &Binding, signed: &Signed) -> Result<T> {
        let state = self.store().take_challenge(&signed.challenge, binding, now()).await?;
        Ok(state.ok_or(PasskeyTrouble::Stale)?)
    }
}

/// The relying party. It accepts only the public address's own origin, port included.
fn party(url: &PublicUrl) -> std::result::Result<Webauthn, PasskeyTrouble> {
    let origin = Url::parse(&url.join("/")).ok().filter(|_| url.is_https() || url.is_loopback());
    let party = origin.and_then(|origin| {
        WebauthnBuilder::new(url.host(), &origin).ok()?.rp_name("Kedalio").build().ok()
    });
    party.ok_or_else(|| PasskeyTrouble::Address(url.clone()))
}

fn read<T: DeserializeOwned>(signed: &Signed) -> std::result::Result<T, PasskeyTrouble> {
    serde_json::from_str(&signed.credential).map_err(|_| PasskeyTrouble::Rejected)
}

fn rejected(cause: webauthn_rs::prelude::WebauthnError) -> PasskeyTrouble {
    tracing::warn!(%cause, "a passkey was not accepted");
    PasskeyTrouble::Rejected
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Installation;

    #[tokio::test]
    async fn a_challenge_is_taken_once_in_time_by_its_own_session_for_its_own_purpose() {
        let Installation { folder: _folder, service, .. } = Installation::new().await;
        let binding = |session: &str, purpose: &str| Binding::new(session.to_owned(), &purpose);
        let id = service.remember(&binding("phone", "push"), &(), &7).await.unwrap().id;
        let tries = [
            (binding("laptop", "push"), now(), None),
            (binding("phone", "deploy"), now(), None),
            (binding("phone", "push"), now() + LASTS, None),
            (binding("phone", "push"), now(), Some(7)),
            (binding("phone", "push"), now(), None),
        ];
        for (binding, at, expected) in tries {
            assert_eq!(service.store().take_challenge(&id, &binding, at).await.unwrap(), expected);
        }
    }

    #[test]
    fn passkeys_need_a_name_that_browsers_trust() {
        let works = |url: &str| party(&url.parse().unwrap()).is_ok();
        assert!(works("https://kedalio.example:8443") && works("http://localhost:7700"));
        for url in ["http://kedalio.example", "http://127.0.0.1:7700", "https://192.0.2.1"] {
            assert!(!works(url), "{url}");
        }
    }
}
