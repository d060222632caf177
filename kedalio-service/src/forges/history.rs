//! A repository's branches, commits and differences.

use std::collections::BTreeSet;

use kedalio_core::api::{Branch, Commit, Comparison, Diff, Page};
use kedalio_core::hosting::{check_branch, check_commit};
use reqwest::StatusCode;

use super::{Remote, wire};
use crate::{Caller, Result, Service};

/// GitHub lists no more files than this in a comparison.
const GITHUB_FILES_MAX: usize = 300;

impl Service {
    /// All branches of a project's repository.
    pub async fn branches(&self, caller: &Caller, project: &str) -> Result<Vec<Branch>> {
        let remote = self.browse(caller, project).await?;
        let branches: Vec<wire::Branch> = remote.link.all(remote.url(&["branches"])).await?;
        Ok(branches.into_iter().map(|it| Branch { name: it.name, commit: it.commit.sha }).collect())
    }

    /// One page of a branch's commits, the newest first. Pages count from 1.
    pub async fn commits(
        &self,
        caller: &Caller,
        project: &str,
        branch: &str,
        page: u32,
    ) -> Result<Page<Commit>> {
        let remote = self.browse(caller, project).await?;
        check_branch(branch)?;
        let mut url = remote.url(&["commits"]);
        url.query_pairs_mut().append_pair("sha", branch);
        if !remote.is_github() {
            // Gitea would otherwise diff and verify every commit of the page.
            url.query_pairs_mut()
                .extend_pairs(["stat", "files", "verification"].map(|it| (it, "false")));
        }
        let answer = remote.link.ask_page(&url, page).await?;
        if answer.status == StatusCode::CONFLICT {
            // The repository is empty.
            return Ok(Page { items: Vec::new(), next: None });
        }
        Ok(wire::converted::<wire::Commit, _>(remote.link.read_page(answer, page)?))
    }

    /// What one commit changes.
    pub async fn commit_diff(&self, caller: &Caller, project: &str, commit: &str) -> Result<Diff> {
        let remote = self.browse(caller, project).await?;
        check_commit(Some(commit))?;
        remote
            .diff(if remote.is_github() { &["commits"] } else { &["git", "commits"] }, commit)
            .await
    }

    /// What the branch `head` has that `base` lacks.
    pub async fn compare(
        &self,
        caller: &Caller,
        project: &str,
        base: &str,
        head: &str,
    ) -> Result<Comparison> {
        let remote = self.browse(caller, project).await?;
        [base, head].into_iter().try_for_each(check_branch)?;
        let url = remote.url(&["compare", &format!("{base}...{head}")]);
        let wire::Comparison { total_commits, commits, files } = remote.link.get(url).await?;
        let (mut commits, files) = (commits.unwrap_or_default(), files.unwrap_or_default());
        let complete = commits.len() >= total_commits && files.len() < GITHUB_FILES_MAX;
        if remote.is_github() {
            commits.reverse();
        }
        // GitHub lists the files of the whole, and Gitea those of each commit.
        let of_commits = commits.iter().flat_map(|commit| commit.files.iter().flatten());
        let files: BTreeSet<_> =
            files.iter().chain(of_commits).map(|it| it.filename.clone()).collect();
        let commits = commits.into_iter().map(Commit::from).collect();
        Ok(Comparison { commits, files: files.into_iter().collect(), complete })
    }
}

impl Remote {
    /// GitHub gives a thing's diff for a media type, and Gitea for an ending.
    pub(super) async fn diff(&self, collection: &[&str], id: &str) -> Result<Diff> {
        let (name, media_type) = match self.is_github() {
            true => (id.to_owned(), "application/vnd.github.diff"),
            false => (format!("{id}.diff"), "text/plain"),
        };
        let url = self.url(&[collection, &[&name]].concat());
        Ok(Diff { diff: self.link.get_text(url, media_type).await? })
    }
}
