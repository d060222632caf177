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
use crate::error::{At, HostError, Result};
use crate::fs_util::{ignore_missing, remove_folder, write_atomically};
use crate::git::WorkTree;
use crate::obstacle::Obstacle;
use crate::publisher::{BranchPublisher, SavedWork};
use crate::redactor::Redactor;

const FIRST_PAUSE: Duration = Duration::from_secs(1);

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

    /// Also for a run that is live again, since its next end pushes everything.
    pub(super) fn remove(host: &HostContext, run: &RunId) -> Result<()> {
        let file = host.folder.pending_push(run);
        ignore_missing(fs::remove_file(&file)).at(&file)
    }

    /// Deletes the run's files, once its work is pushed.
    pub(super) async fn clean_up(&self, host: &HostContext, tree: &WorkTree) -> Result<()> {
        if tree.path().exists() && !self.keeps_tree {
            let removed = async {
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
    let file = host.folder.pending_push(run);
    let read = fs::read(&file).and_then(|json| Ok(serde_json::from_slice(&json)?));
    let pending_push: PendingPush = read.at(&file)?;
    let tree = host.work_tree(run, &pending_push.repository);
    match stop.run_until_cancelled(push_until_settled(host, &tree)).await {
        Some(SavedWork::Pushed) => pending_push.clean_up(host, &tree).await,
        // The tree stays, for the owner to take the work from.
        Some(_) => PendingPush::remove(host, run),
        None => Ok(()),
    }
}

async fn push_until_settled(host: &HostContext, tree: &WorkTree) -> SavedWork {
    let mut pause = FIRST_PAUSE;
    loop {
        let attempt = async {
            let secrets = Redactor::new(&host.client.run_secrets(&tree.run).await?);
            let publisher =
                BranchPublisher::new(tree.clone(), secrets.guard(&host.client), secrets);
            Ok::<_, HostError>((publisher.push_saved(Duration::MAX).await?, publisher))
        };
        match attempt.await {
            Ok((SavedWork::HeldBack(obstacles), publisher))
                if !obstacles.iter().all(Obstacle::is_final) =>
            {
                publisher.wait_for_answer(&obstacles, host.push_period).await;
            }
            // A failure to reach the server is retried like a failure to push.
            Ok((SavedWork::Failed, _)) | Err(_) => {
                tokio::time::sleep(pause).await;
                pause = host.push_period.min(pause * 2);
            }
            Ok((settled, _)) => return settled,
        }
    }
}
