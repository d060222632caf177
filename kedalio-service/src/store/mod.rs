//! All the SQL. It keeps to what SQLite and PostgreSQL both run.
//!
//! A write that depends on what it reads is a transaction under one lock, on either database. So
//! what it reads stays true until it commits, on every server, and counters number things in the
//! order of their commits. Any other write is a single statement, or only adds rows.

mod assignments;
mod bell;
mod challenges;
mod connections;
mod copy;
mod database;
mod desk;
mod follow_ups;
mod formats;
mod held;
mod hosts;
mod journal;
mod listings;
mod marks;
mod outages;
mod outbox;
mod overview;
mod preferences;
mod proposals;
mod reports;
mod retention;
mod rows;
mod sealed;
mod sessions;
mod settings;
mod team_events;
mod teams;
mod tokens;
mod triggers;
mod verdicts;

use std::sync::Arc;
use std::sync::atomic::AtomicI64;

use kedalio_core::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::{AnyConnection, AnyPool};

pub(crate) use self::bell::Chime;
use self::bell::{Bell, Transaction};
pub(crate) use self::copy::Archive;
pub(crate) use self::database::Database;
pub use self::database::PostgresUrl;
pub(crate) use self::desk::{Attempt, Desk};
pub(crate) use self::marks::{Lookout, Marks};
use self::outages::Outages;
pub(crate) use self::outbox::{Parcel, StoredChannel};
pub(crate) use self::preferences::StoredPreferences;
pub(crate) use self::settings::{LockedSettings, Setting};
pub(crate) use self::teams::{Standing, StoredTeam};
pub(crate) use self::tokens::StoredToken;
pub(crate) use self::verdicts::StoredVerdict;
use crate::{Error, Result};

#[derive(Debug)]
pub(crate) struct Store {
    database: Database,
    readers: AnyPool,
    writer: AnyPool,
    bell: Bell,
    outages: Outages,
    /// The latest revision of the rules that this process has read or written.
    revision: Arc<AtomicI64>,
}

impl Store {
    /// Creates or migrates the tables as needed.
    pub(crate) async fn open(database: Database) -> Result<Self> {
        formats::refuse_newer(&database).await?;
        let outages = Outages::default();
        let (readers, writer) = database.pools(&outages)?;
        formats::migrate(&writer).await?;
        let bell = Bell::of(&database)?;
        Ok(Self { database, readers, writer, bell, outages, revision: Arc::default() })
    }

    pub(crate) fn postgres_url(&self) -> Option<&PostgresUrl> {
        match &self.database {
            Database::Postgres(url) => Some(url),
            Database::Sqlite(_) => None,
        }
    }

    async fn begin(&self) -> Result<Transaction> {
        Ok(self.begin_marked().await?.0)
    }

    async fn begin_marked(&self) -> Result<(Transaction, Marks)> {
        let mut transaction = self.begin_unchecked().await?;
        let marks = Marks::read(&mut transaction).await?;
        Ok((transaction, marks))
    }

    /// For a caller who checks the format before writing.
    async fn begin_unchecked(&self) -> Result<Transaction> {
        Ok(self.bell.on(self.writer.begin_with(self.database.begin_writing()).await?))
    }
}

/// Raises a counter and gives its new value.
async fn advance(connection: &mut AnyConnection, counter: &str, by: i64) -> Result<i64> {
    let sql = "UPDATE counters SET value = value + $1 WHERE name = $2 RETURNING value";
    Ok(sqlx::query_scalar(sql).bind(by).bind(counter).fetch_one(connection).await?)
}

fn instant(micros: i64) -> Result<Timestamp> {
    Timestamp::from_timestamp_micros(micros).ok_or_else(|| Error::damaged("a time is out of range"))
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("everything stored has a JSON form")
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(Error::damaged)
}

fn all_from_json<T: DeserializeOwned>(rows: Vec<String>) -> Result<Vec<T>> {
    rows.iter().map(|json| from_json(json)).collect()
}
