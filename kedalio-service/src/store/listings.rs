//! SQL queries across all teams: their ids, timers, requests and events.

use kedalio_api::TeamEvent;
use kedalio_core::{Actor, Request, RequestId, RequestState, TeamId, Timestamp};
use sqlx::AssertSqlSafe;

use super::{Store, from_json, instant, parse};
use crate::Result;

/// A stream that nobody reads keeps one batch of events in memory.
const EVENT_BYTES_MAX: usize = 128 << 10;

/// Which requests to list.
#[derive(Clone, Debug, Default)]
pub struct RequestFilter {
    /// Only those in this state.
    pub state: Option<RequestState>,
    /// Only those of this team.
    pub team: Option<TeamId>,
    /// Only those with this holder.
    pub holder: Option<Actor>,
    /// Only those older than this one.
    pub before: Option<RequestId>,
}

impl RequestFilter {
    /// The pending requests that are with the owner.
    pub(crate) fn awaiting_owner() -> Self {
        Self { state: Some(RequestState::Pending), holder: Some(Actor::Owner), ..Self::default() }
    }
}

impl Store {
    /// The team that a key started, and the fingerprint of that start.
    pub(crate) async fn team_by_key(&self, key: &str) -> Result<Option<(TeamId, String)>> {
        let sql = "SELECT id, start_digest FROM teams WHERE start_key = $1";
        let row: Option<(String, String)> = query!(sql, key).row(&self.readers).await?;
        row.map(|(id, digest)| Ok((parse(&id)?, digest))).transpose()
    }

    pub(crate) async fn team_ids(
        &self,
        project: Option<&str>,
        before: Option<&TeamId>,
        limit: u32,
    ) -> Result<Vec<TeamId>> {
        let sql = "SELECT id FROM teams WHERE ($1 IS NULL OR project = $1)
                   AND ($2 IS NULL OR number < (SELECT number FROM teams WHERE id = $2))
                   ORDER BY number DESC LIMIT $3";
        query!(sql, project, before, limit).parsed(&self.readers).await
    }

    pub(crate) async fn teams_due(&self, now: Timestamp) -> Result<Vec<TeamId>> {
        let statement = query!("SELECT id FROM teams WHERE wake_at <= $1 ORDER BY wake_at", now);
        statement.parsed(&self.readers).await
    }

    pub(crate) async fn teams_with_pending_requests(&self) -> Result<Vec<TeamId>> {
        let sql = "SELECT DISTINCT team FROM requests WHERE state = 'pending'";
        query!(sql).parsed(&self.readers).await
    }

    pub(crate) async fn requests(
        &self,
        filter: &RequestFilter,
        limit: u32,
        bytes_max: usize,
    ) -> Result<Vec<Request>> {
        // A condition that might not apply would keep the database from its indexes.
        let state = if filter.state.is_some() { "state = $1" } else { "$1 IS NULL" };
        let team = if filter.team.is_some() { "team = $2" } else { "$2 IS NULL" };
        let sql = format!(
            "SELECT body FROM requests WHERE {state} AND {team} AND ($3 IS NULL OR holder = $3)
             AND ($4 IS NULL OR number < (SELECT number FROM requests WHERE id = $4))
             ORDER BY number DESC LIMIT $5"
        );
        let state = filter.state.map(|state| state.to_string());
        let holder = filter.holder.as_ref().map(Actor::to_string);
        let before = filter.before.as_ref().map(RequestId::to_string);
        let select = query!(AssertSqlSafe(sql), state, filter.team.as_ref(), holder, before, limit);
        let bodies: Vec<(String,)> = select.rows_within(&self.readers, bytes_max).await?;
        bodies.iter().map(|(body,)| from_json(body)).collect()
    }

    pub(crate) async fn precedents(&self, project: &str, limit: u32) -> Result<Vec<Request>> {
        let sql = "SELECT body FROM requests WHERE project = $1 AND precedent = 1
                   ORDER BY number DESC LIMIT $2";
        query!(sql, project, limit).bodies(&self.readers).await
    }

    /// A live team wakes at its deadline, and any other for a follow-up.
    pub(crate) async fn has_waking_teams(&self, project: &str) -> Result<bool> {
        let sql = "SELECT COUNT(*) FROM teams WHERE project = $1 AND wake_at IS NOT NULL";
        Ok(query!(sql, project).number(&self.readers).await? > 0)
    }

    pub(crate) async fn events_after(
        &self,
        team: Option<&TeamId>,
        after: i64,
        limit: u32,
    ) -> Result<Vec<(i64, TeamEvent)>> {
        let all = "SELECT body, id, team FROM events WHERE id > $1 ORDER BY id LIMIT $2";
        let one =
            "SELECT body, id, team FROM events WHERE id > $1 AND team = $3 ORDER BY id LIMIT $2";
        let select =
            team.map_or_else(|| query!(all, after, limit), |team| query!(one, after, limit, team));
        let rows: Vec<(String, i64, String)> =
            select.rows_within(&self.readers, EVENT_BYTES_MAX).await?;
        let event = |(body, id, team): &(String, i64, String)| {
            Ok((*id, TeamEvent { team: parse(team)?, event: from_json(body)? }))
        };
        rows.iter().map(event).collect()
    }

    /// How many teams are live, requests are pending, and notifications wait, and the earliest
    /// timer.
    pub(crate) async fn backlog(&self) -> Result<([i64; 3], Option<Timestamp>)> {
        let sql = "SELECT (SELECT COUNT(*) FROM teams WHERE end_number = 0),
                   (SELECT COUNT(*) FROM requests WHERE state = 'pending'),
                   (SELECT COUNT(*) FROM outbox),
                   COALESCE((SELECT MIN(wake_at) FROM teams WHERE wake_at > 0), 0),
                   COALESCE((SELECT MIN(wake_at) FROM assignments WHERE wake_at > 0), 0)";
        let (teams, requests, outbox, of_teams, of_assignments): (i64, i64, i64, i64, i64) =
            query!(sql).only_row(&self.readers).await?;
        let earliest = [of_teams, of_assignments].into_iter().filter(|due| *due > 0).min();
        Ok(([teams, requests, outbox], earliest.map(instant).transpose()?))
    }
}
