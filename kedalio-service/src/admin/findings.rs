//! Health checks of the clock and of the saved accounts, forges and projects, for `kedalio doctor`.

use futures_util::future::join_all;
use kedalio_api::clock::ClockLog;
use kedalio_api::{Finding, Forge, Project, Source};

use super::Admin;
use crate::clock::{CLOCK_LOG, now};
use crate::{Caller, Result};

impl Admin {
    /// Opens each saved account, tries each forge's token, and reads each project's repository. No
    /// model is called, so a key that its provider would refuse is not found.
    pub async fn findings(&self, caller: &Caller) -> Result<Vec<Finding>> {
        let (forges, projects) = (self.forges.list(caller).await?, self.settings.projects().await?);
        let clock: ClockLog = self.store.setting(CLOCK_LOG).await?.unwrap_or_default();
        let mut findings = Vec::new();
        for account in self.settings.vault_accounts().await? {
            let opened = self.accounts.open(&account.name).await;
            let opened = opened.map(|_| format!("for {}; its key opens", account.engine));
            findings.push(Finding::of(format!("account {}", account.name), opened));
        }
        let sources = self.sources.list(caller).await?;
        let (sources, forges, projects) = tokio::join!(
            join_all(sources.iter().map(|source| self.try_source(source))),
            join_all(forges.iter().map(|forge| self.try_forge(caller, forge))),
            join_all(projects.iter().map(|project| self.try_repository(project))),
        );
        Ok([findings, sources, forges, projects, vec![clock.finding(now())]].concat())
    }

    async fn try_source(&self, source: &Source) -> Finding {
        let checked =
            self.sources.check(source).await.map(|()| format!("{} answers", source.server));
        Finding::of(format!("{} {}", source.kind, source.name), checked)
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
