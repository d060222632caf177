//! SQL for what all teams spend and hold, which caps and reports read.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DurationRound, TimeDelta};
use kedalio_api::spend::{Booking, SLOT};
use kedalio_core::spending::{Spending, SpendingCaps, Usage, period_starts};
use kedalio_core::time::Zone;
use kedalio_core::{EventKind, RunId, Team, Timestamp, Usd};

use super::query::execute_rows;
use super::{Connection, LockedSettings, Store, TeamChange, Transaction, instant};
use crate::Result;
use crate::clock::now;

/// The name of the one setting that has all caps.
pub(crate) const CAPS: &str = "owner";
/// A later booking was made by a clock that was ahead.
const AHEAD_MAX: TimeDelta = TimeDelta::hours(1);

/// A cost is never refused, so each row stops at a million dollars, and their sum fits its type.
const ROW_MAX: i64 = 1_000_000_000_000_000;

pub(super) fn nanos(amount: Usd) -> i64 {
    i64::try_from(amount.as_nanos()).unwrap_or(i64::MAX)
}

pub(super) fn held_by(team: &Team) -> i64 {
    nanos(team.total_held()).min(ROW_MAX)
}

/// Sums are read as text, since PostgreSQL's have a type of their own.
fn amount(sum: &str) -> Result<Usd> {
    let nanos: i128 = super::parse(sum)?;
    Ok(Usd::nanos(u64::try_from(nanos.max(0)).unwrap_or(u64::MAX)))
}

