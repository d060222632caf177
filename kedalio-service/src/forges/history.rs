//! Browsing a repository's branches, commits and diffs.

use kedalio_api::{Branch, BranchDiff, Commit, Comparison, Diff, Page, Patch};
use kedalio_core::validate::{check_branch, check_commit};
use reqwest::header::ACCEPT;
use reqwest::{Method, StatusCode};

use super::local::LocalRepository;
use super::{Forges, RemoteRepository, wire};
use crate::{Caller, ForgeObjection, Result};

/// GitHub lists no more files than this in a comparison.
const GITHUB_FILES_MAX: usize = 300;

enum History {
    Local(LocalRepository),
    Remote(Box<RemoteRepository>),
}

impl Forges {
    /// All branches of a project's repository.
    pub async fn branches(&self, caller: &Caller, project: &str) -> Result<Vec<Branch>> {
        match self.history(caller, project).await? {
            History::Local(local) => local.branches().await,
            History::Remote(remote) => remote.branches().await,
        }
    }

    /// One page of a branch's commits, the newest first. Pages count from 1.
    pub async fn commits(
        &self,
        caller: &Caller,
        project: &str,
        branch: &str,
        page: u32,
    ) -> Result<Page<Commit>> {
        let history = self.history(caller, project).await?;
        check_branch(branch)?;
        match history {
            History::Local(local) => local.commits(branch, page).await,
            History::Remote(remote) => remote.commits(branch, page).await,
        }
    }

    /// What one commit changes.
    pub async fn commit_diff(&self, caller: &Caller, project: &str, commit: &str) -> Result<Diff> {
        let history = self.history(caller, project).await?;
        check_commit(Some(commit))?;
        match history {
            History::Local(local) => Ok(Diff { diff: local.commit_diff(commit).await? }),
            History::Remote(remote) => remote.commit_diff(commit).await,
        }
    }

    /// What the branch `head` has that `base` lacks.
    pub async fn compare(
        &self,
        caller: &Caller,
        project: &str,
        base: &str,
        head: &str,
    ) -> Result<Comparison> {
        let history = self.history(caller, project).await?;
        [base, head].into_iter().try_for_each(check_branch)?;
        match history {
            History::Local(local) => local.compare(base, head).await,
            History::Remote(remote) => remote.compare(base, head).await,
        }
    }

    /// What the branch `head` has changed since it left `base`.
    pub async fn branch_diff(
        &self,
        caller: &Caller,
        project: &str,
        base: &str,
        head: &str,
    ) -> Result<BranchDiff> {
        let history = self.history(caller, project).await?;
        [base, head].into_iter().try_for_each(check_branch)?;
        let diff = match history {
            History::Local(local) => local.branch_diff(base, head).await,
            History::Remote(remote) => remote.branch_diff(base, head).await,
        };
        Ok(match diff {
            Err(error) if error.is_diff_too_large() => {
                BranchDiff { patches: Vec::new(), complete: false }
            }
            diff => {
                BranchDiff { patches: vec![Patch { commit: None, diff: diff? }], complete: true }
            }
        })
    }

    async fn history(&self, caller: &Caller, project: &str) -> Result<History> {
        let project = self.owners_project(caller, project).await?;
        Ok(match project.local_path() {
            Some(path) => History::Local(LocalRepository::at(path)),
            None => History::Remote(Box::new(self.remote(&project).await?.with_api()?)),
        })
    }
}

impl RemoteRepository {
    async fn branches(&self) -> Result<Vec<Branch>> {
        let branches: Vec<wire::Branch> = self.client.all(self.url(&["branches"])).await?;
        let convert = |wire::Branch { name, commit }| Branch { name, commit: commit.sha };
        Ok(branches.into_iter().map(convert).collect())
    }

    async fn commits(&self, branch: &str, page: u32) -> Result<Page<Commit>> {
        let mut url = self.url(&["commits"]);
        url.query_pairs_mut().append_pair("sha", branch);
        if !self.is_github() {
            // Gitea would otherwise diff and verify every commit of the page.
            url.query_pairs_mut()
                .extend_pairs(["stat", "files", "verification"].map(|option| (option, "false")));
        }
        let response = self.client.get_page(&url, page).await?;
        if response.status == StatusCode::CONFLICT {
            // The repository is empty.
            return Ok(Page { items: Vec::new(), next: None });
        }
        Ok(wire::converted::<wire::Commit, _>(self.client.read_page(response, page)?))
    }

    async fn commit_diff(&self, commit: &str) -> Result<Diff> {
        self.diff(if self.is_github() { &["commits"] } else { &["git", "commits"] }, commit).await
    }

    pub(super) async fn comparison(&self, base: &str, head: &str) -> Result<wire::Comparison> {
        self.client.get(self.url(&["compare", &format!("{base}...{head}")])).await
    }

    async fn compare(&self, base: &str, head: &str) -> Result<Comparison> {
        let wire::Comparison { total_commits, commits, files } =
            self.comparison(base, head).await?;
        let mut commits = commits.unwrap_or_default();
        let mut complete = commits.len() >= total_commits;
        let files = if self.is_github() {
            commits.reverse();
            let files = files.unwrap_or_default();
            complete &= files.len() < GITHUB_FILES_MAX;
            files.into_iter().map(|file| file.filename).collect()
        } else {
            match self.shallow_copy(&commits).await? {
                Some(copy) => copy.files().await?,
                None => Vec::new(),
            }
        };
        Ok(Comparison { commits: commits.into_iter().map(Commit::from).collect(), files, complete })
    }

    async fn branch_diff(&self, base: &str, head: &str) -> Result<String> {
        if self.is_github() {
            return Ok(self.diff(&["compare"], &format!("{base}...{head}")).await?.diff);
        }
        let ahead = self.comparison(base, head).await?.commits.unwrap_or_default();
        match self.shallow_copy(&ahead).await? {
            Some(copy) => copy.diff().await,
            None => Ok(String::new()),
        }
    }

    /// GitHub gives a thing's diff for a media type, and Gitea for an ending.
    pub(super) async fn diff(&self, collection: &[&str], id: &str) -> Result<Diff> {
        let (name, media_type) = if self.is_github() {
            (id.to_owned(), "application/vnd.github.diff")
        } else {
            (format!("{id}.diff"), "text/plain")
        };
        let request = self.request(Method::GET, &[collection, &[&name]].concat());
        let response = self.client.send(request.header(ACCEPT, media_type)).await?;
        if response.status == StatusCode::NOT_ACCEPTABLE {
            return Err(self.client.refused(ForgeObjection::DiffTooLarge));
        }
        let response = self.client.checked(response)?;
        Ok(Diff { diff: String::from_utf8_lossy(&response.body).into() })
    }
}
