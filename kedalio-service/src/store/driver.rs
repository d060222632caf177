//! One pool and one connection over sqlx's two drivers.
//!
//! sqlx's own `AnyPool` takes only a URL, and no URL stops the driver from sending
//! `extra_float_digits`, which PgBouncer refuses.

use std::fmt;
use std::ops::DerefMut;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use sqlx::any::AnyRow;
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::pool::PoolConnection;
use sqlx::{Connection as _, Database, PgPool, Postgres, Sqlite, SqlitePool, Transaction};

use super::query::{Cell, Statement};
use crate::Result;

#[derive(Debug)]
pub(super) enum Pool {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

pub(crate) enum Connection {
    Sqlite(Held<Sqlite>),
    Postgres(Held<Postgres>),
}

pub(crate) enum Held<D: Database> {
    Own(D::Connection),
    Pooled(PoolConnection<D>),
    /// Dropping it undoes what was written.
    InTransaction(Transaction<'static, D>),
}

/// Where a statement runs.
pub(super) trait Executor: Send {
    fn connection(
        self,
    ) -> impl Future<Output = Result<impl DerefMut<Target = Connection> + Send>> + Send;
}

/// The same code for either driver.
macro_rules! either {
    ($value:expr, $inner:ident => $code:expr) => {
        match $value {
            Self::Sqlite($inner) => $code,
            Self::Postgres($inner) => $code,
        }
    };
}

/// A statement as a query of the driver that it is run on.
macro_rules! bound {
    ($statement:expr) => {
        $statement.cells.into_iter().fold(sqlx::query($statement.sql), |query, cell| match cell {
            Cell::Text(text) => query.bind(text),
            Cell::Number(number) => query.bind(number),
        })
    };
}

impl Pool {
    pub(super) async fn acquire(&self) -> Result<Box<Connection>> {
        Ok(Box::new(match self {
            Self::Sqlite(pool) => Connection::Sqlite(Held::Pooled(pool.acquire().await?)),
            Self::Postgres(pool) => Connection::Postgres(Held::Pooled(pool.acquire().await?)),
        }))
    }

    pub(super) async fn begin(&self) -> Result<Box<Connection>> {
        self.begin_with("BEGIN").await
    }

    pub(super) async fn begin_with(&self, sql: &'static str) -> Result<Box<Connection>> {
        Ok(Box::new(match self {
            Self::Sqlite(pool) => {
                Connection::Sqlite(Held::InTransaction(pool.begin_with(sql).await?))
            }
            Self::Postgres(pool) => {
                Connection::Postgres(Held::InTransaction(pool.begin_with(sql).await?))
            }
        }))
    }
}

impl Connection {
    pub(super) fn fetch(&mut self, statement: Statement) -> BoxStream<'_, sqlx::Result<AnyRow>> {
        either!(self, held => {
            bound!(statement).fetch(held.get()).map(|row| AnyRow::try_from(&row?)).boxed()
        })
    }

    /// Gives the number of rows that it changed.
    pub(super) async fn execute(&mut self, statement: Statement) -> Result<u64> {
        Ok(either!(self, held => bound!(statement).execute(held.get()).await?.rows_affected()))
    }

    /// Runs any number of statements that have no values.
    pub(crate) async fn run_script(&mut self, sql: &'static str) -> Result<()> {
        Ok(either!(self, held => sqlx::raw_sql(sql).execute(held.get()).await.map(drop))?)
    }

    pub(super) async fn migrate(
        &mut self,
        migrator: &Migrator,
        last: Option<i64>,
    ) -> Result<(), MigrateError> {
        either!(self, held => migrator.run_direct(last, held.get(), false).await)
    }

    pub(super) async fn commit(self: Box<Self>) -> Result<()> {
        Ok(either!(*self, held => held.end(true).await)?)
    }

    /// Undoes an open transaction, and gives the connection up.
    pub(super) async fn close(self: Box<Self>) -> Result<()> {
        Ok(either!(*self, held => held.end(false).await)?)
    }
}

impl<D: Database> Held<D> {
    fn get(&mut self) -> &mut D::Connection {
        match self {
            Self::Own(connection) => connection,
            Self::Pooled(connection) => connection,
            Self::InTransaction(transaction) => transaction,
        }
    }

    async fn end(self, commits: bool) -> sqlx::Result<()> {
        match self {
            Self::Own(connection) => connection.close().await,
            Self::Pooled(_) => Ok(()),
            Self::InTransaction(transaction) if commits => transaction.commit().await,
            Self::InTransaction(transaction) => transaction.rollback().await,
        }
    }
}

impl Executor for &Pool {
    async fn connection(self) -> Result<impl DerefMut<Target = Connection> + Send> {
        self.acquire().await
    }
}

impl Executor for &mut Connection {
    async fn connection(self) -> Result<impl DerefMut<Target = Connection> + Send> {
        Ok(self)
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Connection").finish_non_exhaustive()
    }
}
