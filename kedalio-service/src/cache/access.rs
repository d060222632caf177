//! Access to a cached team on a caller's behalf, and setting changes that live teams must see.

use std::sync::Arc;

use kedalio_api::Project;
use kedalio_core::{Actor, RunId, Team};

use super::TeamCache;
use super::group_commit::LockedTeam;
use crate::store::Setting;
use crate::{Caller, DamagedData, NotFound, Result};

impl TeamCache {
    /// Reads a team for a caller who may see `run`.
    pub(crate) async fn read_as<T>(
        self: &Arc<Self>,
        caller: &Caller,
        run: &RunId,
        read: impl FnOnce(&Team, Actor) -> Result<T>,
    ) -> Result<T> {
        let actor = caller.actor()?;
        self.read_team(run.team(), |team| {
            team.may_see(&actor, run)?;
            read(team, actor)
        })
        .await
    }

    /// Changes a team for a caller who may act as `run`.
    pub(crate) async fn act_as<T: Send + 'static>(
        self: &Arc<Self>,
        caller: &Caller,
        run: &RunId,
        act: impl FnOnce(&mut LockedTeam<'_>, &RunId) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.act_on_entry(caller, run, None, act).await
    }

    /// The same, for a hold or a spend under the id `entry`.
    pub(crate) async fn act_on_entry<T: Send + 'static>(
        self: &Arc<Self>,
        caller: &Caller,
        run: &RunId,
        entry: Option<String>,
        act: impl FnOnce(&mut LockedTeam<'_>, &RunId) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (actor, id) = (caller.actor()?, run.clone());
        self.change_team_with(run.team(), entry.map(|entry| (id.clone(), entry)), move |team| {
            team.may_see(&actor, &id)?;
            team.may_act_as(&actor, &id)?;
            act(team, &id)
        })
        .await
    }

    pub(crate) async fn project_of(self: &Arc<Self>, run: &RunId) -> Result<Project> {
        let name = self.read_team(run.team(), |team| Ok(team.project().map(str::to_owned))).await?;
        self.settings.project_of_team(&name.ok_or(DamagedData::HostedRunWithoutProject)?).await
    }

    /// Changes a setting that governs teams. Each live team takes it up at its next command, and
    /// teams with a pending request do so now.
    pub(crate) async fn change_setting<T: Setting>(
        self: &Arc<Self>,
        name: &str,
        change: impl FnOnce(Option<T>) -> Result<T>,
    ) -> Result<T> {
        let setting = self.store.change_setting(name, change).await?;
        self.update_waiting_teams().await?;
        Ok(setting)
    }

    /// Edits a project without the change gate, so only for edits that cannot get round a passkey.
    pub(crate) async fn edit_project(
        self: &Arc<Self>,
        name: &str,
        edit: impl FnOnce(Project) -> Result<Project>,
    ) -> Result<Project> {
        self.change_setting(name, |old| edit(old.ok_or_else(|| NotFound::project(name))?)).await
    }

    pub(crate) async fn update_waiting_teams(self: &Arc<Self>) -> Result<()> {
        self.update_teams_or_log(&self.store.teams_with_pending_requests().await?).await;
        Ok(())
    }
}
