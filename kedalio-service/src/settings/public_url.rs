//! The server's public address. It is stored, so that other processes make the same links.

use kedalio_api::{PublicUrl, ServerView};

use super::Settings;
use crate::{Caller, Result};

/// The port that a server listens on unless it is told another.
pub const DEFAULT_PORT: u16 = 7700;

const NAME: &str = "server";

impl Settings {
    /// Where the owner opens the app now.
    pub async fn public_url(&self) -> Result<PublicUrl> {
        match self.temporary_url.get() {
            Some(url) => Ok(url.clone()),
            None => self.daemon_url().await,
        }
    }

    /// What the server says about itself.
    pub async fn server(&self, caller: &Caller) -> Result<ServerView> {
        caller.owner()?;
        Ok(ServerView { public_url: self.public_url().await? })
    }

    /// Points this process's links at a temporary server. Nothing is stored, webhooks keep their
    /// address, and only the first call counts.
    pub fn set_temporary_url(&self, url: PublicUrl) {
        self.temporary_url.get_or_init(|| url);
    }

    /// The public address of the daemon that started last, for links that others store.
    pub(crate) async fn daemon_url(&self) -> Result<PublicUrl> {
        Ok(self.store.setting(NAME).await?.unwrap_or_else(|| PublicUrl::local(DEFAULT_PORT)))
    }

    /// Records the public address of a daemon that is starting: the one that it was `given`, or
    /// else its `local` one. The latter does not replace an address that other servers were given.
    pub async fn set_public_url(&self, given: Option<PublicUrl>, local: PublicUrl) -> Result<()> {
        let is_kept = |stored: &PublicUrl| self.store.is_shared() && !stored.is_loopback();
        let choose =
            |stored: Option<PublicUrl>| Ok(given.or(stored.filter(is_kept)).unwrap_or(local));
        self.store.change_setting(NAME, choose).await.map(drop)
    }
}
