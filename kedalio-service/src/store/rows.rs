//! Statements with many rows, so that a batch costs a few round trips and not a few for each row.

use std::fmt::Write;

use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::Query;
use sqlx::{Any, AnyConnection, AssertSqlSafe};

use crate::error::Result;

const ROWS_PER_STATEMENT: usize = 32;

/// One value of a row. All columns have one of these two types.
pub(super) enum Cell {
    Text(Option<String>),
    Number(Option<i64>),
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(Some(text))
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<i64> for Cell {
    fn from(number: i64) -> Self {
        Self::Number(Some(number))
    }
}

/// Runs `sql` with the rows in the place of its `{rows}`, and says how many it changed.
pub(super) async fn execute<R: IntoIterator<Item = Cell>>(
    connection: &mut AnyConnection,
    sql: &str,
    rows: Vec<R>,
) -> Result<u64> {
    let (mut rows, mut changed) = (rows.into_iter(), 0);
    while let Some(query) = next_statement(sql, &mut rows) {
        changed += query.execute(&mut *connection).await?.rows_affected();
    }
    Ok(changed)
}

pub(super) async fn fetch<R: IntoIterator<Item = Cell>>(
    connection: &mut AnyConnection,
    sql: &str,
    rows: Vec<R>,
) -> Result<Vec<AnyRow>> {
    let (mut rows, mut fetched) = (rows.into_iter(), Vec::new());
    while let Some(query) = next_statement(sql, &mut rows) {
        fetched.extend(query.fetch_all(&mut *connection).await?);
    }
    Ok(fetched)
}

fn next_statement<R: IntoIterator<Item = Cell>>(
    sql: &str,
    rows: &mut impl Iterator<Item = R>,
) -> Option<Query<'static, Any, AnyArguments>> {
    let (mut places, mut cells) = (String::new(), Vec::new());
    for row in rows.take(ROWS_PER_STATEMENT) {
        let mut before = if cells.is_empty() { "(" } else { "),(" };
        for cell in row {
            cells.push(cell);
            write!(places, "{before}${}", cells.len()).expect("a string takes any text");
            before = ",";
        }
    }
    let query = || sqlx::query(AssertSqlSafe(sql.replace("{rows}", &(places + ")"))));
    let query = (!cells.is_empty()).then(query)?;
    Some(cells.into_iter().fold(query, |query, cell| match cell {
        Cell::Text(text) => query.bind(text),
        Cell::Number(number) => query.bind(number),
    }))
}
