//! SQL for the cluster's jobs, and for the runs that may need one.

use kedalio_api::cluster::{CLUSTER_HOST, Job};
use kedalio_core::{HostRun, TeamId};

use super::{Role, Store, advance, from_json, instant, parse, to_json};
use crate::Result;
use crate::clock::now;

type JobRow = (String, String, i64, Option<i64>, Option<i64>);

impl Store {
    pub(crate) async fn jobs(&self) -> Result<Vec<Job>> {
        let sql = "SELECT name, team, created_at, heard_at, revoked_at FROM jobs";
        let rows: Vec<JobRow> = query!(sql).rows(&self.readers).await?;
        let job = |(name, team, created_at, heard_at, revoked_at): JobRow| {
            Ok(Job {
                name,
                team: parse(&team)?,
                created_at: instant(created_at)?,
                heard_at: heard_at.map(instant).transpose()?,
                revoked_at: revoked_at.map(instant).transpose()?,
            })
        };
        rows.into_iter().map(job).collect()
    }

    /// Adds a job with its token, unless its team has one or `jobs_max` are there.
    pub(crate) async fn add_job(&self, job: &Job, token_hash: &str, jobs_max: u32) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let connection = transaction.connection();
        let sql = "INSERT INTO jobs (name, team, created_at) VALUES ($1, $2, $3)
                   ON CONFLICT DO NOTHING";
        let insert = query!(sql, &job.name, &job.team, job.created_at);
        if query!("SELECT COUNT(*) FROM jobs").number(&mut *connection).await? >= jobs_max.into()
            || !insert.changes_rows(&mut *connection).await?
        {
            return Ok(false);
        }
        let role = Role::Job { name: job.name.clone(), team: job.team.clone() };
        let sql = "INSERT INTO tokens (hash, role, created_at, host) VALUES ($1, $2, $3, $4)";
        query!(sql, token_hash, to_json(&role), now(), &job.name).run(connection).await?;
        transaction.commit().await.map(|()| true)
    }

    /// Revokes a job's token and those of its runs, and says whether it still had one.
    pub(crate) async fn revoke_job(&self, name: &str) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let connection = transaction.connection();
        let sql = "UPDATE jobs SET revoked_at = $1 WHERE name = $2 AND revoked_at IS NULL";
        let was_live = query!(sql, now(), name).changes_rows(&mut *connection).await?;
        query!("DELETE FROM tokens WHERE host = $1", name).run(&mut *connection).await?;
        advance(connection, "tokens", 1).await?;
        // This ends its poll for work.
        super::hosts::note_change(connection, Some(CLUSTER_HOST)).await?;
        transaction.commit().await.map(|()| was_live)
    }

    pub(crate) async fn remove_job(&self, name: &str) -> Result<()> {
        query!("DELETE FROM jobs WHERE name = $1", name).run(&self.writer).await
    }

    /// Notes that a job's host is there, unless another process has joined as that job.
    pub(crate) async fn note_job_contact(&self, name: &str, instance: &str) -> Result<bool> {
        let sql = "UPDATE jobs SET heard_at = $1, instance = $2
                   WHERE name = $3 AND COALESCE(instance, $2) = $2";
        query!(sql, now(), instance, name).changes_rows(&self.writer).await
    }

    /// The runs that are the cluster's or nobody's, each with its host, oldest first.
    pub(crate) async fn runs_for_jobs(&self) -> Result<Vec<(Option<String>, HostRun)>> {
        let sql = "SELECT host, body FROM hosted_runs WHERE host IS NULL OR host = $1
                   ORDER BY number";
        let rows: Vec<(Option<String>, String)> =
            query!(sql, CLUSTER_HOST).rows(&self.readers).await?;
        rows.into_iter().map(|(host, body)| Ok((host, from_json(&body)?))).collect()
    }

    /// Those of one team.
    pub(crate) async fn runs_for_job(&self, team: &TeamId) -> Result<Vec<HostRun>> {
        let sql = "SELECT body FROM hosted_runs WHERE team = $1 AND (host IS NULL OR host = $2)
                   ORDER BY number";
        query!(sql, team, CLUSTER_HOST).bodies(&self.readers).await
    }
}
