//! Deletes agents' branches whose work is in the base branch.

use kedalio_api::{Branch, Project, Prune, Pull, PullState, run_of_branch};
use reqwest::Method;

use super::local::LocalRepository;
use super::{Forges, RemoteRepository, wire};
use crate::{Caller, Result};

impl Forges {
    /// Deletes the merged branches of the project's teams that have ended, and returns them. A
    /// branch is merged if the base branch has its tip, or a pull request with its tip went there.
    pub async fn prune(&self, caller: &Caller, project: &str, how: Prune) -> Result<Vec<Branch>> {
        let mut candidates = Vec::new();
        let branches = self.branches(caller, project).await?;
        let project = self.settings.project(project).await?;
        for branch in branches {
            if self.is_finished_work(&project, &branch.name).await {
                candidates.push(branch);
            }
        }
        if candidates.is_empty() {
            return Ok(candidates);
        }
        let (local, base) = (project.local_path().map(LocalRepository::at), &project.base_branch);
        let (remote, pulls) = match self.with_merged_pulls(&project).await {
            Ok((remote, pulls)) => (Some(remote), pulls),
            // Git alone knows of every merge but a squash or a rebase.
            Err(_) if local.is_some() => (None, Vec::new()),
            Err(error) => return Err(error),
        };

        let mut pruned = Vec::new();
        for branch in candidates {
            let team = |name: &str| run_of_branch(name).map(|run| run.team().clone());
            let of_team = pulls.iter().filter(|pull| team(&pull.head) == team(&branch.name));
            let mut tips: Vec<_> = of_team.map(|pull| pull.commit.clone()).collect();
            let is_merged = match (&local, &remote) {
                (Some(local), _) => {
                    tips.extend(["heads", "remotes/origin"].map(|at| format!("refs/{at}/{base}")));
                    local.reaches(&tips, &branch.commit).await?
                        && !local.is_checked_out(&branch.name).await?
                }
                (None, Some(remote)) => {
                    tips.push(base.clone());
                    remote.reaches(&tips, &branch.commit).await?
                }
                (None, None) => false,
            };
            if !is_merged {
                continue;
            }
            match (&local, &remote) {
                _ if how.dry_run => {}
                (Some(local), _) => local.delete(&branch).await?,
                (None, Some(remote)) => remote.delete(&branch).await?,
                (None, None) => {}
            }
            pruned.push(branch);
        }
        Ok(pruned)
    }

    /// Deletes the branch of a pull request that was just merged, if it is an ended team's and holds
    /// nothing more.
    pub(super) async fn delete_merged_branch(
        &self,
        project: &Project,
        remote: &RemoteRepository,
        pull: &Pull,
    ) -> Result<()> {
        if pull.base != project.base_branch || !self.is_finished_work(project, &pull.head).await {
            return Ok(());
        }
        let branch = Branch { name: pull.head.clone(), commit: pull.commit.clone() };
        remote.delete(&branch).await?;
        match project.local_path().map(LocalRepository::at) {
            Some(local) if !local.is_checked_out(&branch.name).await? => {
                local.delete(&branch).await
            }
            _ => Ok(()),
        }
    }

    /// Whether a branch is that of a run of the project, whose team has ended and pushed everything.
    async fn is_finished_work(&self, project: &Project, branch: &str) -> bool {
        let Some(run) = run_of_branch(branch).filter(|_| !project.protects(branch)) else {
            return false;
        };
        let is_finished = self.cache.read_team(run.team(), |team| {
            Ok(team.run(&run).is_ok()
                && team.project() == Some(project.name.as_str())
                && team.outcome().is_some()
                && !team.has_unpushed_work())
        });
        is_finished.await.unwrap_or(false)
    }

    async fn with_merged_pulls(&self, project: &Project) -> Result<(RemoteRepository, Vec<Pull>)> {
        let remote = self.remote(project).await?.with_api()?;
        let pulls: Vec<wire::Pull> = remote.client.all(remote.pulls_url(true)).await?;
        let mut pulls: Vec<_> = pulls.into_iter().map(Pull::from).collect();
        pulls.retain(|pull| pull.state == PullState::Merged && pull.base == project.base_branch);
        Ok((remote, pulls))
    }
}

impl RemoteRepository {
    /// Whether `commit` is in the history of any of these branches or commits.
    async fn reaches(&self, tips: &[String], commit: &str) -> Result<bool> {
        for tip in tips {
            if tip == commit || self.comparison(tip, commit).await?.total_commits == 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Deletes a branch, unless it has moved.
    async fn delete(&self, Branch { name, commit }: &Branch) -> Result<()> {
        let below = |first: &[&'static str]| [first, &Vec::from_iter(name.split('/'))].concat();
        let now: wire::Branch = self.client.get(self.url(&below(&["branches"]))).await?;
        if now.commit.sha == *commit {
            let place: &[_] =
                if self.is_github() { &["git", "refs", "heads"] } else { &["branches"] };
            self.client.fetch(self.request(Method::DELETE, &below(place))).await?;
        }
        Ok(())
    }
}
