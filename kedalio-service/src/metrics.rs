//! What an operator watches, in Prometheus' text format.

use kedalio_core::Verdict;
use prometheus_client::encoding::text::encode_registry;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use crate::{Caller, Result, Service, now};

/// What this process has done since it started.
#[derive(Debug, Default)]
pub(crate) struct Counts {
    verdicts: Family<[(&'static str, &'static str); 1], Counter>,
    commits: Family<[(&'static str, &'static str); 1], Counter>,
    pub(crate) events: Counter,
}

impl Counts {
    pub(crate) fn note_verdict(&self, verdict: Verdict) {
        self.verdicts.get_or_create(&[("verdict", verdict.as_str())]).inc();
    }

    pub(crate) fn note_commit(&self, is_stored: bool) {
        self.commits.get_or_create(&[("outcome", if is_stored { "ok" } else { "failed" })]).inc();
    }
}

impl Service {
    /// The service's metrics as OpenMetrics text, without the line that ends it.
    pub async fn metrics(&self, caller: &Caller) -> Result<String> {
        caller.owner()?;
        let ([teams, requests, notifications], earliest) = self.store().backlog().await?;
        let lag = earliest.map_or(0.0, |due| (now() - due).as_seconds_f64().max(0.0));
        let (Counts { verdicts, commits, events }, mut registry) =
            (&self.0.counts, Registry::with_prefix("kedalio"));
        registry.register("verdicts", "Calls and pushes decided here", verdicts.clone());
        registry.register("team_commits", "Batches of teams' commands", commits.clone());
        registry.register("team_events", "Events that those batches stored", events.clone());
        for (name, help, count) in [
            ("teams_in_memory", "Teams that this server holds", self.0.machines.count() as i64),
            ("live_teams", "Teams with a run that has not ended", teams),
            ("pending_requests", "Requests that wait for an answer", requests),
            ("waiting_notifications", "Notifications that are not sent yet", notifications),
        ] {
            registry.register(name, help, ConstGauge::new(count));
        }
        let help = "How long the earliest timer has been due";
        registry.register("timer_lag_seconds", help, ConstGauge::new(lag));
        let mut text = String::new();
        encode_registry(&mut text, &registry).expect("a string takes any text");
        Ok(text)
    }
}
