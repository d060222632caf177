//! Morning reports.

use chrono::NaiveDate;
use kedalio_api::notifications::{LastReport, Report};
use kedalio_core::{TeamId, Usd};

use super::transaction::Transaction;
use super::{Store, from_json, instant, to_json};
use crate::clock::now;
use crate::error::{Error, Result};

impl Store {
    /// Where the latest report ended, and the number of the last entry that it covered.
    pub(crate) async fn last_reported(&self) -> Result<Option<(LastReport, i64)>> {
        let sql = "SELECT day, until, last_entry FROM reports ORDER BY day DESC LIMIT 1";
        let row: Option<(String, i64, i64)> =
            sqlx::query_as(sql).fetch_optional(&self.readers).await?;
        let Some((day, until, last_entry)) = row else { return Ok(None) };
        let day = Some(day.parse().map_err(Error::damaged)?);
        Ok(Some((LastReport { day, until: instant(until)? }, last_entry)))
    }

    /// The report of a day, or the latest.
    pub(crate) async fn report(&self, day: Option<NaiveDate>) -> Result<Option<Report>> {
        let sql = "SELECT body FROM reports WHERE $1 IS NULL OR day = $1 ORDER BY day DESC LIMIT 1";
        let query = sqlx::query_scalar::<_, String>(sql).bind(day.map(|it| it.to_string()));
        query.fetch_optional(&self.readers).await?.map(|body| from_json(&body)).transpose()
    }

    pub(crate) async fn reported_spend(&self, team: &TeamId) -> Result<Usd> {
        let query = sqlx::query_scalar("SELECT spent FROM reported_spend WHERE team = $1");
        let spent: Option<String> = query.bind(team.as_str()).fetch_optional(&self.readers).await?;
        spent.map_or(Ok(Usd::ZERO), |it| it.parse().map_err(Error::damaged))
    }
}

impl Transaction {
    /// Stores a report, and prunes expired dedup keys. False if another server was first.
    pub(crate) async fn add_report(
        &mut self,
        day: NaiveDate,
        report: &Report,
        last_entry: i64,
    ) -> Result<bool> {
        let sql = "INSERT INTO reports (day, since, until, last_entry, body)
                   VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING";
        let query = sqlx::query(sql)
            .bind(day.to_string())
            .bind(report.since.timestamp_micros())
            .bind(report.until.timestamp_micros())
            .bind(last_entry)
            .bind(to_json(report));
        if query.execute(self.connection()).await?.rows_affected() == 0 {
            return Ok(false);
        }
        for team in &report.teams {
            let sql = "INSERT INTO reported_spend (team, spent) VALUES ($1, $2)
                       ON CONFLICT (team) DO UPDATE SET spent = excluded.spent";
            let query = sqlx::query(sql).bind(team.id.as_str()).bind(team.spent.to_string());
            query.execute(self.connection()).await?;
        }
        let lapsed = sqlx::query("DELETE FROM matters WHERE quiet_until <= $1");
        lapsed.bind(now().timestamp_micros()).execute(self.connection()).await?;
        Ok(true)
    }
}
