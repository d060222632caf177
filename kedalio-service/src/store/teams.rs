//! A team's events and snapshot, and the tables that are kept in step with them.

use std::collections::BTreeMap;

use kedalio_core::hosting::Digest;
use kedalio_core::{Change, Event, RequestId, Team, TeamId};
use sqlx::AnyConnection;

use super::desk::follow_team;
use super::follow_ups::list_follow_up;
use super::hosts::list_hosted_run;
use super::journal::record_team;
use super::{Store, advance, from_json, to_json};
use crate::{Error, Result};

/// A snapshot is taken when the events since the last one are larger than it, and than this.
/// So a load reads about two snapshots' worth, and snapshots cost a constant for each event.
const SNAPSHOT_AFTER_BYTES: usize = 32 * 1024;

/// A team, and where it stands in the store.
#[derive(Debug)]
pub(crate) struct StoredTeam {
    pub(crate) team: Team,
    /// How many events it has.
    pub(crate) version: i64,
    snapshot_bytes: usize,
    bytes_since_snapshot: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Committed {
    pub(crate) hosted_runs_changed: bool,
    bytes: usize,
}

/// What tells whether a copy of a team is up to date.
pub(crate) struct Freshness {
    pub(crate) version: i64,
    /// Of the rules.
    pub(crate) revision: i64,
    pub(crate) is_assignment_closed: bool,
}

impl Store {
    pub(crate) async fn freshness(&self, id: &TeamId) -> Result<Option<Freshness>> {
        let sql = "SELECT teams.version, counters.value, is_assignment_closed FROM teams, counters
                   WHERE teams.id = $1 AND counters.name = 'rules'";
        let row: Option<(i64, i64, i64)> =
            sqlx::query_as(sql).bind(id.as_str()).fetch_optional(&self.readers).await?;
        Ok(row.map(|(version, revision, closed)| Freshness {
            version,
            revision,
            is_assignment_closed: closed != 0,
        }))
    }

    pub(crate) async fn load_team(&self, id: &TeamId) -> Result<StoredTeam> {
        let sql = "SELECT version, body FROM snapshots WHERE team = $1";
        let snapshot: Option<(i64, String)> =
            sqlx::query_as(sql).bind(id.as_str()).fetch_optional(&self.readers).await?;
        // A snapshot only saves time: one that does not read is passed over for the events.
        let snapshot = snapshot.and_then(|(version, body)| {
            Some((version, body.len(), from_json::<Team>(&body).ok()?))
        });
        let (from, snapshot_bytes) = snapshot.as_ref().map_or((0, 0), |it| (it.0, it.1));

        let sql = "SELECT body FROM events WHERE team = $1 AND version > $2 ORDER BY version";
        let bodies: Vec<String> =
            sqlx::query_scalar(sql).bind(id.as_str()).bind(from).fetch_all(&self.readers).await?;
        let bytes_since_snapshot = bodies.iter().map(String::len).sum();
        let events: Vec<Event> = super::all_from_json(bodies)?;
        let team = match snapshot {
            Some((_, _, team)) => team.caught_up(&events),
            None => Team::replay(&events),
        };
        let (team, version) = (team.map_err(Error::damaged)?, from + count(&events));
        Ok(StoredTeam { team, version, snapshot_bytes, bytes_since_snapshot })
    }

    /// Stores a new team, unless its key was used meanwhile.
    pub(crate) async fn add_team(
        &self,
        team: &Team,
        events: &[Event],
        key: Option<(&str, &Digest)>,
    ) -> Result<Option<Committed>> {
        let mut transaction = self.writer.begin().await?;
        let committed = insert_team(&mut transaction, team, events, key).await?;
        if committed.is_some() {
            transaction.commit().await?;
        }
        Ok(committed)
    }

