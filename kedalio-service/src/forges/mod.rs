//! Four forges behind one interface.
//!
//! Forgejo and Gitea share an API, which follows GitHub's closely, so each operation is written
//! once and says where they differ. GitLab only lists repositories and takes pushes.

mod advertisement;
mod history;
mod hooks;
mod issues;
mod link;
mod local;
mod pulls;
mod refusals;
mod repositories;
mod wire;

use kedalio_api::{ForgeKind, Project};
use kedalio_core::Refusal;
use reqwest::Url;

pub(crate) use self::link::Link;
pub(crate) use self::local::Local;
use crate::{Caller, Error, Result, Service};

/// One repository on a forge.
pub(crate) struct Remote {
    link: Link,
    /// Such as `owner/name`, as it stands in an address.
    path: String,
}

impl Service {
    pub(crate) async fn remote(&self, project: &Project) -> Result<Remote> {
        let name = &project.name;
        let local = || Refusal::Forge(format!("the repository of {name} is local, on no forge"));
        let access = self.open_forge_of(project).await?.ok_or_else(local)?;
        let path = access.forge.path_of(&project.repository).ok_or_else(local)?;
        // Only GitLab nests groups. Elsewhere, more is the address of some page of the repository.
        if access.forge.kind != ForgeKind::GitLab && path.split('/').count() != 2 {
            let url = &access.forge.url;
            return Err(Error::Repository(format!(
                "{url}/{path} is no repository's address; set that of {name} to {url}/OWNER/NAME"
            )));
        }
        Ok(Remote { link: Link::new(access)?, path })
    }

    /// The repository of a project, for its owner to browse.
    async fn browse(&self, caller: &Caller, project: &str) -> Result<Remote> {
        self.remote(&self.project(caller, project).await?).await?.with_api()
    }
}

impl Remote {
    fn with_api(self) -> Result<Self> {
        if self.link.forge.kind == ForgeKind::GitLab {
            let message = "on GitLab, Kedalio only pushes; open merge requests on its own pages";
            return Err(Refusal::Forge(message.to_owned()).into());
        }
        Ok(self)
    }

    fn is_github(&self) -> bool {
        self.link.forge.kind == ForgeKind::GitHub
    }

    /// An address in the repository's API. Each segment is escaped, so a name stays text.
    fn url(&self, segments: &[&str]) -> Url {
        let mut url = self.link.api(&format!("repos/{}", self.path));
        url.path_segments_mut().expect("a web address has a path").extend(segments);
        url
    }
}
