//! Saved forges: their tokens, and the repositories that a token can push to.
//!
//! The owner writes a token, and only a run's own host reads it.

use kedalio_api::{ApiRefusal, Forge, ForgeAccess, ForgeKind, ForgeRepository, NewForge, Project};
use kedalio_core::RunId;

use super::client::ForgeClient;
use super::{Forges, wire};
use crate::store::SavedForge;
use crate::{Caller, Error, InUse, NotFound, Result, SecretPurpose};

/// GitLab's "developer", the lowest role that can push.
const GITLAB_PROJECTS: &str =
    "projects?membership=true&min_access_level=30&simple=true&order_by=id";

fn token_purpose(forge: &Forge) -> SecretPurpose {
    SecretPurpose::ForgeTokenSecret { name: forge.name.clone(), url: forge.url.clone() }
}

impl Forges {
    /// Saves a forge, reachable or not, in place of any of the same name.
    pub async fn save(&self, caller: &Caller, new: NewForge) -> Result<Forge> {
        caller.owner()?;
        let mut forge = Forge::new(new.name.clone(), new.kind, &new.url, new.ca)?;
        // Making a client reads the certificates, and sends nothing.
        ForgeClient::new(ForgeAccess { forge: forge.clone(), token: new.token.clone() })?;
        let token = self.vault.seal(&token_purpose(&forge), new.token.expose())?;
        let saved = self.cache.change_setting(&new.name, |old: Option<SavedForge>| {
            let same_place = old.map(|old| old.forge).filter(|old| old.url == forge.url);
            forge.ca = forge.ca.or(same_place.and_then(|old| old.ca));
            Ok(SavedForge { forge, token })
        });
        Ok(saved.await?.forge)
    }

    /// All forges, by name.
    pub async fn list(&self, caller: &Caller) -> Result<Vec<Forge>> {
        caller.owner()?;
        self.all().await
    }

    /// Removes a forge and its token, unless a project pushes with it.
    pub async fn remove(&self, caller: &Caller, name: &str) -> Result<Forge> {
        let forges = self.list(caller).await?;
        let forge = forges.iter().find(|forge| forge.name == name);
        let forge = forge.ok_or_else(|| NotFound::NoSavedForge { name: name.into() })?;
        let uses = |project: &Project| {
            project.forge.as_deref() == Some(name)
                || project.forge_among(&forges) == Ok(Some(forge))
        };
        let projects = self.settings.projects().await?;
        if let Some(Project { name: project, .. }) = projects.into_iter().find(uses) {
            return Err(InUse::ForgeInUse { project, name: name.into() }.into());
        }
        self.store.remove_setting::<SavedForge>(name).await?;
        Ok(forge.clone())
    }

    /// The repositories that a forge's token can push to, by name.
    pub async fn repositories(&self, caller: &Caller, forge: &str) -> Result<Vec<ForgeRepository>> {
        caller.owner()?;
        let client = ForgeClient::new(self.open(forge).await?)?;
        let kind = client.forge.kind;
        let own = if kind == ForgeKind::GitLab { GITLAB_PROJECTS } else { "user/repos" };
        let mut found: Vec<wire::Repository> = match client.all(client.api(own)).await {
            // The search needs no `read:user`, but also finds strangers' public repositories.
            Err(Error::Refused(ApiRefusal::ForgeTokenLacks { .. }))
                if matches!(kind, ForgeKind::Forgejo | ForgeKind::Gitea) =>
            {
                client.all(client.api("repos/search")).await
            }
            listed => listed,
        }?;
        found.retain(|repository| repository.permissions.as_ref().is_none_or(|may| may.push));
        found.sort_by(|a, b| a.full_name.cmp(&b.full_name));
        let listed = found.into_iter().map(|repository| ForgeRepository {
            url: format!("{}/{}", client.forge.url, repository.full_name),
            name: repository.full_name,
            default_branch: repository.default_branch,
        });
        Ok(listed.collect())
    }

    /// For a run's host: the token for its repository, or for a local one's `origin`.
    pub async fn access(&self, caller: &Caller, run: &RunId) -> Result<Option<ForgeAccess>> {
        let host = caller.host_for(run)?;
        self.cache.read_team(run.team(), |team| Ok(team.may_read_secrets(host, run)?)).await?;
        let project = self.cache.project_of(run).await?;
        let found = match self.forge_of(&project).await {
            // A local repository takes pushes whatever is wrong with the forge.
            Err(_) if project.local_path().is_some() => None,
            found => found?,
        };
        Ok(found.map(|(access, _)| access))
    }

    pub(crate) async fn all(&self) -> Result<Vec<Forge>> {
        let saved = self.store.all_settings::<SavedForge>().await?;
        Ok(saved.into_iter().map(|saved| saved.forge).collect())
    }

    pub(super) async fn open(&self, name: &str) -> Result<ForgeAccess> {
        let saved = self.store.setting(name).await?;
        self.unseal(&saved.ok_or_else(|| NotFound::NoSavedForge { name: name.into() })?)
    }

    /// The forge and its token come from one read, so the address that is checked is the token's.
    pub(super) async fn open_for(&self, project: &Project) -> Result<Option<ForgeAccess>> {
        let saved = self.store.all_settings::<SavedForge>().await?;
        let forges: Vec<_> = saved.iter().map(|saved| saved.forge.clone()).collect();
        let forge = project.forge_among(&forges)?;
        let saved = saved.iter().find(|saved| Some(&saved.forge) == forge);
        saved.map(|saved| self.unseal(saved)).transpose()
    }

    fn unseal(&self, SavedForge { forge, token }: &SavedForge) -> Result<ForgeAccess> {
        let token = self.vault.open(&token_purpose(forge), token)?;
        Ok(ForgeAccess { forge: forge.clone(), token })
    }
}
