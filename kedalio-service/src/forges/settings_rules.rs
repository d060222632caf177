//! Gathers the restrictive rules of a project's settings files: on disk, and committed.

use std::path::Path;

use kedalio_api::{ForgeKind, Project};
use kedalio_core::{Engine, Restrictions};
use reqwest::header::ACCEPT;
use reqwest::{Method, StatusCode};

use super::local::LocalRepository;
use super::{Forges, RemoteRepository};
use crate::Result;
use crate::settings_files::{self, PROJECT_FILE};

impl Forges {
    /// The rules for a team that starts now, file by file. The base branch's count beside those of
    /// `start`, which may be an agent's commit.
    pub(crate) async fn settings_rules(
        &self,
        project: &Project,
        engine: Engine,
        start: Option<&str>,
    ) -> Result<Vec<Restrictions>> {
        let checkout = project.local_path().map(Path::new);
        let mut rules = settings_files::rules_on_disk(self.settings.user_folder(), checkout)?;
        let base = &project.base_branch;
        let revisions = [(base.as_str(), format!("refs/heads/{base}"))].into_iter();
        for (name, in_full) in revisions.chain(start.map(|commit| (commit, commit.to_owned()))) {
            let bytes = match project.local_path() {
                Some(path) if is_repository(Path::new(path)) => {
                    LocalRepository::at(path).file(&in_full, PROJECT_FILE).await?
                }
                None if engine.is_hosted() && self.is_on_saved_forge(project).await? => {
                    self.remote(project).await?.file(name, PROJECT_FILE).await?
                }
                // An external team brings its own checkout, and needs no repository or forge.
                _ => None,
            };
            if let Some(bytes) = bytes {
                let file = format!("{name}:{PROJECT_FILE}");
                let text = settings_files::decode(&file, &bytes)?;
                rules.extend(settings_files::rules_in(&file, &text, None, checkout)?);
            }
        }
        Ok(rules)
    }

    async fn is_on_saved_forge(&self, project: &Project) -> Result<bool> {
        Ok(self.all().await?.iter().any(|forge| forge.path_of(&project.repository).is_some()))
    }
}

impl RemoteRepository {
    /// A file at a branch or a commit, if there is one.
    async fn file(&self, revision: &str, path: &str) -> Result<Option<Vec<u8>>> {
        let below = |first| Vec::from_iter([first].into_iter().chain(path.split('/')));
        let request = match self.client.forge.kind {
            ForgeKind::Forgejo | ForgeKind::Gitea => self.request(Method::GET, &below("raw")),
            ForgeKind::GitHub => self
                .request(Method::GET, &below("contents"))
                .header(ACCEPT, "application/vnd.github.raw+json"),
            ForgeKind::GitLab => {
                let mut url = self.client.api("projects");
                let segments = [self.path.as_str(), "repository", "files", path, "raw"];
                url.path_segments_mut().expect("a web address has a path").extend(segments);
                self.client.request(Method::GET, url)
            }
        };
        let response = self.client.send(request.query(&[("ref", revision)])).await?;
        if response.status == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        Ok(Some(self.client.checked(response)?.body))
    }
}

fn is_repository(folder: &Path) -> bool {
    [".git", "HEAD"].iter().any(|name| folder.join(name).exists())
}
