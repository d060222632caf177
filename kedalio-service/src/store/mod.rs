//! The store: all of the service's SQL, in the dialect that SQLite and PostgreSQL share.
//!
//! A write that depends on what it reads is a transaction under one lock, on either database. So
//! what it reads stays true until it commits, on every server, and counters number things in the
//! order of their commits. Any other write is a single statement, or only adds rows.

#[macro_use]
mod query;

mod archive;
mod assignments;
mod backup;
mod challenges;
mod change_stamp;
mod connections;
mod conversations;
mod counters;
mod database;
mod driver;
mod follow_ups;
mod hosts;
mod jobs;
mod journal;
mod listings;
mod migrations;
mod outages;
mod outbox;
mod pending_changes;
mod proposals;
mod pull_watches;
mod readers;
mod records;
mod reports;
mod retention;
mod rewind;
mod sessions;
mod settings;
mod spend;
mod team_events;
mod team_history;
mod teams;
mod tokens;
mod transaction;
mod transcripts;
mod triggers;
mod troubled_teams;
mod verdicts;

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::AtomicI64;

use kedalio_core::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::backup::Archive;
pub(crate) use self::challenges::ChallengeBinding;
pub(crate) use self::change_stamp::ChangeStamp;
use self::change_stamp::ChangeStampFile;
pub(crate) use self::connections::{Consent, Credential, CredentialKind, Grant};
pub(crate) use self::counters::{ChangeCounters, PollConnection};
pub(crate) use self::database::Database;
pub use self::database::PostgresUrl;
use self::driver::{Connection, Pool};
pub(crate) use self::hosts::EVERY_HOST;
pub use self::listings::RequestFilter;
use self::outages::Outages;
pub(crate) use self::outbox::{Channel, Ntfy, OutboxEntry, StoredChannel, WebPushChannel};
pub(crate) use self::pending_changes::{Operation, StoredChange};
pub(crate) use self::readers::{Position, ReaderProgress};
pub(crate) use self::records::{
    FirstFolder, FirstRun, RemovedProject, SavedAccount, SavedForge, SavedPasskey, SavedRegistry,
    SavedSecrets, SavedSource, SealedKey, Setting, SourceSettings, StoredPreferences,
};
pub(crate) use self::settings::LockedSettings;
pub(crate) use self::spend::CAPS;
pub(crate) use self::teams::{StoredTeam, TeamChange, TeamRow};
pub(crate) use self::tokens::{Role, StoredToken};
pub(crate) use self::transaction::Transaction;
pub(crate) use self::triggers::{Cursor, PlacedWebhook, Watch, WatchProgress};
pub(crate) use self::verdicts::StoredVerdict;
use crate::{DamagedData, Error, Result};

#[derive(Debug)]
pub(crate) struct Store {
    database: Database,
    readers: Pool,
    writer: Pool,
    stamp_file: ChangeStampFile,
    outages: Outages,
    /// The latest revision of the rules that this process has read or written.
    revision: Arc<AtomicI64>,
}

impl Store {
    /// Creates or migrates the tables as needed.
    pub(crate) async fn open(database: Database) -> Result<Self> {
        migrations::refuse_newer(&database).await?;
        let outages = Outages::default();
        let (readers, writer) = database.pools(&outages)?;
        migrations::migrate(&mut *writer.acquire().await?, None).await?;
        let stamp_file = ChangeStampFile::of(&database)?;
        Ok(Self { database, readers, writer, stamp_file, outages, revision: Arc::default() })
    }

    pub(crate) fn postgres_url(&self) -> Option<&PostgresUrl> {
        match &self.database {
            Database::Postgres(url) => Some(url),
            Database::Sqlite(_) => None,
        }
    }

    /// Whether other servers may use the same database.
    pub(crate) fn is_shared(&self) -> bool {
        self.postgres_url().is_some()
    }
}

/// Raises a counter and gives its new value.
async fn advance(connection: &mut Connection, counter: &str, by: i64) -> Result<i64> {
    let sql = "UPDATE counters SET value = value + $1 WHERE name = $2 RETURNING value";
    query!(sql, by, counter).number(connection).await
}

fn instant(micros: i64) -> Result<Timestamp> {
    Timestamp::from_timestamp_micros(micros).ok_or_else(|| DamagedData::StoredTimeOutOfRange.into())
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("everything stored has a JSON form")
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(Error::damaged)
}

fn parse<T: FromStr<Err: Display>>(text: &str) -> Result<T> {
    text.parse().map_err(Error::damaged)
}
