//! Kedalio's core made durable: one set of operations, each with its authority check.
//!
//! An operation loads a team, gives it a command, and commits the events, the next wake-up and
//! the work for hosts in one transaction before it answers. So what was acknowledged survives a
//! crash. The crate holds no rule of the core, and serves no HTTP.
//!
//! [`Service`] builds the parts and hands them out, as in `service.teams().start(&caller, new)`.
#![warn(missing_docs)]

#[macro_use]
mod part;

mod accounts;
mod admin;
mod assignments;
mod auth;
mod background;
mod cache;
mod caller;
mod clock;
mod connector;
mod conversations;
mod error;
mod folder;
mod forges;
mod gate;
mod hosts;
mod jobs;
mod metrics;
mod notifications;
mod pending_changes;
mod prices;
mod projects;
mod random;
mod requests;
mod runs;
mod secret_purpose;
mod settings;
pub mod settings_files;
mod sources;
mod spend;
mod steps;
mod store;
mod teams;
#[cfg(test)]
mod testing;
mod triggers;
mod vault;

use std::path::Path;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

pub use crate::accounts::Accounts;
pub use crate::admin::{Admin, back_up};
pub use crate::assignments::Assignments;
pub use crate::auth::{Auth, Challenge, SESSION_LIFETIME, SignedChallenge};
use crate::cache::{ChangeFeed, Slots, TeamCache};
pub use crate::caller::Caller;
pub use crate::connector::{
    AuthorizationReview, AwaitingOwner, Chat, Connector, Exchange, OAuthTokens,
};
pub use crate::conversations::Conversations;
pub use crate::error::{
    ChannelError, DamagedData, DatabaseError, Error, FileError, Forbidden, ForgeError,
    ForgeObjection, GitFailure, InUse, InvalidInput, NamedThing, NotFound, PasskeyError, RateLimit,
    Relaxations, RepositoryError, Result, SettingsError, SignatureError, VaultError,
};
use crate::folder::DataFolder;
pub use crate::forges::Forges;
use crate::gate::ChangeGate;
pub use crate::hosts::Hosts;
pub use crate::jobs::{ClusterClient, Jobs};
use crate::metrics::Metrics;
pub use crate::notifications::{NewWebPush, Notifications};
pub use crate::pending_changes::PendingChanges;
pub use crate::prices::Prices;
pub use crate::projects::Projects;
pub use crate::requests::{OwnerQueue, QueuePage, Requests};
use crate::runs::AuditTrail;
pub use crate::runs::Runs;
pub use crate::secret_purpose::SecretPurpose;
pub use crate::settings::{DEFAULT_PORT, Settings, machine_preferences};
pub use crate::sources::Sources;
pub use crate::spend::Spend;
use crate::store::{Database, Store};
pub use crate::store::{PostgresUrl, RequestFilter};
pub use crate::teams::{Retention, Teams};
pub use crate::triggers::{AssignmentSetup, Delivery, SetupNotice, Triggers, WatchStatus};
pub use crate::vault::VAULT_FOLDER;
use crate::vault::Vault;

/// A handle on one installation's data. Clones share everything.
#[derive(Clone, Debug)]
pub struct Service(Arc<Parts>);

/// Declares `Parts` and how it is built, with an accessor on [`Service`] for each `pub` part.
macro_rules! parts {
    (
        given { $($handle:ident: $handle_type:ty),+ }
        $($visibility:vis $name:ident: $part:ident($($needs:ident),+),)+
    ) => {
        #[derive(Debug)]
        struct Parts {
            $($name: Arc<$part>,)+
        }

        impl Parts {
            fn new($($handle: Arc<$handle_type>),+) -> Self {
                $(let $name = $part::new($(&$needs),+);)+
                Self { $($name),+ }
            }
        }

        impl Service {$(
            #[doc = concat!("The part [`", stringify!($part), "`].")]
            #[allow(dead_code, reason = "only the parts above it use an inner part")]
            $visibility fn $name(&self) -> &Arc<$part> {
                &self.0.$name
            }
        )+}
    };
}

