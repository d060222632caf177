//! Kedalio's core made durable: one set of operations, each with its authority check.
//!
//! An operation loads a team, gives it a command, and commits the events, the next wake-up and
//! the work for hosts in one transaction before it answers. So what was acknowledged survives a
//! crash. The crate holds no rule of the core, and serves no HTTP.
#![warn(missing_docs)]

mod api_tokens;
mod assignments;
mod audit;
mod connector;
mod error;
mod events;
mod findings;
mod follow_ups;
mod forges;
mod held;
mod hosted;
mod hosts;
mod http;
mod list_prices;
mod machines;
mod metering;
mod overview;
mod passkeys;
mod preferences;
mod project_removal;
mod projects;
mod public_url;
mod repository;
mod requests;
mod rule_drafts;
mod runs;
mod secrets;
mod sessions;
mod store;
mod teams;
mod telling;
mod timers;
mod tokens;
mod triggers;
mod vault;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use kedalio_core::hosting::PublicUrl;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::audit::Audit;
pub use crate::connector::{Asking, Chat, Exchange, Tokens, Waiting};
pub use crate::error::Error;
use crate::machines::Machines;
pub use crate::passkeys::{Challenge, PasskeyTrouble, Signed};
pub use crate::preferences::machine_preferences;
pub use crate::public_url::DEFAULT_PORT;
pub use crate::requests::RequestFilter;
pub use crate::sessions::SESSION_LASTS;
use crate::store::Store;
pub use crate::telling::NewPush;
pub use crate::tokens::Caller;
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
    store: Store,
    vault: Vault,
    machines: Machines,
    audit: Audit,
    floodgate: Floodgate,
    temporary_url: OnceLock<PublicUrl>,
    /// Whether this process is a lasting server, which alone starts work that falls due.
    is_lasting: AtomicBool,
    events_added: watch::Sender<()>,
    hosted_runs_changed: watch::Sender<()>,
}

impl Service {
    /// Opens the database in `folder`, creating or migrating it as needed.
    pub async fn open(folder: &Path) -> Result<Self> {
        Ok(Self(Arc::new(Shared {
            store: Store::open(&folder.join("kedalio.db")).await?,
            vault: Vault::new(folder.join(VAULT_FOLDER)),
            machines: Machines::default(),
            audit: Audit::default(),
            floodgate: Floodgate::default(),
            temporary_url: OnceLock::new(),
            is_lasting: AtomicBool::new(false),
            events_added: watch::Sender::default(),
            hosted_runs_changed: watch::Sender::default(),
        })))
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
        self.flush_audit().await;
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
