//! The counters that tell a process, in one small read, what others have changed.

use std::sync::atomic::Ordering;

use kedalio_core::TeamId;
use sqlx::AnyConnection;
use tokio::time::timeout;

use super::database::{PATIENCE, silent};
use super::{Store, formats};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Marks {
    /// The id of the last event of any team.
    pub(crate) events: i64,
    /// Rises with every change to what stands above teams.
    pub(crate) rules: i64,
    /// Rises when any host's list of runs may have changed.
    pub(crate) hosts: i64,
    /// Rises when a token is revoked.
    pub(crate) tokens: i64,
}

/// A team that has reached a version.
pub(crate) struct Sighting {
    pub(crate) team: TeamId,
    pub(crate) version: i64,
    pub(crate) is_live: bool,
}

/// A connection of its own, since a pool would add a round trip to each look.
#[derive(Debug, Default)]
pub(crate) struct Lookout(Option<AnyConnection>);

impl Marks {
    /// Fails once a newer version has migrated the database.
    pub(super) async fn read(connection: &mut AnyConnection) -> Result<Self> {
        let sql = "SELECT MAX(CASE name WHEN 'format' THEN value END),
                   MAX(CASE name WHEN 'events' THEN value END),
                   MAX(CASE name WHEN 'rules' THEN value END),
                   MAX(CASE name WHEN 'hosts' THEN value END),
                   MAX(CASE name WHEN 'tokens' THEN value END) FROM counters";
        let (format, events, rules, hosts, tokens) =
            sqlx::query_as(sql).fetch_all(connection).await?.swap_remove(0);
        formats::check(format).map(|()| Self { events, rules, hosts, tokens })
    }
}

impl Store {
    /// The marks, and the teams that have events after the id `after`.
    pub(crate) async fn look_out(
        &self,
        Lookout(kept): &mut Lookout,
        after: Option<i64>,
    ) -> Result<(Marks, Vec<Sighting>)> {
        // A connection that fails is not put back.
        let was_connected = kept.is_some();
        let mut connection = match kept.take() {
            Some(connection) => connection,
            None => self.database.connect_to_read().await?,
        };
        let look = async {
            let marks = Marks::read(&mut connection).await?;
            let sightings = match after.filter(|after| *after < marks.events) {
                Some(after) => sightings(&mut connection, after, marks.events).await?,
                None => Vec::new(),
            };
            Ok::<_, Error>((marks, sightings))
        };
        let (marks, sightings) =
            match timeout(PATIENCE, look).await.unwrap_or_else(|_| Err(silent())) {
                Err(error) if was_connected => {
                    self.outages.note();
                    return Err(error);
                }
                seen => seen?,
            };
        *kept = Some(connection);
        self.revision.fetch_max(marks.rules, Ordering::Relaxed);
        Ok((marks, sightings))
    }

    /// The latest revision of the rules that this process has read or written.
    pub(crate) fn revision(&self) -> i64 {
        self.revision.load(Ordering::Relaxed)
    }
}

async fn sightings(connection: &mut AnyConnection, after: i64, last: i64) -> Result<Vec<Sighting>> {
    let sql = "SELECT id, version, end_number FROM teams
               WHERE id IN (SELECT team FROM events WHERE id > $1 AND id <= $2)";
    let rows: Vec<(String, i64, i64)> =
        sqlx::query_as(sql).bind(after).bind(last).fetch_all(connection).await?;
    let sighting = |(team, version, end_number): (String, i64, i64)| {
        Ok(Sighting {
            team: team.parse().map_err(Error::damaged)?,
            version,
            is_live: end_number == 0,
        })
    };
    rows.into_iter().map(sighting).collect()
}
