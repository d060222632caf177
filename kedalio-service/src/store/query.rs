//! Running SQL: `query!` for one statement with its values, and statements with many rows.

use std::fmt::{Display, Write};
use std::str::FromStr;

use futures_util::TryStreamExt;
use kedalio_core::assignment::AssignmentId;
use kedalio_core::{TeamId, Timestamp};
use serde::de::DeserializeOwned;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, FromRow, Row, SqlSafeStr, SqlStr};

use super::driver::{Connection, Executor};
use super::{from_json, parse};
use crate::Result;

const ROWS_PER_STATEMENT: usize = 32;

/// One value of a row. All columns have one of these two types.
pub(super) enum Cell {
    Text(Option<String>),
    Number(Option<i64>),
}

macro_rules! cells {
    ($($source:ty => $variant:ident($convert:expr),)+) => {$(
        impl From<Option<$source>> for Cell {
            fn from(value: Option<$source>) -> Self {
                Self::$variant(value.map($convert))
            }
        }

        impl From<$source> for Cell {
            fn from(value: $source) -> Self {
                Some(value).into()
            }
        }
    )+};
}

cells! {
    String => Text(String::from),
    &String => Text(String::from),
    &str => Text(String::from),
    &TeamId => Text(|id| id.as_str().to_owned()),
    &AssignmentId => Text(|id| id.as_str().to_owned()),
    i64 => Number(i64::from),
    u32 => Number(i64::from),
    bool => Number(i64::from),
    Timestamp => Number(|at| at.timestamp_micros()),
}

/// A [`Statement`] with these values for `$1`, `$2` and so on. A time is stored in microseconds.
macro_rules! query {
    ($sql:expr $(, $value:expr)* $(,)?) => {
        $crate::store::query::Statement::new($sql)$(.bind($value))*
    };
}

/// SQL with its values.
pub(super) struct Statement {
    pub(super) sql: SqlStr,
    pub(super) cells: Vec<Cell>,
}

impl Statement {
    pub(super) fn new(sql: impl SqlSafeStr) -> Self {
        Self { sql: sql.into_sql_str(), cells: Vec::new() }
    }

    pub(super) fn bind(mut self, value: impl Into<Cell>) -> Self {
        self.cells.push(value.into());
        self
    }

    async fn fetch_all(self, executor: impl Executor) -> Result<Vec<AnyRow>> {
        Ok(executor.connection().await?.fetch(self).try_collect().await?)
    }

    pub(super) async fn run(self, executor: impl Executor) -> Result<()> {
        self.changes_rows(executor).await.map(drop)
    }

    /// Runs it, and says whether it changed any row.
    pub(super) async fn changes_rows(self, executor: impl Executor) -> Result<bool> {
        Ok(executor.connection().await?.execute(self).await? > 0)
    }

    pub(super) async fn rows<T: for<'r> FromRow<'r, AnyRow>>(
        self,
        executor: impl Executor,
    ) -> Result<Vec<T>> {
        self.fetch_all(executor).await?.iter().map(|row| Ok(T::from_row(row)?)).collect()
    }

    /// Its first rows, as far as the one with which their first column passes `bytes_max`.
    pub(super) async fn rows_within<T: for<'r> FromRow<'r, AnyRow>>(
        self,
        executor: impl Executor,
        bytes_max: usize,
    ) -> Result<Vec<T>> {
        let mut connection = executor.connection().await?;
        let (mut stream, mut rows, mut bytes) = (connection.fetch(self), Vec::new(), 0);
        while bytes <= bytes_max
            && let Some(row) = stream.try_next().await?
        {
            bytes += row.try_get::<&str, _>(0)?.len();
            rows.push(T::from_row(&row)?);
        }
        Ok(rows)
    }

    /// For a statement with at most one row. It is read to its end, so that a write is complete.
    pub(super) async fn row<T: for<'r> FromRow<'r, AnyRow>>(
        self,
        executor: impl Executor,
    ) -> Result<Option<T>> {
        Ok(self.rows(executor).await?.pop())
    }

    /// For a statement that always gives one row.
    pub(super) async fn only_row<T: for<'r> FromRow<'r, AnyRow>>(
        self,
        executor: impl Executor,
    ) -> Result<T> {
        Ok(self.row(executor).await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    /// The one number that it gives.
    pub(super) async fn number(self, executor: impl Executor) -> Result<i64> {
        self.only_row(executor).await.map(|(number,)| number)
    }

    /// Its one column, read as JSON.
    pub(super) async fn bodies<T: DeserializeOwned>(
        self,
        executor: impl Executor,
    ) -> Result<Vec<T>> {
        self.fetch_all(executor).await?.iter().map(|row| from_json(row.try_get(0)?)).collect()
    }

    pub(super) async fn body<T: DeserializeOwned>(
        self,
        executor: impl Executor,
    ) -> Result<Option<T>> {
        Ok(self.bodies(executor).await?.pop())
    }

    /// Its one column, parsed from text.
    pub(super) async fn parsed<T: FromStr<Err: Display>>(
        self,
        executor: impl Executor,
    ) -> Result<Vec<T>> {
        self.fetch_all(executor).await?.iter().map(|row| parse(row.try_get(0)?)).collect()
    }
}

/// Runs `sql` with the rows in the place of its `{rows}`, so that a batch costs few round trips.
pub(super) async fn execute_rows<R: IntoIterator<Item = Cell>>(
    connection: &mut Connection,
    sql: &str,
    rows: Vec<R>,
) -> Result<()> {
    let mut rows = rows.into_iter();
    while let Some(statement) = next_statement(sql, &mut rows) {
        statement.run(&mut *connection).await?;
    }
    Ok(())
}

pub(super) async fn fetch_rows<R: IntoIterator<Item = Cell>>(
    connection: &mut Connection,
    sql: &str,
    rows: Vec<R>,
) -> Result<Vec<AnyRow>> {
    let (mut rows, mut fetched) = (rows.into_iter(), Vec::new());
    while let Some(statement) = next_statement(sql, &mut rows) {
        fetched.extend(statement.fetch_all(&mut *connection).await?);
    }
    Ok(fetched)
}

fn next_statement<R: IntoIterator<Item = Cell>>(
    sql: &str,
    rows: &mut impl Iterator<Item = R>,
) -> Option<Statement> {
    let (mut places, mut cells) = (String::new(), Vec::new());
    for row in rows.take(ROWS_PER_STATEMENT) {
        let mut before = if cells.is_empty() { "(" } else { "),(" };
        for cell in row {
            cells.push(cell);
            write!(places, "{before}${}", cells.len()).expect("a string takes any text");
            before = ",";
        }
    }
    let sql = || AssertSqlSafe(sql.replace("{rows}", &(places + ")"))).into_sql_str();
    (!cells.is_empty()).then(|| Statement { sql: sql(), cells })
}
