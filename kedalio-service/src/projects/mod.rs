//! Adding, changing, listing and removing projects.

mod always;
mod rules;
mod secrets;

use std::sync::Arc;

use kedalio_api::pending_changes::Preview;
use kedalio_api::{Project, ProjectChange};
use kedalio_core::assignment::AssignmentState;

use crate::cache::TeamCache;
use crate::clock::now;
use crate::gate::ChangeGate;
use crate::store::{Operation, RemovedProject, Store};
use crate::vault::Vault;
use crate::{Caller, Error, Forges, InUse, NotFound, Result, Settings};

part! {
    /// Projects with their secrets, and the owner's rules.
    pub struct Projects {
        store: Arc<Store>,
        vault: Arc<Vault>,
        settings: Arc<Settings>,
        cache: Arc<TeamCache>,
        gate: Arc<ChangeGate>,
        forges: Arc<Forges>,
    }
}

impl Projects {
    /// Adds a project. Adding the same one again changes nothing.
    pub async fn add(&self, caller: &Caller, mut settings: ProjectChange) -> Result<Project> {
        caller.owner()?;
        settings.repository = self.forges.repository_at(settings.repository).await?;
        let (name, new) = (settings.name.clone(), Project::new(settings.clone())?);
        self.check_named_forge(&new).await?;
        self.forges.refresh_protected_branches(&new).await?;
        let operation = Operation::AddProject(settings.clone());
        self.save_project(caller, operation, &name, |old| match old {
            None => Ok(new),
            Some(old) if old.clone().changed(settings)? == old => Ok(old),
            Some(_) => Err(Error::ProjectExists { name: name.clone() }),
        })
        .await?;
        self.forges.refresh_default_branch(&name).await
    }

    /// Changes a project's settings. Live teams get the new rules at once.
    pub async fn change(&self, caller: &Caller, mut change: ProjectChange) -> Result<Project> {
        caller.owner()?;
        change.repository = self.forges.repository_at(change.repository).await?;
        let name = change.name.clone();
        let old = self.settings.project(&name).await?;
        let new = old.clone().changed(change.clone())?;
        if (&new.repository, &new.forge) != (&old.repository, &old.forge) {
            self.check_named_forge(&new).await?;
        }
        if new.repository != old.repository && self.store.has_hosted_runs(&name).await? {
            return Err(InUse::RepositoryInUse { name }.into());
        }
        // No other setting depends on the default branch, so none waits for the repository.
        let reads_repository = change.repository.is_some()
            || change.forge.is_some()
            || change.base_branch.is_some()
            || change.protected.is_some();
        if reads_repository {
            self.forges.refresh_protected_branches(&new).await?;
        }
        let operation = Operation::ChangeProject(change.clone());
        self.save_project(caller, operation, &name, |old| {
            Ok(old.ok_or_else(|| NotFound::project(&name))?.changed(change)?)
        })
        .await?;
        if reads_repository {
            self.forges.refresh_default_branch(&name).await
        } else {
            self.settings.project(&name).await
        }
    }

    /// Whether there was a project of this name, and is none now.
    pub async fn is_removed(&self, caller: &Caller, name: &str) -> Result<bool> {
        caller.owner()?;
        let was_removed = self.store.setting::<RemovedProject>(name).await?.is_some();
        Ok(was_removed && self.store.setting::<Project>(name).await?.is_none())
    }

    /// One project.
    pub async fn get(&self, caller: &Caller, name: &str) -> Result<Project> {
        caller.owner()?;
        self.settings.project(name).await
    }

    /// All projects, by name.
    pub async fn list(&self, caller: &Caller) -> Result<Vec<Project>> {
        caller.owner()?;
        self.settings.projects().await
    }

    /// Removes a project that has no work, now or to come. Its repository and its teams stay.
    pub async fn remove(&self, caller: &Caller, name: &str) -> Result<Project> {
        caller.owner()?;
        self.check_idle(name).await?;
        let mut settings = self.store.lock_settings().await?;
        let project: Project = settings.get(name).await?.ok_or_else(|| NotFound::project(name))?;
        let operation = Operation::RemoveProject { name: name.to_owned() };
        let preview = Preview::of_removed_project(name);
        let mut settings = self.gate.admit(caller, settings, operation, preview).await?;
        // Its past teams can be resumed, and then need its last settings.
        settings.put(name, &RemovedProject(project.clone())).await?;
        settings.remove::<Project>(name).await?;
        secrets::remove_all(&mut settings, name).await?;
        settings.commit().await?;
        Ok(project)
    }

    async fn check_idle(&self, name: &str) -> Result<()> {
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

    /// Saves what `edit` makes of a project, unless that must wait for the owner.
    async fn save_project(
        &self,
        caller: &Caller,
        operation: Operation,
        name: &str,
        edit: impl FnOnce(Option<Project>) -> Result<Project>,
    ) -> Result<()> {
        let mut settings = self.store.lock_settings().await?;
        let projects: Vec<Project> = settings.all().await?;
        let new = edit(projects.iter().find(|other| other.name == name).cloned())?
            .with_sibling_default_branch(&projects);
        let preview = Preview::of_project(&new, &projects)?;
        let mut settings = self.gate.admit(caller, settings, operation, preview).await?;
        settings.put(name, &new).await?;
        settings.commit().await?;
        self.cache.update_waiting_teams().await
    }

    /// A project can be saved before its forge, but not with a forge that cannot be its own.
    async fn check_named_forge(&self, project: &Project) -> Result<()> {
        if project.forge.is_some() {
            project.forge_among(&self.forges.all().await?)?;
        }
        Ok(())
    }
}
