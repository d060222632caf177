//! The host that runs inside a server. Its name is tied to the data folder, where its work is.

use kedalio_api::{HostReport, OWN_HOST, extra_own_host_name};
use secrecy::SecretString;

use super::Hosts;
use crate::Result;
use crate::store::FirstFolder;

impl Hosts {
    /// Enrols the host inside this server, and gives its token.
    pub async fn enrol_own_host(&self) -> Result<SecretString> {
        if self.store.is_shared() && self.own_host_name().await? == OWN_HOST {
            let this = FirstFolder(self.folder.identity()?);
            self.store.change_setting(OWN_HOST, |first| Ok(first.unwrap_or(this))).await?;
        }
        self.enrol_host(&self.own_host_name().await?).await
    }

    /// Forgets what the host inside this server could run, so that new teams go to others.
    pub async fn retire_own_host(&self) -> Result<()> {
        // In this order, so that a `local` which another folder starts meanwhile is left alone.
        let (hosts, name) = (self.store.hosts().await?, self.own_host_name().await?);
        if hosts.iter().all(|(known, _)| *known != name) {
            return Ok(());
        }
        self.store.remove_host_tokens(&name).await?;
        self.store.remove_setting::<HostReport>(&name).await?;
        // While it has runs, its silence must still be noticed.
        if self.store.runs_of_host(&name).await?.is_empty() {
            self.store.remove_host(&name).await?;
        }
        Ok(())
    }

    /// The name that the host inside a server on this folder has, or would get.
    pub async fn own_host_name(&self) -> Result<String> {
        if !self.store.is_shared() {
            return Ok(OWN_HOST.to_owned());
        }
        let this = self.folder.identity()?;
        let extra = extra_own_host_name(&this);
        let is_extra = match self.store.setting(OWN_HOST).await? {
            Some(FirstFolder(first)) => first != this,
            None => self.store.hosts().await?.iter().any(|(name, _)| *name == extra),
        };
        Ok(if is_extra { extra } else { OWN_HOST.to_owned() })
    }
}
