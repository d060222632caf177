//! SQL for morning reports.

use chrono::NaiveDate;
use kedalio_api::notifications::{LastReport, Report};
use kedalio_core::{TeamId, Usd};

use super::{Store, Transaction, instant, parse, to_json};
use crate::Result;
use crate::clock::now;

impl Store {
    /// Where the latest report ended, and the number of the last entry that it covered.
    pub(crate) async fn last_reported(&self) -> Result<Option<(LastReport, i64)>> {
        let sql = "SELECT day, until, last_entry FROM reports ORDER BY day DESC LIMIT 1";
        let row: Option<(String, i64, i64)> = query!(sql).row(&self.readers).await?;
        let Some((day, until, last_entry)) = row else { return Ok(None) };
        Ok(Some((LastReport { day: Some(parse(&day)?), until: instant(until)? }, last_entry)))
    }

    /// The report of a day, or the latest.
    pub(crate) async fn report(&self, day: Option<NaiveDate>) -> Result<Option<Report>> {
        let sql = "SELECT body FROM reports WHERE $1 IS NULL OR day = $1 ORDER BY day DESC LIMIT 1";
        query!(sql, day.map(|day| day.to_string())).body(&self.readers).await
    }

    pub(crate) async fn report_days_around(
        &self,
        day: NaiveDate,
    ) -> Result<[Option<NaiveDate>; 2]> {
        let before = "SELECT day FROM reports WHERE day < $1 ORDER BY day DESC LIMIT 1";
        let after = "SELECT day FROM reports WHERE day > $1 ORDER BY day LIMIT 1";
        Ok([
            query!(before, day.to_string()).parsed(&self.readers).await?.pop(),
            query!(after, day.to_string()).parsed(&self.readers).await?.pop(),
        ])
    }

    pub(crate) async fn reported_spend(&self, team: &TeamId) -> Result<Usd> {
        let select = query!("SELECT spent FROM reported_spend WHERE team = $1", team);
        Ok(select.parsed(&self.readers).await?.pop().unwrap_or(Usd::ZERO))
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
        let insert = query!(sql, day.to_string(), report.since, report.until, last_entry);
        if !insert.bind(to_json(report)).changes_rows(self.connection()).await? {
            return Ok(false);
        }
        for team in &report.teams {
            let sql = "INSERT INTO reported_spend (team, spent) VALUES ($1, $2)
                       ON CONFLICT (team) DO UPDATE SET spent = excluded.spent";
            query!(sql, &team.id, team.spent.to_string()).run(self.connection()).await?;
        }
        query!("DELETE FROM matters WHERE quiet_until <= $1", now()).run(self.connection()).await?;
        Ok(true)
    }
}
