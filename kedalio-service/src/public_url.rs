//! The server's public address. It is stored, so that other processes make the same links.

use kedalio_core::hosting::PublicUrl;

use crate::store::Setting;
use crate::{Result, Service};

/// The port that a server listens on unless it is told another.
pub const DEFAULT_PORT: u16 = 7700;

const NAME: &str = "server";

impl Setting for PublicUrl {
    const KIND: &str = "public_url";
}

impl Service {
    /// The public address of the server that started last.
    pub async fn public_url(&self) -> Result<PublicUrl> {
        Ok(self.store().setting(NAME).await?.unwrap_or_else(|| PublicUrl::local(DEFAULT_PORT)))
    }

    /// Records the public address of a server that is starting.
    pub async fn set_public_url(&self, url: PublicUrl) -> Result<()> {
        self.store().change_setting(NAME, |_| Ok(url)).await.map(drop)
    }
}
