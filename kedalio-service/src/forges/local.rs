//! Reading a local repository by running git.

use std::ffi::OsString;
use std::process::Stdio;

use kedalio_api::git::Config;
use kedalio_api::{Branch, Commit, Comparison, Page, is_run_branch};
use kedalio_core::validate::check_commit;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use super::branch_checks::BranchList;
use crate::{Error, GitFailure, RepositoryError, Result};

const OUTPUT_BYTES_MAX: u64 = 32 << 20;
const PAGE_SIZE: usize = 50;
const COMPARED_COMMITS_MAX: usize = 250;
/// No program that the repository's settings name is run, and no setting changes the format.
const PLAIN_DIFF: [&str; 6] =
    ["--no-ext-diff", "--no-textconv", "--no-color", "-M", "--src-prefix=a/", "--dst-prefix=b/"];

/// Its callers have checked each name of a branch or a commit, so none is read as an option.
pub(crate) struct LocalRepository {
    path: String,
    /// With these, git reads none of the user's configuration.
    variables: Option<Vec<(String, OsString)>>,
}

impl LocalRepository {
    pub(crate) fn at(path: &str) -> Self {
        Self { path: path.to_owned(), variables: None }
    }

    /// A repository of the server's own, whose git gets these variables.
    pub(super) fn isolated(path: String, variables: Vec<(String, OsString)>) -> Self {
        Self { path, variables: Some(variables) }
    }

    /// The address of its `origin`: as it is written, and as the user's `insteadOf` makes it.
    pub(super) async fn origin(&self) -> Vec<String> {
        let (written, used) = tokio::join!(
            self.git(&["config", "remote.origin.url"]),
            self.git(&["remote", "get-url", "origin"])
        );
        written.into_iter().chain(used).map(|address| address.trim_end().to_owned()).collect()
    }

    /// Whether `commit` is in the history of any of these refs or commits that exist.
    pub(super) async fn reaches(&self, tips: &[String], commit: &str) -> Result<bool> {
        let mut arguments = vec!["rev-list", "-1", "--ignore-missing", commit, "--not"];
        arguments.extend(tips.iter().map(String::as_str));
        Ok(self.git(&arguments).await?.is_empty())
    }

    /// Whether a branch is checked out in any of its working trees.
    pub(super) async fn is_checked_out(&self, branch: &str) -> Result<bool> {
        let list = ["for-each-ref", "--format=%(worktreepath)", &format!("refs/heads/{branch}")];
        Ok(!self.git(&list).await?.trim().is_empty())
    }

    /// Deletes a branch, and fails if that has moved.
    pub(super) async fn delete(&self, Branch { name, commit }: &Branch) -> Result<()> {
        self.git(&["update-ref", "-d", &format!("refs/heads/{name}"), commit]).await.map(drop)
    }

    pub(crate) async fn branch_list(&self, project: &str) -> Result<BranchList> {
        let (branches, default_branch) = tokio::join!(self.heads(), self.default_branch());
        let branches = branches.map_err(|cause| RepositoryError::NotARepository {
            path: self.path.clone(),
            cause,
            project: project.into(),
        })?;
        let branches = branches.into_iter().map(|branch| branch.name).collect();
        Ok(BranchList { default_branch, branches })
    }

    pub(crate) async fn has_commit(&self, commit: &str) -> bool {
        self.git(&["cat-file", "-e", &format!("{commit}^{{commit}}")]).await.is_ok()
    }

    /// A committed file, through any links inside the repository.
    pub(super) async fn file(&self, revision: &str, path: &str) -> Result<Option<Vec<u8>>> {
        let arguments = ["cat-file", "--batch=%(objecttype)", "--follow-symlinks"];
        let output = self.output(&self.path, &arguments, &format!("{revision}:{path}\n")).await;
        let output = output.map_err(|cause| self.unreadable(cause))?;
        let content = output.strip_prefix(b"blob\n").and_then(|rest| rest.strip_suffix(b"\n"));
        Ok(content.map(<[u8]>::to_vec))
    }

    pub(super) async fn branches(&self) -> Result<Vec<Branch>> {
        self.heads().await.map_err(|cause| self.unreadable(cause))
    }

    pub(super) async fn commits(&self, branch: &str, page: u32) -> Result<Page<Commit>> {
        let skipped = PAGE_SIZE * page.saturating_sub(1) as usize;
        let (items, has_more) =
            self.log(&format!("refs/heads/{branch}"), skipped, PAGE_SIZE).await?;
        Ok(Page { items, next: has_more.then(|| page.saturating_add(1)) })
    }

    pub(super) async fn commit_diff(&self, commit: &str) -> Result<String> {
        let show = ["show", "--format=", "--no-show-signature", "-m", "--first-parent"];
        self.diff(&show, commit).await
    }

    pub(super) async fn compare(&self, base: &str, head: &str) -> Result<Comparison> {
        let range = format!("{}..{}", revision(base), revision(head));
        let forked = since_fork(base, head);
        let (log, files) =
            tokio::join!(self.log(&range, 0, COMPARED_COMMITS_MAX), self.changed_files(&forked));
        let ((commits, has_more), files) = (log?, files?);
        Ok(Comparison { commits, files, complete: !has_more })
    }

