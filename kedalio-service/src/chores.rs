//! Reporting on work that a server repeats several times a second.

use crate::Result;

/// Logs a failure when it begins or changes, and its end, so that an outage is a few lines.
pub(crate) struct Chore {
    name: &'static str,
    failure: Option<String>,
}

impl Chore {
    pub(crate) fn new(name: &'static str) -> Self {
        Self { name, failure: None }
    }

    pub(crate) fn note<T>(&mut self, outcome: Result<T>) -> Option<T> {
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
