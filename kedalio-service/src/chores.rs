//! Work that a server repeats, and that must outlast any failure.

use crate::{Result, Service};

/// Logs a failure when it begins or changes, and its end, so that an outage is a few lines.
pub(crate) struct Chore<'a> {
    service: &'a Service,
    name: &'static str,
    failure: Option<String>,
}

impl Service {
    pub(crate) fn chore(&self, name: &'static str) -> Chore<'_> {
        Chore { service: self, name, failure: None }
    }
}

impl Chore<'_> {
    pub(crate) async fn attempt<T>(&mut self, work: impl Future<Output = Result<T>>) -> Option<T> {
        let outcome = self.service.store().unless_cut_off(work).await;
        let (chore, failure) = (self.name, outcome.as_ref().err().map(ToString::to_string));
        match &failure {
            _ if failure == self.failure => {}
            Some(error) => tracing::error!(chore, error, "a chore fails, and is tried again"),
            None => tracing::info!(chore, "a chore works again"),
        }
        self.failure = failure;
        outcome.ok()
    }
}
