//! A look at a project's repository, so that a team that could not start is refused at once.

use std::process::Stdio;

use kedalio_core::Project;
use tokio::process::Command;

use crate::{Error, Result};

/// How many of the branches that exist an error names.
const BRANCHES_SHOWN: usize = 12;

/// A clone knows its origin's default branch. Any other repository's is its own HEAD.
pub(crate) async fn default_branch(project: &Project) -> Option<String> {
    let path = project.local_path()?;
    let heads = [("refs/remotes/origin/HEAD", "refs/remotes/origin/"), ("HEAD", "refs/heads/")];
    for (head, prefix) in heads {
        if let Ok(target) = git(path, &["symbolic-ref", head]).await {
            return target.trim_end().strip_prefix(prefix).map(str::to_owned);
        }
    }
    None
}

/// Checks that the commit or branch that a lead starts from is there.
pub(crate) async fn check_start(project: &Project, commit: Option<&str>) -> Result<()> {
    let Project { name, base_branch, .. } = project;
    let path = project.local_path().ok_or_else(|| {
        Error::Repository(format!(
            "hosts work only on local repositories; clone that of {name}, and give its path"
        ))
    })?;
    // Unlike most commands, this one does not settle for a repository in a parent folder.
    let listed = git("/", &["ls-remote", "--heads", "--", path]).await.map_err(|cause| {
        Error::Repository(format!(
            "{path} cannot be read as a git repository ({cause}); mend the repository of {name}"
        ))
    })?;
    if let Some(commit) = commit {
        let found = git(path, &["cat-file", "-e", &format!("{commit}^{{commit}}")]).await;
        let missing = || format!("{path} has no commit {commit}; start from one that it has");
        return found.map(drop).map_err(|_| Error::Repository(missing()));
    }
    let branches = listed.lines().filter_map(|line| Some(line.split_once("\trefs/heads/")?.1));
    if branches.clone().any(|branch| branch == base_branch) {
        return Ok(());
    }
    let others: Vec<_> =
        branches.filter(|branch| !branch.starts_with("kedalio/")).take(BRANCHES_SHOWN).collect();
    let remedy = match &others[..] {
        [] => "make a first commit on it".to_owned(),
        _ => {
            format!("create it, or set the base branch of {name} to one of: {}", others.join(", "))
        }
    };
    Err(Error::Repository(format!("{path} has no base branch {base_branch}; {remedy}")))
}

/// Git's output, or the first line of its complaint.
async fn git(folder: &str, arguments: &[&str]) -> std::result::Result<String, String> {
    let kept = std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME");
    let mut git = Command::new("git");
    git.env_clear().envs(kept).args(["-C", folder]).args(arguments).stdin(Stdio::null());
    let output = git.output().await.map_err(|error| format!("git cannot be run: {error}"))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    Err(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().to_owned())
}
