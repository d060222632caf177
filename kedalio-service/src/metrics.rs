//! This process's Prometheus counters.

use kedalio_core::Verdict;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;

/// Counts of what this process has done since it started.
#[derive(Debug, Default)]
pub(crate) struct Metrics {
    pub(crate) verdicts: Family<[(&'static str, &'static str); 1], Counter>,
    pub(crate) commits: Family<[(&'static str, &'static str); 1], Counter>,
    pub(crate) events: Counter,
}

impl Metrics {
    pub(crate) fn note_verdict(&self, verdict: Verdict) {
        self.verdicts.get_or_create(&[("verdict", verdict.as_str())]).inc();
    }

    pub(crate) fn note_commit(&self, is_stored: bool) {
        self.commits.get_or_create(&[("outcome", if is_stored { "ok" } else { "failed" })]).inc();
    }
}
