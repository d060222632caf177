//! An assignment's own webhook. Its address is a secret, and only its hash is kept.

use kedalio_core::api::{Receipt, Secret};
use kedalio_core::assignment::{AssignmentId, Occurrence};

use super::delivery::fingerprint;
use super::{Delivery, no_hook, random_secret};
use crate::store::Desk;
use crate::{Error, Result, Service, now};

// Stored secrets are sealed with this text, so its words must never change.
fn secret_purpose(id: &AssignmentId) -> String {
    format!("the secret of the webhook of {id}")
}

impl Service {
    /// Takes a delivery to `/hooks/{address}`, and answers once its firing is stored.
    pub async fn deliver(&self, address: &str, delivery: Delivery<'_>) -> Result<Receipt> {
        let (id, secret) = self.store().hook(&fingerprint(address)).await?.ok_or_else(no_hook)?;
        if let Some(secret) = secret {
            delivery.check_signature(&self.0.vault.open(&secret_purpose(&id), &secret)?)?;
        }
        self.0.floodgate.admit(id.as_str(), now())?;
        let unique = delivery.id().unwrap_or_else(|| random_secret().expose().to_owned());
        let occurrence = Occurrence {
            id: format!("delivery:{unique}"),
            about: "its webhook was called".to_owned(),
            data: Some(String::from_utf8_lossy(delivery.body).into_owned()),
        };
        Ok(Receipt { firing: Some(self.fire(&id, occurrence).await?.number) })
    }

    /// Gives the last segment of its address.
    pub(super) async fn add_webhook(
        &self,
        desk: &mut Desk,
        id: &AssignmentId,
        secret: Option<Secret>,
    ) -> Result<Secret> {
        let secret = secret.map(|it| self.0.vault.seal(&secret_purpose(id), &it)).transpose()?;
        let address = random_secret();
        desk.add_hook(id, &fingerprint(address.expose()), secret.as_ref()).await?;
        Ok(address)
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
