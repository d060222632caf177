//! Access to repositories, on GitHub, GitLab, Forgejo, Gitea or the local disk.
//!
//! Forgejo and Gitea share an API, which follows GitHub's closely, so each operation is written
//! once and says where they differ. GitLab only lists repositories and takes pushes.

mod branch_checks;
mod ci;
mod client;
mod errors;
mod feedback;
mod for_runs;
mod history;
mod labels;
mod local;
mod prune;
mod pull_watch;
mod pulls;
mod saved;
mod settings_rules;
mod shallow_copy;
mod webhooks;
mod wire;

use std::sync::Arc;

use kedalio_api::{ForgeAccess, ForgeKind, Project, parse_web_url};
use reqwest::{Method, RequestBuilder, Url};

use self::client::ForgeClient;
use self::local::LocalRepository;
use crate::cache::TeamCache;
use crate::gate::ChangeGate;
use crate::store::Store;
use crate::vault::Vault;
use crate::{Caller, ForgeError, RepositoryError, Result, Settings};

/// One repository on a forge.
pub(crate) struct RemoteRepository {
    client: ForgeClient,
    /// Such as `owner/name`, as it stands in an address.
    path: String,
}

part! {
    /// Saved forges, and projects' repositories with their pull requests.
    pub struct Forges {
        store: Arc<Store>,
        vault: Arc<Vault>,
        settings: Arc<Settings>,
        cache: Arc<TeamCache>,
        gate: Arc<ChangeGate>,
    }
}

impl Forges {
    /// A project's repository on its forge. For a local one that is its `origin`.
    pub(crate) async fn remote(&self, project: &Project) -> Result<RemoteRepository> {
        let name = &project.name;
        let local = || ForgeError::ProjectOnNoForge { name: name.into() };
        let (access, repository) = self.forge_of(project).await?.ok_or_else(local)?;
        let path = access.forge.path_of(&repository).ok_or_else(local)?;
        // Only GitLab nests groups. Elsewhere, more is the address of some page of the repository.
        if access.forge.kind != ForgeKind::GitLab && path.split('/').count() != 2 {
            let (url, name) = (access.forge.url, name.clone());
            return Err(RepositoryError::NotARepositoryUrl { url, path, name }.into());
        }
        Ok(RemoteRepository { client: ForgeClient::new(access)?, path })
    }

    /// Whether a project's repository is on a forge, or has its `origin` on a saved one.
    pub async fn has_forge(&self, project: &Project) -> bool {
        !matches!(self.forge_of(project).await, Ok(None))
    }

    /// A project's forge, and its repository's address there.
    async fn forge_of(&self, project: &Project) -> Result<Option<(ForgeAccess, String)>> {
        let Some(path) = project.local_path() else {
            return Ok(self.open_for(project).await?.map(|it| (it, project.repository.clone())));
        };
        let forges = self.all().await?;
        if forges.is_empty() {
            return Ok(None);
        }
        for origin in LocalRepository::at(path).origin().await {
            for forge in &forges {
                if forge.repository_at(&origin).is_some() {
                    // Read again with its token, so that the address is the token's own.
                    let access = self.open(&forge.name).await?;
                    let repository = access.forge.repository_at(&origin);
                    return Ok(repository.map(|repository| (access, repository)));
                }
            }
        }
        Ok(None)
    }

    /// The repository that a pasted address leads to, such as that of one of its pages.
    pub(crate) async fn repository_at(&self, pasted: Option<String>) -> Result<Option<String>> {
        let Some(pasted) = pasted else { return Ok(None) };
        let forges = self.all().await?;
        let is_plain = parse_web_url(&pasted).is_some_and(|url| url.username().is_empty());
        let found = forges.iter().find_map(|forge| forge.repository_at(pasted.trim()));
        Ok(Some(found.filter(|_| is_plain).unwrap_or(pasted)))
    }

    /// The repository of a project, for its owner to browse.
    async fn browse(&self, caller: &Caller, project: &str) -> Result<RemoteRepository> {
        self.remote(&self.owners_project(caller, project).await?).await?.with_api()
    }

    async fn owners_project(&self, caller: &Caller, name: &str) -> Result<Project> {
        caller.owner()?;
        self.settings.project(name).await
    }
}

impl RemoteRepository {
    fn with_api(self) -> Result<Self> {
        if self.client.forge.kind == ForgeKind::GitLab {
            return Err(ForgeError::LimitedToPushes.into());
        }
        Ok(self)
    }

    fn is_github(&self) -> bool {
        self.client.forge.kind == ForgeKind::GitHub
    }

    /// A request to the repository's API.
    fn request(&self, method: Method, segments: &[&str]) -> RequestBuilder {
        self.client.request(method, self.url(segments))
    }

    /// An address in the repository's API. Each segment is escaped, so a name stays text.
    fn url(&self, segments: &[&str]) -> Url {
        let mut url = self.client.api(&format!("repos/{}", self.path));
        url.path_segments_mut().expect("a web address has a path").extend(segments);
        url
    }
}
