//! Checking a project's repository before a team starts, and recording its default branch.

use kedalio_api::{ForgeFault, Project, ProjectChange, is_run_branch};
use reqwest::StatusCode;

use super::local::LocalRepository;
use super::{Forges, RemoteRepository};
use crate::{Caller, ForgeObjection, RepositoryError, Result};

/// What a forge's token must be good for.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct BranchList {
    pub(crate) default_branch: Option<String>,
    pub(crate) branches: Vec<String>,
}

impl Forges {
    /// The branches of a repository that need not be a project's yet, its default one first.
    pub async fn repository_branches(
        &self,
        caller: &Caller,
        repository: &str,
        forge: Option<String>,
    ) -> Result<Vec<String>> {
        caller.owner()?;
        let (name, repository) = ("new".into(), self.repository_at(Some(repository.into())).await?);
        let project =
            Project::new(ProjectChange { name, repository, forge, ..Default::default() })?;
        let BranchList { default_branch, mut branches } =
            self.branch_list(&project, Access::Read).await?;
        branches
            .sort_by_key(|branch| (Some(branch) != default_branch.as_ref(), is_run_branch(branch)));
        Ok(branches)
    }

    async fn branch_list(&self, project: &Project, access: Access) -> Result<BranchList> {
        match project.local_path() {
            Some(path) => LocalRepository::at(path).branch_list(&project.name).await,
            None => self.remote(project).await?.branch_list(access).await,
        }
    }

    /// Refuses a team that its host could not give a working tree.
    pub(crate) async fn check_repository(&self, project: &str, start: Option<&str>) -> Result<()> {
        let project = self.settings.project(project).await?;
        let list = self.branch_list(&project, Access::Write).await?;
        if let Some(problem) = project.branch_problem(&list.branches, start.is_none()) {
            return Err(problem.into());
        }
        // A commit on a forge is found missing only when the host fetches it.
        if let Some((commit, path)) = start.zip(project.local_path())
            && !LocalRepository::at(path).has_commit(commit).await
        {
            let (path, commit) = (path.into(), commit.into());
            return Err(RepositoryError::NoStartCommit { path, commit }.into());
        }
        self.save_default_branch(project, list.default_branch).await.map(drop)
    }

    /// Call this before a preview. A project that was saved while its repository was unreadable
    /// does not know the default branch that it protects, and neither may its siblings.
    pub(crate) async fn refresh_protected_branches(&self, project: &Project) -> Result<()> {
        let projects = self.settings.projects().await?;
        let unsure: Vec<String> = projects
            .iter()
            .filter(|other| other.name == project.name)
            .chain(project.siblings(&projects))
            .filter(|other| other.protects_unseen_branch())
            .map(|other| other.name.clone())
            .collect();
        for name in unsure {
            self.refresh_default_branch(&name).await?;
        }
        Ok(())
    }

    /// A repository that cannot be read now keeps the branch last seen.
    pub(crate) async fn refresh_default_branch(&self, name: &str) -> Result<Project> {
        let project = self.settings.project(name).await?;
        let list = self.branch_list(&project, Access::Read).await.unwrap_or_default();
        self.save_default_branch(project, list.default_branch).await
    }

    async fn save_default_branch(&self, project: Project, seen: Option<String>) -> Result<Project> {
        if seen.is_none() || seen == project.default_branch {
            return Ok(project);
        }
        // What was seen says nothing about a repository that the project has moved to meanwhile.
        let changed = self.cache.edit_project(&project.name, |current| {
            let is_same = current.repository == project.repository;
            Ok(if is_same { Project { default_branch: seen, ..current } } else { current })
        });
        changed.await
    }
}

impl RemoteRepository {
    /// Uses git's own HTTP protocol, which every forge speaks, and which needs no permission
    /// that a push does not.
    async fn branch_list(&self, access: Access) -> Result<BranchList> {
        let refs = self.advertised_refs("git-upload-pack").await?;
        if access == Access::Write {
            self.advertised_refs("git-receive-pack").await?;
        }
        parse(&refs).ok_or_else(|| self.client.refused(ForgeObjection::NotAnsweringAsGit))
    }

    async fn advertised_refs(&self, service: &str) -> Result<Vec<u8>> {
        let forge = &self.client.forge;
        let url = format!("{}/{}.git/info/refs?service={service}", forge.url, self.path);
        let response = self.client.send(self.client.git_request(&url)).await?;
        let fault = match response.status {
            StatusCode::FORBIDDEN if response.rate_wait().is_none() => ForgeFault::CannotPush,
            StatusCode::NOT_FOUND => ForgeFault::NoRepository(self.path.clone()),
            _ => return Ok(self.client.checked(response)?.body),
        };
        Err(forge.explain(&fault).into())
    }
}

/// Each packet is its length in four hex digits, then `HASH REF`. The first ref is followed by a
/// NUL and the server's capabilities, among them where HEAD points.
fn parse(mut rest: &[u8]) -> Option<BranchList> {
    let mut list = BranchList::default();
    while let Some((length, after)) = rest.split_at_checked(4) {
        let length = usize::from_str_radix(str::from_utf8(length).ok()?, 16).ok()?;
        let (packet, after) = after.split_at_checked(length.saturating_sub(4))?;
        rest = after;
        let packet = String::from_utf8_lossy(packet);
        let (line, capabilities) = packet.split_once('\0').unwrap_or((&packet, ""));
        if let Some((_, branch)) = line.trim_end().split_once(" refs/heads/") {
            list.branches.push(branch.to_owned());
        }
        let mut capabilities = capabilities.split_whitespace();
        if let Some(head) =
            capabilities.find_map(|capability| capability.strip_prefix("symref=HEAD:refs/heads/"))
        {
            list.default_branch = Some(head.to_owned());
        }
    }
    Some(list)
}
