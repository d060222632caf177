//! Error logging for the background jobs that a server repeats.

use std::time::Duration;

use crate::Result;
use crate::store::Store;

/// Logs a failure when it begins or changes, and its end, so that an outage is a few lines.
pub(crate) struct BackgroundJob<'a> {
    store: &'a Store,
    name: &'static str,
    failure: Option<String>,
}

impl<'a> BackgroundJob<'a> {
    pub(crate) fn new(store: &'a Store, name: &'static str) -> Self {
        Self { store, name, failure: None }
    }

    pub(crate) async fn attempt<T>(&mut self, work: impl Future<Output = Result<T>>) -> Option<T> {
        let outcome = self.store.abort_on_outage(work).await;
        let (job, failure) = (self.name, outcome.as_ref().err().map(ToString::to_string));
        match &failure {
            _ if failure == self.failure => {}
            Some(error) => {
                tracing::error!(job, error, "a background task fails, and is tried again")
            }
            None => tracing::info!(job, "a background task works again"),
        }
        self.failure = failure;
        outcome.ok()
    }

    /// Runs `work` for ever, with a pause after each attempt.
    pub(crate) async fn repeat<F: Future<Output = Result<()>>>(
        mut self,
        pause: Duration,
        work: impl Fn() -> F,
    ) {
        loop {
            self.attempt(work()).await;
            tokio::time::sleep(pause).await;
        }
    }
}
