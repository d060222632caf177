//! Browsing a repository's branches, commits and diffs.

use std::collections::BTreeSet;

use futures_util::{StreamExt, TryStreamExt, stream};
use kedalio_api::{Branch, BranchDiff, Commit, Comparison, Diff, Page, Patch};
use kedalio_core::validate::{check_branch, check_commit};
use reqwest::header::ACCEPT;
use reqwest::{Method, StatusCode};

use super::local::LocalRepository;
use super::{Forges, RemoteRepository, wire};
use crate::{Caller, Result};

/// GitHub lists no more files than this in a comparison.
const GITHUB_FILES_MAX: usize = 300;
/// How many of a branch's commits are fetched, and how many at once, where each takes a request.
const PATCHES_MAX: usize = 30;
const PATCHES_AT_ONCE: usize = 4;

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
            History::Local(local) => local.branch_diff(base, head).await?,
            History::Remote(remote) if remote.is_github() => {
                remote.diff(&["compare"], &format!("{base}...{head}")).await?.diff
            }
            History::Remote(remote) => return remote.commit_by_commit(base, head).await,
        };
        Ok(BranchDiff { patches: vec![Patch { commit: None, diff }], complete: true })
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

    async fn comparison(&self, base: &str, head: &str) -> Result<wire::Comparison> {
        self.client.get(self.url(&["compare", &format!("{base}...{head}")])).await
    }

    async fn compare(&self, base: &str, head: &str) -> Result<Comparison> {
        let wire::Comparison { total_commits, commits, files } =
            self.comparison(base, head).await?;
        let (mut commits, files) = (commits.unwrap_or_default(), files.unwrap_or_default());
        let complete = commits.len() >= total_commits && files.len() < GITHUB_FILES_MAX;
        if self.is_github() {
            commits.reverse();
        }
        // GitHub lists the files of the whole, and Gitea those of each commit.
        let of_commits = commits.iter().flat_map(|commit| commit.files.iter().flatten());
        let files: BTreeSet<_> =
            files.iter().chain(of_commits).map(|file| file.filename.clone()).collect();
        let commits = commits.into_iter().map(Commit::from).collect();
        Ok(Comparison { commits, files: files.into_iter().collect(), complete })
    }

    /// Gitea's API has no patch between two branches. Merges are among the commits, since an
    /// agent can put changes of its own in one.
    async fn commit_by_commit(&self, base: &str, head: &str) -> Result<BranchDiff> {
        let wire::Comparison { total_commits, commits, .. } = self.comparison(base, head).await?;
        let newest = commits.unwrap_or_default().into_iter().take(PATCHES_MAX).map(Commit::from);
        let patches = stream::iter(newest.collect::<Vec<_>>()).map(|commit| self.patch(commit));
        let patches: Vec<_> = patches.buffered(PATCHES_AT_ONCE).try_collect().await?;
        Ok(BranchDiff { complete: patches.len() >= total_commits, patches })
    }

    async fn patch(&self, commit: Commit) -> Result<Patch> {
        Ok(Patch { diff: self.commit_diff(&commit.id).await?.diff, commit: Some(commit) })
    }

    /// GitHub gives a thing's diff for a media type, and Gitea for an ending.
    pub(super) async fn diff(&self, collection: &[&str], id: &str) -> Result<Diff> {
        let (name, media_type) = if self.is_github() {
            (id.to_owned(), "application/vnd.github.diff")
        } else {
            (format!("{id}.diff"), "text/plain")
        };
        let request = self.request(Method::GET, &[collection, &[&name]].concat());
        let response = self.client.fetch(request.header(ACCEPT, media_type)).await?;
        Ok(Diff { diff: String::from_utf8_lossy(&response.body).into() })
    }
}
