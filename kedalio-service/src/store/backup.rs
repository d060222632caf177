//! Copying all tables between the store and a backup, and finding the vault keys that they need.
//!
//! A backup is an SQLite file with the store's own tables, and one more for the vault's keys. So
//! the migrations that open an old store open an old backup too, and it suits either database.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;

use futures_util::TryStreamExt;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};
use tempfile::NamedTempFile;

use super::driver::Connection;
use super::query::{Cell, execute_rows};
use super::{ChangeCounters, Database, Store, advance, migrations};
use crate::{Error, InUse, Result};

/// Counts what somebody has saved or started, as opposed to what a server writes about itself.
/// It reads in every format.
const COUNT_WORK: &str = "SELECT (SELECT COUNT(*) FROM teams) + (SELECT COUNT(*) FROM settings
    WHERE kind NOT IN ('clock', 'first_run', 'host', 'own_host', 'preferences', 'public_url'))";
/// The tables that can have rows before that. A restore replaces these, and no other.
const BOOTSTRAP_TABLES: [&str; 6] =
    ["counters", "host_changes", "hosts", "settings", "sign_in_codes", "tokens"];

/// The tables and columns whose JSON can have a sealed secret.
const SEALED_COLUMNS: [(&str, &str); 4] =
    [("settings", "body"), ("channels", "body"), ("hooks", "secret"), ("watches", "secret")];

const ROWS_AT_ONCE: usize = 256;

/// A backup's file.
pub(crate) struct Archive(Box<Connection>);

struct Table {
    name: String,
    /// Each with whether it holds text.
    columns: Vec<(String, bool)>,
}

impl Archive {
    /// Has `fill` write a copy of a backup, and brings that to this version's format. The copy has
    /// no name, so no end of this process leaves it behind.
    pub(crate) async fn open(
        empty: NamedTempFile,
        fill: impl FnOnce(&File) -> Result<()>,
    ) -> Result<Self> {
        let database = Database::Sqlite(empty.path().to_owned());
        let mut connection = database.connect(false).await?;
        fill(&empty.into_file())?;
        migrations::check(migrations::last_migration(&database, &mut connection).await?)?;
        Self::migrated(connection, None).await
    }

    /// Fills an empty file with the data of one moment, while servers go on writing. It keeps the
    /// format that it finds, so a backup before an upgrade changes nothing. None if there is no
    /// data.
    pub(crate) async fn copy_of(database: &Database, file: &Path) -> Result<Option<Self>> {
        let Some((mut source, last @ 1..)) = migrations::inspect(database).await? else {
            return Ok(None);
        };
        let copy = Database::Sqlite(file.to_owned()).connect(false).await?;
        let mut archive = Self::migrated(copy, Some(last)).await?;
        let tables = archive.tables().await?;
        // Both connections end with this call, and so does a transaction that is left open.
        source.run_script(database.begin_reading()).await?;
        if migrations::last_migration(database, &mut source).await? != last {
            return Err(Error::Interrupted);
        }
        archive.0.run_script("BEGIN").await?;
        for table in &tables {
            table.copy(&mut source, &mut archive.0).await?;
        }
        archive.0.run_script("COMMIT").await?;
        Ok(Some(archive))
    }

    pub(crate) async fn sealing_keys(&mut self) -> Result<BTreeSet<String>> {
        let tables = self.tables().await?;
        let has = |name: &str| tables.iter().any(|table| table.name == name);
        sealing_keys(&mut self.0, has).await
    }

    pub(crate) async fn close_with(mut self, vault_keys: Vec<String>) -> Result<()> {
        self.0.run_script("CREATE TABLE vault_keys (key TEXT NOT NULL)").await?;
        let keys = vault_keys.into_iter().map(|key| [key.into()]).collect();
        execute_rows(&mut self.0, "INSERT INTO vault_keys VALUES {rows}", keys).await?;
        self.0.close().await
    }

    pub(crate) async fn vault_keys(&mut self) -> Result<Vec<String>> {
        query!("SELECT key FROM vault_keys").parsed(&mut *self.0).await
    }

    /// Gives a file the store's tables. Nothing is synced to the disk.
    async fn migrated(mut connection: Box<Connection>, last: Option<i64>) -> Result<Self> {
        let setup = "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF";
        connection.run_script(setup).await?;
        migrations::migrate(&mut connection, last).await?;
        Ok(Self(connection))
    }

