//! SQL for loading a team from its snapshot and events, and for storing its new events.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use kedalio_core::assignment::Firing;
use kedalio_core::{Event, EventKind, RunId, Team, TeamId, Usd};
use sqlx::FromRow;

use super::query::fetch_rows;
use super::team_events::{Appended, append};
use super::{Store, Transaction, from_json, migrations, to_json};
use crate::{Error, NotFound, Result};

/// A snapshot is taken when the events since the last one are larger than it, and than this.
/// So a load reads about two snapshots' worth, and snapshots cost a constant for each event.
const SNAPSHOT_AFTER_BYTES: usize = 32 * 1024;

/// A team with its version in the store.
#[derive(Debug)]
pub(crate) struct StoredTeam {
    pub(crate) team: Team,
    /// How many events it has.
    pub(crate) version: i64,
    /// What each run had spent at that version.
    pub(super) booked: HashMap<RunId, Usd>,
    snapshot_bytes: usize,
    bytes_since_snapshot: usize,
}

/// A team's row, read under the store's lock.
pub(crate) struct TeamRow {
    pub(crate) version: i64,
    /// The revision of the settings.
    pub(crate) revision: i64,
    /// Whether any spending cap is set.
    pub(crate) has_caps: bool,
    pub(crate) is_assignment_closed: bool,
    /// The firing that started it.
    pub(crate) firing: Option<Firing>,
}

/// A team's new events in a group commit.
pub(crate) struct TeamChange<'a> {
    pub(crate) stored: &'a mut StoredTeam,
    pub(crate) events: &'a [Event],
    /// The firing that started the team.
    pub(crate) firing: Option<&'a Firing>,
}

impl StoredTeam {
    fn new(team: Team, version: i64, snapshot_bytes: usize, bytes_since_snapshot: usize) -> Self {
        let booked = team.spent_by_run().map(|(run, spent)| (run.clone(), spent)).collect();
        Self { team, version, booked, snapshot_bytes, bytes_since_snapshot }
    }

    fn has_outgrown_snapshot(&self) -> bool {
        self.bytes_since_snapshot > self.snapshot_bytes.max(SNAPSHOT_AFTER_BYTES)
    }
}

impl Store {
    pub(crate) async fn load_team(&self, id: &TeamId) -> Result<StoredTeam> {
        let sql = "SELECT version, body FROM snapshots WHERE team = $1";
        let snapshot: Option<(i64, String)> = query!(sql, id).row(&self.readers).await?;
        // A snapshot only saves time: one that does not read is passed over for the events.
        if let Some((version, body)) = snapshot
            && let Ok(team) = from_json::<Team>(&body)
        {
            let (events, bytes_since_snapshot) = self.events_of_team(id, version).await?;
            let team = team.caught_up(&events).map_err(Error::damaged)?;
            let (version, snapshot_bytes) = (version + events.len() as i64, body.len());
            return Ok(StoredTeam::new(team, version, snapshot_bytes, bytes_since_snapshot));
        }
        let (events, bytes_since_snapshot) = self.events_of_team(id, 0).await?;
        if events.is_empty() {
            return Err(NotFound::NoTeam { id: id.clone() }.into());
        }
        let (team, version) = (Team::replay(&events).map_err(Error::damaged)?, events.len() as i64);
        Ok(StoredTeam::new(team, version, 0, bytes_since_snapshot))
    }

    /// Applies the events that a copy of a team lacks.
    pub(crate) async fn catch_team_up(&self, stored: StoredTeam) -> Result<StoredTeam> {
        // Whoever stored those events has taken a snapshot, which lacks what has ended.
        if stored.has_outgrown_snapshot() {
            return self.load_team(stored.team.id()).await;
        }
        let (events, bytes) = self.events_of_team(stored.team.id(), stored.version).await?;
        let team = stored.team.continued(&events).map_err(Error::damaged)?;
        let version = stored.version + events.len() as i64;
        Ok(StoredTeam::new(
            team,
            version,
            stored.snapshot_bytes,
            stored.bytes_since_snapshot + bytes,
        ))
    }

    /// A team's events after a version, with their size in bytes.
    async fn events_of_team(&self, id: &TeamId, after: i64) -> Result<(Vec<Event>, usize)> {
        let sql = "SELECT body FROM events WHERE team = $1 AND version > $2 ORDER BY version";
        let bodies: Vec<(String,)> = query!(sql, id, after).rows(&self.readers).await?;
        let events = bodies.iter().map(|(body,)| from_json(body)).collect::<Result<_>>()?;
        Ok((events, bodies.iter().map(|(body,)| body.len()).sum()))
    }
}

impl Transaction {
    /// The rows of those of the teams that exist, by id. This also checks the format.
    pub(crate) async fn team_rows(
        &mut self,
        ids: Vec<&TeamId>,
    ) -> Result<HashMap<String, TeamRow>> {
        // One statement, since every round trip under the lock holds up all servers.
        let sql = "SELECT id, version, is_assignment_closed,
                   (SELECT body FROM firings WHERE team = id),
                   (SELECT value FROM counters WHERE name = 'format'),
                   (SELECT value FROM counters WHERE name = 'rules'),
                   (SELECT COUNT(*) FROM settings WHERE kind = 'caps')
                   FROM teams WHERE id IN ({rows})";
        let ids = ids.into_iter().map(|id| [id.into()]).collect();
        let row = |row| {
            let (id, version, is_closed, firing, format, revision, caps) =
                <(String, i64, i64, Option<String>, i64, i64, i64)>::from_row(&row)?;
            migrations::check(format)?;
            let firing = firing.as_deref().map(from_json).transpose()?;
            Ok((
                id,
                TeamRow {
                    version,
                    revision,
                    has_caps: caps > 0,
                    is_assignment_closed: is_closed != 0,
                    firing,
                },
            ))
        };
        fetch_rows(self.connection(), sql, ids).await?.into_iter().map(row).collect()
    }

    /// Stores the events that have just brought each team to its present state. Gives their ids.
    pub(crate) async fn append_events(
        &mut self,
        changes: &mut [TeamChange<'_>],
    ) -> Result<RangeInclusive<i64>> {
        let appended = changes.iter().map(|TeamChange { stored, events, .. }| Appended {
            team: &stored.team,
            version: stored.version,
            events,
        });
        let (ids, sizes) = append(self.connection(), &appended.collect::<Vec<_>>()).await?;
        super::spend::book(self.connection(), changes).await?;
        for (TeamChange { stored, events, .. }, bytes) in changes.iter_mut().zip(sizes) {
            stored.version += events.len() as i64;
            stored.bytes_since_snapshot += bytes;
            // An ended team is loaded for every list that shows it.
            let ends = |event: &Event| matches!(event.kind, EventKind::RunEnded { .. });
            let has_just_ended = !stored.team.is_live() && events.iter().any(ends);
            if let Some(first) =
                events.first().filter(|_| has_just_ended || stored.has_outgrown_snapshot())
            {
                // What these events have ended is still read for their notifications.
                self.archive(&mut stored.team, first.at).await?;
                self.take_snapshot(stored).await?;
            }
        }
        Ok(ids)
    }

    async fn take_snapshot(&mut self, stored: &mut StoredTeam) -> Result<()> {
        let body = to_json(&stored.team);
        (stored.snapshot_bytes, stored.bytes_since_snapshot) = (body.len(), 0);
        let sql = "INSERT INTO snapshots (team, version, body) VALUES ($1, $2, $3)
                   ON CONFLICT (team) DO UPDATE SET version = excluded.version, body = excluded.body";
        query!(sql, stored.team.id(), stored.version, body).run(self.connection()).await
    }
}
