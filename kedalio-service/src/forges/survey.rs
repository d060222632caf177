//! Checking a project's repository before a team starts, and recording its default branch.

use kedalio_api::{Project, ProjectChange, is_run_branch};

use super::Forges;
use super::local::LocalRepository;
use crate::{Caller, RepositoryError, Result};

/// What a forge's token must be good for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    Write,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Survey {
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
        let (name, repository) = ("new".to_owned(), Some(repository.to_owned()));
        let project =
            Project::new(ProjectChange { name, repository, forge, ..Default::default() })?;
        let Survey { default_branch, mut branches } = self.survey(&project, Access::Read).await?;
        branches
            .sort_by_key(|branch| (Some(branch) != default_branch.as_ref(), is_run_branch(branch)));
        Ok(branches)
    }

    async fn survey(&self, project: &Project, access: Access) -> Result<Survey> {
        match project.local_path() {
            Some(path) => LocalRepository::at(path).survey(&project.name).await,
            None => self.remote(project).await?.survey(access).await,
        }
    }

    /// Refuses a team that its host could not give a working tree.
    pub(crate) async fn check_repository(&self, project: &str, start: Option<&str>) -> Result<()> {
        let project = self.settings.project(project).await?;
        let survey = self.survey(&project, Access::Write).await?;
        survey.check_start(&project, start).await?;
        self.save_default_branch(project, survey.default_branch).await.map(drop)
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
        let seen =
            self.survey(&project, Access::Read).await.ok().and_then(|survey| survey.default_branch);
        self.save_default_branch(project, seen).await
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

impl Survey {
    /// Checks that the commit or branch that a lead starts from is there. A commit on a forge
    /// shows only when the host fetches it.
    pub(crate) async fn check_start(&self, project: &Project, commit: Option<&str>) -> Result<()> {
        if let Some(problem) = project.branch_problem(&self.branches, commit.is_none()) {
            return Err(problem.into());
        }
        match commit.zip(project.local_path()) {
            Some((commit, path)) if !LocalRepository::at(path).has_commit(commit).await => {
                Err(RepositoryError::NoStartCommit { path: path.into(), commit: commit.into() }
                    .into())
            }
            _ => Ok(()),
        }
    }
}
