//! Connecting to the database, and all that differs between SQLite and PostgreSQL.

use std::future::ready;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use sqlx::pool::PoolOptions;
use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Executor};
use url::Url;

use super::driver::{Connection, Held, Pool};
use super::outages::Outages;
use crate::{DatabaseError, Error, InvalidInput, Result};

/// How long the database may take to give a connection, or to say what is new.
pub(super) const TIMEOUT: Duration = Duration::from_secs(15);

const READERS: u32 = 4;

const PARAMETERS: &str = "application_name, dbname, host, hostaddr, options, password, port, \
                          sslcert, sslkey, sslmode, sslrootcert, user";

/// A commit is on the disk before it is acknowledged, and other processes may write too. A
/// statement with many rows keeps the pages to undo it in memory, and not in a file. A
/// checkpoint stops every commit, so they are kept short.
const SQLITE_SETUP: &str = "PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL;
                            PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 16777216;
                            PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 200";

/// The same, whatever the database's defaults are. A server that freezes or is cut off while it
/// has the lock holds the others up only until the timeout.
const POSTGRES_SETUP: &str = "SELECT set_config('synchronous_commit', 'on', false)
                              WHERE current_setting('synchronous_commit') = 'off';
                              SET default_transaction_isolation = 'read committed';
                              SET idle_in_transaction_session_timeout = '10s';
                              SET client_min_messages = 'warning'";

/// The address of a PostgreSQL database. It may hold a password, so it is never shown.
#[derive(Clone, Debug)]
pub struct PostgresUrl(SecretString);

#[derive(Clone, Debug)]
pub(crate) enum Database {
    Sqlite(PathBuf),
    Postgres(PostgresUrl),
}

impl FromStr for PostgresUrl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let url = Url::parse(text.trim_start_matches('\u{feff}').trim()).ok();
        let is_postgres = |url: &Url| matches!(url.scheme(), "postgres" | "postgresql");
        // A bare `/`, `?` or `#` in a password ends the host early, and leaves an `@` after it.
        let is_whole = |url: &Url| {
            let in_keys = url.query_pairs().any(|(key, _)| key.contains('@'));
            url.has_authority() && url.fragment().is_none() && !url.path().contains('@') && !in_keys
        };
        let url = url
            .filter(|url| is_postgres(url) && is_whole(url))
            .ok_or(InvalidInput::BadDatabaseUrl)?;
        // The driver passes over any other, so a mistyped `sslmode` would go without TLS.
        if url.query_pairs().any(|(key, _)| !PARAMETERS.split(", ").any(|known| known == key)) {
            return Err(InvalidInput::UnknownDatabaseParameter { known: PARAMETERS.into() }.into());
        }
        Ok(Self(url.as_str().into()))
    }
}

impl PostgresUrl {
    pub(crate) fn expose(&self) -> &str {
        self.0.expose_secret()
    }

    fn options(&self) -> sqlx::Result<PgConnectOptions> {
        // No column holds a float, and PgBouncer refuses that parameter.
        let options = self.expose().parse::<PgConnectOptions>()?.extra_float_digits(None);
        // A statement with several rows has a form for each number of them.
        Ok(options.statement_cache_capacity(400).disable_statement_logging())
    }
}

impl Database {
    /// The pools for reading, and for writing.
    pub(super) fn pools(&self, outages: &Outages) -> Result<(Pool, Pool)> {
        let pool = |size| {
            Ok::<_, sqlx::Error>(match self {
                Self::Sqlite(file) => Pool::Sqlite(
                    pool_options(size, SQLITE_SETUP, outages)
                        .connect_lazy_with(sqlite_options(file).create_if_missing(true)),
                ),
                Self::Postgres(url) => Pool::Postgres(
                    pool_options(size, POSTGRES_SETUP, outages).connect_lazy_with(url.options()?),
                ),
            })
        };
        // Only one writer has the lock, and a queue here is fairer than SQLite's retries.
        Ok((pool(READERS)?, pool(1)?))
    }

