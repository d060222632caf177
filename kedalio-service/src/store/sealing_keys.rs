//! Finding which of the vault's keys the stored secrets are sealed with.

use std::collections::BTreeSet;

use sqlx::{AnyConnection, AssertSqlSafe};

use super::Store;
use crate::Result;

/// The tables and columns whose JSON can have a sealed secret.
const PLACES: [(&str, &str); 4] =
    [("settings", "body"), ("channels", "body"), ("hooks", "secret"), ("watches", "secret")];

impl Store {
    pub(crate) async fn sealing_keys(&self) -> Result<BTreeSet<String>> {
        sealing_keys(&mut *self.readers.acquire().await?, |_| true).await
    }
}

/// Quotes in a text are escaped, so only a sealed secret has this field.
pub(super) async fn sealing_keys(
    connection: &mut AnyConnection,
    has_table: impl Fn(&str) -> bool,
) -> Result<BTreeSet<String>> {
    let mut bodies: Vec<String> = Vec::new();
    for (table, column) in PLACES {
        if has_table(table) {
            let sql = AssertSqlSafe(format!("SELECT COALESCE({column}, '') FROM {table}"));
            bodies.extend(sqlx::query_scalar::<_, String>(sql).fetch_all(&mut *connection).await?);
        }
    }
    let after_field = bodies.iter().flat_map(|body| body.split(r#""key_id":""#).skip(1));
    Ok(after_field.filter_map(|rest| Some(rest.split_once('"')?.0.to_owned())).collect())
}
