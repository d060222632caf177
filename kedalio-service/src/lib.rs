//! Kedalio's core made durable: one set of operations, each with its authority check.
//!
//! An operation loads a team, gives it a command, and commits the events, the next wake-up and
//! the work for hosts in one transaction before it answers. So what was acknowledged survives a
//! crash. The crate holds no rule of the core, and serves no HTTP.
#![warn(missing_docs)]

mod api_tokens;
mod assignments;
mod audit;
mod backup;
mod chores;
mod connector;
mod error;
mod events;
mod feed;
mod findings;
mod folder;
mod follow_ups;
mod forges;
mod held;
mod hosted;
mod hosts;
mod http;
mod list_prices;
mod machines;
mod metering;
mod metrics;
mod overview;
mod own_host;
mod passkeys;
mod preferences;
mod project_removal;
mod projects;
mod public_url;
mod queue;
mod repository;
mod requests;
mod retention;
mod rule_drafts;
mod runs;
mod secrets;
mod sessions;
mod store;
mod teams;
mod telling;
#[cfg(test)]
mod testing;
mod timers;
mod tokens;
mod triggers;
mod vault;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use kedalio_api::PublicUrl;
use tokio_util::sync::CancellationToken;

use crate::audit::Audit;
pub use crate::backup::back_up;
pub use crate::connector::{Asking, Chat, Exchange, Tokens, Waiting};
pub use crate::error::Error;
use crate::feed::Feed;
use crate::folder::Folder;
use crate::machines::Machines;
use crate::metrics::Counts;
pub use crate::passkeys::{Challenge, PasskeyTrouble, Signed};
pub use crate::preferences::machine_preferences;
pub use crate::public_url::DEFAULT_PORT;
pub use crate::requests::RequestFilter;
pub use crate::retention::Retention;
pub use crate::sessions::SESSION_LASTS;
pub use crate::store::PostgresUrl;
use crate::store::{Database, Store};
pub use crate::telling::NewPush;
pub use crate::tokens::Caller;
use crate::tokens::KnownTokens;
pub use crate::triggers::Delivery;
use crate::triggers::Floodgate;
use crate::vault::Vault;

/// The folder, inside the data folder, that holds the vault's keys.
pub const VAULT_FOLDER: &str = "vault";

/// The result of an operation.
pub type Result<T> = std::result::Result<T, Error>;

/// A handle on one installation's data. Clones share everything.
#[derive(Clone, Debug)]
pub struct Service(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    folder: Folder,
    store: Store,
    feed: Feed,
    vault: Vault,
    machines: Machines,
    tokens: KnownTokens,
    audit: Audit,
    counts: Counts,
    floodgate: Floodgate,
    temporary_url: OnceLock<PublicUrl>,
    /// Whether this process is a lasting server, which alone starts work that falls due.
    is_lasting: AtomicBool,
}

impl Service {
    /// Opens a data folder's database, creating or migrating its tables as needed. That is the one
    /// which the folder has adopted, or else an SQLite file in it.
    pub async fn open(folder: &Path) -> Result<Self> {
        let folder = Folder(folder.to_owned());
        Self::open_in(folder.database()?, folder).await
    }

    /// The same, on a PostgreSQL database that other servers may share.
    pub async fn open_on(folder: &Path, url: &PostgresUrl) -> Result<Self> {
        Self::open_in(Database::Postgres(url.clone()), Folder(folder.to_owned())).await
    }

    /// Makes the open database the folder's own, so that [`Self::open`] finds it from now on.
    /// It refuses to put an empty one in the place of one that holds work.
    pub async fn adopt_database(&self) -> Result<()> {
        let Some(url) = self.store().postgres_url() else { return Ok(()) };
        // The folder's own may be out of reach, which is a reason to name another.
        if !Self::can_join(&self.0.folder.0, Some(url))?
            && !Database::Postgres(url.clone()).holds_work().await?
            && self.0.folder.database()?.holds_work().await.unwrap_or(false)
        {
            return Err(Error::InUse(
                "this folder has its data elsewhere, and that database is empty; move the data \
                 with `kedalio backup` and `kedalio restore --database`, or name a new folder"
                    .to_owned(),
            ));
        }
        // There must be a key to copy to the next server before either seals anything.
        self.0.vault.current_key()?;
        self.0.folder.remember(url)
    }

    /// Whether a second server can run on a folder: only on the PostgreSQL database that the folder
    /// has adopted. It opens nothing, so it migrates nothing under the first one.
    pub fn can_join(folder: &Path, url: Option<&PostgresUrl>) -> Result<bool> {
        Ok(match Folder(folder.to_owned()).database()? {
            Database::Postgres(own) => url.is_none_or(|url| url.expose() == own.expose()),
            Database::Sqlite(_) => false,
        })
    }

    /// Whether other servers may use the same database.
    pub fn is_shared(&self) -> bool {
        self.store().postgres_url().is_some()
    }

    async fn open_in(database: Database, folder: Folder) -> Result<Self> {
        let service = Self(Arc::new(Shared {
            store: Store::open(database).await?,
            vault: Vault::new(folder.0.join(VAULT_FOLDER)),
            folder,
            feed: Feed::default(),
            machines: Machines::default(),
            tokens: KnownTokens::default(),
            audit: Audit::default(),
            counts: Counts::default(),
            floodgate: Floodgate::default(),
            temporary_url: OnceLock::new(),
            is_lasting: AtomicBool::new(false),
        }));
        service.catch_up_with_store().await?;
        tokio::spawn(feed::follow(Arc::downgrade(&service.0)));
        Ok(service)
    }

    /// Fires timers, watches labels, sends notifications and writes the audit trail, until `shutdown`.
    pub async fn run(&self, shutdown: CancellationToken) {
        self.0.is_lasting.store(true, Ordering::Relaxed);
        let keep = async {
            tokio::join!(
                // Only here, since no other machine knows a temporary server's address.
                self.watch_hosts(),
                self.keep_assignments(),
                self.keep_watches(),
                self.keep_glancing(),
                self.keep_reports()
            )
        };
        tokio::join!(shutdown.run_until_cancelled(keep), self.run_live_teams(&shutdown));
    }

    /// The part of [`Self::run`] that live teams need, for a server that ends with them. It fires
    /// no assignment, reopens no team for a follow-up, and makes no morning report.
    pub async fn run_live_teams(&self, shutdown: &CancellationToken) {
        let keep = async { tokio::join!(self.keep_time(), self.keep_audit()) };
        tokio::join!(shutdown.run_until_cancelled(keep), self.keep_outbox(shutdown));
        if let Err(error) = self.flush_audit().await {
            tracing::error!(%error, "the last verdicts are missing from the audit trail");
        }
    }

    fn is_lasting(&self) -> bool {
        self.0.is_lasting.load(Ordering::Relaxed)
    }

    fn store(&self) -> &Store {
        &self.0.store
    }
}

fn now() -> kedalio_core::Timestamp {
    chrono::SubsecRound::trunc_subsecs(chrono::Utc::now(), 6)
}
