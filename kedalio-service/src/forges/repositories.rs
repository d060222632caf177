//! Listing the repositories that a forge's token can push to.

use kedalio_api::{ApiRefusal, ForgeKind, ForgeRepository};

use super::client::ForgeClient;
use super::{Forges, wire};
use crate::{Caller, Error, Result};

/// GitLab's "developer", the lowest role that can push.
const GITLAB_PROJECTS: &str =
    "projects?membership=true&min_access_level=30&simple=true&order_by=id";

impl Forges {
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
}
