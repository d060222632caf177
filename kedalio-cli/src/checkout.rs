//! Reads the user's git checkout (root, branch and uncommitted files), and finds its project.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow};
use kedalio_api::{Project, git};

const NAME_CHARACTERS_MAX: usize = 48;
const QUESTIONS: [&str; 5] =
    ["--git-dir", "--is-bare-repository", "--show-prefix", "--show-toplevel", "--git-common-dir"];

#[derive(Debug)]
pub(crate) struct Checkout {
    /// The top of the working tree, or a bare repository itself.
    pub(crate) root: PathBuf,
    /// The repository, which all of its linked working trees share.
    pub(crate) repository: String,
    /// The folder that it was found from, unless that is the top.
    pub(crate) folder: Option<String>,
    /// None on a detached HEAD.
    pub(crate) branch: Option<String>,
    is_bare: bool,
}

impl Checkout {
    /// The checkout that contains `folder`.
    pub(crate) fn find(folder: &Path) -> Result<Self> {
        let parse = |options: &[&str]| {
            git(folder, &[&["rev-parse", "--path-format=absolute"], options].concat())
        };
        // One git answers all, unless the repository is bare or a path has a line break.
        let all = parse(&QUESTIONS).unwrap_or_default();
        let all = Vec::from_iter(all.split('\n'));
        let ask = |option| match QUESTIONS.iter().position(|question| *question == option) {
            Some(line) if all.len() == QUESTIONS.len() => Ok(all[line].to_owned()),
            _ => parse(&[option]),
        };
        let own = ask("--git-dir").map_err(|cause| {
            let folder = std::path::absolute(folder).unwrap_or(folder.to_owned());
            anyhow!(
                "{} is not in a git repository ({cause}); go to one, name one, or \
                 make one with `git init`",
                folder.display()
            )
        })?;
        let is_bare = ask("--is-bare-repository")? == "true";
        let root = if is_bare { own.clone() } else { ask("--show-toplevel")? };
        let shared = ask("--git-common-dir")?;
        let repository =
            if shared == own { &root } else { shared.strip_suffix("/.git").unwrap_or(&shared) };
        let head = git(folder, &["symbolic-ref", "--quiet", "HEAD"]).ok();
        let branch = head.and_then(|head| Some(head.strip_prefix("refs/heads/")?.to_owned()));
        let below = ask("--show-prefix")?;
        let folder = below.strip_suffix('/').map(str::to_owned);
        Ok(Self { repository: repository.to_owned(), root: root.into(), folder, branch, is_bare })
    }

    pub(crate) fn head(&self) -> Result<String> {
        git(&self.root, &["rev-parse", "--verify", "--quiet", "HEAD^{commit}"]).map_err(|_| {
            let root = self.root.display();
            anyhow!("{root} has no commit yet, and agents start from one; make a first commit")
        })
    }

    /// The files and folders that differ from HEAD, or that git does not track.
    pub(crate) fn uncommitted(&self) -> Result<Vec<String>> {
        if self.is_bare {
            return Ok(Vec::new());
        }
        let status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"];
        let entries = git(&self.root, &status)?;
        Ok(entries.split('\0').filter_map(|entry| Some(entry.get(3..)?.to_owned())).collect())
    }

    /// The filters that its files are under, such as git-crypt's.
    pub(crate) fn filters(&self) -> BTreeSet<String> {
        let configured = git(&self.root, &["config", "--name-only", "--get-regexp", r"^filter\."]);
        let configured = configured.unwrap_or_default();
        let names =
            configured.lines().filter_map(|key| key.strip_prefix("filter.")?.rsplit_once('.'));
        let mut names: BTreeSet<_> = names.map(|(name, _)| name.to_owned()).collect();
        names.retain(|name| self.has_files_under(name));
        names
    }

    /// Whether it has files in Git LFS, which is not installed.
    pub(crate) fn lacks_large_files(&self) -> bool {
        self.has_files_under("lfs") && git(&self.root, &["lfs", "version"]).is_err()
    }

    fn has_files_under(&self, filter: &str) -> bool {
        let files = git(&self.root, &["ls-files", "--", &format!(":(attr:filter={filter})")]);
        files.is_ok_and(|files| !files.is_empty())
    }

    /// The address of `origin`, as it is written and as git rewrites it.
    pub(crate) fn origin(&self) -> Vec<String> {
        let ways = [&["config", "remote.origin.url"][..], &["remote", "get-url", "origin"]];
        ways.into_iter().filter_map(|args| git(&self.root, args).ok()).collect()
    }

    /// Whether a branch of `origin` had HEAD in its history, at the last fetch or push.
    pub(crate) fn is_head_on_origin(&self) -> Result<bool> {
        let holders = ["for-each-ref", "--count=1", "--contains=HEAD", "refs/remotes/origin/"];
        Ok(!git(&self.root, &holders)?.is_empty())
    }

    /// The first project on this repository.
    pub(crate) fn project_among<'a>(&self, projects: &'a [Project]) -> Option<&'a Project> {
        let real = |project: &Project| Path::new(project.local_path()?).canonicalize().ok();
        projects
            .iter()
            .find(|project| real(project).is_some_and(|path| path == Path::new(&self.repository)))
    }

    /// A project name made from the folder's name, numbered if one of `projects` has it.
    pub(crate) fn free_name(&self, projects: &[Project]) -> String {
        let folder = self.repository.rsplit('/').next().unwrap_or_default();
        let folder = folder.strip_suffix(".git").unwrap_or(folder);
        let plain = |character: char| {
            if character.is_alphanumeric() || "._".contains(character) { character } else { '-' }
        };
        let name: String = folder.chars().take(NAME_CHARACTERS_MAX).map(plain).collect();
        let name = Some(name.trim_matches(['-', '.'])).filter(|name| !name.is_empty());
        let name = name.unwrap_or("project");
        let mut names =
            (1..).map(|number| if number == 1 { name.into() } else { format!("{name}-{number}") });
        let is_free = |name: &String| projects.iter().all(|project| project.name != *name);
        names.find(is_free).expect("there are more numbers than projects")
    }
}

/// Runs git, and returns its output or the first line of its error.
fn git(folder: &Path, args: &[&str]) -> Result<String> {
    let output = command(folder, env::vars_os()).args(args).output();
    let output = output.context("git cannot be run; install it")?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        let first = stderr.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
        return Err(anyhow!("git: {first}"));
    }
    let text = String::from_utf8_lossy(&output.stdout);
    Ok(text.strip_suffix('\n').unwrap_or(&text).to_owned())
}

/// A git with all of the user's configuration. Containers and CI jobs give theirs in variables.
fn command(folder: &Path, variables: impl Iterator<Item = (OsString, OsString)>) -> Command {
    let mut git = git::command(folder, git::Config::User);
    git.envs(variables.filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_CONFIG_")));
    git
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn git_reads_configuration_from_variables_but_is_not_sent_to_another_repository() {
        let folder = tempfile::tempdir().unwrap();
        git(folder.path(), &["init"]).unwrap();
        let variables = [
            ("GIT_CONFIG_COUNT", "1"),
            ("GIT_CONFIG_KEY_0", "alias.where"),
            ("GIT_CONFIG_VALUE_0", "rev-parse --git-dir"),
            ("GIT_DIR", "elsewhere"),
        ];
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into()));
        let output = command(folder.path(), variables).arg("where").output().unwrap();
        assert_eq!(output.stdout, b".git\n");
    }
}
