//! Decides a run's connections. Only a new request or a new refusal is written.

use kedalio_core::{Command, Connection, ConnectionRuling, RefusedConnection, RunId, RunView};

use super::Runs;
use crate::clock::now;
use crate::{Caller, Result};

impl Runs {
    /// Decides a connection that one of the run's programs is about to make.
    pub async fn connect(
        &self,
        caller: &Caller,
        run: &RunId,
        connection: Connection,
    ) -> Result<ConnectionRuling> {
        let ruled = self.cache.read_as(caller, run, |team, actor| {
            team.may_act_as(&actor, run)?;
            Ok(team.connection_ruling(now(), run, &connection)?)
        });
        if let Some(ruling) = ruled.await? {
            return Ok(ruling);
        }
        let ruled = self.cache.act_as(caller, run, move |team, run| {
            team.apply(|team, now| team.connect(now, run, &connection))
        });
        ruled.await
    }

    /// Lists a connection that the run's host has refused.
    pub async fn report_refusal(
        &self,
        caller: &Caller,
        run: &RunId,
        connection: RefusedConnection,
    ) -> Result<RunView> {
        let unchanged = self.cache.read_as(caller, run, |team, actor| {
            team.may_act_as(&actor, run)?;
            Ok(if team.is_new_refusal(run, &connection)? { None } else { Some(team.run(run)?) })
        });
        if let Some(view) = unchanged.await? {
            return Ok(view);
        }
        self.own_command(caller, run, |run| Command::ReportRefusal { run, connection }).await
    }
}
