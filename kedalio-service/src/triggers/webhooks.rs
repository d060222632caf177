//! An assignment's own webhook. Its address is a secret, and only its hash is kept.

use kedalio_api::{Receipt, Secret, SigningSecret};
use kedalio_core::Refusal;
use kedalio_core::assignment::{Assignment, AssignmentId, TriggerEvent};

use super::delivery::fingerprint;
use super::{Delivery, no_hook, random_secret};
use crate::store::Desk;
use crate::vault::Sealed;
use crate::{Caller, Error, Result, Service, now};

// Stored secrets are sealed with this text, so its words must never change.
fn secret_purpose(id: &AssignmentId) -> String {
    format!("the secret of the webhook of {id}")
}

impl Service {
    /// Takes a delivery to `/hooks/{address}`, and answers once its firing is stored.
    pub async fn deliver(&self, address: &str, delivery: Delivery<'_>) -> Result<Receipt> {
        let (id, secret) = self.store().hook(&fingerprint(address)).await?.ok_or_else(no_hook)?;
        if let Some(secret) = secret {
            delivery.check_signature(self.signing_secret(&id, &secret)?.expose())?;
        }
        self.0.floodgate.admit(id.as_str(), now())?;
        let unique = delivery.id().unwrap_or_else(|| random_secret().expose().to_owned());
        let occurrence = TriggerEvent {
            id: format!("delivery:{unique}"),
            about: "its webhook was called".to_owned(),
            data: Some(String::from_utf8_lossy(delivery.body).into_owned()),
        };
        Ok(Receipt { firing: Some(self.fire(&id, occurrence).await?.number) })
    }

    pub(super) async fn add_webhook(
        &self,
        desk: &mut Desk,
        id: &AssignmentId,
        address: &Secret,
        secret: Option<SigningSecret>,
    ) -> Result<()> {
        let secret = secret.map(|it| self.0.vault.seal_text(&secret_purpose(id), it.expose()));
        desk.add_hook(id, &fingerprint(address.expose()), secret.transpose()?.as_ref()).await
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
        let Some((address_hash, sealed)) = self.store().hook_of(id).await? else { return Ok(None) };
        if sealed.map(|it| self.signing_secret(id, &it)).transpose()? != secret {
            return Err(Refusal::Conflict(key.to_owned()).into());
        }
        let address = first_address(caller, &self.assignment_named(id).await?, Some(key));
        Ok((fingerprint(address.expose()) == address_hash).then_some(address))
    }

    fn signing_secret(&self, id: &AssignmentId, sealed: &Sealed) -> Result<SigningSecret> {
        self.0.vault.open_as(&secret_purpose(id), sealed)
    }

    pub(super) async fn move_webhook(&self, id: &AssignmentId) -> Result<Secret> {
        let address = random_secret();
        match self.store().move_hook(id, &fingerprint(address.expose())).await? {
            true => Ok(address),
            false => Err(Error::NotFound(format!(
                "{id} has no hook: only an open assignment on a webhook or a label has one"
            ))),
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
