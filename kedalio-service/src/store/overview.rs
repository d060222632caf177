//! The order in which teams ended, and their spend over time. Each question has an index.

use chrono::TimeDelta;
use kedalio_core::api::AuditEntry;
use kedalio_core::{Change, Event, RunId, Team, TeamId, Timestamp, Usd};
use sqlx::AnyConnection;

use super::listings::team_ids;
use super::{Store, all_from_json};
use crate::{Error, Result};

/// Keeps the overview in step with a team's new events, the last of which has the id `last_id`.
pub(super) async fn note(
    connection: &mut AnyConnection,
    team: &Team,
    last_id: i64,
    events: &[Event],
) -> Result<()> {
    let id = team.id().as_str();
    let has = |wanted: fn(&Change) -> bool| events.iter().rfind(|it| wanted(&it.change));
    if has(|it| matches!(it, Change::RunEnded { .. } | Change::Resumed { .. })).is_some() {
        let query = match team.is_live() {
            true => sqlx::query("UPDATE teams SET end_number = 0 WHERE id = $1").bind(id),
            false => {
                sqlx::query("UPDATE teams SET end_number = $2 WHERE id = $1").bind(id).bind(last_id)
            }
        };
        query.execute(&mut *connection).await?;
    }
    // A run's end books its open holds.
    if let Some(event) = has(|it| matches!(it, Change::Spent { .. } | Change::RunEnded { .. })) {
        let total = team.run(&team.lead())?.spent.as_nanos();
        let sql = "INSERT INTO spend_totals (team, booked_at, total) VALUES ($1, $2, $3)
                   ON CONFLICT (team, booked_at) DO UPDATE SET total = excluded.total";
        let query = sqlx::query(sql).bind(id).bind(event.at.timestamp_micros());
        query.bind(i64::try_from(total).unwrap_or(i64::MAX)).execute(connection).await?;
    }
    Ok(())
}

fn instant(micros: i64) -> Result<Timestamp> {
    Timestamp::from_timestamp_micros(micros).ok_or_else(|| Error::damaged("a time is out of range"))
}

impl Store {
    pub(crate) async fn live_team_ids(&self, project: Option<&str>) -> Result<Vec<TeamId>> {
        let sql = "SELECT id FROM teams WHERE end_number = 0 AND ($1 IS NULL OR project = $1)
                   ORDER BY number DESC";
        team_ids(sqlx::query_scalar(sql).bind(project).fetch_all(&self.readers).await?)
    }

    pub(crate) async fn ended_team_ids(
        &self,
        project: Option<&str>,
        before: Option<&TeamId>,
        limit: u32,
    ) -> Result<Vec<TeamId>> {
        let all = "SELECT id FROM teams WHERE end_number > 0
                   AND end_number < COALESCE((SELECT NULLIF(end_number, 0) FROM teams WHERE id = $1), $2)
                   ORDER BY end_number DESC LIMIT $3";
        let one = "SELECT id FROM teams WHERE project = $4 AND end_number > 0
                   AND end_number < COALESCE((SELECT NULLIF(end_number, 0) FROM teams WHERE id = $1), $2)
                   ORDER BY end_number DESC LIMIT $3";
        let before = before.map(TeamId::as_str);
        let paged =
            |sql| sqlx::query_scalar(sql).bind(before).bind(i64::MAX).bind(i64::from(limit));
        let query = project.map_or_else(|| paged(all), |project| paged(one).bind(project));
        team_ids(query.fetch_all(&self.readers).await?)
    }

    pub(crate) async fn last_spend_at(&self, team: &TeamId) -> Result<Option<Timestamp>> {
        let sql = "SELECT booked_at FROM spend_totals WHERE team = $1
                   ORDER BY booked_at DESC LIMIT 1";
        let query = sqlx::query_scalar(sql).bind(team.as_str());
        query.fetch_optional(&self.readers).await?.map(instant).transpose()
    }

    /// The last total of each `step` of time.
    pub(crate) async fn spend_totals(
        &self,
        team: &TeamId,
        step: TimeDelta,
    ) -> Result<Vec<(Timestamp, Usd)>> {
        let sql = "SELECT booked_at, total FROM spend_totals WHERE team = $1 AND booked_at IN
                   (SELECT MAX(booked_at) FROM spend_totals WHERE team = $1 GROUP BY booked_at / $2)
                   ORDER BY booked_at";
        let query = sqlx::query_as(sql).bind(team.as_str()).bind(step.num_microseconds());
        let rows: Vec<(i64, i64)> = query.fetch_all(&self.readers).await?;
        let point = |(at, total): (i64, i64)| Ok((instant(at)?, Usd::nanos(total.unsigned_abs())));
        rows.into_iter().map(point).collect()
    }

    /// The database sifts the JSON, since most events are the ledger's. Quotes in a text are escaped,
    /// so no brief or message can match these patterns.
    pub(crate) async fn events_of_run(&self, run: &RunId, limit: u32) -> Result<Vec<Event>> {
        let sql = r#"SELECT body FROM events WHERE team = $1 AND body LIKE $2
                     AND body NOT LIKE '%"type":"held"%' AND body NOT LIKE '%"type":"spent"%'
                     ORDER BY id DESC LIMIT $3"#;
        let names_it = format!(r#"%"run":"{run}"%"#);
        let query = sqlx::query_scalar(sql).bind(run.team().as_str()).bind(names_it);
        all_from_json(query.bind(i64::from(limit)).fetch_all(&self.readers).await?)
    }

    pub(crate) async fn verdicts_before(
        &self,
        run: &RunId,
        before: Option<Timestamp>,
        limit: u32,
    ) -> Result<Vec<AuditEntry>> {
        let sql = "SELECT body FROM verdicts WHERE run = $1 AND decided_at < $2
                   ORDER BY decided_at DESC LIMIT $3";
        let before = before.map_or(i64::MAX, |it| it.timestamp_micros());
        let query =
            sqlx::query_scalar(sql).bind(run.to_string()).bind(before).bind(i64::from(limit));
        all_from_json(query.fetch_all(&self.readers).await?)
    }
}
