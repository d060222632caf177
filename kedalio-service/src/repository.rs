//! A look at a project's repository, so that a team that could not start is refused at once.

use std::process::Stdio;

use kedalio_core::hosting::{Project, ProjectChange};
use tokio::io::AsyncReadExt;
use tokio::process::Command;

use crate::{Caller, Error, Result, Service};

/// How many of the branches that exist an error names.
const BRANCHES_SHOWN: usize = 12;
const OUTPUT_BYTES_MAX: u64 = 32 << 20;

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
        branches
            .sort_by_key(|it| (Some(it) != default_branch.as_ref(), it.starts_with("kedalio/")));
        Ok(branches)
    }

    pub(crate) async fn survey(&self, project: &Project, access: Access) -> Result<Survey> {
        match project.local_path() {
            Some(path) => survey_local(&project.name, path).await,
            None => self.remote(project).await?.survey(access).await,
        }
    }
}

async fn survey_local(project: &str, path: &str) -> Result<Survey> {
    // Unlike most commands, this one does not settle for a repository in a parent folder.
    let listed = git("/", &["ls-remote", "--heads", "--", path]).await.map_err(|cause| {
        Error::Repository(format!(
            "{path} cannot be read as a git repository ({cause}); mend the repository of {project}"
        ))
    })?;
    let branches = listed.lines().filter_map(|line| Some(line.split_once("\trefs/heads/")?.1));
    let branches = branches.map(str::to_owned).collect();
    Ok(Survey { default_branch: default_branch(path).await, branches })
}

/// A clone knows its origin's default branch, and a bare repository's is its HEAD. In any other
/// checkout HEAD is only where its user happens to be, so the customary names come first.
async fn default_branch(path: &str) -> Option<String> {
    let line = async |arguments: &[&str]| {
        git(path, arguments).await.ok().map(|text| text.trim_end().to_owned())
    };
    if let Some(origins) = line(&["symbolic-ref", "refs/remotes/origin/HEAD"]).await {
        return origins.strip_prefix("refs/remotes/origin/").map(str::to_owned);
    }
    let head = line(&["branch", "--show-current"]).await.filter(|head| !head.is_empty());
    if line(&["rev-parse", "--is-bare-repository"]).await? == "true" {
        return head;
    }
    let configured = line(&["config", "init.defaultBranch"]).await;
    let branches = line(&["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]).await?;
    let mut branches = branches.lines().filter(|branch| !branch.starts_with("kedalio/"));
    let mut customary = configured.as_deref().into_iter().chain(["main", "master", "trunk"]);
    let customary = customary.find(|name| branches.clone().any(|branch| branch == *name));
    customary.or(head.as_deref()).or(branches.next()).map(str::to_owned)
}

impl Survey {
    /// Checks that the commit or branch that a lead starts from is there. A commit on a forge
    /// shows only when the host fetches it.
    pub(crate) async fn check_start(&self, project: &Project, commit: Option<&str>) -> Result<()> {
        let Project { name, repository, base_branch, .. } = project;
        let others = self.branches.iter().filter(|branch| !branch.starts_with("kedalio/"));
        let others: Vec<_> = others.take(BRANCHES_SHOWN).map(String::as_str).collect();
        let problem = match (commit, project.local_path()) {
            _ if self.branches.iter().any(|branch| branch == "kedalio") => {
                "has a branch named kedalio, which blocks the runs' kedalio/… branches; rename it"
                    .to_owned()
            }
            (Some(commit), Some(path)) if !has_commit(path, commit).await => {
                format!("has no commit {commit}; start from one that it has")
            }
            (Some(_), _) => return Ok(()),
            _ if self.branches.contains(base_branch) => return Ok(()),
            _ if others.is_empty() => {
                format!("is empty; give it a first commit on its base branch {base_branch}")
            }
            _ => format!(
                "has no base branch {base_branch}; create it, or set the base branch of {name} \
                 to one of: {}",
                others.join(", ")
            ),
        };
        Err(Error::Repository(format!("{repository} {problem}")))
    }
}

async fn has_commit(path: &str, commit: &str) -> bool {
    git(path, &["cat-file", "-e", &format!("{commit}^{{commit}}")]).await.is_ok()
}

/// Git's output, or the first line of its complaint.
pub(crate) async fn git(folder: &str, arguments: &[&str]) -> std::result::Result<String, String> {
    let cannot_run = |error| format!("git cannot be run: {error}");
    let kept = std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME");
    let mut git = Command::new("git");
    git.env_clear().envs(kept).args(["-C", folder]).args(arguments).kill_on_drop(true);
    git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut git = git.spawn().map_err(cannot_run)?;
    let mut stdout = git.stdout.take().expect("it is piped").take(OUTPUT_BYTES_MAX);
    // The pipe closes at the limit, which ends git.
    let read = async move {
        let mut printed = Vec::new();
        stdout.read_to_end(&mut printed).await.map(|_| printed)
    };
    let (printed, ended) = tokio::try_join!(read, git.wait_with_output()).map_err(cannot_run)?;
    if printed.len() as u64 == OUTPUT_BYTES_MAX {
        return Err(format!("its answer is past the limit of {} MiB", OUTPUT_BYTES_MAX >> 20));
    }
    if ended.status.success() {
        return Ok(String::from_utf8_lossy(&printed).into_owned());
    }
    Err(String::from_utf8_lossy(&ended.stderr).lines().next().unwrap_or_default().to_owned())
}
