//! The host inside a server. Its work is in its data folder, so its name goes with that folder.

use kedalio_api::{HostReport, OWN_HOST, name_of_further_own_host};
use kedalio_core::Digest;
use secrecy::SecretString;
use serde::{Deserialize, Serialize};

use crate::store::Setting;
use crate::{Result, Service};

/// Of the data folders that share a database, the one whose host is `local`.
#[derive(Serialize, Deserialize)]
pub(crate) struct FirstFolder(Digest);

impl Setting for FirstFolder {
    const KIND: &str = "own_host";
}

impl Service {
    /// Lets in the host inside this server, and gives its token.
    pub async fn enrol_own_host(&self) -> Result<SecretString> {
        if self.is_shared() && self.own_host_name().await? == OWN_HOST {
            let this = FirstFolder(self.0.folder.identity()?);
            self.store().change_setting(OWN_HOST, |first| Ok(first.unwrap_or(this))).await?;
        }
        self.enrol_host(&self.own_host_name().await?).await
    }

    /// Forgets what the host inside this server could run, so that new teams go to others.
    pub async fn retire_own_host(&self) -> Result<()> {
        // In this order, so that a `local` which another folder starts meanwhile is left alone.
        let (hosts, name) = (self.store().hosts().await?, self.own_host_name().await?);
        if hosts.iter().all(|(known, _)| *known != name) {
            return Ok(());
        }
        self.store().remove_host_tokens(&name).await?;
        self.store().remove_setting::<HostReport>(&name).await?;
        // While it has runs, its silence must still be noticed.
        if self.store().runs_of_host(&name).await?.is_empty() {
            self.store().remove_host(&name).await?;
        }
        Ok(())
    }

    /// The name that the host inside a server on this folder has, or would get.
    pub async fn own_host_name(&self) -> Result<String> {
        if !self.is_shared() {
            return Ok(OWN_HOST.to_owned());
        }
        let this = self.0.folder.identity()?;
        let further = name_of_further_own_host(&this);
        let is_further = match self.store().setting(OWN_HOST).await? {
            Some(FirstFolder(first)) => first != this,
            None => self.store().hosts().await?.iter().any(|(name, _)| *name == further),
        };
        Ok(if is_further { further } else { OWN_HOST.to_owned() })
    }
}
