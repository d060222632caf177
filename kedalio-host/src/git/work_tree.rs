//! A run's working tree: reading its branch and commits, and removing it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kedalio_core::limits::PUSHED_REFS_MAX;
use kedalio_core::{RefUpdate, Refspec, RunId};

use super::command::quoted;
use super::own_refs::commit_in;
use super::store::GitStore;
use crate::error::{At, HostError, Result};
use crate::fs_util::remove_folder;
use crate::untrusted::UntrustedFolder;

/// The sections of a tree's settings that can lead to an earlier push gate.
const GATE_SECTIONS: [&str; 3] = ["[remote \"origin\"]", "[url \"http://", "[include]"];

#[derive(Clone, Debug)]
pub(crate) struct WorkTree {
    pub(crate) store: Arc<GitStore>,
    pub(crate) run: RunId,
    path: PathBuf,
    pub(super) needs_sandbox: bool,
}

impl WorkTree {
    pub(crate) fn new(store: Arc<GitStore>, run: RunId, path: PathBuf) -> Self {
        Self { store, run, path, needs_sandbox: true }
    }

    /// With `false`, the tree can be read even on a machine that has no sandbox.
    pub(crate) fn needing_sandbox(self, needs_sandbox: bool) -> Self {
        Self { needs_sandbox, ..self }
    }

    /// The tree of one of its submodules.
    pub(super) fn inner(&self, path: PathBuf) -> Self {
        Self { path, ..self.clone() }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn git_folder(&self) -> PathBuf {
        self.path.join(".git")
    }

    pub(super) fn files(&self) -> UntrustedFolder<'_> {
        UntrustedFolder::new(&self.path)
    }

    /// Makes `gate` the tree's `origin`, and redirects to it any push to the repository's own
    /// address. No `include` is used, since Claude Code shows no git status where there is one.
    pub(crate) fn set_origin(&self, gate: &str) -> Result<()> {
        let earlier = self.files().read(".git/config").unwrap_or_default();
        let mut is_replaced = false;
        let kept = earlier.split_inclusive(|byte| *byte == b'\n').filter(|line| {
            if line.starts_with(b"[") {
                is_replaced = GATE_SECTIONS.iter().any(|it| line.starts_with(it.as_bytes()));
            }
            !is_replaced && !line.trim_ascii().is_empty()
        });
        let mut settings = Vec::from_iter(kept).concat();
        let repository = quoted(self.store.repository());
        let added = format!(
            "\n[remote \"origin\"]\nurl = {gate}\nfetch = +refs/heads/*:refs/remotes/origin/*\n\
             [url \"{gate}\"]\npushInsteadOf = {repository}\n"
        );
        settings.extend(added.as_bytes());
        self.files().write(".git/config", &settings)
    }

    /// The branch that is checked out, if one is.
    pub(crate) fn branch(&self) -> Option<String> {
        let head = String::from_utf8(self.files().read(".git/HEAD").ok()?).ok()?;
        Some(head.trim_end().strip_prefix("ref: refs/heads/")?.to_owned())
    }

    /// The commit that is checked out. It is copied to the store, so that a child can start there.
    pub(crate) async fn current_commit(&self) -> Result<String> {
        let head = self.refs().await?.remove("HEAD").ok_or_else(|| {
            HostError::Run(format!("{} is on a branch with no commit. Commit first", self.run))
        })?;
        self.copy_out([&head]).await?;
        Ok(head)
    }

    /// The tip of the run's branch. It is copied to the store, from where it can be pushed.
    pub(crate) async fn branch_commit(&self) -> Result<String> {
        let branch = self.run.branch();
        let name = format!("refs/heads/{branch}");
        // Its file usually says, and git in a sandbox is slow to start.
        let commit =
            match self.files().read(format!(".git/{name}")).ok().and_then(|it| commit_in(&it)) {
                None => self.refs().await?.remove(&name),
                found => found,
            };
        let commit = commit.ok_or_else(|| HostError::Run(format!("{branch} is gone")))?;
        if self.store.commit(&commit).await.is_none() {
            self.copy_out([&commit]).await?;
        }
        Ok(commit)
    }

    /// Whether the run's branch has commits of its own that the repository lacks.
    pub(crate) async fn has_moved(&self) -> Result<bool> {
        Ok(!self.store.is_known(&self.run, &self.branch_commit().await?).await?)
    }

    /// What these refspecs would push now. One whose source is no ref is left out, so the gate
    /// asks about it when it comes.
    pub(crate) async fn resolve(&self, refspecs: Vec<Refspec>) -> Vec<RefUpdate> {
        if refspecs.is_empty() {
            return Vec::new();
        }
        let refs = self.refs().await.unwrap_or_default();
        let find = |source: &str| {
            let places = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"];
            places.iter().find_map(|place| refs.get_key_value(&format!("{place}{source}")))
        };
        let resolve = |Refspec { source, destination, forced }| {
            let found = match source {
                Some(source) => Some(find(&source)?),
                None => None,
            };
            let name = match found {
                _ if destination.starts_with("refs/") => destination,
                Some((tag, _)) if tag.starts_with("refs/tags/") => {
                    format!("refs/tags/{destination}")
                }
                _ => format!("refs/heads/{destination}"),
            };
            let update =
                RefUpdate { name, commit: found.map(|(_, commit)| commit.clone()), forced };
            update.validate().is_ok().then_some(update)
        };
        refspecs.into_iter().filter_map(resolve).take(PUSHED_REFS_MAX).collect()
    }

    /// The commit at which the run began or was last saved or pushed, which outlasts the tree.
    pub(crate) async fn saved_commit(&self) -> Option<String> {
        self.store.tip(&self.run).await
    }

    /// Makes another run's saved work a local branch here. It is written as a file, since git would
    /// run the tree's hooks for it.
    pub(crate) async fn receive(&self, run: &RunId) -> Result<()> {
        let branch = run.branch();
        // Moving the branch that is checked out would make the agent's files look like changes.
        let in_use = self.branch().is_some_and(|current| current == branch);
        let Some(commit) = self.store.tip(run).await.filter(|_| !in_use) else { return Ok(()) };
        self.store.set(&format!("refs/runs/{}/received/{run}", self.run), &commit).await?;
        self.files().write(format!(".git/refs/heads/{branch}"), format!("{commit}\n").as_bytes())
    }

    /// Deletes the tree. It is moved aside first, so that half of one is never taken for work.
    pub(crate) async fn remove(&self) -> Result<()> {
        let old = self.path.with_extension("old");
        remove_folder(&old).await?;
        fs::rename(&self.path, &old).at(&self.path)?;
        remove_folder(&old).await
    }
}