/// Books what the runs of `changes` have spent since they were last stored.
pub(super) async fn book(
    connection: &mut Connection,
    changes: &mut [TeamChange<'_>],
) -> Result<()> {
    let mut costs = BTreeMap::<_, i64>::new();
    for TeamChange { stored, events, firing } in changes {
        let booking = events.iter().filter_map(|event| match &event.kind {
            EventKind::Spent { run, .. }
            | EventKind::RunEnded { run, .. }
            | EventKind::HoldsBooked { run } => Some(run),
            _ => None,
        });
        for id in BTreeSet::<&RunId>::from_iter(booking) {
            let run = stored.team.run(id)?;
            let before = stored.booked.insert(id.clone(), run.own_spent).unwrap_or_default();
            let cost = nanos(run.own_spent) - nanos(before);
            // An estimate that proves too high was booked at the run's end. Unless it has had exactly
            // one, that time is not known, and lowering today's sum could let a cap be passed.
            let end = run.ended_at.filter(|_| run.resumes == 0);
            let at = if cost < 0 { end } else { events.last().map(|event| event.at) };
            let Some(slot) = at.filter(|_| cost != 0).and_then(|at| at.duration_trunc(SLOT).ok())
            else {
                continue;
            };
            let config = run.engine_config();
            let is_known = run.engine.is_hosted() || run.model.is_some();
            let names = [
                stored.team.project(),
                firing.map(|firing| firing.assignment.as_str()),
                is_known.then(|| config.priced_model()),
            ];
            let sum =
                costs.entry((slot, names.map(|name| name.unwrap_or("").to_owned()))).or_default();
            *sum = sum.saturating_add(cost).clamp(-ROW_MAX, ROW_MAX);
        }
    }
    let rows = costs.into_iter().map(|((slot, [project, assignment, model]), cost)| {
        [slot.into(), project.into(), assignment.into(), model.into(), cost.into()]
    });
    let sql = "INSERT INTO spend (slot, project, assignment, model, cost) VALUES {rows}
               ON CONFLICT (slot, project, assignment, model) DO UPDATE SET cost = CASE
               WHEN spend.cost >= 1000000000000000 THEN spend.cost
               ELSE spend.cost + excluded.cost END";
    execute_rows(connection, sql, rows.collect()).await
}

/// `caps`, with what counts against them at `now`.
async fn spending(
    connection: &mut Connection,
    caps: SpendingCaps,
    zone: &Zone,
    now: Timestamp,
) -> Result<Spending> {
    let [day, month] = period_starts(now, zone);
    // One statement, so that a hold which is being settled counts exactly once.
    let sql = "SELECT project, CAST(SUM(today) AS TEXT), CAST(SUM(cost) AS TEXT),
               CAST(SUM(held) AS TEXT) FROM (
               SELECT project, CASE WHEN slot >= $1 THEN cost ELSE 0 END AS today, cost, 0 AS held
               FROM spend WHERE slot >= $2 AND slot < $3
               UNION ALL SELECT COALESCE(project, ''), 0, 0, held FROM teams WHERE end_number = 0
               ) AS parts GROUP BY project";
    let rows: Vec<(String, String, String, String)> =
        query!(sql, day, month, now + AHEAD_MAX).rows(connection).await?;
    let mut spending = Spending::new(caps);
    for (project, today, month, held) in rows {
        let usage = Usage { today: amount(&today)?, month: amount(&month)?, held: amount(&held)? };
        spending.count(Some(project.as_str()).filter(|name| !name.is_empty()), usage);
    }
    Ok(spending)
}

impl Store {
    pub(crate) async fn spending(&self, zone: &Zone) -> Result<Spending> {
        let caps = self.setting(CAPS).await?.unwrap_or_default();
        spending(&mut *self.readers.acquire().await?, caps, zone, now()).await
    }

    pub(crate) async fn bookings(
        &self,
        (start, end): (Timestamp, Timestamp),
        project: Option<&str>,
    ) -> Result<Vec<Booking>> {
        let sql = "SELECT slot, project, assignment, model, cost FROM spend
                   WHERE slot >= $1 AND slot <= $2 AND cost > 0 AND ($3 IS NULL OR project = $3)";
        let rows = query!(sql, start, end, project).rows(&self.readers).await?;
        let booking = |(slot, project, assignment, model, cost): (_, _, _, _, i64)| {
            let cost = Usd::nanos(cost.unsigned_abs());
            Ok(Booking { slot: instant(slot)?, project, assignment, model, cost })
        };
        rows.into_iter().map(booking).collect()
    }
}

impl Transaction {
    /// The caps with what counts against them. With no cap, nothing is counted.
    pub(crate) async fn spending(&mut self) -> Result<Spending> {
        let Some(caps) = self.setting::<SpendingCaps>(CAPS).await? else {
            return Ok(Spending::default());
        };
        // Setting a cap stores the preferences.
        let zone =
            self.preferences().await?.map_or_else(Zone::utc, |stored| stored.preferences.zone);
        let now = self.now;
        spending(self.connection(), caps, &zone, now).await
    }
}

impl LockedSettings {
    /// Removes the setting along with its last cap, so that commits need not count.
    pub(crate) async fn put_caps(&mut self, caps: &SpendingCaps) -> Result<()> {
        if *caps == SpendingCaps::default() {
            self.remove::<SpendingCaps>(CAPS).await
        } else {
            self.put(CAPS, caps).await
        }
    }
}

#[cfg(test)]
mod tests {
    use kedalio_api::Spend;
    use kedalio_core::Usd;

    use crate::Service;
    use crate::testing::Installation;

    #[tokio::test]
    async fn what_was_spent_before_the_table_existed_counts_too() {
        let setup = Installation::new().await;
        for lead in [setup.start_team().await, setup.start_team().await] {
            for dollars in [1, 2] {
                let spend = Spend {
                    tokens: None,
                    id: dollars.to_string(),
                    cost: Usd::dollars(dollars),
                    estimate: false,
                };
                setup.service.runs().spend(&setup.owner, &lead, spend).await.unwrap();
            }
        }
        let undo = "DROP TABLE spend; DROP TABLE readers; ALTER TABLE teams DROP COLUMN held;
                    DELETE FROM _sqlx_migrations WHERE description = 'spending'";
        setup.service.store().writer.acquire().await.unwrap().run_script(undo).await.unwrap();
        let service = Service::open(setup.folder.path()).await.unwrap();
        let report = service.spend().report(&setup.owner, None, None).await.unwrap();
        assert_eq!(report.total, Usd::dollars(6));
    }
}
