//! Kedalio's own webhook on a repository of Forgejo or Gitea.

use kedalio_api::{Forge, Secret};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::{Link, Remote};
use crate::{Error, Result, Service};

#[derive(Deserialize)]
struct Hook {
    id: u64,
    config: Config,
}

#[derive(Deserialize)]
struct Config {
    #[serde(default)]
    url: String,
}

impl Service {
    /// A repository that a project may have left since.
    pub(crate) async fn remote_at(&self, forge: &str, repository: &str) -> Result<Remote> {
        let access = self.open_forge(forge).await?;
        let moved = || Error::Repository(format!("the forge {forge} has another address now"));
        let path = access.forge.path_of(repository).ok_or_else(moved)?;
        Ok(Remote { link: Link::new(access)?, path })
    }
}

impl Remote {
    pub(crate) fn forge(&self) -> &Forge {
        &self.link.forge
    }

    /// Has the forge tell `url` of each change to an issue's labels.
    pub(crate) async fn add_label_hook(&self, url: &str, secret: &Secret) -> Result<()> {
        let config = json!({"url": url, "content_type": "json", "secret": secret});
        // Forgejo takes the type `gitea` too.
        let hook =
            json!({"type": "gitea", "active": true, "events": ["issue_label"], "config": config});
        self.link.checked(self.link.write(Method::POST, self.url(&["hooks"]), &hook).await?)?;
        Ok(())
    }

    /// Removes every webhook whose address ends with `path`, under whichever public address.
    pub(crate) async fn remove_hooks(&self, path: &str) -> Result<()> {
        let hooks: Vec<Hook> = self.link.all(self.url(&["hooks"])).await?;
        for hook in hooks.iter().filter(|hook| hook.config.url.ends_with(path)) {
            let url = self.url(&["hooks", &hook.id.to_string()]);
            self.link.checked(self.link.send(self.link.request(Method::DELETE, url)).await?)?;
        }
        Ok(())
    }
}
