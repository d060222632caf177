//! Removing a project. Its last settings are kept for its past teams, which can be resumed.

use kedalio_api::Project;
use kedalio_api::pending_changes::Preview;
use kedalio_core::assignment::AssignmentState;
use serde::{Deserialize, Serialize};

use crate::held::Operation;
use crate::projects::no_project;
use crate::store::Setting;
use crate::{Caller, Error, Result, Service};

#[derive(Serialize, Deserialize)]
struct Removed(Project);

impl Setting for Removed {
    const KIND: &str = "removed_project";
}

impl Service {
    /// Removes a project that has no work, now or to come. Its repository and its teams stay.
    pub async fn remove_project(&self, caller: &Caller, name: &str) -> Result<Project> {
        self.check_idle(caller, name).await?;
        let mut settings = self.store().lock_settings().await?;
        let project: Project = settings.get(name).await?.ok_or_else(|| no_project(name))?;
        let operation = Operation::RemoveProject { name: name.to_owned() };
        let preview = Preview::of_removed_project(name);
        let mut settings = self.admit(caller, settings, operation, preview).await?;
        settings.put(name, &Removed(project.clone())).await?;
        settings.remove::<Project>(name).await?;
        settings.commit().await?;
        Ok(project)
    }

    /// The project that a team names, or what it was when it was removed.
    pub(crate) async fn project_of_team(&self, name: &str) -> Result<Project> {
        if let Some(project) = self.store().setting(name).await? {
            return Ok(project);
        }
        let removed: Option<Removed> = self.store().setting(name).await?;
        removed.map(|it| it.0).ok_or_else(|| no_project(name))
    }

    async fn check_idle(&self, caller: &Caller, name: &str) -> Result<()> {
        let assignments = self.assignments(caller, Some(name)).await?;
        let is_open = |state| matches!(state, AssignmentState::Active | AssignmentState::Paused);
        if let Some(open) = assignments.iter().find(|it| is_open(it.state)) {
            let message = format!("the assignment {} works in {name}; close it first", open.id);
            return Err(Error::InUse(message));
        }
        if self.store().has_waking_teams(name).await? || self.store().has_hosted_runs(name).await? {
            return Err(Error::InUse(format!(
                "{name} has live teams or follow-ups; stop them, or wait for their end"
            )));
        }
        Ok(())
    }
}
