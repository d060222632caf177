//! Work that is saved on this host but has not reached the project's repository.
//!
//! A run's end does not wait for a forge that is down. The debt stays in a file, so the next host
//! in this folder takes it over.

use std::fs::{self, File};
use std::time::Duration;

use kedalio_core::RunId;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::Courier;
use crate::error::{At, HostError};
use crate::folder::{if_there, remove_folder, write_whole};
use crate::host::Site;

const FIRST_PAUSE: Duration = Duration::from_secs(1);

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Debt {
    pub(super) repository: String,
    /// The tree holds something that no push carries.
    pub(super) keeps_tree: bool,
}

impl Debt {
    /// Syncs it to the disk, since after the run's release nothing else calls for the push.
    pub(super) fn record(&self, site: &Site, run: &RunId) -> Result<(), HostError> {
        let file = site.folder.debt(run);
        write_whole(&file, serde_json::json!(self).to_string().as_bytes())?;
        file.ancestors().take(2).try_for_each(|it| File::open(it)?.sync_all()).at(&file)
    }

    /// For a run that is live again, whose next end pushes everything.
    pub(super) fn forget(site: &Site, run: &RunId) -> Result<(), HostError> {
        let file = site.folder.debt(run);
        if_there(fs::remove_file(&file)).at(&file)
    }

    /// Cleans up after work that has arrived.
    pub(super) async fn settle(&self, site: &Site, courier: &Courier) -> Result<(), HostError> {
        let tree = &courier.tree;
        if tree.path().exists() && !self.keeps_tree {
            let removed = async {
                site.folder.shelve_engine_state(tree.run())?;
                tree.remove().await
            };
            if let Err(error) = removed.await {
                tracing::warn!(run = %tree.run(), %error, "a saved tree is left");
            }
        }
        // A kept tree is not set up again, so it needs what was installed in its home folder.
        if !tree.path().exists()
            && let Err(error) = remove_folder(&site.folder.sandbox(tree.run())).await
        {
            tracing::warn!(run = %tree.run(), %error, "an ended run's home folder is left");
        }
        Self::forget(site, tree.run())
    }
}

/// Pushes an ended run's work until it has arrived, or until `give_up`.
pub(crate) async fn repay(
    site: &Site,
    run: &RunId,
    give_up: &CancellationToken,
) -> Result<(), HostError> {
    let file = site.folder.debt(run);
    let debt: Debt = fs::read(&file).and_then(|it| Ok(serde_json::from_slice(&it)?)).at(&file)?;
    let courier = Courier::new(site, run, &debt.repository);
    let pushing = async {
        let mut pause = FIRST_PAUSE;
        // What the server cannot be told now, it is told after the next try.
        while !courier.send_saved(Duration::MAX).await.unwrap_or(false) {
            tokio::time::sleep(pause).await;
            pause = site.push_period.min(pause * 2);
        }
    };
    match give_up.run_until_cancelled(pushing).await {
        Some(()) => debt.settle(site, &courier).await,
        None => Ok(()),
    }
}