// Each part with all that it is given. A part can only be given those listed before it.
parts! {
    given { store: Store, vault: Vault, folder: DataFolder, metrics: Metrics, slots: Slots }
    feed: ChangeFeed(store, slots),
    pub settings: Settings(store),
    cache: TeamCache(store, metrics, slots, feed, settings),
    gate: ChangeGate(store, settings),
    pub auth: Auth(store, slots, feed, settings, gate),
    audit: AuditTrail(store, metrics),
    pub accounts: Accounts(store, vault, settings, cache, gate),
    pub prices: Prices(store, settings, cache),
    pub forges: Forges(store, vault, settings, cache, gate),
    pub projects: Projects(store, vault, settings, cache, gate, forges),
    pub hosts: Hosts(store, folder, feed, settings, cache, gate, auth),
    pub jobs: Jobs(store, settings),
    pub runs: Runs(store, settings, cache, auth, audit),
    pub conversations: Conversations(store, cache),
    pub requests: Requests(store, settings, cache, auth),
    pub teams: Teams(store, feed, settings, cache, auth, accounts, forges),
    pub sources: Sources(store, vault, settings),
    pub triggers: Triggers(store, vault, settings, forges, sources),
    pub assignments: Assignments(store, feed, settings, cache, teams, sources, triggers),
    pub spend: Spend(store, settings, gate, assignments),
    pub notifications: Notifications(store, vault, settings, cache),
    pub pending_changes: PendingChanges(store, auth, accounts, forges, projects, hosts, spend),
    pub connector: Connector(
        store, feed, settings, auth, projects, runs, requests, teams, assignments, notifications,
        pending_changes
    ),
    pub admin: Admin(store, vault, folder, metrics, slots, feed, settings, accounts, forges, sources),
}

impl Service {
    /// Opens a data folder's database, creating or migrating its tables as needed. That is the one
    /// which the folder has adopted, or else an SQLite file in it.
    pub async fn open(folder: &Path) -> Result<Self> {
        let folder = DataFolder(folder.to_owned());
        Self::open_in(folder.database()?, folder).await
    }

    /// Opens a data folder on a PostgreSQL database that other servers may share.
    pub async fn open_on(folder: &Path, url: &PostgresUrl) -> Result<Self> {
        Self::open_in(Database::Postgres(url.clone()), DataFolder(folder.to_owned())).await
    }

    /// Whether a second server can run on a folder: only on the PostgreSQL database that the folder
    /// has adopted. It opens nothing, so it migrates nothing under the first one.
    pub fn can_join(folder: &Path, url: Option<&PostgresUrl>) -> Result<bool> {
        DataFolder(folder.to_owned()).can_join(url)
    }

    /// Runs all background jobs until `shutdown`, as a daemon does.
    pub async fn run(&self, shutdown: CancellationToken) {
        self.cache().become_daemon();
        let jobs = Box::pin(async {
            // Before any timer, so that what a wrong clock plans can be taken back.
            let logged_at = self.assignments().log_time(None).await.ok();
            tokio::join!(
                self.assignments().run_clock_watch(logged_at),
                // Only in a daemon, since no other machine knows a temporary server's address.
                self.hosts().run_silence_check(),
                self.assignments().run_timers(),
                self.triggers().run_label_polling(),
                self.triggers().run_label_probe(),
                self.triggers().run_readers(),
                self.forges().run_pull_watches(),
                self.notifications().run_reports()
            )
        });
        tokio::join!(shutdown.run_until_cancelled(jobs), self.run_live_teams(&shutdown));
    }

    /// The part of [`Self::run`] that live teams need, for a server that ends with them. It fires
    /// no assignment, reopens no team for a follow-up, and makes no morning report.
    pub async fn run_live_teams(&self, shutdown: &CancellationToken) {
        let jobs = async { tokio::join!(self.cache().run_timers(), self.audit().run_flusher()) };
        tokio::join!(shutdown.run_until_cancelled(jobs), self.notifications().run_outbox(shutdown));
        if let Err(error) = self.audit().flush().await {
            tracing::error!(%error, "the last verdicts are missing from the audit trail");
        }
    }

    async fn open_in(database: Database, folder: DataFolder) -> Result<Self> {
        let (store, vault) =
            (Store::open(database).await?, Vault::new(folder.0.join(VAULT_FOLDER)));
        let (metrics, slots) = (Arc::default(), Arc::default());
        let parts = Parts::new(store.into(), vault.into(), folder.into(), metrics, slots);
        parts.feed.catch_up().await?;
        tokio::spawn(ChangeFeed::run_polling(Arc::downgrade(&parts.feed)));
        tokio::spawn(Auth::run_token_sweep(Arc::downgrade(&parts.auth)));
        Ok(Self(Arc::new(parts)))
    }
}
