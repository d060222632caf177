//! SQL for when each host last made contact, and for the runs that need a host.

use kedalio_api::Presence;
use kedalio_core::{HostRun, RunId, Team, Timestamp};

use super::query::Statement;
use super::{Connection, Store, advance, from_json, to_json};
use crate::Result;
use crate::clock::now;

/// No host has this name.
pub(crate) const EVERY_HOST: &str = "";

impl Store {
    pub(crate) async fn hosts(&self) -> Result<Vec<(String, Presence)>> {
        self.presences(query!("SELECT name, heard_at, has_left FROM hosts ORDER BY name")).await
    }

    pub(crate) async fn host(&self, name: &str) -> Result<Option<Presence>> {
        let select = query!("SELECT name, heard_at, has_left FROM hosts WHERE name = $1", name);
        Ok(self.presences(select).await?.pop().map(|(_, presence)| presence))
    }

    async fn presences(&self, select: Statement) -> Result<Vec<(String, Presence)>> {
        let rows: Vec<(String, Option<i64>, i64)> = select.rows(&self.readers).await?;
        let presence = |(name, heard_at, has_left): (String, Option<i64>, i64)| {
            let heard_at = heard_at.and_then(Timestamp::from_timestamp_micros);
            (name, Presence { heard_at, has_left: has_left != 0 })
        };
        Ok(rows.into_iter().map(presence).collect())
    }

    pub(crate) async fn add_host(&self, name: &str) -> Result<()> {
        let sql = "INSERT INTO hosts (name, has_left) VALUES ($1, 1)
                   ON CONFLICT (name) DO UPDATE SET has_left = 1";
        query!(sql, name).run(&self.writer).await
    }

    pub(crate) async fn note_host_contact(&self, name: &str, has_left: bool) -> Result<()> {
        let sql = "UPDATE hosts SET heard_at = $1, has_left = $2 WHERE name = $3";
        query!(sql, now(), has_left, name).run(&self.writer).await
    }

    pub(crate) async fn remove_host(&self, name: &str) -> Result<()> {
        let mut transaction = self.begin().await?;
        query!("DELETE FROM hosts WHERE name = $1", name).run(transaction.connection()).await?;
        query!("DELETE FROM host_changes WHERE host = $1", name)
            .run(transaction.connection())
            .await?;
        note_change(transaction.connection(), None).await?;
        transaction.commit().await
    }

    /// The runs that need this host or any, oldest first.
    pub(crate) async fn hosted_runs(&self, host: &str) -> Result<Vec<HostRun>> {
        let sql = "SELECT body FROM hosted_runs WHERE host IS NULL OR host = $1 ORDER BY number";
        query!(sql, host).bodies(&self.readers).await
    }

    /// The runs that need this host and no other.
    pub(crate) async fn runs_of_host(&self, host: &str) -> Result<Vec<HostRun>> {
        query!("SELECT body FROM hosted_runs WHERE host = $1", host).bodies(&self.readers).await
    }

    /// The runs that have a host, each with that host.
    pub(crate) async fn runs_by_host(&self) -> Result<Vec<(String, HostRun)>> {
        let sql = "SELECT host, body FROM hosted_runs WHERE host IS NOT NULL";
        self.runs_with_hosts(sql).await
    }

    /// The runs whose host is not among the hosts, each with that name.
    pub(crate) async fn runs_of_missing_hosts(&self) -> Result<Vec<(String, HostRun)>> {
        let sql = "SELECT host, body FROM hosted_runs
                   WHERE host IS NOT NULL AND host NOT IN (SELECT name FROM hosts)";
        self.runs_with_hosts(sql).await
    }

    async fn runs_with_hosts(&self, sql: &'static str) -> Result<Vec<(String, HostRun)>> {
        let rows: Vec<(String, String)> = query!(sql).rows(&self.readers).await?;
        rows.into_iter().map(|(host, body)| Ok((host, from_json(&body)?))).collect()
    }

    /// The hosts whose runs have changed since the counter `hosts` was `after`, with its value then.
    pub(crate) async fn host_changes(&self, after: i64) -> Result<Vec<(String, i64)>> {
        let sql = "SELECT host, number FROM host_changes WHERE number > $1";
        query!(sql, after).rows(&self.readers).await
    }

    /// Whether a host that may still come has work to push to the project's repository.
    pub(crate) async fn has_hosted_runs(&self, project: &str) -> Result<bool> {
        let sql = "SELECT COUNT(*) FROM hosted_runs, teams
                   WHERE teams.id = hosted_runs.team AND teams.project = $1
                   AND (host IS NULL OR host IN (SELECT name FROM hosts))";
        Ok(query!(sql, project).number(&self.readers).await? > 0)
    }
}

/// Offers a team's runs to every host, once it has forgotten its own.
pub(super) async fn free_hosted_runs(connection: &mut Connection, team: &Team) -> Result<()> {
    let sql = "UPDATE hosted_runs SET host = $1 WHERE team = $2";
    query!(sql, team.host(), team.id()).run(&mut *connection).await?;
    note_change(connection, team.host()).await
}

pub(super) async fn list_hosted_run(
    connection: &mut Connection,
    team: &Team,
    id: &RunId,
    number: i64,
) -> Result<()> {
    let sql = "INSERT INTO hosted_runs (id, number, team, host, body)
               VALUES ($1, $2, $3, $4, $5)
               ON CONFLICT (id) DO UPDATE SET host = excluded.host, body = excluded.body";
    let statement = match team.host_run(id)? {
        Some(run) => query!(sql, id.to_string(), number, id.team(), team.host(), to_json(&run)),
        None => query!("DELETE FROM hosted_runs WHERE id = $1", id.to_string()),
    };
    if statement.changes_rows(&mut *connection).await? {
        note_change(connection, team.host()).await?;
    }
    Ok(())
}

/// Wakes the poll of one host, or of all.
pub(super) async fn note_change(connection: &mut Connection, host: Option<&str>) -> Result<()> {
    let number = advance(connection, "hosts", 1).await?;
    let sql = "INSERT INTO host_changes (host, number) VALUES ($1, $2)
               ON CONFLICT (host) DO UPDATE SET number = excluded.number";
    query!(sql, host.unwrap_or(EVERY_HOST), number).run(connection).await
}
