//! The repositories that a forge's token can push to.

use kedalio_api::{ForgeFault, ForgeKind, ForgeRepository};

use super::{Link, wire};
use crate::{Caller, Error, Result, Service};

/// GitLab's "developer", the lowest role that can push.
const GITLAB_PROJECTS: &str =
    "projects?membership=true&min_access_level=30&simple=true&order_by=id";

impl Service {
    /// The repositories that a forge's token can push to, by name.
    pub async fn repositories(&self, caller: &Caller, forge: &str) -> Result<Vec<ForgeRepository>> {
        caller.owner()?;
        let link = Link::new(self.open_forge(forge).await?)?;
        let kind = link.forge.kind;
        let own = if kind == ForgeKind::GitLab { GITLAB_PROJECTS } else { "user/repos" };
        let mut found: Vec<wire::Repository> = match link.all(link.api(own)).await {
            // The search needs no `read:user`, but also finds strangers' public repositories.
            Err(Error::Forge { trouble: Some(ForgeFault::Lacks(_)), .. })
                if matches!(kind, ForgeKind::Forgejo | ForgeKind::Gitea) =>
            {
                link.all(link.api("repos/search")).await
            }
            listed => listed,
        }?;
        found.retain(|it| it.permissions.as_ref().is_none_or(|may| may.push));
        found.sort_by(|a, b| a.full_name.cmp(&b.full_name));
        let listed = found.into_iter().map(|it| ForgeRepository {
            url: format!("{}/{}", link.forge.url, it.full_name),
            name: it.full_name,
            default_branch: it.default_branch,
        });
        Ok(listed.collect())
    }
}
