//! Waits out a run's faults, and shows them on the server meanwhile.

use std::time::SystemTime;

use kedalio_api::Client;
use kedalio_core::metering::{Backoff, Fault};
use kedalio_core::{Delay, RunId, Timestamp};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

/// The faults of one run since its last success.
#[derive(Debug)]
pub(crate) struct Outage {
    client: Client,
    run: RunId,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    backoff: Backoff,
    /// When to try again, and what to show until then.
    pause: Option<(Instant, Delay)>,
    shown: Option<Delay>,
}

pub(crate) fn now() -> Timestamp {
    SystemTime::now().into()
}

impl Outage {
    pub(crate) fn new(client: Client, run: RunId) -> Self {
        Self { client, run, state: Mutex::default() }
    }

    pub(crate) fn note(&self, fault: Fault) {
        let mut state = self.state.lock();
        let (pause, delay) = state.backoff.after(now(), fault);
        state.pause = Some((Instant::now() + pause, delay));
    }

    /// Notes a success, after which the next fault starts afresh.
    pub(crate) fn end(&self) {
        self.state.lock().backoff = Backoff::default();
    }

    pub(super) fn backoff(&self) -> Backoff {
        self.state.lock().backoff
    }

    /// Shows the pause that is due, if one is, and says when it ends.
    pub(super) async fn show_pause(&self) -> Option<Instant> {
        let (end, delay) = self.state.lock().pause.filter(|(end, _)| *end > Instant::now())?;
        self.show(Some(delay)).await;
        Some(end)
    }

    /// Returns when the next try is due.
    pub(crate) async fn wait(&self) {
        while let Some(end) = self.show_pause().await {
            sleep_until(end).await;
        }
    }

    pub(crate) async fn show(&self, delay: Option<Delay>) {
        let shown = std::mem::replace(&mut self.state.lock().shown, delay);
        if shown != delay {
            // A run that has ended finds that out at its next call.
            let _ = self.client.report_delay(&self.run, delay).await;
        }
    }
}
