//! An assignment's own webhook. Its address is a secret, so only its hash is stored.

use kedalio_api::{Receipt, Secret, SigningSecret};
use kedalio_core::Refusal;
use kedalio_core::assignment::{Assignment, AssignmentId, TriggerEvent};

use super::delivery::fingerprint;
use super::{Delivery, Triggers, random_secret};
use crate::clock::now;
use crate::vault::Sealed;
use crate::{Caller, NotFound, Result, SecretPurpose};

fn secret_purpose(id: &AssignmentId) -> SecretPurpose {
    SecretPurpose::WebhookSecret { id: id.clone() }
}

impl Triggers {
    /// Takes a delivery to `/hooks/{address}`, and answers once its firing is stored.
    pub async fn deliver(&self, address: &str, delivery: Delivery<'_>) -> Result<Receipt> {
        let (id, secret) =
            self.store.webhook_at(&fingerprint(address)).await?.ok_or(NotFound::NoWebhook)?;
        if let Some(secret) = secret {
            delivery.check_signature(self.signing_secret(&id, &secret)?.expose())?;
        }
        self.rate_limiter.admit(id.as_str(), now())?;
        let unique = delivery.id().unwrap_or_else(|| random_secret().expose().to_owned());
        let trigger_event = TriggerEvent {
            id: format!("delivery:{unique}"),
            about: "its webhook was called".to_owned(),
            data: Some(String::from_utf8_lossy(delivery.body).into_owned()),
        };
        Ok(Receipt { firing: Some(self.fire(&id, trigger_event).await?.number) })
    }

    /// The address that `key` was first answered with, if it still works and can be made again.
    /// The body's digest leaves the secret out, so that is compared here.
    pub(super) async fn repeat_webhook(
        &self,
        caller: &Caller,
        id: &AssignmentId,
        key: &str,
        secret: Option<SigningSecret>,
    ) -> Result<Option<Secret>> {
        let Some((address_hash, sealed)) = self.store.webhook_of(id).await? else {
            return Ok(None);
        };
        if sealed.map(|sealed| self.signing_secret(id, &sealed)).transpose()? != secret {
            return Err(Refusal::KeyReused { key: key.to_owned() }.into());
        }
        let address = first_address(caller, &self.store.load_assignment(id).await?, Some(key));
        Ok((fingerprint(address.expose()) == address_hash).then_some(address))
    }

    pub(super) fn seal_signing(
        &self,
        id: &AssignmentId,
        secret: Option<SigningSecret>,
    ) -> Result<Option<Sealed>> {
        secret.map(|secret| self.vault.seal(&secret_purpose(id), secret.expose())).transpose()
    }

    fn signing_secret(&self, id: &AssignmentId, sealed: &Sealed) -> Result<SigningSecret> {
        self.vault.open(&secret_purpose(id), sealed)
    }

    pub(super) async fn move_webhook(&self, id: &AssignmentId) -> Result<Secret> {
        let address = random_secret();
        if self.store.move_webhook(id, &fingerprint(address.expose())).await? {
            Ok(address)
        } else {
            Err(NotFound::AssignmentHasNoWebhook { id: id.clone() }.into())
        }
    }
}

/// The last segment of a new webhook's address. With a key it is derived from the caller's token,
/// so that a repeat gets it again although only its hash is kept.
pub(super) fn first_address(caller: &Caller, assignment: &Assignment, key: Option<&str>) -> Secret {
    let Some(key) = key else { return random_secret() };
    let (id, at) = (assignment.id(), assignment.created_at().timestamp_micros());
    let derived = caller.derive(&format!("the webhook of {id}, added at {at} by {key}"));
    hex::encode(derived).try_into().expect("hexadecimal is one plain word")
}
