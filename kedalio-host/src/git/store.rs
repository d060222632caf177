//! The host's bare copy of a project's repository, which keeps every run's saved commits.
//!
//! It is never pruned, since the working trees borrow its objects. Its refs are:
//!
//! - `refs/runs/<id>/{base,start,tip}`: a run's base branch, its tree's first commit and its latest;
//! - `refs/runs/<id>/first`: the commit that it began at, before it was ever resumed;
//! - `refs/teams/<id>/start`: the commit that a team started from;
//! - `refs/runs/<id>/aside/<n>`: saved work that does not belong on the run's branch;
//! - `refs/runs/<id>/received/<other>`: the work of a run that has reported to this one;
//! - `refs/sent/<branch>/<commit>` and `refs/published/<branch>`: what the host has tried to put in
//!   the project's repository, and the last that arrived;
//! - `refs/shared/<branch>`: a local repository's branch that goes to its `origin` too;
//! - `refs/bases/` and `refs/namespaces/`: what it last fetched from there;
//! - `refs/upstream/`: what a partial clone was cloned from;
//! - `refs/modules/<address's digest>/`: a submodule's repository.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use kedalio_core::{Digest, RunId};
use tokio::sync::{Mutex, OnceCell};

use super::command::{Git, quoted};
use super::large_files;
use super::owner::OwnerSettings;
use super::reader::shell_quoted;
use crate::error::{At, Result};
use crate::fs_util::write_atomically;
use crate::platform::sync_file_system;
use crate::sandbox::SandboxFactory;

/// Where the store mirrors the repository's branches and tags.
pub(super) const NAMESPACE: &str = "origin";

/// By default git syncs neither refs nor loose objects to disk, and the host deletes a tree once
/// they are written. A local repository takes a push under these settings too.
const SETTINGS: &str = "[core]\nfsync = objects,reference\nfsyncMethod = batch\n\
                        [gc]\nauto = 0\n[maintenance]\nauto = false\n";

/// The first git that knows those settings.
const SYNCING_GIT: [u32; 2] = [2, 36];

#[derive(Debug)]
pub(crate) struct GitStore {
    path: PathBuf,
    repository: String,
    /// Where the git that reads a tree runs.
    pub(super) sandboxes: Option<SandboxFactory>,
    pub(super) cloning: Mutex<()>,
    /// Fetching from the repository writes refs that all runs share.
    pub(super) fetching: Mutex<()>,
    writing_files: parking_lot::Mutex<()>,
    does_git_sync: OnceCell<bool>,
    /// Commits that one of its refs was seen at.
    pub(super) whole_commits: parking_lot::Mutex<BTreeSet<String>>,
}

impl GitStore {
    pub(crate) fn new(
        path: PathBuf,
        repository: String,
        sandboxes: Option<SandboxFactory>,
    ) -> Self {
        let (cloning, fetching, writing_files, does_git_sync) = Default::default();
        let whole_commits = parking_lot::Mutex::default();
        Self {
            path,
            repository,
            sandboxes,
            cloning,
            fetching,
            writing_files,
            does_git_sync,
            whole_commits,
        }
    }

    /// The folders of its objects: its own, those that a local repository itself borrows, and its
    /// large files.
    pub(crate) fn object_folders(&self) -> Vec<PathBuf> {
        let (mut folders, mut pending) = (Vec::new(), vec![self.path.join("objects")]);
        while let Some(folder) = pending.pop() {
            let alternates = fs::read_to_string(folder.join("info/alternates")).unwrap_or_default();
            let real = folder.canonicalize().ok().filter(|real| !folders.contains(real));
            if let Some(real) = real {
                pending.extend(alternates.lines().map(|alternate| real.join(alternate)));
                folders.push(real);
            }
        }
        folders.extend(self.large_files().canonicalize());
        folders
    }

    pub(super) fn repository(&self) -> &str {
        &self.repository
    }

