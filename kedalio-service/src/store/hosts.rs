//! When hosts were last heard, and the runs that need them.

use kedalio_api::Presence;
use kedalio_core::{HostRun, RunId, Team, Timestamp};
use sqlx::AnyConnection;

use super::{Store, advance, all_from_json, to_json};
use crate::clock::now;
use crate::error::Result;

impl Store {
    pub(crate) async fn hosts(&self) -> Result<Vec<(String, Presence)>> {
        let sql = "SELECT name, heard_at, has_left FROM hosts ORDER BY name";
        let rows: Vec<(String, Option<i64>, i64)> =
            sqlx::query_as(sql).fetch_all(&self.readers).await?;
        let presence = |(name, heard_at, has_left): (String, Option<i64>, i64)| {
            let heard_at = heard_at.and_then(Timestamp::from_timestamp_micros);
            (name, Presence { heard_at, has_left: has_left != 0 })
        };
        Ok(rows.into_iter().map(presence).collect())
    }

    pub(crate) async fn add_host(&self, name: &str) -> Result<()> {
        let sql = "INSERT INTO hosts (name, has_left) VALUES ($1, 1)
                   ON CONFLICT (name) DO UPDATE SET has_left = 1";
        sqlx::query(sql).bind(name).execute(&self.writer).await?;
        Ok(())
    }

    pub(crate) async fn note_host_contact(&self, name: &str, has_left: bool) -> Result<()> {
        let sql = "UPDATE hosts SET heard_at = $1, has_left = $2 WHERE name = $3";
        let query = sqlx::query(sql).bind(now().timestamp_micros()).bind(i64::from(has_left));
        query.bind(name).execute(&self.writer).await?;
        Ok(())
    }

    pub(crate) async fn remove_host(&self, name: &str) -> Result<()> {
        let mut transaction = self.begin().await?;
        let query = sqlx::query("DELETE FROM hosts WHERE name = $1");
        query.bind(name).execute(&mut *transaction).await?;
        advance(&mut transaction, "hosts", 1).await?;
        transaction.commit().await
    }

    /// The runs that need this host or any, oldest first.
    pub(crate) async fn hosted_runs(&self, host: &str) -> Result<Vec<HostRun>> {
        let sql = "SELECT body FROM hosted_runs WHERE host IS NULL OR host = $1 ORDER BY number";
        all_from_json(sqlx::query_scalar(sql).bind(host).fetch_all(&self.readers).await?)
    }

    /// The runs that need this host and no other.
    pub(crate) async fn runs_of_host(&self, host: &str) -> Result<Vec<HostRun>> {
        let query = sqlx::query_scalar("SELECT body FROM hosted_runs WHERE host = $1");
        all_from_json(query.bind(host).fetch_all(&self.readers).await?)
    }

    /// Whether a host that may still come has work to push to the project's repository.
    pub(crate) async fn has_hosted_runs(&self, project: &str) -> Result<bool> {
        let sql = "SELECT COUNT(*) FROM hosted_runs, teams
                   WHERE teams.id = hosted_runs.team AND teams.project = $1
                   AND (host IS NULL OR host IN (SELECT name FROM hosts))";
        let query = sqlx::query_scalar::<_, i64>(sql).bind(project);
        Ok(query.fetch_one(&self.readers).await? > 0)
    }
}

pub(super) async fn list_hosted_run(
    connection: &mut AnyConnection,
    team: &Team,
    id: &RunId,
    number: i64,
) -> Result<()> {
    let query = match team.host_run(id)? {
        Some(duty) => {
            let sql = "INSERT INTO hosted_runs (id, number, team, host, body)
                       VALUES ($1, $2, $3, $4, $5)
                       ON CONFLICT (id) DO UPDATE SET host = excluded.host, body = excluded.body";
            let query = sqlx::query(sql).bind(id.to_string()).bind(number);
            query.bind(id.team().as_str()).bind(team.host()).bind(to_json(&duty))
        }
        None => sqlx::query("DELETE FROM hosted_runs WHERE id = $1").bind(id.to_string()),
    };
    if query.execute(&mut *connection).await?.rows_affected() > 0 {
        advance(connection, "hosts", 1).await?;
    }
    Ok(())
}
