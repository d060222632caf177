//! SQL for the teams that have had trouble lately, so that no listing has to read all past teams.
//!
//! Each is a row of `matters`, which lapses by itself.

use kedalio_api::notifications::Concern;
use kedalio_core::TeamId;

use super::Connection;
use super::Store;
use crate::Result;
use crate::clock::now;

const PREFIX: &str = "trouble of ";

pub(super) async fn note_trouble(connection: &mut Connection, team: &TeamId) -> Result<()> {
    let sql = "INSERT INTO matters (name, quiet_until) VALUES ($1, $2)
               ON CONFLICT (name) DO UPDATE SET quiet_until = excluded.quiet_until";
    query!(sql, format!("{PREFIX}{team}"), now() + Concern::WAITS_FOR).run(connection).await
}

impl Store {
    /// Those that still exist, the one whose trouble is oldest first.
    pub(crate) async fn troubled_team_ids(&self) -> Result<Vec<TeamId>> {
        let sql = "SELECT id FROM matters JOIN teams ON id = SUBSTR(name, LENGTH($1) + 1)
                   WHERE name = $1 || id AND quiet_until > $2 ORDER BY quiet_until";
        query!(sql, PREFIX, now()).parsed(&self.readers).await
    }

    pub(crate) async fn forget_trouble(&self, team: &TeamId) -> Result<()> {
        let mut transaction = self.begin().await?;
        let delete = query!("DELETE FROM matters WHERE name = $1", format!("{PREFIX}{team}"));
        delete.run(transaction.connection()).await?;
        transaction.commit().await
    }
}
