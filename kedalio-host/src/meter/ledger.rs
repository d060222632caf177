//! Books each of a run's costs with the server exactly once, through outages and crashes.

use std::collections::VecDeque;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use kedalio_api::conversation::StepContent;
use kedalio_api::{Allowance, Client, ClientError, ModelCall, Shortfall, Spend, UsageLimit};
use kedalio_core::metering::{CostBound, Price, Tokens};
use kedalio_core::{RunId, RunState, RunView, Timestamp, Usd};
use kedalio_meter::Failure;
use parking_lot::Mutex;
use tokio::sync::watch;
use uuid::Uuid;

use super::outage::Outage;
use crate::fs_util::{list_folder, write_atomically};
use crate::recorder::Recorder;

/// Well within the five minutes after which an engine gives up on a request and sends it again.
const HOLD_TIMEOUT: Duration = Duration::from_secs(60);
/// Keeps a wait that the server cuts short from becoming a busy loop.
const WAIT_PAUSE: Duration = Duration::from_millis(100);

/// A run's costs on their way to the server. Each is also a file until the server has it.
///
/// The cap does not rest on those files. A hold is on the server before its call is sent, and if a
/// crash or a full disk loses the true figure, the hold is booked in full.
#[derive(Debug)]
pub(crate) struct Ledger {
    client: Client,
    run: RunId,
    folder: PathBuf,
    /// None for an external run, which records its own steps.
    recorder: Option<Recorder>,
    unbooked: Mutex<VecDeque<Spend>>,
    flushing: tokio::sync::Mutex<()>,
    holding: tokio::sync::Mutex<()>,
    open_holds: watch::Sender<usize>,
    problem: Mutex<Option<CallProblem>>,
    pub(crate) outage: Outage,
}

/// Why a model call did not give the engine what it asked for.
#[derive(Debug)]
pub(crate) enum CallProblem {
    /// It was not sent, and cannot be until the run has this much.
    Unaffordable(Usd),
    /// Its answer stopped at the output limit.
    CutShort,
    /// A fault that may pass kept it from the model. [`Ledger::outage`] says how long to wait.
    Outage,
    /// The account is at its usage limit, until this time if the provider tells one.
    UsageLimit(Option<Timestamp>),
    /// The cause and the remedy, which an engine may not pass on.
    Refused(String),
}

/// Permission to make one model call.
pub(super) struct Grant {
    pub(super) hold: OpenHold,
    pub(super) price: Price,
    pub(super) output_tokens: u64,
}

/// A hold that is not settled yet. Dropping it books `spend`.
#[derive(Debug)]
pub(super) struct OpenHold {
    pub(super) ledger: Arc<Ledger>,
    pub(super) spend: Spend,
    may_be_held: bool,
}

impl Ledger {
    /// Takes over what an earlier host left unbooked.
    pub(crate) fn open(
        client: Client,
        run: RunId,
        folder: PathBuf,
        recorder: Option<Recorder>,
    ) -> Self {
        let files = list_folder(&folder).map(|entry| entry.path());
        let read = |file| serde_json::from_slice(&fs::read(file).ok()?).ok();
        let unbooked = files.filter(|file| file.extension().is_none()).filter_map(read).collect();
        let (unbooked, problem) = (Mutex::new(unbooked), Mutex::default());
        let (flushing, holding, open_holds) = Default::default();
        let outage = Outage::new(client.clone(), run.clone());
        Self {
            outage,
            recorder,
            client,
            run,
            folder,
            unbooked,
            flushing,
            holding,
            open_holds,
            problem,
        }
    }

    /// Queues a cost for the next [`Ledger::flush`].
    pub(crate) fn record(&self, spend: Spend) {
        let content = serde_json::json!(spend).to_string();
        if let Err(error) = write_atomically(&self.folder.join(&spend.id), content.as_bytes()) {
            tracing::warn!(run = %self.run, %error, "a crash now would lose a true cost");
        }
        if let Some(recorder) = self.recorder.as_ref().filter(|_| spend.cost > Usd::ZERO) {
            recorder.record(StepContent::Cost { cost: spend.cost, estimate: spend.estimate });
        }
        self.unbooked.lock().push_back(spend);
    }

