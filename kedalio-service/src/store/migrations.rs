//! Migrating a database to this version's format, and refusing a newer format.

use sqlx::SqlSafeStr;
use sqlx::migrate::{Migration, MigrationType, Migrator};

use super::{Connection, Database};
use crate::{DatabaseError, Error, Result};

/// A released migration never changes. A new one also sets the counter `format` to its own number.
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
    ("servers", include_str!("../../migrations/0010_servers.sql")),
    ("connections", include_str!("../../migrations/0011_connections.sql")),
    ("pull requests", include_str!("../../migrations/0012_pull_requests.sql")),
    ("conversations", include_str!("../../migrations/0013_conversations.sql")),
    ("spending", include_str!("../../migrations/0014_spending.sql")),
    ("jobs", include_str!("../../migrations/0015_jobs.sql")),
    ("growth", include_str!("../../migrations/0016_growth.sql")),
];

pub(super) async fn refuse_newer(database: &Database) -> Result<()> {
    let Some((mut connection, _)) = inspect(database).await? else { return Ok(()) };
    if let Database::Postgres(_) = database {
        let query = query!("SELECT current_setting('server_encoding')");
        let (encoding,): (String,) = query.only_row(&mut *connection).await?;
        if encoding != "UTF8" {
            return Err(DatabaseError::DatabaseEncoding { encoding }.into());
        }
    }
    connection.close().await
}

/// A connection that changes nothing, and the last migration. None if there is no such file.
pub(super) async fn inspect(database: &Database) -> Result<Option<(Box<Connection>, i64)>> {
    if matches!(database, Database::Sqlite(file) if !file.exists()) {
        return Ok(None);
    }
    let mut connection = database.connect_to_read().await?;
    let last = last_migration(database, &mut connection).await?;
    check(last).map(|()| Some((connection, last)))
}

/// 0 for a database that has none of Kedalio's tables.
pub(super) async fn last_migration(
    database: &Database,
    connection: &mut Connection,
) -> Result<i64> {
    if query!(database.count_tables(), "_sqlx_migrations").number(&mut *connection).await? == 0 {
        return Ok(0);
    }
    query!("SELECT COALESCE(MAX(version), 0) FROM _sqlx_migrations").number(connection).await
}

pub(super) fn check(last_migration: i64) -> Result<()> {
    if last_migration > MIGRATIONS.len() as i64 { Err(Error::NewerFormat) } else { Ok(()) }
}

/// Migrates as far as the migration `last`, or all the way.
pub(super) async fn migrate(connection: &mut Connection, last: Option<i64>) -> Result<()> {
    let migrations = MIGRATIONS.iter().zip(1..).map(|(&(name, sql), version)| {
        Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
    });
    let migrator = Migrator::with_migrations(migrations.collect());
    let migrated = connection.migrate(&migrator, last).await;
    migrated.map_err(|error| DatabaseError::MigrationFailed { cause: error.to_string() }.into())
}

#[cfg(test)]
mod tests {
    use kedalio_api::{Ending, NewTeam};

    use super::*;
    use crate::Service;
    use crate::testing::Installation;

    #[tokio::test]
    async fn a_newer_format_stops_a_running_server_and_turns_away_a_new_one() {
        let setup = Installation::new().await;
        let (lead, Installation { folder, service, owner }) = (setup.start_team().await, setup);
        let (writer, sql) = (&service.store().writer, "SELECT value FROM counters WHERE name = $1");
        let counter = async |name| query!(sql, name).number(writer).await.unwrap();
        assert_eq!(counter("format").await, MIGRATIONS.len() as i64);
        let events = counter("events").await;

        let upgrade = "UPDATE counters SET value = 999 WHERE name = 'format';
                       UPDATE _sqlx_migrations SET version = 999 WHERE version = 10";
        writer.acquire().await.unwrap().run_script(upgrade).await.unwrap();
        let new = NewTeam { brief: "Work".into(), ..NewTeam::default() };
        assert_eq!(service.teams().start(&owner, new).await.unwrap_err(), Error::NewerFormat);
        let stopped = service.runs().stop(&owner, &lead, Ending::default()).await;
        assert_eq!(stopped.unwrap_err(), Error::NewerFormat);
        assert_eq!(Service::open(folder.path()).await.unwrap_err(), Error::NewerFormat);
        assert_eq!(counter("events").await, events);
    }
}