    /// The repository's folder, unless it is on a forge.
    pub(super) fn local_path(&self) -> Option<&Path> {
        Some(Path::new(&self.repository)).filter(|path| path.is_absolute())
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn git(&self, subcommand: &'static str) -> Git {
        Git::new(subcommand).env("GIT_DIR", &self.path).env("GIT_CONFIG_GLOBAL", self.settings())
    }

    pub(super) fn settings(&self) -> PathBuf {
        self.path.with_extension("config")
    }

    /// Git takes a private authority's certificates only as a file.
    pub(super) fn ca_file(&self, certificates: &str) -> Result<PathBuf> {
        let (_writing, file) = (self.writing_files.lock(), self.path.with_extension("pem"));
        write_atomically(&file, certificates.as_bytes()).map(|()| file)
    }

    /// Of the user's git configuration only `safe.directory` carries over. It runs nothing, and is
    /// how they say that a repository of another owner can be trusted.
    pub(super) async fn write_settings(&self) -> Result<()> {
        let read = Git::as_user(Path::new("/"), "config").args(["--get-all", "safe.directory"]);
        let trusted = read.text().await.unwrap_or_default();
        let mut settings = format!("{SETTINGS}[safe]\n");
        for folder in trusted.lines() {
            settings += &format!("directory = {}\n", quoted(folder));
        }
        write_atomically(&self.settings(), settings.as_bytes())
    }

    /// Takes the owner's ignore files, attributes and line endings, for the host's git on a tree's
    /// files. A local repository's hooks see the other settings, so these have a file of their own.
    pub(super) fn adopt(&self, owner: &OwnerSettings) -> Result<()> {
        let _writing = self.writing_files.lock();
        let mut settings = owner.copy_into(&self.path, &self.path)?;
        if large_files::is_installed() {
            let storage = quoted(&self.path.join("lfs").to_string_lossy());
            settings += &format!("{}[lfs]\nstorage = {storage}\n", large_files::SETTINGS);
        }
        // Git LFS would install its hooks.
        settings += "[core]\nhooksPath = /dev/null\n";
        write_atomically(&self.file_settings(), settings.as_bytes())
    }

    pub(super) fn file_settings(&self) -> PathBuf {
        self.path.join("info/file-settings")
    }

    /// Random bytes that stay the same, and never leave the host.
    pub(super) fn salt(&self) -> Result<Vec<u8>> {
        let (_writing, file) = (self.writing_files.lock(), self.path.join("info/salt"));
        if !file.exists() {
            write_atomically(&file, uuid::Uuid::new_v4().as_bytes())?;
        }
        fs::read(&file).at(&file)
    }

    /// Puts all saved work on disk, here and in a local repository, where git is too old to do so.
    pub(crate) async fn sync(&self) -> Result<()> {
        let does_git_sync = self.does_git_sync.get_or_init(async || {
            let version = Git::new("version").text().await.unwrap_or_default();
            let numbers = version.split([' ', '.']).filter_map(|part| part.parse::<u32>().ok());
            numbers.ge(SYNCING_GIT)
        });
        if *does_git_sync.await {
            return Ok(());
        }
        for folder in [self.path()].into_iter().chain(self.local_path()) {
            let opened = File::open(folder).at(folder)?;
            let synced = tokio::task::spawn_blocking(move || Ok(sync_file_system(opened)?)).await;
            synced.map_err(io::Error::other).flatten().at(folder)?;
        }
        Ok(())
    }

    pub(super) fn fetching(&self) -> Git {
        self.git("fetch").args(["--no-write-fetch-head", "--no-recurse-submodules"])
    }

    /// Whether `commit` is in the history of any of these refs or commits that exist.
    pub(super) async fn reaches(&self, tips: &[&str], commit: &str) -> Result<bool> {
        if tips.iter().any(|tip| self.known_commit(tip).as_deref() == Some(commit)) {
            return Ok(true);
        }
        let unseen = self.git("rev-list").args(["-1", "--ignore-missing", commit, "--not"]);
        Ok(unseen.args(tips).run().await?.is_empty())
    }

    /// Whether `commit` is here, and in the history of a ref below `prefix`.
    pub(super) async fn has_below(&self, prefix: &str, commit: &str) -> Result<bool> {
        Ok(self.commit(commit).await.is_some()
            && self.reaches(&[&format!("--glob={prefix}")], commit).await?)
    }

    /// Whether a run started with `commit`, or has it on one of its own published branches.
    pub(crate) async fn is_known(&self, run: &RunId, commit: &str) -> Result<bool> {
        let known = [
            &format!("refs/runs/{run}/start")[..],
            &format!("refs/published/{}", run.branch()),
            &format!("--glob=refs/published/{}*", aside_prefix(run)),
        ];
        self.reaches(&known, commit).await
    }

    /// The commits that these objects are, or lead to as tags.
    pub(super) async fn commits_among(&self, objects: &[String]) -> Result<Vec<String>> {
        if let Some(known) = objects.iter().map(|object| self.known_commit(object)).collect() {
            return Ok(known);
        }
        let names: String = objects.iter().map(|object| format!("{object}^{{commit}}\n")).collect();
        let found = self.git("cat-file").arg("--batch-check=%(objectname)").input(names.into());
        let lines = found.text().await?;
        Ok(lines.lines().filter(|line| !line.ends_with(" missing")).map(str::to_owned).collect())
    }

    /// The objects of the tags that came from the project's repository.
    pub(super) async fn tags(&self) -> Result<BTreeSet<String>> {
        let list = self.git("for-each-ref").arg("--format=%(objectname)");
        let mirrored = format!("refs/namespaces/{NAMESPACE}/refs/tags");
        Ok(list.args(["refs/tags", &mirrored]).text().await?.lines().map(str::to_owned).collect())
    }

    /// The commit at which a run began, or was last saved or pushed.
    pub(crate) async fn tip(&self, run: &RunId) -> Option<String> {
        self.commit(&format!("refs/runs/{run}/tip")).await
    }

    pub(crate) async fn set_tip(&self, run: &RunId, commit: &str) -> Result<()> {
        self.set(&format!("refs/runs/{run}/tip"), commit).await
    }

    /// The run's saved commits that do not belong on its branch, the oldest first.
    pub(super) async fn set_aside(&self, run: &RunId) -> Result<Vec<String>> {
        let place = format!("refs/runs/{run}/aside");
        if self.surely_lacks(&place) {
            return Ok(Vec::new());
        }
        let list = self.git("for-each-ref").args(["--format=%(objectname)", "--sort=v:refname"]);
        let lines = list.arg(place).text().await?;
        Ok(lines.lines().map(str::to_owned).collect())
    }

    /// The command with which the owner copies a run's saved work into a checkout. It reads the
    /// store, since git in a tree would obey the agent's hooks and settings.
    pub(crate) fn fetch_command(&self, run: &RunId) -> String {
        let words = [
            self.path.clone().into_os_string(),
            format!("refs/runs/{run}/tip:refs/heads/held/{run}").into(),
            format!("refs/runs/{run}/aside/*:refs/heads/held/{run}-aside-*").into(),
        ];
        format!("git fetch --no-tags {}", shell_quoted(&words).to_string_lossy().trim_end())
    }

    /// The branches that the host has published under a name that starts with `prefix`.
    pub(super) async fn published(&self, prefix: &str) -> Result<BTreeMap<String, String>> {
        let list = self.git("for-each-ref").arg("--format=%(refname:lstrip=2) %(objectname)");
        let lines = list.arg(format!("refs/published/{prefix}*")).text().await?;
        let pairs = lines.lines().filter_map(|line| line.split_once(' '));
        Ok(pairs.map(|(branch, commit)| (branch.to_owned(), commit.to_owned())).collect())
    }

    pub(crate) async fn has_published(&self, run: &RunId) -> bool {
        self.commit(&format!("refs/published/{}", run.branch())).await.is_some()
    }

    pub(crate) async fn note_published(&self, branch: &str, commit: &str) -> Result<()> {
        let names = [format!("refs/sent/{branch}/{commit}"), format!("refs/published/{branch}")];
        self.set_all(&names.map(|name| (name, commit))).await
    }
}

pub(super) fn base_ref(base_branch: &str) -> String {
    format!("refs/bases/{}", Digest::of(&base_branch).as_str())
}

pub(super) fn aside_prefix(run: &RunId) -> String {
    format!("{}-saved-", run.branch())
}