    /// Returns when the server has every recorded cost.
    pub(crate) async fn flush(&self) -> Result<(), ClientError> {
        let _flushing = self.flushing.lock().await;
        let next = || self.unbooked.lock().front().cloned();
        while let Some(spend) = next() {
            match self.client.spend(&self.run, &spend).await {
                // Its id is booked at another figure, so trying again would only block the rest.
                Err(error) if error.code() == Some("conflict") => {}
                booked => booked?,
            }
            let _ = fs::remove_file(self.folder.join(&spend.id));
            self.unbooked.lock().pop_front();
        }
        Ok(())
    }

    /// Returns when no model call is in flight and the server has every cost, so that what it says
    /// is available is all that the run has.
    pub(crate) async fn settled(&self) -> Result<(), ClientError> {
        let _ = self.open_holds.subscribe().wait_for(|open| *open == 0).await;
        self.flush().await
    }

    /// Holds the worst case of a model call, once all earlier costs are booked. `None` means
    /// not now.
    pub(super) async fn hold(
        self: &Arc<Self>,
        model: &str,
        cost_bound: CostBound,
    ) -> Result<Option<Grant>, ClientError> {
        let _holding = self.holding.lock().await;
        let mut open_holds = self.open_holds.subscribe();
        loop {
            let others = *open_holds.borrow_and_update();
            // Created first, so that a hold whose answer is lost is still settled, at zero.
            let mut hold = OpenHold::open(self);
            let call = ModelCall { id: hold.spend.id.clone(), model: model.to_owned(), cost_bound };
            let asked = tokio::time::timeout(HOLD_TIMEOUT, async {
                self.flush().await?;
                self.client.hold_call(&self.run, &call).await
            });
            let needs = match asked.await {
                Ok(Ok(Allowance { output_tokens: Some(output_tokens), price, .. })) => {
                    *self.problem.lock() = None;
                    return Ok(Some(Grant { hold, price, output_tokens }));
                }
                Ok(Ok(Allowance { needs, .. })) => needs,
                Ok(Err(error)) => {
                    hold.may_be_held = error.is_transient();
                    return Err(error);
                }
                Err(_) => {
                    self.note(CallProblem::Unaffordable(Usd::ZERO));
                    return Ok(None);
                }
            };
            hold.may_be_held = false;
            drop(hold);
            if others == 0 {
                self.note(CallProblem::Unaffordable(needs));
                return Ok(None);
            }
            // The run's other calls hold more than they will cost.
            let _ = open_holds.wait_for(|open| *open < others).await;
        }
    }

    pub(crate) fn note(&self, problem: CallProblem) {
        *self.problem.lock() = Some(problem);
    }

    /// What went wrong with the run's latest model call, if the meter knows.
    pub(crate) fn take_problem(&self) -> Option<CallProblem> {
        self.problem.lock().take()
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

    /// Waits for the usage limit of an account to reset, unless the run ends or gets another account.
    pub(crate) async fn wait_for_reset(&self, limit: &UsageLimit) -> Result<RunView, ClientError> {
        // An engine may start a turn by itself meanwhile, and its call must wait too.
        let _holding = self.holding.lock().await;
        loop {
            let run = self.client.usage_limit(&self.run, limit).await?;
            if run.limited_until.is_none() {
                return Ok(run);
            }
            tokio::time::sleep(WAIT_PAUSE).await;
        }
    }

    /// Notes what a failed call means for the next one, and for the turn if the engine gives up.
    pub(super) fn note_failure(&self, failure: &Failure) {
        match *failure {
            Failure::Fault(fault) => {
                self.outage.note(fault);
                self.note(CallProblem::Outage);
            }
            Failure::UsageLimit(reset) => self.note(CallProblem::UsageLimit(reset)),
            Failure::Refusal { .. } => {}
        }
    }
}

impl OpenHold {
    fn open(ledger: &Arc<Ledger>) -> Self {
        ledger.open_holds.send_modify(|open| *open += 1);
        let spend = Spend {
            id: Uuid::new_v4().to_string(),
            cost: Usd::ZERO,
            estimate: false,
            tokens: Some(Tokens::default()),
        };
        Self { ledger: ledger.clone(), spend, may_be_held: true }
    }
}

impl Drop for OpenHold {
    fn drop(&mut self) {
        if self.may_be_held {
            self.ledger.record(self.spend.clone());
            // If this flush fails the cost stays queued, and the next hold reports the failure.
            let ledger = self.ledger.clone();
            tokio::spawn(async move { ledger.flush().await });
        }
        self.ledger.open_holds.send_modify(|open| *open -= 1);
    }
}
