//! Health checks of the saved accounts, forges and projects, for `kedalio doctor`.

use futures_util::future::join_all;
use kedalio_api::{Finding, Forge, Project};

use super::Admin;
use crate::{Caller, Result};

impl Admin {
    /// Opens each saved account, tries each forge's token, and reads each project's repository. No
    /// model is called, so a key that its provider would refuse is not found.
    pub async fn findings(&self, caller: &Caller) -> Result<Vec<Finding>> {
        let (forges, projects) = (self.forges.list(caller).await?, self.settings.projects().await?);
        let mut findings = Vec::new();
        for account in self.settings.vault_accounts().await? {
            let opened = self.accounts.open(&account.name).await;
            let opened = opened.map(|_| format!("for {}; its key opens", account.engine));
            findings.push(Finding::of(format!("account {}", account.name), opened));
        }
        let (forges, projects) = tokio::join!(
            join_all(forges.iter().map(|forge| self.try_forge(caller, forge))),
            join_all(projects.iter().map(|project| self.try_repository(project))),
        );
        Ok([findings, forges, projects].concat())
    }

    async fn try_forge(&self, caller: &Caller, Forge { name, url, .. }: &Forge) -> Finding {
        let listed = self.forges.repositories(caller, name).await;
        Finding::of(format!("forge {name}"), listed.map(|_| format!("{url} takes its token")))
    }

    async fn try_repository(&self, project: &Project) -> Finding {
        let Project { name, repository, base_branch, .. } = project;
        let checked = self.forges.check_repository(name, None).await;
        let checked = checked.map(|()| format!("{repository} has the base branch {base_branch}"));
        Finding::of(format!("project {name}"), checked)
    }
}
