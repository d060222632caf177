//! Prepares a new working tree for the set-up command, and then for its agent.
//!
//! The set-up command has the network and no rules, so it must not run any file that an agent
//! wrote. The tree is therefore set up at the commit that the team started from, and then moves to
//! the run's own. Until then it is marked as unready: it does not hold the run's work, and must
//! never be saved.

use std::fs;
use std::path::PathBuf;

use kedalio_core::RunId;

use super::checkout::Checkout;
use super::remote::Remote;
use super::work_tree::WorkTree;
use crate::error::{At, HostError, Result};
use crate::fs_util::{remove_folder, write_atomically};

impl Remote {
    /// The commit that a run's team started from. The first call for a team records it: the one
    /// that the owner has `named`, or else the tip of the base branch. Call [`Remote::begin`]
    /// first.
    pub(crate) async fn team_start(&self, run: &RunId, named: Option<&str>) -> Result<String> {
        let (store, record) = (&self.store, format!("refs/teams/{}/start", run.team()));
        if let Some(commit) = store.commit(&record).await {
            return Ok(commit);
        }
        if let Some(named) = named
            && store.commit(named).await.is_none()
        {
            self.fetch(&[], named).await?;
        }
        let base = format!("refs/runs/{run}/base");
        let commit = store.commit(named.unwrap_or(&base)).await.ok_or_else(|| {
            HostError::Run(format!(
                "the commit for the set-up command could not be fetched from {}. Check that with \
                 `kedalio doctor`",
                store.repository()
            ))
        })?;
        store.set(&record, &commit).await?;
        Ok(commit)
    }
}

impl WorkTree {
    pub(crate) fn is_unready(&self) -> bool {
        self.unready_mark().exists()
    }

    pub(crate) fn mark_unready(&self) -> Result<()> {
        write_atomically(&self.unready_mark(), b"")
    }

    pub(crate) fn mark_ready(&self) -> Result<()> {
        let mark = self.unready_mark();
        fs::remove_file(&mark).at(&mark)
    }

    /// Deletes a tree that no agent has used.
    pub(crate) async fn discard_if_unready(&self) -> Result<()> {
        if !self.is_unready() {
            return Ok(());
        }
        if self.path().exists() {
            self.remove().await?;
        }
        self.mark_ready()
    }

    /// Moves the run's branch and its files between two commits. A file in which those differ is
    /// replaced, as is such a submodule, and any other stays as it is. No hook or filter of the
    /// tree's runs.
    pub(crate) async fn advance(&self, current: &Checkout, own: &Checkout) -> Result<()> {
        let (from, to) = (&current.commit, &own.commit);
        if from == to {
            return Ok(());
        }
        for gone in current.submodules.iter().filter(|it| !own.submodules.contains(it)) {
            let folder = self.path().join(&gone.path);
            if self.is_real_folder(&folder) {
                remove_folder(&folder).await?;
            }
        }
        let index = self.path().with_extension("index");
        let git = |subcommand| self.git_on_files(subcommand, &index);
        git("read-tree").arg(from).run().await?;
        git("read-tree").args(["--reset", "-u", from, to]).run().await?;
        git("update-index").args(["-q", "--ignore-submodules", "--refresh"]).run().await?;
        let mut added = own.submodules.clone();
        added.retain(|it| !current.submodules.contains(it));
        let mut folders = added.iter().map(|it| self.path().join(&it.path));
        if let Some(folder) = folders.find(|folder| !self.is_real_folder(folder)) {
            return Err(HostError::Run(format!(
                "the set-up command has replaced {}",
                folder.display()
            )));
        }
        self.create_submodules(self.path(), &added).await?;
        self.files().move_in(&index, ".git/index").at(self.path())?;
        let branch = format!(".git/refs/heads/{}", self.run.branch());
        self.files().write(branch, format!("{to}\n").as_bytes())
    }

    fn unready_mark(&self) -> PathBuf {
        self.path().with_extension("unready")
    }
}
