//! Removing a project. Its last settings are kept for its past teams, which can be resumed.

use kedalio_api::Project;
use kedalio_api::pending_changes::Preview;
use kedalio_core::assignment::AssignmentState;

use super::Projects;
use crate::clock::now;
use crate::store::{Operation, RemovedProject};
use crate::{Caller, InUse, NotFound, Result};

impl Projects {
    /// Removes a project that has no work, now or to come. Its repository and its teams stay.
    pub async fn remove(&self, caller: &Caller, name: &str) -> Result<Project> {
        self.check_idle(caller, name).await?;
        let mut settings = self.store.lock_settings().await?;
        let project: Project = settings.get(name).await?.ok_or_else(|| NotFound::project(name))?;
        let operation = Operation::RemoveProject { name: name.to_owned() };
        let preview = Preview::of_removed_project(name);
        let mut settings = self.gate.admit(caller, settings, operation, preview).await?;
        settings.put(name, &RemovedProject(project.clone())).await?;
        settings.remove::<Project>(name).await?;
        settings.commit().await?;
        Ok(project)
    }

    async fn check_idle(&self, caller: &Caller, name: &str) -> Result<()> {
        caller.owner()?;
        let assignments = self.store.assignments(Some(name)).await?;
        let mut views = assignments.iter().map(|assignment| assignment.view(now()));
        let is_open = |state| matches!(state, AssignmentState::Active | AssignmentState::Paused);
        if let Some(open) = views.find(|view| is_open(view.state)) {
            return Err(InUse::ProjectHasAssignment { id: open.id, name: name.into() }.into());
        }
        if self.store.has_waking_teams(name).await? || self.store.has_hosted_runs(name).await? {
            return Err(InUse::ProjectHasTeams { name: name.into() }.into());
        }
        Ok(())
    }
}
