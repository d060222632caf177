//! Pushes a run's saved commits from the store to the project's repository, idempotently.

use std::collections::BTreeMap;

use kedalio_core::RunId;

use super::command::listed_refs;
use super::remote::Remote;
use super::source;
use super::store::aside_prefix;
use super::work_tree::WorkTree;
use crate::error::{HostError, Result};

/// The branch that a run's latest commit was pushed to.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Destination {
    /// This commit is the tip of its own branch.
    OwnBranch(String),
    /// The repository would not move the run's branch, so the commit is on this one.
    OtherBranch(String),
}

impl WorkTree {
    /// The saved commits that are to be pushed, the tip first. A run that never began has none.
    pub(crate) async fn unpublished(&self) -> Result<Vec<String>> {
        let (store, run) = (&self.store, &self.run);
        let Some(tip) = store.tip(run).await else {
            let store = store.path().display();
            let unread = HostError::Run(format!("git does not find its commits in {store}"));
            return if self.path().exists() { Err(unread) } else { Ok(Vec::new()) };
        };
        // Another run's branch counts only once that run has ended and reported to this one. Until
        // then an amend there could drop the commit. It is pushed under that run's own rules.
        let (base, received) =
            (format!("refs/runs/{run}/base"), format!("--glob=refs/runs/{run}/received"));
        let mut commits = vec![tip.clone()];
        for commit in store.set_aside(run).await? {
            if !store.is_known(run, &commit).await?
                && !store.reaches(&[&tip, &base, &received], &commit).await?
            {
                commits.push(commit);
            }
        }
        Ok(commits)
    }

    /// The commit on top of which the host has saved what was left uncommitted, if `tip` is such a
    /// save.
    pub(crate) async fn saved_on(&self, tip: &str) -> Result<Option<String>> {
        let log = self.store.git("rev-list").args(["-1", "--no-commit-header", "--format=%P %s"]);
        let line = log.arg(tip).text().await?;
        let found = line.split_once(' ').filter(|(_, subject)| *subject == self.save_message());
        Ok(found.map(|(parent, _)| parent.to_owned()))
    }
}

impl Remote {
    /// Publishes one of a run's [unpublished](WorkTree::unpublished) commits. Says where it went, if
    /// it is the tip.
    pub(crate) async fn publish_saved(
        &self,
        run: &RunId,
        commit: &str,
    ) -> Result<Option<Destination>> {
        if self.store.tip(run).await.is_some_and(|tip| tip == commit) {
            return self.publish_branch(run, commit).await.map(Some);
        }
        if !self.store.is_known(run, commit).await? {
            self.publish_aside(run, commit).await?;
        }
        Ok(None)
    }

    /// From now on, the run's branch also goes to a local repository's `origin`.
    pub(crate) async fn share(&self, run: &RunId) -> Result<()> {
        match (self.is_local() && self.access.is_some(), self.store.tip(run).await) {
            (true, Some(tip)) => {
                self.store.set(&format!("refs/shared/{}", run.branch()), &tip).await
            }
            _ => Ok(()),
        }
    }

    /// Brings a [shared](Self::share) branch up to the commit that the repository has just taken.
    pub(crate) async fn update_shared(&self, run: &RunId, commit: &str) -> Result<()> {
        let branch = run.branch();
        if self.access.is_some()
            && self.store.commit(&format!("refs/shared/{branch}")).await.is_some()
            && let Some(origin) = self.origin_on_forge().await
        {
            origin.publish(commit, &branch).await?;
        }
        Ok(())
    }

    /// Makes `commit` the tip of the run's branch, unless the owner has added to that branch or
    /// has it checked out.
    pub(crate) async fn publish_tip(&self, run: &RunId, commit: &str) -> Result<Destination> {
        // If the final save fails, the final push must not force the branch back to an older
        // commit.
        self.store.set_tip(run, commit).await?;
        self.publish_branch(run, commit).await
    }

    /// The same, but the run's saved tip stays where it is.
    pub(crate) async fn publish_branch(&self, run: &RunId, commit: &str) -> Result<Destination> {
        let refusal = match self.publish(commit, &run.branch()).await {
            Ok(()) => {
                self.update_shared(run, commit).await?;
                return Ok(Destination::OwnBranch(commit.to_owned()));
            }
            Err(refusal @ HostError::Rejected { .. }) => refusal,
            Err(error) => return Err(error),
        };
        // One branch takes all the commits that follow, and not one branch each.
        let mut earlier = None;
        for (branch, tip) in self.store.published(&aside_prefix(run)).await? {
            if self.store.reaches(&[commit], &tip).await? {
                earlier = Some(branch);
            }
        }
        if let Some(branch) = earlier {
            match self.publish(commit, &branch).await {
                Err(HostError::Rejected { .. }) => {}
                outcome => return outcome.map(|()| Destination::OtherBranch(branch)),
            }
        }
        self.publish_aside(run, commit).await.map(Destination::OtherBranch).or(Err(refusal))
    }

    /// Publishes a commit on a new `-saved-N` branch, and returns its name. The repository may
    /// have some that this host does not know of, as when it has replaced the run's first host.
    async fn publish_aside(&self, run: &RunId, commit: &str) -> Result<String> {
        let prefix = aside_prefix(run);
        let ours = self.store.published(&prefix).await?;
        let theirs = self.refs(&format!("refs/heads/{prefix}*")).await?;
        let is_free = |branch: &String| match theirs.get(&format!("refs/heads/{branch}")) {
            Some(tip) => tip == commit,
            None => !ours.contains_key(branch),
        };
        let branch = (1..).map(|number: u64| format!("{prefix}{number}")).find(is_free);
        let branch = branch.expect("there are more numbers than branches");
        self.publish(commit, &branch).await?;
        Ok(branch)
    }

    async fn refs(&self, pattern: &str) -> Result<BTreeMap<String, String>> {
        let list = self.store.git("ls-remote").args(["--", source::NAME, pattern]);
        Ok(listed_refs(&self.run(list).await?))
    }

    /// Puts a commit on a branch. It replaces history, as after an amend, only when the host itself
    /// put that history there.
    async fn publish(&self, commit: &str, branch: &str) -> Result<()> {
        let (store, name) = (&self.store, format!("refs/heads/{branch}"));
        // A push may arrive although its answer does not.
        let (sent, commits) = (format!("refs/sent/{branch}/{commit}"), [commit]);
        let ((), push) = tokio::try_join!(store.set(&sent, commit), self.pushing(&commits))?;
        let target = ["--", source::NAME, &format!("{commit}:{name}")];
        match self.run(push.args(target)).await {
            Err(refusal @ HostError::Rejected { .. }) => {
                let there = self.refs(&name).await?.remove(&name).unwrap_or_default();
                store.commit(&format!("refs/sent/{branch}/{there}")).await.ok_or(refusal)?;
                let lease = format!("--force-with-lease={name}:{there}");
                self.run(self.pushing(&[]).await?.arg(lease).args(target)).await?
            }
            outcome => outcome?,
        };
        store.note_published(branch, commit).await
    }
}
