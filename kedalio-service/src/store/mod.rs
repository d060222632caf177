//! All the SQL. It keeps to what SQLite and PostgreSQL both run.

mod assignments;
mod challenges;
mod connections;
mod desk;
mod follow_ups;
mod held;
mod hosts;
mod journal;
mod listings;
mod outbox;
mod overview;
mod preferences;
mod proposals;
mod reports;
mod sessions;
mod settings;
mod teams;
mod tokens;
mod triggers;

use std::path::Path;

use kedalio_core::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, AnyPool, ConnectOptions, SqlSafeStr};

pub(crate) use self::desk::{Attempt, Desk};
pub(crate) use self::outbox::{Parcel, StoredChannel};
pub(crate) use self::preferences::StoredPreferences;
pub(crate) use self::settings::{LockedSettings, Setting};
pub(crate) use self::teams::{Committed, Freshness, StoredTeam};
use crate::{Error, Result};

const MIGRATIONS: &[(&str, &str)] = &[
    ("teams", include_str!("../../migrations/0001_teams.sql")),
    ("hosts", include_str!("../../migrations/0002_hosts.sql")),
    ("assignments", include_str!("../../migrations/0003_assignments.sql")),
    ("telling", include_str!("../../migrations/0004_telling.sql")),
    ("triggers", include_str!("../../migrations/0005_triggers.sql")),
    ("sign_in", include_str!("../../migrations/0006_sign_in.sql")),
    ("listings", include_str!("../../migrations/0007_listings.sql")),
    ("follow_ups", include_str!("../../migrations/0008_follow_ups.sql")),
    ("connector", include_str!("../../migrations/0009_connector.sql")),
];

/// A commit is on the disk before it is acknowledged, and other processes may write too.
const SQLITE_SETUP: &str =
    "PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";

const READERS: u32 = 4;

#[derive(Debug)]
pub(crate) struct Store {
    readers: AnyPool,
    /// SQLite has one writer at a time, and a queue for it is fairer than retries.
    writer: AnyPool,
}

impl Store {
    pub(crate) async fn open(file: &Path) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let path = percent_encode(file.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        let options: AnyConnectOptions = format!("sqlite:{path}?mode=rwc").parse()?;
        let options = options.disable_statement_logging();
        let pool = |size| {
            let pool = AnyPoolOptions::new().max_connections(size).test_before_acquire(false);
            pool.after_connect(|connection, _| {
                Box::pin(async { sqlx::raw_sql(SQLITE_SETUP).execute(connection).await.map(drop) })
            })
        };
        let writer = pool(1).connect_with(options.clone()).await?;
        migrator().run(&writer).await.map_err(Error::Migration)?;
        Ok(Self { readers: pool(READERS).connect_lazy_with(options), writer })
    }
}

fn migrator() -> Migrator {
    let migrations = MIGRATIONS.iter().zip(1..).map(|(&(name, sql), version)| {
        Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
    });
    Migrator::with_migrations(migrations.collect())
}

/// Raises a counter and gives its new value. As a transaction's first statement, it also makes
/// every other transaction that raises that counter wait.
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