    /// A connection of its own, to read with. Unlike a pool, it says why it fails.
    pub(super) async fn connect_to_read(&self) -> Result<Box<Connection>> {
        let connected = tokio::time::timeout(TIMEOUT, self.connect(true));
        match connected.await.map_err(|_| timed_out())? {
            Err(sqlx::Error::Io(cause)) if matches!(self, Self::Postgres(_)) => {
                let (kind, cause) = (cause.kind(), cause.to_string());
                Err(Error::Database(match kind {
                    ErrorKind::InvalidData => DatabaseError::DatabaseTlsFailed { cause },
                    _ => DatabaseError::DatabaseUnreachable { cause },
                }))
            }
            connected => Ok(connected?),
        }
    }

    pub(super) async fn connect(&self, only_reads: bool) -> sqlx::Result<Box<Connection>> {
        Ok(Box::new(match self {
            Self::Sqlite(file) => {
                let options = sqlite_options(file).read_only(only_reads);
                Connection::Sqlite(Held::Own(options.connect().await?))
            }
            Self::Postgres(url) => Connection::Postgres(Held::Own(url.options()?.connect().await?)),
        }))
    }

    /// Starts a transaction that has the one lock. The number spells "kedalio".
    pub(super) fn begin_writing(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "BEGIN IMMEDIATE",
            Self::Postgres(_) => "BEGIN; SELECT pg_advisory_xact_lock(30229304313669999)",
        }
    }

    /// Starts a transaction that reads one moment's data, and holds no writer up.
    pub(super) fn begin_reading(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "BEGIN",
            Self::Postgres(_) => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        }
    }

    /// Counts the tables named `$1`.
    pub(super) fn count_tables(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "SELECT COUNT(*) FROM sqlite_schema WHERE name = $1",
            Self::Postgres(_) => "SELECT COUNT(to_regclass($1))",
        }
    }
}

fn sqlite_options(file: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new().filename(file).disable_statement_logging()
}

fn pool_options<D: sqlx::Database>(
    size: u32,
    setup: &'static str,
    outages: &Outages,
) -> PoolOptions<D>
where
    for<'c> &'c mut D::Connection: Executor<'c, Database = D>,
{
    let outages = outages.clone();
    let check_age = move |age| Box::pin(ready(outages.check_age(age)));
    let (before, after) = (check_age.clone(), check_age);
    PoolOptions::<D>::new()
        .max_connections(size)
        .test_before_acquire(false)
        .acquire_timeout(TIMEOUT)
        .after_connect(move |connection, _| {
            Box::pin(async move { connection.execute(setup).await.map(drop) })
        })
        .before_acquire(move |_, connection| before(connection.age))
        .after_release(move |_, connection| after(connection.age))
}

pub(super) fn timed_out() -> Error {
    DatabaseError::DatabaseTimedOut { seconds: TIMEOUT.as_secs() }.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_as_it_was_saved_and_is_never_shown() {
        let url: PostgresUrl = "\u{feff} postgres://me:hunter2@db/night\r\n".parse().unwrap();
        assert_eq!(url.expose(), "postgres://me:hunter2@db/night");
        assert!(!format!("{url:?}").contains("hunter2"));
        for bad in [
            "mysql://me:hunter2@db",
            "postgres://me:hunter2/x@db",
            "postgres://me:p@hunter2/w@db",
            "postgres://me:p@hunter2?w@db",
            "postgres://me:1#hunter2@db",
        ] {
            let message = bad.parse::<PostgresUrl>().unwrap_err().to_string();
            assert!(message.contains("postgres://USER") && !message.contains("hunter2"), "{bad}");
        }
        let mistyped = "postgres://db/night?sslmod=require".parse::<PostgresUrl>().unwrap_err();
        assert!(mistyped.to_string().contains("sslmode"));
    }
}