    /// Stores the events that have just brought a team to its present state.
    pub(crate) async fn commit(
        &self,
        stored: &mut StoredTeam,
        events: &[Event],
    ) -> Result<Committed> {
        let mut transaction = self.writer.begin().await?;
        let last_id = advance(&mut transaction, "events", count(events)).await?;
        let committed =
            append(&mut transaction, &stored.team, stored.version, last_id, events).await?;
        record_team(&mut transaction, &stored.team, events).await?;
        follow_team(&mut transaction, &stored.team).await?;
        stored.version += count(events);
        stored.bytes_since_snapshot += committed.bytes;
        if stored.bytes_since_snapshot > stored.snapshot_bytes.max(SNAPSHOT_AFTER_BYTES) {
            let body = to_json(&stored.team);
            (stored.snapshot_bytes, stored.bytes_since_snapshot) = (body.len(), 0);
            let sql =
                "INSERT INTO snapshots (team, version, body) VALUES ($1, $2, $3) ON CONFLICT (team)
                       DO UPDATE SET version = excluded.version, body = excluded.body";
            let query = sqlx::query(sql).bind(stored.team.id().as_str()).bind(stored.version);
            query.bind(body).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        Ok(committed)
    }
}

pub(super) async fn insert_team(
    connection: &mut AnyConnection,
    team: &Team,
    events: &[Event],
    key: Option<(&str, &Digest)>,
) -> Result<Option<Committed>> {
    let last_id = advance(connection, "events", count(events)).await?;
    let sql = "INSERT INTO teams (id, number, project, start_key, start_digest, version)
               VALUES ($1, $2, $3, $4, $5, 0) ON CONFLICT DO NOTHING";
    let query = sqlx::query(sql).bind(team.id().as_str()).bind(last_id).bind(team.project());
    let query = query.bind(key.map(|it| it.0)).bind(key.map(|it| it.1.as_str()));
    if query.execute(&mut *connection).await?.rows_affected() == 0 {
        return Ok(None);
    }
    append(connection, team, 0, last_id, events).await.map(Some)
}

fn count(events: &[Event]) -> i64 {
    events.len() as i64
}

async fn append(
    connection: &mut AnyConnection,
    team: &Team,
    version: i64,
    last_id: i64,
    events: &[Event],
) -> Result<Committed> {
    let id = team.id().as_str();
    let sql = "UPDATE teams SET version = $1, wake_at = $2 WHERE id = $3 AND version = $4";
    let wake_at = team.poll_timeout().map(|it| it.timestamp_micros());
    let query = sqlx::query(sql).bind(version + count(events)).bind(wake_at).bind(id).bind(version);
    if query.execute(&mut *connection).await?.rows_affected() == 0 {
        return Err(Error::Raced);
    }

    let (mut requests, mut runs) = (BTreeMap::new(), BTreeMap::new());
    let mut follow_ups = BTreeMap::new();
    let mut committed = Committed { hosted_runs_changed: false, bytes: 0 };
    for (event, offset) in events.iter().zip(1..) {
        let (event_id, body) = (last_id - count(events) + offset, to_json(event));
        committed.bytes += body.len();
        let sql = "INSERT INTO events (id, team, version, body) VALUES ($1, $2, $3, $4)";
        let query = sqlx::query(sql).bind(event_id).bind(id).bind(version + offset).bind(body);
        query.execute(&mut *connection).await?;
        match &event.change {
            Change::RequestHeld { request, .. }
            | Change::RequestTurnedSerious { request, .. }
            | Change::RequestClosed { request, .. } => requests.insert(request, event_id),
            Change::RunStarted { run, .. }
            | Change::Claimed { run, .. }
            | Change::RunEnding { run, .. }
            | Change::RunEnded { run, .. }
            | Change::Salvaged { run, .. }
            | Change::Resumed { run } => runs.insert(run, event_id),
            Change::FollowUpScheduled { follow_up } => follow_ups.insert(&follow_up.id, event_id),
            Change::FollowUpFired { follow_up, .. } | Change::FollowUpMoved { follow_up, .. } => {
                follow_ups.insert(follow_up, event_id)
            }
            _ => None,
        };
    }
    super::overview::note(connection, team, last_id, events).await?;
    for (request, number) in requests {
        list_request(connection, team, request, number).await?;
    }
    for id in follow_ups.into_keys() {
        list_follow_up(connection, team.follow_up(id)?).await?;
    }
    for (run, number) in runs {
        committed.hosted_runs_changed |= list_hosted_run(connection, team, run, number).await?;
    }
    Ok(committed)
}

async fn list_request(
    connection: &mut AnyConnection,
    team: &Team,
    id: &RequestId,
    number: i64,
) -> Result<()> {
    let request = team.request(id)?;
    let sql = "INSERT INTO requests (id, number, team, project, state, holder, precedent, body)
               VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (id) DO UPDATE SET
               state = excluded.state, holder = excluded.holder, precedent = excluded.precedent,
               body = excluded.body";
    sqlx::query(sql)
        .bind(id.to_string())
        .bind(number)
        .bind(team.id().as_str())
        .bind(team.project())
        .bind(request.state.name())
        .bind(request.holder.to_string())
        .bind(i64::from(request.is_precedent()))
        .bind(to_json(request))
        .execute(connection)
        .await?;
    Ok(())
}
