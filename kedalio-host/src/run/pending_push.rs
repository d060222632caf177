//! Retries the push of an ended run's work, until it reaches the project's repository.
//!
//! A run's end waits neither for a forge that is down nor for an answer. The pending push is
//! recorded in a file, so the next host in this folder takes it over.

use std::fs::{self, File};
use std::time::Duration;

use kedalio_core::RunId;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::context::HostContext;
use crate::error::{At, Result};
use crate::fs_util::{ignore_missing, remove_folder, write_atomically};
use crate::git::WorkTree;
use crate::publisher::{BranchPublisher, SavedWork};
use crate::redactor::Redactor;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
/// With pauses that double, this many refusals take about an hour.
const REFUSALS_MAX: u32 = 12;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct PendingPush {
    pub(super) repository: String,
    /// The tree holds something that cannot be pushed, so it must not be deleted.
    pub(super) keeps_tree: bool,
}

impl PendingPush {
    /// Writes it and syncs it to disk, since after the run's release nothing else would cause the
    /// push.
    pub(super) fn record(&self, host: &HostContext, run: &RunId) -> Result<()> {
        let file = host.folder.pending_push(run);
        write_atomically(&file, serde_json::json!(self).to_string().as_bytes())?;
        file.ancestors().take(2).try_for_each(|path| File::open(path)?.sync_all()).at(&file)
    }

    fn read(host: &HostContext, run: &RunId) -> Result<Self> {
        let file = host.folder.pending_push(run);
        fs::read(&file).and_then(|json| Ok(serde_json::from_slice(&json)?)).at(&file)
    }

    /// Ends the pending push if it `is_over`, with no further attempt to come.
    async fn settle(
        &self,
        host: &HostContext,
        tree: &WorkTree,
        outcome: &SavedWork,
        is_over: bool,
    ) -> Result<()> {
        match outcome {
            SavedWork::Pushed => self.clean_up(host, tree).await,
            // The tree stays, for the owner to take the work from.
            _ if is_over => Self::remove(host, &tree.run),
            _ => Ok(()),
        }
    }

    /// Also for a run that is live again, since its next end pushes everything.
    pub(super) fn remove(host: &HostContext, run: &RunId) -> Result<()> {
        let file = host.folder.pending_push(run);
        ignore_missing(fs::remove_file(&file)).at(&file)
    }

    /// Deletes the run's files, once its work is pushed.
    pub(super) async fn clean_up(&self, host: &HostContext, tree: &WorkTree) -> Result<()> {
        if tree.path().exists() && !self.keeps_tree {
            let removed = async {
                tree.store.sync().await?;
                host.folder.stash_engine_state(&tree.run)?;
                tree.remove().await
            };
            if let Err(error) = removed.await {
                tracing::warn!(run = %tree.run, %error, "a saved tree is left");
            }
        }
        // A kept tree is not set up again, so it needs what was installed in its home folder.
        if !tree.path().exists()
            && let Err(error) = remove_folder(&host.folder.sandbox(&tree.run)).await
        {
            tracing::warn!(run = %tree.run, %error, "an ended run's home folder is left");
        }
        Self::remove(host, &tree.run)
    }
}

/// Pushes an ended run's work until that succeeds or never can, or until `stop`.
pub(crate) async fn retry_push(
    host: &HostContext,
    run: &RunId,
    stop: &CancellationToken,
) -> Result<()> {
    let pending_push = PendingPush::read(host, run)?;
    let tree = host.work_tree(run, &pending_push.repository);
    match stop.run_until_cancelled(push_until_final(host, &tree)).await {
        Some(outcome) => pending_push.settle(host, &tree, &outcome, true).await,
        None => Ok(()),
    }
}

/// One attempt of [`retry_push`].
pub(crate) async fn push_once(host: &HostContext, run: &RunId) -> Result<()> {
    let pending_push = PendingPush::read(host, run)?;
    let tree = host.work_tree(run, &pending_push.repository);
    let (outcome, _) = attempt(host, &tree).await?;
    pending_push.settle(host, &tree, &outcome, outcome.is_final()).await
}

async fn push_until_final(host: &HostContext, tree: &WorkTree) -> SavedWork {
    let (mut pause, mut refusals) = (FIRST_PAUSE, 0);
    loop {
        match attempt(host, tree).await {
            Ok((outcome, _)) if outcome.is_final() => return outcome,
            Ok((SavedWork::Refused, _)) if refusals == REFUSALS_MAX => return SavedWork::Refused,
            Ok((SavedWork::Refused, _)) => {
                tokio::time::sleep(FIRST_PAUSE * 2u32.pow(refusals)).await;
                refusals += 1;
            }
            Ok((SavedWork::HeldBack(obstacles), publisher)) => {
                publisher.wait_for_answer(&obstacles, host.push_period).await;
            }
            // A failure to reach the server is retried like a failure to push.
            _ => {
                tokio::time::sleep(pause).await;
                pause = host.push_period.min(pause * 2);
            }
        }
    }
}

async fn attempt(host: &HostContext, tree: &WorkTree) -> Result<(SavedWork, BranchPublisher)> {
    let secrets = Redactor::new(&host.client.run_secrets(&tree.run).await?);
    let publisher = BranchPublisher::new(tree.clone(), secrets.guard(&host.client), secrets);
    Ok((publisher.push_saved(Duration::MAX).await?, publisher))
}
