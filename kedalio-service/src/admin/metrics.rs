//! The metrics page, in Prometheus' text format.

use prometheus_client::encoding::text::encode_registry;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use super::Admin;
use crate::clock::now;
use crate::metrics::Metrics;
use crate::{Caller, Result};

impl Admin {
    /// The service's metrics as OpenMetrics text, without the line that ends it.
    pub async fn metrics(&self, caller: &Caller) -> Result<String> {
        caller.owner()?;
        let ([teams, requests, notifications], earliest) = self.store.backlog().await?;
        let lag = earliest.map_or(0.0, |due| (now() - due).as_seconds_f64().max(0.0));
        let (Metrics { verdicts, commits, events }, mut registry) =
            (&*self.metrics, Registry::with_prefix("kedalio"));
        registry.register("verdicts", "Calls and pushes decided here", verdicts.clone());
        registry.register("team_commits", "Batches of teams' commands", commits.clone());
        registry.register("team_events", "Events that those batches stored", events.clone());
        for (name, help, count) in [
            ("teams_in_memory", "Teams that this server holds", self.slots.count() as i64),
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
