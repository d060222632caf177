//! A project's secrets and registry tokens. The owner saves them, and only a run's host reads them.

use kedalio_api::pending_changes::{PendingState, Preview};
use kedalio_api::{
    NewSecret, Project, ProjectSecrets, Registry, RegistryAccess, RunSecrets, check_entry_count,
};
use kedalio_core::{RunId, Timestamp};

use super::Projects;
use crate::clock::now;
use crate::gate::close_change;
use crate::store::{LockedSettings, Operation, SavedRegistry, SavedSecrets, StoredChange};
use crate::vault::Sealed;
use crate::{Caller, NotFound, Result, SecretPurpose};

impl Projects {
    /// The names of a project's secrets, and its registries.
    pub async fn secrets(&self, caller: &Caller, project: &str) -> Result<ProjectSecrets> {
        self.get(caller, project).await?;
        Ok(listing(self.store.setting(project).await?.unwrap_or_default()))
    }

    /// Saves a secret variable, in place of any of that name. A new value may need confirmation.
    /// Runs get it from their next start.
    pub async fn save_secret(
        &self,
        caller: &Caller,
        project: &str,
        new: NewSecret,
    ) -> Result<ProjectSecrets> {
        caller.owner()?;
        new.validate()?;
        let value = self.seal(&secret_purpose(project, &new.name), new.value.expose()).await?;
        self.save_sealed_secret(caller, project, new.name, value).await
    }

    pub(crate) async fn save_sealed_secret(
        &self,
        caller: &Caller,
        project: &str,
        name: String,
        value: Sealed,
    ) -> Result<ProjectSecrets> {
        let (settings, mut secrets) = self.lock_secrets(caller, project).await?;
        let purpose = secret_purpose(project, &name);
        let text: String = self.vault.open(&purpose, &value)?;
        let old = secrets.variables.insert(name.clone(), value.clone());
        let is_same = old.is_some_and(|old| self.opens_as(&purpose, &old, &text));
        let preview = Preview::of_secret(project, &name, is_same);
        let operation = Operation::SaveSecret { project: project.to_owned(), name, value };
        commit(self.gate.admit(caller, settings, operation, preview).await?, project, secrets).await
    }

    /// Removes a secret variable.
    pub async fn remove_secret(
        &self,
        caller: &Caller,
        project: &str,
        name: &str,
    ) -> Result<ProjectSecrets> {
        let (settings, mut secrets) = self.lock_secrets(caller, project).await?;
        secrets.variables.remove(name).ok_or_else(|| missing(project))?;
        commit(settings, project, secrets).await
    }

    /// Saves a private registry's token. A registry that is new may need confirmation.
    pub async fn save_registry(
        &self,
        caller: &Caller,
        project: &str,
        new: RegistryAccess,
    ) -> Result<ProjectSecrets> {
        caller.owner()?;
        let registry = Registry::new(&new.url, new.user.as_deref())?;
        let token = self.seal(&token_purpose(project, &registry), new.token.expose()).await?;
        self.save_sealed_registry(caller, project, SavedRegistry { registry, token }).await
    }

    pub(crate) async fn save_sealed_registry(
        &self,
        caller: &Caller,
        project: &str,
        saved: SavedRegistry,
    ) -> Result<ProjectSecrets> {
        let (settings, mut secrets) = self.lock_secrets(caller, project).await?;
        let is_new = !take_registry(&mut secrets, &saved.registry.url);
        let preview = Preview::of_registry(project, &saved.registry.url, is_new);
        secrets.registries.push(saved.clone());
        let operation = Operation::SaveRegistry { project: project.to_owned(), saved };
        commit(self.gate.admit(caller, settings, operation, preview).await?, project, secrets).await
    }

    /// Removes a private registry and its token.
    pub async fn remove_registry(
        &self,
        caller: &Caller,
        project: &str,
        url: &str,
    ) -> Result<ProjectSecrets> {
        let (settings, mut secrets) = self.lock_secrets(caller, project).await?;
        if !take_registry(&mut secrets, &Registry::new(url, None)?.url) {
            return Err(missing(project).into());
        }
        commit(settings, project, secrets).await
    }