    pub(super) async fn branch_diff(&self, base: &str, head: &str) -> Result<String> {
        self.diff(&["diff"], &since_fork(base, head)).await
    }

    pub(super) async fn changed_files(&self, revisions: &str) -> Result<Vec<String>> {
        let names = self.diff(&["diff", "--name-only", "-z"], revisions).await?;
        Ok(names.split_terminator('\0').map(str::to_owned).collect())
    }

    pub(super) async fn diff(&self, command: &[&str], revisions: &str) -> Result<String> {
        let unquoted_paths = ["-c", "core.quotePath=false"];
        self.git(&[&unquoted_paths, command, &PLAIN_DIFF, &[revisions, "--"]].concat()).await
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

    async fn heads(&self) -> Result<Vec<Branch>, GitFailure> {
        // Unlike most commands, this one does not settle for a repository in a parent folder.
        let listed = self.output("/", &["ls-remote", "--heads", "--", &self.path], "").await?;
        let listed = String::from_utf8_lossy(&listed);
        let tips = listed.lines().filter_map(|line| line.split_once("\trefs/heads/"));
        Ok(tips.map(|(commit, name)| Branch { name: name.into(), commit: commit.into() }).collect())
    }

    /// A clone knows its origin's default branch, and a bare repository's is its HEAD. In any other
    /// checkout HEAD is only where its user happens to be, so the customary names come first.
    async fn default_branch(&self) -> Option<String> {
        let line = async |arguments: &[&str]| {
            self.git(arguments).await.ok().map(|text| text.trim_end().to_owned())
        };
        if let Some(origins) = line(&["symbolic-ref", "refs/remotes/origin/HEAD"]).await {
            return origins.strip_prefix("refs/remotes/origin/").map(str::to_owned);
        }
        let (head, is_bare, configured, branches) = tokio::join!(
            line(&["branch", "--show-current"]),
            line(&["rev-parse", "--is-bare-repository"]),
            line(&["config", "init.defaultBranch"]),
            line(&["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])
        );
        let head = head.filter(|head| !head.is_empty());
        if is_bare? == "true" {
            return head;
        }
        let branches = branches?;
        let mut branches = branches.lines().filter(|branch| !is_run_branch(branch));
        let mut customary = configured.as_deref().into_iter().chain(["main", "master", "trunk"]);
        let customary = customary.find(|name| branches.clone().any(|branch| branch == *name));
        customary.or(head.as_deref()).or(branches.next()).map(str::to_owned)
    }

    pub(super) async fn git(&self, arguments: &[&str]) -> Result<String> {
        let output = self.output(&self.path, arguments, "").await;
        Ok(String::from_utf8_lossy(&output.map_err(|cause| self.unreadable(cause))?).into_owned())
    }

    async fn output(
        &self,
        folder: &str,
        arguments: &[&str],
        input: &str,
    ) -> Result<Vec<u8>, GitFailure> {
        let config = if self.variables.is_some() { Config::Isolated } else { Config::User };
        let mut git = Command::from(kedalio_api::git::command(folder.as_ref(), config));
        git.args(arguments).envs(self.variables.iter().flatten().cloned());
        run(git, input).await
    }

    fn unreadable(&self, cause: GitFailure) -> Error {
        RepositoryError::RepositoryUnreadable { path: self.path.clone(), cause }.into()
    }
}

fn since_fork(base: &str, head: &str) -> String {
    format!("{}...{}", revision(base), revision(head))
}

/// A branch, and never a tag of its name, or else a commit's full hash.
fn revision(name: &str) -> String {
    if check_commit(Some(name)).is_ok() { name.to_owned() } else { format!("refs/heads/{name}") }
}

/// Git's output for a short `input`, or the first line of its error.
async fn run(mut git: Command, input: &str) -> Result<Vec<u8>, GitFailure> {
    let cannot_run = |error: std::io::Error| GitFailure::GitNotRun { cause: error.to_string() };
    git.kill_on_drop(true).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut git = git.stdin(Stdio::piped()).spawn().map_err(cannot_run)?;
    // A git that has failed already takes no input, and says why below.
    let _ = git.stdin.take().expect("it is piped").write_all(input.as_bytes()).await;
    let mut stdout = git.stdout.take().expect("it is piped").take(OUTPUT_BYTES_MAX);
    // The pipe closes at the limit, which ends git.
    let read = async move {
        let mut printed = Vec::new();
        stdout.read_to_end(&mut printed).await.map(|_| printed)
    };
    let (printed, ended) = tokio::try_join!(read, git.wait_with_output()).map_err(cannot_run)?;
    if printed.len() as u64 == OUTPUT_BYTES_MAX {
        return Err(GitFailure::GitOutputTooLarge { mib: OUTPUT_BYTES_MAX >> 20 });
    }
    if ended.status.success() {
        return Ok(printed);
    }
    let text = String::from_utf8_lossy(&ended.stderr).lines().next().unwrap_or_default().to_owned();
    Err(GitFailure::GitSaid { text })
}