    async fn tables(&mut self) -> Result<Vec<Table>> {
        let sql = "SELECT tables.name, columns.name, columns.type
                   FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
                   WHERE tables.type = 'table' AND tables.name NOT LIKE 'sqlite%'
                   AND tables.name NOT IN ('_sqlx_migrations', 'vault_keys') ORDER BY 1";
        let rows: Vec<(String, String, String)> = query!(sql).rows(&mut *self.0).await?;
        let table = |rows: &[(String, String, String)]| Table {
            name: rows[0].0.clone(),
            columns: rows.iter().map(|(_, name, kind)| (name.clone(), kind == "TEXT")).collect(),
        };
        Ok(rows.chunk_by(|one, next| one.0 == next.0).map(table).collect())
    }
}

impl Database {
    /// Whether anybody has started a team here, or saved a project or the like. It changes nothing.
    pub(crate) async fn has_work(&self) -> Result<bool> {
        let Some((mut connection, 1..)) = migrations::inspect(self).await? else {
            return Ok(false);
        };
        Ok(query!(COUNT_WORK).number(&mut *connection).await? > 0)
    }
}

impl Store {
    pub(crate) async fn sealing_keys(&self) -> Result<BTreeSet<String>> {
        sealing_keys(&mut *self.readers.acquire().await?, |_| true).await
    }

    /// Copies all or nothing, and only into a store that holds nobody's data. `before_commit` runs
    /// once all is known to fit.
    pub(crate) async fn fill_from(
        &self,
        archive: &mut Archive,
        before_commit: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let (tables, mut transaction) = (archive.tables().await?, self.begin().await?);
        let target = transaction.connection();
        let counters = ChangeCounters::read(target).await?;
        let own = tables.iter().filter(|table| !BOOTSTRAP_TABLES.contains(&table.name.as_str()));
        let counts = own.map(|table| format!("SELECT COUNT(*) FROM {}", quoted(&table.name)));
        for sql in counts.chain([COUNT_WORK.to_owned()]).collect::<Vec<_>>() {
            if query!(AssertSqlSafe(sql)).number(&mut *target).await? > 0 {
                return Err(InUse::DatabaseHoldsData.into());
            }
        }
        for table in &tables {
            table.copy(&mut archive.0, target).await?;
        }
        // They must only ever rise, for any process that has the store open.
        for (counter, old) in [("rules", counters.rules), ("tokens", counters.tokens)] {
            advance(target, counter, old + 1).await?;
        }
        // The folder whose host was `local` is not known to be this one.
        query!("DELETE FROM settings WHERE kind = 'own_host'").run(target).await?;
        before_commit()?;
        transaction.commit().await
    }
}

impl Table {
    async fn copy(&self, source: &mut Connection, target: &mut Connection) -> Result<()> {
        let columns: Vec<_> = self.columns.iter().map(|(name, _)| quoted(name)).collect();
        let (name, columns) = (quoted(&self.name), columns.join(", "));
        query!(AssertSqlSafe(format!("DELETE FROM {name}"))).run(&mut *target).await?;
        let insert = format!("INSERT INTO {name} ({columns}) VALUES {{rows}}");
        let select = query!(AssertSqlSafe(format!("SELECT {columns} FROM {name}")));
        let mut chunks = source.fetch(select).try_chunks(ROWS_AT_ONCE);
        while let Some(chunk) = chunks.try_next().await.map_err(|error| error.1)? {
            let chunk = chunk.iter().map(|row| self.cells_of(row)).collect::<Result<_>>()?;
            execute_rows(target, &insert, chunk).await?;
        }
        Ok(())
    }

    fn cells_of(&self, row: &AnyRow) -> Result<Vec<Cell>> {
        let cell = |(index, (_, is_text)): (usize, &(String, bool))| {
            if *is_text {
                row.try_get(index).map(Cell::Text)
            } else {
                row.try_get(index).map(Cell::Number)
            }
        };
        Ok(self.columns.iter().enumerate().map(cell).collect::<sqlx::Result<_>>()?)
    }
}

/// The ids of the keys in use. Quotes in a text are escaped, so only a sealed secret has `key_id`.
async fn sealing_keys(
    connection: &mut Connection,
    has_table: impl Fn(&str) -> bool,
) -> Result<BTreeSet<String>> {
    let mut bodies: Vec<String> = Vec::new();
    for (table, column) in SEALED_COLUMNS {
        if has_table(table) {
            let sql = AssertSqlSafe(format!("SELECT COALESCE({column}, '') FROM {table}"));
            bodies.extend(query!(sql).parsed(&mut *connection).await?);
        }
    }
    let after_field = bodies.iter().flat_map(|body| body.split(r#""key_id":""#).skip(1));
    // A project's variable may have that name too.
    let sealed = after_field.filter_map(|rest| rest.split_once('"'));
    let sealed = sealed.filter(|(_, rest)| rest.starts_with(r#","nonce":"#));
    Ok(sealed.map(|(id, _)| id.to_owned()).collect())
}

/// Names come from a backup's file, so they are text like any other.
fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
