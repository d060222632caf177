//! Adding and removing Kedalio's webhook on a Forgejo or Gitea repository.

use kedalio_api::{Forge, Secret};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::client::ForgeClient;
use super::{Forges, RemoteRepository};
use crate::{RepositoryError, Result};

#[derive(Deserialize)]
struct Webhook {
    id: u64,
    config: WebhookConfig,
}

#[derive(Deserialize)]
struct WebhookConfig {
    #[serde(default)]
    url: String,
}

impl Forges {
    /// A repository by its forge and address, since its project may have moved to another.
    pub(crate) async fn remote_at(
        &self,
        forge: &str,
        repository: &str,
    ) -> Result<RemoteRepository> {
        let access = self.open(forge).await?;
        let moved = || RepositoryError::ForgeMoved { forge: forge.into() };
        let path = access.forge.path_of(repository).ok_or_else(moved)?;
        Ok(RemoteRepository { client: ForgeClient::new(access)?, path })
    }
}

impl RemoteRepository {
    pub(crate) fn forge(&self) -> &Forge {
        &self.client.forge
    }

    /// Has the forge tell `url` of each change to an issue's labels.
    pub(crate) async fn add_label_webhook(&self, url: &str, secret: &Secret) -> Result<()> {
        let config = json!({"url": url, "content_type": "json", "secret": secret});
        // Forgejo takes the type `gitea` too.
        let webhook =
            json!({"type": "gitea", "active": true, "events": ["issue_label"], "config": config});
        self.client.fetch(self.request(Method::POST, &["hooks"]).json(&webhook)).await.map(drop)
    }

    /// Removes every webhook whose address ends with `path`, under whichever public address.
    pub(crate) async fn remove_webhooks(&self, path: &str) -> Result<()> {
        let webhooks: Vec<Webhook> = self.client.all(self.url(&["hooks"])).await?;
        for webhook in webhooks.iter().filter(|webhook| webhook.config.url.ends_with(path)) {
            let request = self.request(Method::DELETE, &["hooks", &webhook.id.to_string()]);
            self.client.fetch(request).await?;
        }
        Ok(())
    }
}
