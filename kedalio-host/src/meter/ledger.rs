//! Getting each of a run's costs to the server exactly once, through outages and crashes.

use std::collections::VecDeque;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use kedalio_core::api::{Hold, Shortfall, Spend};
use kedalio_core::{RunId, RunState, Usd};
use uuid::Uuid;

use crate::client::{Client, ClientError};
use crate::folder::write_whole;
use crate::locked;
use crate::run::Active;

/// Well within the five minutes after which an engine gives up on a request and sends it again.
const HOLD_TIMEOUT: Duration = Duration::from_secs(60);
/// Keeps a wait that the server cuts short from becoming a busy loop.
const WAIT_PAUSE: Duration = Duration::from_millis(100);

/// A run's costs on their way to the server. Each is also a file until the server has it.
#[derive(Debug)]
pub(crate) struct Ledger {
    client: Client,
    run: RunId,
    folder: PathBuf,
    due: Mutex<VecDeque<Spend>>,
    flushing: tokio::sync::Mutex<()>,
    /// The latest hold, if it failed for a reason that may pass.
    stalled_on: Mutex<Option<Usd>>,
}

/// A hold on its way to being settled. Dropping it books what it says by then.
#[derive(Debug)]
pub(super) struct Tab {
    ledger: Arc<Ledger>,
    spend: Spend,
}

impl Ledger {
    /// Takes over what an earlier host left unbooked.
    pub(crate) fn open(client: Client, run: RunId, folder: PathBuf) -> Self {
        let files = fs::read_dir(&folder).into_iter().flatten().flatten().map(|it| it.path());
        let read = |file| serde_json::from_slice(&fs::read(file).ok()?).ok();
        let due =
            Mutex::new(files.filter(|it| it.extension().is_none()).filter_map(read).collect());
        Self {
            client,
            run,
            folder,
            due,
            flushing: Default::default(),
            stalled_on: Mutex::default(),
        }
    }

    /// Queues a cost for the next [`Ledger::flush`].
    pub(super) fn record(&self, spend: Spend) {
        self.write_down(&spend);
        locked(&self.due).push_back(spend);
    }

    fn write_down(&self, spend: &Spend) {
        let content = serde_json::json!(spend).to_string();
        if let Err(error) = write_whole(&self.folder.join(&spend.id), content.as_bytes()) {
            tracing::warn!(run = %self.run, %error, "a crash now would lose a cost");
        }
    }

    /// Returns when the server has every recorded cost.
    pub(crate) async fn flush(&self) -> Result<(), ClientError> {
        let _flushing = self.flushing.lock().await;
        let next = || locked(&self.due).front().cloned();
        while let Some(spend) = next() {
            match self.client.spend(&self.run, &spend).await {
                // The true figure was booked, and a crash left an earlier one in the file.
                Err(error) if error.code() == Some("conflict") => {}
                booked => booked?,
            }
            let _ = fs::remove_file(self.folder.join(&spend.id));
            locked(&self.due).pop_front();
        }
        Ok(())
    }

    /// Reserves money for a model request, once all earlier costs are booked. `None` means not now.
    pub(super) async fn hold(self: &Arc<Self>, max: Usd) -> Result<Option<Tab>, ClientError> {
        // The tab comes first, so that a hold whose answer is lost is still settled, at nothing.
        let id = Uuid::new_v4().to_string();
        let mut tab = Tab { ledger: self.clone(), spend: Spend { id, cost: max, estimate: true } };
        tab.set(Usd::ZERO, false);
        let held = tokio::time::timeout(HOLD_TIMEOUT, async {
            self.flush().await?;
            self.client.hold(&self.run, &Hold { id: tab.spend.id.clone(), max }).await
        });
        let granted = match held.await {
            Ok(Ok(())) => true,
            Ok(Err(error)) if error.code() != Some("cost") => return Err(error),
            Ok(Err(_)) | Err(_) => false,
        };
        *locked(&self.stalled_on) = (!granted).then_some(max);
        Ok(granted.then_some(tab))
    }

    /// What the run needs in order to go on, if its last request was put off.
    pub(crate) fn take_stall(&self) -> Option<Usd> {
        locked(&self.stalled_on).take()
    }

    /// Waits until the run can afford `needs`, and says so; or until the server ends it.
    pub(crate) async fn wait_for(&self, needs: Usd) -> Result<bool, ClientError> {
        self.flush().await?;
        loop {
            let run = self.client.shortfall(&self.run, &Shortfall { needs }).await?;
            if run.state != RunState::Waiting {
                return Ok(run.is_active());
            }
            tokio::time::sleep(WAIT_PAUSE).await;
        }
    }

    /// Like [`Ledger::wait_for`], for a run that takes no holds and so needs any money at all.
    pub(super) async fn wait_for_any(&self) -> Result<bool, ClientError> {
        self.flush().await?;
        let run = self.client.run(&self.run).await?;
        if run.is_active() && run.available == Usd::ZERO {
            return self.wait_for(Usd::nanos(1)).await;
        }
        Ok(run.is_active())
    }
}

impl Tab {
    pub(super) fn set(&mut self, cost: Usd, estimate: bool) {
        (self.spend.cost, self.spend.estimate) = (cost, estimate);
        self.ledger.write_down(&self.spend);
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        locked(&self.ledger.due).push_back(self.spend.clone());
        // If this flush fails the cost stays due, and the next hold reports the failure.
        let ledger = self.ledger.clone();
        tokio::spawn(async move { ledger.flush().await });
    }
}
