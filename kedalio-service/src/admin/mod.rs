//! Administration of an installation: its database, backups, metrics and health checks.

mod backup;
mod findings;
mod metrics;

use std::sync::Arc;

pub use self::backup::back_up;
use crate::cache::{ChangeFeed, Slots};
use crate::folder::DataFolder;
use crate::metrics::Metrics;
use crate::store::{Database, Store};
use crate::vault::Vault;
use crate::{Accounts, Forges, InUse, Result, Settings, Sources};

part! {
    /// The database, backups, metrics and checks.
    pub struct Admin {
        store: Arc<Store>,
        vault: Arc<Vault>,
        folder: Arc<DataFolder>,
        metrics: Arc<Metrics>,
        slots: Arc<Slots>,
        feed: Arc<ChangeFeed>,
        settings: Arc<Settings>,
        accounts: Arc<Accounts>,
        forges: Arc<Forges>,
        sources: Arc<Sources>,
    }
}

impl Admin {
    /// Makes the open database the folder's own, so that `Service::open` finds it from now on.
    /// It refuses to put an empty one in the place of one that holds work.
    pub async fn adopt_database(&self) -> Result<()> {
        let Some(url) = self.store.postgres_url() else { return Ok(()) };
        // The folder's own may be out of reach, which is a reason to name another.
        if !self.folder.can_join(Some(url))?
            && !Database::Postgres(url.clone()).has_work().await?
            && self.folder.database()?.has_work().await.unwrap_or(false)
        {
            return Err(InUse::DataIsElsewhere.into());
        }
        // There must be a key to copy to the next server before either seals anything.
        self.vault.current_key()?;
        self.folder.remember(url)
    }

    /// Whether other servers may use the same database.
    pub fn is_shared(&self) -> bool {
        self.store.is_shared()
    }

    /// Whether the database answered when it was last asked, a moment ago.
    pub fn reaches_database(&self) -> bool {
        self.feed.is_reachable()
    }
}
