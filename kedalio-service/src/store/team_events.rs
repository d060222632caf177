//! SQL for appending teams' events, and updating the tables that are derived from them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use kedalio_core::{Digest, Event, EventKind, RequestId, Team};

use super::follow_ups::list_follow_up;
use super::hosts::{free_hosted_runs, list_hosted_run};
use super::query::execute_rows;
use super::spend::held_by;
use super::team_history::{note_end, note_spend};
use super::{Connection, Transaction, advance, to_json};
use crate::Result;

/// The events that have just brought a team from `version` to its present state.
pub(super) struct Appended<'a> {
    pub(super) team: &'a Team,
    pub(super) version: i64,
    pub(super) events: &'a [Event],
}

/// Gives the ids of all the events, and the size of each team's.
pub(super) async fn append(
    connection: &mut Connection,
    batch: &[Appended<'_>],
) -> Result<(RangeInclusive<i64>, Vec<usize>)> {
    let count = batch.iter().map(|appended| appended.events.len() as i64).sum();
    let mut last_id = advance(connection, "events", count).await? - count;
    let ids = last_id + 1..=last_id + count;
    let (mut bodies, mut teams, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
    for &Appended { team, mut version, events } in batch {
        list(connection, team, events, last_id + 1).await?;
        let (id, mut bytes) = (team.id().as_str(), 0);
        for body in events.iter().map(to_json) {
            (last_id, version, bytes) = (last_id + 1, version + 1, bytes + body.len());
            bodies.push([last_id.into(), id.into(), version.into(), body.into()]);
        }
        note_end(connection, team, last_id, events).await?;
        super::pull_watches::note_done(connection, team, events).await?;
        teams.push([id.into(), version.into(), team.poll_timeout().into(), held_by(team).into()]);
        sizes.push(bytes);
    }
    let sql = "INSERT INTO events (id, team, version, body) VALUES {rows}";
    execute_rows(connection, sql, bodies).await?;
    let sql = "WITH changed (id, version, wake_at, held) AS (VALUES {rows})
               UPDATE teams SET version = changed.version, wake_at = changed.wake_at,
               held = changed.held FROM changed WHERE teams.id = changed.id";
    execute_rows(connection, sql, teams).await?;
    note_spend(connection, batch).await?;
    Ok((ids, sizes))
}

/// Lists the requests, follow-ups and hosted runs that the events change.
async fn list(
    connection: &mut Connection,
    team: &Team,
    events: &[Event],
    first_id: i64,
) -> Result<()> {
    let (mut requests, mut runs) = (BTreeMap::new(), BTreeMap::new());
    let mut follow_ups = BTreeSet::new();
    if events.iter().any(|event| matches!(event.kind, EventKind::HostForgotten { .. })) {
        free_hosted_runs(connection, team).await?;
    }
    for (event, id) in events.iter().zip(first_id..) {
        match &event.kind {
            EventKind::RequestEscalated { request, .. }
            | EventKind::RequestTurnedSerious { request, .. }
            | EventKind::RequestDeferred { request }
            | EventKind::RequestClosed { request, .. } => requests.extend([(request, id)]),
            EventKind::RunStarted { run, .. }
            | EventKind::Claimed { run, .. }
            | EventKind::RunEnding { run, .. }
            | EventKind::RunEnded { run, .. }
            | EventKind::WorkRecovered { run, .. }
            | EventKind::Resumed { run } => runs.extend([(run, id)]),
            EventKind::FollowUpScheduled { follow_up } => follow_ups.extend([&follow_up.id]),
            EventKind::FollowUpFired { follow_up, .. }
            | EventKind::FollowUpMoved { follow_up, .. } => follow_ups.extend([follow_up]),
            _ => {}
        }
    }
    for (request, number) in requests {
        list_request(connection, team, request, number).await?;
    }
    for id in follow_ups {
        list_follow_up(connection, team.follow_up(id)?).await?;
    }
    for (run, number) in runs {
        list_hosted_run(connection, team, run, number).await?;
    }
    Ok(())
}

async fn list_request(
    connection: &mut Connection,
    team: &Team,
    id: &RequestId,
    number: i64,
) -> Result<()> {
    let request = team.request(id)?;
    let sql = "INSERT INTO requests (id, number, team, project, state, holder, precedent, body)
               VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (id) DO UPDATE SET
               state = excluded.state, holder = excluded.holder, precedent = excluded.precedent,
               body = excluded.body";
    let insert =
        query!(sql, id.to_string(), number, team.id(), team.project(), request.state.to_string());
    let insert = insert.bind(request.holder.to_string()).bind(request.is_precedent());
    insert.bind(to_json(request)).run(connection).await
}

impl Transaction {
    /// False if its id or its key is taken.
    pub(crate) async fn insert_team(
        &mut self,
        team: &Team,
        events: &[Event],
        key: Option<(&str, &Digest)>,
    ) -> Result<bool> {
        let sql = "INSERT INTO teams (id, number, project, start_key, start_digest, version)
                   SELECT $1, value + 1, $2, $3, $4, 0 FROM counters WHERE name = 'events'
                   ON CONFLICT DO NOTHING";
        let (key, digest) = key.map(|(key, digest)| (key, digest.as_str())).unzip();
        let insert = query!(sql, team.id(), team.project(), key, digest);
        let is_new = insert.changes_rows(self.connection()).await?;
        if is_new {
            append(self.connection(), &[Appended { team, version: 0, events }]).await?;
        }
        Ok(is_new)
    }
}
