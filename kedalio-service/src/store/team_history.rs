//! SQL for the order in which teams ended, their spend over time, and a run's activity.

use chrono::TimeDelta;
use kedalio_api::notifications::Concern;
use kedalio_core::{Event, EventKind, RunId, Team, TeamId, Timestamp, Usd};

use super::query::execute_rows;
use super::team_events::Appended;
use super::troubled_teams::note_trouble;
use super::{Connection, Store, instant};
use crate::Result;

/// Notes whether a team is live after its new events, the last of which has the id `last_id`.
pub(super) async fn note_end(
    connection: &mut Connection,
    team: &Team,
    last_id: i64,
    events: &[Event],
) -> Result<()> {
    let ends_or_resumes = |event: &Event| {
        matches!(event.kind, EventKind::RunEnded { .. } | EventKind::Resumed { .. })
    };
    if events.iter().any(ends_or_resumes) {
        let sql = "UPDATE teams SET end_number = $1 WHERE id = $2";
        query!(sql, if team.is_live() { 0 } else { last_id }, team.id())
            .run(&mut *connection)
            .await?;
        if !team.is_live() && !Concern::of_team(&team.view(), &[]).is_empty() {
            note_trouble(connection, team.id()).await?;
        }
    }
    Ok(())
}

pub(super) async fn note_spend(connection: &mut Connection, batch: &[Appended<'_>]) -> Result<()> {
    // A run's end books its open holds.
    let books =
        |event: &&Event| matches!(event.kind, EventKind::Spent { .. } | EventKind::RunEnded { .. });
    let mut totals = Vec::new();
    for Appended { team, events, .. } in batch {
        if let Some(Event { at, .. }) = events.iter().rfind(books) {
            let total = super::spend::nanos(team.run(&team.lead())?.spent);
            totals.push([team.id().into(), (*at).into(), total.into()]);
        }
    }
    let sql = "INSERT INTO spend_totals (team, booked_at, total) VALUES {rows}
               ON CONFLICT (team, booked_at) DO UPDATE SET total = excluded.total";
    execute_rows(connection, sql, totals).await
}

impl Store {
    pub(crate) async fn live_team_ids(&self, project: Option<&str>) -> Result<Vec<TeamId>> {
        let sql = "SELECT id FROM teams WHERE end_number = 0 AND ($1 IS NULL OR project = $1)
                   ORDER BY number DESC";
        query!(sql, project).parsed(&self.readers).await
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
        let paged = |sql: &'static str| query!(sql, before, i64::MAX, limit);
        let select = project.map_or_else(|| paged(all), |project| paged(one).bind(project));
        select.parsed(&self.readers).await
    }

    pub(crate) async fn last_spend_at(&self, team: &TeamId) -> Result<Option<Timestamp>> {
        let sql = "SELECT booked_at FROM spend_totals WHERE team = $1
                   ORDER BY booked_at DESC LIMIT 1";
        query!(sql, team).row(&self.readers).await?.map(|(at,)| instant(at)).transpose()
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
        let rows: Vec<(i64, i64)> =
            query!(sql, team, step.num_microseconds()).rows(&self.readers).await?;
        let point = |(at, total): (i64, i64)| Ok((instant(at)?, Usd::nanos(total.unsigned_abs())));
        rows.into_iter().map(point).collect()
    }

    /// The database sifts the JSON, since most events are the ledger's. Quotes in a text are
    /// escaped, so no brief or message can match these patterns.
    pub(crate) async fn events_of_run(&self, run: &RunId, limit: u32) -> Result<Vec<Event>> {
        let sql = r#"SELECT body FROM events WHERE team = $1 AND body LIKE $2
                     AND body NOT LIKE '%"type":"held"%' AND body NOT LIKE '%"type":"spent"%'
                     ORDER BY id DESC LIMIT $3"#;
        query!(sql, run.team(), format!(r#"%"run":"{run}"%"#), limit).bodies(&self.readers).await
    }
}

#[cfg(test)]
mod tests {
    use kedalio_api::{Ending, NewTeam, Spend};
    use kedalio_core::{EventKind, Extension, RunId, TeamView, Usd};

    use crate::testing::Installation;
    use crate::{Caller, Service};

    async fn start(service: &Service, owner: &Caller, brief: &str) -> RunId {
        let new = NewTeam { brief: brief.into(), ..NewTeam::default() };
        service.teams().start(owner, new).await.unwrap().lead.id
    }

    async fn spend(service: &Service, owner: &Caller, run: &RunId, dollars: u64) {
        let cost = Usd::dollars(dollars);
        let spend = Spend { tokens: None, id: dollars.to_string(), cost, estimate: false };
        service.runs().spend(owner, run, spend).await.unwrap();
    }

    /// The briefs of the live teams, and of the ended ones.
    async fn listed(service: &Service, owner: &Caller) -> [String; 2] {
        let live = service.teams().live(owner, None).await.unwrap();
        let ended = service.teams().ended(owner, None, None, 10).await.unwrap();
        [live, ended]
            .map(|teams| teams.iter().map(|team: &TeamView| &*team.runs[0].brief).collect())
    }

    #[tokio::test]
    async fn teams_are_listed_by_their_end_also_in_a_database_from_before_the_listings() {
        let Installation { folder, service, owner } = Installation::new().await;
        let mut leads = Vec::new();
        for brief in ["a", "b", "c", "d"] {
            leads.push(start(&service, &owner, brief).await);
        }
        service.runs().finish(&owner, &leads[2], Ending::default()).await.unwrap();
        service.runs().finish(&owner, &leads[0], Ending::default()).await.unwrap();
        spend(&service, &owner, &leads[1], 10).await;
        assert_eq!(listed(&service, &owner).await, ["d", "bac"]);
        let more = Extension { cost: Some(Usd::dollars(1)), deadline: None, key: None };
        service.runs().resume(&owner, &leads[1], more).await.unwrap();
        assert_eq!(listed(&service, &owner).await, ["db", "ac"]);
        let older = service.teams().ended(&owner, None, Some(leads[0].team()), 10).await.unwrap();
        assert_eq!(Vec::from_iter(older.iter().map(|team| &team.id)), [leads[2].team()]);

        let undo = "DROP INDEX teams_by_end; DROP INDEX teams_by_project_and_end;
                    DROP INDEX requests_by_team; DROP TABLE spend_totals;
                    ALTER TABLE teams DROP COLUMN end_number;
                    DELETE FROM _sqlx_migrations WHERE description = 'listings'";
        service.store().writer.acquire().await.unwrap().run_script(undo).await.unwrap();
        let service = Service::open(folder.path()).await.unwrap();
        assert_eq!(listed(&service, &owner).await, ["db", "ac"]);
    }

    #[tokio::test]
    async fn spend_shows_as_a_rising_total_and_stays_out_of_a_runs_activity() {
        let Installation { folder: _folder, service, owner } = Installation::new().await;
        let lead = start(&service, &owner, r#"Look for "type":"spent""#).await;
        for dollars in [1, 2, 3] {
            spend(&service, &owner, &lead, dollars).await;
        }
        let history = service.teams().spend_history(&owner, lead.team()).await.unwrap();
        assert!(history.is_sorted() && history.last().unwrap().1 == Usd::dollars(6), "{history:?}");
        let activity = service.runs().activity(&owner, &lead, 10).await.unwrap();
        let changes: Vec<_> = activity.iter().map(|event| &event.kind).collect();
        let warning_and_start =
            matches!(changes[..], [EventKind::Delivered { .. }, EventKind::RunStarted { .. }]);
        assert!(warning_and_start, "{changes:?}");
    }
}
