//! A look at a project's repository, so that a team that could not start is refused at once.

use kedalio_api::{Project, ProjectChange, is_run_branch};

use crate::forges::Local;
use crate::{Caller, Error, Result, Service};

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

impl Service {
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
        branches.sort_by_key(|it| (Some(it) != default_branch.as_ref(), is_run_branch(it)));
        Ok(branches)
    }

    pub(crate) async fn survey(&self, project: &Project, access: Access) -> Result<Survey> {
        match project.local_path() {
            Some(path) => Local::at(path).survey(&project.name).await,
            None => self.remote(project).await?.survey(access).await,
        }
    }
}

impl Survey {
    /// Checks that the commit or branch that a lead starts from is there. A commit on a forge
    /// shows only when the host fetches it.
    pub(crate) async fn check_start(&self, project: &Project, commit: Option<&str>) -> Result<()> {
        if let Some(problem) = project.branch_problem(&self.branches, commit.is_none()) {
            return Err(Error::Repository(problem));
        }
        match commit.zip(project.local_path()) {
            Some((commit, path)) if !Local::at(path).has_commit(commit).await => {
                Err(Error::Repository(format!(
                    "{path} has no commit {commit}; start from one that it has"
                )))
            }
            _ => Ok(()),
        }
    }
}