    /// For a run's host: the secrets of the run's project. That outlasts the run's end, since work
    /// that is pushed late must be searched for them too.
    pub async fn run_secrets(&self, caller: &Caller, run: &RunId) -> Result<RunSecrets> {
        let host = caller.host_for(run)?;
        self.cache.read_team(run.team(), |team| Ok(team.may_read_secrets(host, run)?)).await?;
        let project = self.cache.project_of(run).await?.name;
        let saved: SavedSecrets = self.store.setting(&project).await?.unwrap_or_default();
        let mut secrets = RunSecrets::default();
        for (name, sealed) in saved.variables {
            let value = self.vault.open(&secret_purpose(&project, &name), &sealed)?;
            secrets.variables.insert(name, value);
        }
        for SavedRegistry { registry, token } in saved.registries {
            let token = self.vault.open(&token_purpose(&project, &registry), &token)?;
            let Registry { url, user } = registry;
            secrets.registries.push(RegistryAccess { url, user, token });
        }
        Ok(secrets)
    }

    async fn lock_secrets(
        &self,
        caller: &Caller,
        project: &str,
    ) -> Result<(LockedSettings, SavedSecrets)> {
        caller.owner()?;
        let mut settings = self.store.lock_settings().await?;
        settings.get::<Project>(project).await?.ok_or_else(|| NotFound::project(project))?;
        let secrets = settings.get(project).await?.unwrap_or_default();
        Ok((settings, secrets))
    }

    /// Each sealing differs, and asking again must give the change that already waits.
    async fn seal(&self, purpose: &SecretPurpose, text: &str) -> Result<Sealed> {
        let waiting = self.store.pending_changes(now()).await?;
        let mut sealed = waiting.into_iter().filter_map(|stored| match stored.operation {
            Operation::SaveSecret { value, .. } => Some(value),
            Operation::SaveRegistry { saved, .. } => Some(saved.token),
            _ => None,
        });
        let same = sealed.find(|sealed| self.opens_as(purpose, sealed, text));
        same.map_or_else(|| self.vault.seal(purpose, text), Ok)
    }

    fn opens_as(&self, purpose: &SecretPurpose, sealed: &Sealed, text: &str) -> bool {
        self.vault.open::<String>(purpose, sealed).is_ok_and(|opened| opened == text)
    }
}

/// Removes a project's secrets, and those that are sealed in its unconfirmed changes.
pub(super) async fn remove_all(settings: &mut LockedSettings, name: &str) -> Result<()> {
    for StoredChange { change, operation } in
        settings.pending_changes(Timestamp::UNIX_EPOCH).await?
    {
        if let Operation::SaveSecret { project, .. } | Operation::SaveRegistry { project, .. } =
            operation
            && project == name
        {
            let state = match change.clone().as_of(now()).state {
                PendingState::Pending => PendingState::Outdated,
                lapsed => lapsed,
            };
            close_change(settings, change, state).await?;
        }
    }
    settings.remove::<SavedSecrets>(name).await.map(drop)
}

async fn commit(
    mut settings: LockedSettings,
    project: &str,
    secrets: SavedSecrets,
) -> Result<ProjectSecrets> {
    check_entry_count(secrets.variables.len().max(secrets.registries.len()))?;
    settings.put(project, &secrets).await?;
    settings.commit().await?;
    Ok(listing(secrets))
}

fn listing(SavedSecrets { variables, registries }: SavedSecrets) -> ProjectSecrets {
    let registries = registries.into_iter().map(|saved| saved.registry).collect();
    ProjectSecrets { variables: variables.into_keys().collect(), registries }
}

/// Takes a registry out, and says whether it was there.
fn take_registry(secrets: &mut SavedSecrets, url: &str) -> bool {
    let found = secrets.registries.iter().position(|saved| saved.registry.url == url);
    found.map(|index| secrets.registries.remove(index)).is_some()
}

fn missing(project: &str) -> NotFound {
    NotFound::NoProjectSecret { project: project.to_owned() }
}

fn secret_purpose(project: &str, name: &str) -> SecretPurpose {
    SecretPurpose::ProjectSecret { name: name.to_owned(), project: project.to_owned() }
}

fn token_purpose(project: &str, registry: &Registry) -> SecretPurpose {
    SecretPurpose::RegistryTokenSecret { url: registry.url.clone(), project: project.to_owned() }
}
