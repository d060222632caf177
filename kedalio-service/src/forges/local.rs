//! The history of a repository that is on no forge, read with git itself.

use kedalio_core::api::{Branch, Commit, Comparison, Page};

use crate::repository::git;
use crate::{Error, Result};

const PAGE_SIZE: usize = 50;
const COMPARED_COMMITS_MAX: usize = 250;
/// No program that the repository's settings name is run, and its user's tastes change nothing.
const PLAIN_DIFF: [&str; 6] =
    ["--no-ext-diff", "--no-textconv", "--no-color", "-M", "--src-prefix=a/", "--dst-prefix=b/"];

/// Its callers have checked each name of a branch or a commit, so none is read as an option.
pub(super) struct Local(pub(super) String);

impl Local {
    pub(super) async fn branches(&self) -> Result<Vec<Branch>> {
        let listed = self.git(&["ls-remote", "--heads", "--", &self.0]).await?;
        let tips = listed.lines().filter_map(|line| line.split_once("\trefs/heads/"));
        Ok(tips.map(|(commit, name)| Branch { name: name.into(), commit: commit.into() }).collect())
    }

    pub(super) async fn commits(&self, branch: &str, page: u32) -> Result<Page<Commit>> {
        let skipped = PAGE_SIZE * page.saturating_sub(1) as usize;
        let (items, has_more) =
            self.log(&format!("refs/heads/{branch}"), skipped, PAGE_SIZE).await?;
        Ok(Page { items, next: has_more.then(|| page.saturating_add(1)) })
    }

    pub(super) async fn commit_diff(&self, commit: &str) -> Result<String> {
        self.diff(&["show", "--format=", "--no-show-signature", "-m", "--first-parent"], commit)
            .await
    }

    pub(super) async fn compare(&self, base: &str, head: &str) -> Result<Comparison> {
        let range = format!("refs/heads/{base}..refs/heads/{head}");
        let (commits, has_more) = self.log(&range, 0, COMPARED_COMMITS_MAX).await?;
        let names = self.diff(&["diff", "--name-only", "-z"], &since_fork(base, head)).await?;
        let files = names.split_terminator('\0').map(str::to_owned).collect();
        Ok(Comparison { commits, files, complete: !has_more })
    }

    pub(super) async fn branch_diff(&self, base: &str, head: &str) -> Result<String> {
        self.diff(&["diff"], &since_fork(base, head)).await
    }

    async fn diff(&self, command: &[&str], revisions: &str) -> Result<String> {
        self.git(
            &[&["-c", "core.quotePath=false"], command, &PLAIN_DIFF, &[revisions, "--"]].concat(),
        )
        .await
    }

    /// At most `count` commits, and whether there are more.
    async fn log(&self, range: &str, skipped: usize, count: usize) -> Result<(Vec<Commit>, bool)> {
        let (skip, most) = (format!("--skip={skipped}"), format!("-{}", count + 1));
        let format = "--format=%H%n%an%n%aI%n%B";
        let arguments = ["log", "-z", "--no-show-signature", format, &skip, &most, range, "--"];
        let log = self.git(&arguments).await?;
        let mut commits = log.split_terminator('\0').map(|entry| {
            let mut lines = entry.splitn(4, '\n').map(str::to_owned);
            let [id, author, date, message] = [(); 4].map(|()| lines.next().unwrap_or_default());
            Commit { id, author, date, message }
        });
        Ok((commits.by_ref().take(count).collect(), commits.next().is_some()))
    }

    async fn git(&self, arguments: &[&str]) -> Result<String> {
        let unreadable = |cause| Error::Repository(format!("git cannot read {}: {cause}", self.0));
        git(&self.0, arguments).await.map_err(unreadable)
    }
}

fn since_fork(base: &str, head: &str) -> String {
    format!("refs/heads/{base}...refs/heads/{head}")
}
