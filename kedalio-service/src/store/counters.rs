//! The change counters, which tell a process in one small read what others have changed.

use std::sync::atomic::Ordering;

use kedalio_core::TeamId;
use tokio::time::timeout;

use super::database::{TIMEOUT, timed_out};
use super::{Connection, Store, migrations, parse};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ChangeCounters {
    /// The id of the last event of any team.
    pub(crate) events: i64,
    /// Rises with every change to a setting.
    pub(crate) rules: i64,
    /// Rises when any host's list of runs may have changed.
    pub(crate) hosts: i64,
    /// Rises when a token is revoked.
    pub(crate) tokens: i64,
}

/// A team, the version that it has reached, and whether it is live.
pub(crate) type TeamVersion = (TeamId, i64, bool);

/// A connection of its own, since a pool would add a round trip to each poll.
#[derive(Debug, Default)]
pub(crate) struct PollConnection(Option<Box<Connection>>);

impl ChangeCounters {
    /// Fails once a newer version has migrated the database.
    pub(super) async fn read(connection: &mut Connection) -> Result<Self> {
        let sql = "SELECT MAX(CASE name WHEN 'format' THEN value END),
                   MAX(CASE name WHEN 'events' THEN value END),
                   MAX(CASE name WHEN 'rules' THEN value END),
                   MAX(CASE name WHEN 'hosts' THEN value END),
                   MAX(CASE name WHEN 'tokens' THEN value END) FROM counters";
        let (format, events, rules, hosts, tokens) = query!(sql).only_row(connection).await?;
        migrations::check(format).map(|()| Self { events, rules, hosts, tokens })
    }
}

impl Store {
    /// The change counters, and the teams that have events after the id `after`.
    pub(crate) async fn poll_changes(
        &self,
        PollConnection(kept): &mut PollConnection,
        after: Option<i64>,
    ) -> Result<(ChangeCounters, Vec<TeamVersion>)> {
        // A connection that fails is not put back.
        let was_connected = kept.is_some();
        let mut connection = match kept.take() {
            Some(connection) => connection,
            None => self.database.connect_to_read().await?,
        };
        let poll = async {
            let counters = ChangeCounters::read(&mut connection).await?;
            let team_versions = match after.filter(|after| *after < counters.events) {
                Some(after) => team_versions(&mut connection, after, counters.events).await?,
                None => Vec::new(),
            };
            Ok::<_, Error>((counters, team_versions))
        };
        let polled = timeout(TIMEOUT, poll).await.unwrap_or_else(|_| Err(timed_out()));
        if polled.is_err() && was_connected {
            self.outages.note();
        }
        let (counters, team_versions) = polled?;
        *kept = Some(connection);
        self.revision.fetch_max(counters.rules, Ordering::Relaxed);
        Ok((counters, team_versions))
    }

    /// The latest revision of the rules that this process has read or written.
    pub(crate) fn revision(&self) -> i64 {
        self.revision.load(Ordering::Relaxed)
    }
}

async fn team_versions(
    connection: &mut Connection,
    after: i64,
    last: i64,
) -> Result<Vec<TeamVersion>> {
    let sql = "SELECT id, version, end_number FROM teams
               WHERE id IN (SELECT team FROM events WHERE id > $1 AND id <= $2)";
    let rows: Vec<(String, i64, i64)> = query!(sql, after, last).rows(connection).await?;
    rows.into_iter().map(|(team, version, end)| Ok((parse(&team)?, version, end == 0))).collect()
}
