//! The host's own copy of a repository.
//!
//! Its refs are `refs/runs/<id>/{base,tip}`, for where a run began and its last saved commit, and
//! `refs/published/<branch>`, for what the host has put in the project's repository. It is never
//! pruned, since the working trees borrow its objects.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use kedalio_core::RunId;
use tokio::sync::Mutex;

use super::command::Git;
use crate::error::{At, HostError};
use crate::folder::{remove_folder, write_whole};

#[derive(Debug)]
pub(crate) struct Store {
    path: PathBuf,
    repository: String,
    /// Copying and fetching from the repository write refs that all runs share.
    fetching: Mutex<()>,
}

impl Store {
    pub(crate) fn new(path: PathBuf, repository: String) -> Self {
        Self { path, repository, fetching: Mutex::new(()) }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn git(&self, subcommand: &'static str) -> Git {
        Git::new(subcommand).env("GIT_DIR", &self.path).env("GIT_CONFIG_GLOBAL", self.settings())
    }

    fn settings(&self) -> PathBuf {
        self.path.with_extension("config")
    }

    /// Brings in what a new run starts from, and returns that commit: `start`, or else the tip of
    /// the base branch.
    pub(crate) async fn begin(
        &self,
        run: &RunId,
        base_branch: &str,
        start: Option<&str>,
    ) -> Result<String, HostError> {
        if !Path::new(&self.repository).is_absolute() {
            let advice = "Clone it, and give the project that folder as its repository";
            return Err(HostError::Run(format!(
                "a host cannot push to {}. {advice}",
                self.repository
            )));
        }
        let _fetching = self.fetching.lock().await;
        self.write_settings().await?;
        self.copy_once().await?;

        let base = format!("refs/runs/{run}/base");
        let refspec = format!("+refs/heads/{base_branch}:{base}");
        let fetched = self.fetch(&self.repository, [refspec]).await;
        let start = match start {
            // A run with a commit of its own needs the base branch only to compare against.
            Some(start) => start,
            None => fetched.map(|()| base.as_str())?,
        };
        if self.commit(start).await.is_none() {
            self.fetch(&self.repository, [start]).await?;
        }
        let commit = self.commit(start).await.ok_or_else(|| {
            HostError::Run(format!("{start} is not a commit of {}", self.repository))
        })?;
        self.set_tip(run, &commit).await?;
        Ok(commit)
    }

    /// Of the user's git configuration only `safe.directory` carries over. It runs nothing, and is
    /// how they say that a repository of another owner can be trusted.
    async fn write_settings(&self) -> Result<(), HostError> {
        let mut read = Git::new("config").args(["--get-all", "safe.directory"]);
        for name in ["HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"] {
            if let Some(value) = env::var_os(name) {
                read = read.env(name, value);
            }
        }
        let trusted = read.env("GIT_CONFIG_NOSYSTEM", "0").text().await.unwrap_or_default();
        let mut settings = "[gc]\nauto = 0\n[maintenance]\nauto = false\n[safe]\n".to_owned();
        for folder in trusted.lines() {
            let folder = folder.replace('\\', "\\\\").replace('"', "\\\"");
            settings += &format!("directory = \"{folder}\"\n");
        }
        write_whole(&self.settings(), settings.as_bytes())
    }

    /// On one file system git links the objects instead of copying them.
    async fn copy_once(&self) -> Result<(), HostError> {
        if self.path.exists() {
            return Ok(());
        }
        let draft = self.path.with_extension("new");
        remove_folder(&draft).await?;
        let clone = Git::new("clone").env("GIT_CONFIG_GLOBAL", self.settings());
        clone.args(["--bare", "--template=", "--", &self.repository]).arg(&draft).run().await?;
        std::fs::rename(&draft, &self.path).at(&self.path)
    }

    pub(super) async fn fetch(
        &self,
        from: impl AsRef<OsStr>,
        wanted: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Result<(), HostError> {
        let options =
            ["--no-write-fetch-head", "--no-recurse-submodules", "--update-shallow", "--"];
        self.git("fetch").args(options).arg(from).args(wanted).run().await.map(drop)
    }

    pub(super) async fn commit(&self, name: &str) -> Option<String> {
        let verify = self.git("rev-parse").args(["--verify", "--quiet", "--end-of-options"]);
        verify.arg(format!("{name}^{{commit}}")).text().await.ok()
    }

    /// The commit at which a run began, or was last saved.
    pub(crate) async fn tip(&self, run: &RunId) -> Option<String> {
        self.commit(&format!("refs/runs/{run}/tip")).await
    }

    pub(super) async fn set_tip(&self, run: &RunId, commit: &str) -> Result<(), HostError> {
        self.git("update-ref").args([&format!("refs/runs/{run}/tip"), commit]).run().await.map(drop)
    }

    /// The branches that the host has published under a name that starts with `prefix`.
    pub(super) async fn published(
        &self,
        prefix: &str,
    ) -> Result<BTreeMap<String, String>, HostError> {
        let list = self.git("for-each-ref").arg("--format=%(refname:lstrip=2) %(objectname)");
        let lines = list.arg(format!("refs/published/{prefix}*")).text().await?;
        let pairs = lines.lines().filter_map(|line| line.split_once(' '));
        Ok(pairs.map(|(branch, commit)| (branch.to_owned(), commit.to_owned())).collect())
    }

    /// Puts a commit on a branch of the project's repository. It replaces history, as after an
    /// amend, only when the host itself put that history there.
    pub(super) async fn publish(&self, commit: &str, branch: &str) -> Result<(), HostError> {
        let record = format!("refs/published/{branch}");
        let refspec = format!("{commit}:refs/heads/{branch}");
        let target = ["--", &self.repository, &refspec];
        if let Err(refusal) = self.git("push").args(target).run().await {
            let ours = self.commit(&record).await.ok_or(refusal)?;
            let lease = format!("--force-with-lease=refs/heads/{branch}:{ours}");
            self.git("push").arg(lease).args(target).run().await?;
        }
        self.git("update-ref").args([&record, commit]).run().await.map(drop)
    }
}
