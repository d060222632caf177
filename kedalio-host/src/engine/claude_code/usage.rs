//! Books a subscription run's cost from Claude Code's own token totals, since no meter sees it.

use std::collections::BTreeMap;

use kedalio_api::Spend;
use kedalio_core::Usd;
use kedalio_core::metering::{Reading, RunningTotal, Usage};
use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

use crate::error::{HostError, Result};
use crate::meter::Ledger;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Totals {
    input_tokens: u64,
    output_tokens: u64,
    cache_read_input_tokens: u64,
    cache_creation_input_tokens: u64,
    #[serde(default)]
    cache_creation_ephemeral1h_input_tokens: u64,
    web_search_requests: u64,
    #[serde(rename = "costUSD")]
    dollars: f64,
}

/// Records what the totals in `answer` add to `booked`, at list price and as estimates.
///
/// The first answer must come before any model request. It is what the engine restored of a resumed
/// conversation, which is booked already.
pub(super) async fn record_growth(
    ledger: &Ledger,
    booked: &mut Option<RunningTotal>,
    answer: &Value,
) -> Result<()> {
    let readings = readings(answer)?;
    let booked = booked.get_or_insert_with(|| readings.clone().into_iter().collect());
    for (model, reading) in readings {
        let growth = booked.growth(&model, reading);
        if growth.usage == Usage::default() {
            continue;
        }
        let cost = match ledger.price(&model).await {
            Ok(price) => price.cost(&growth.usage),
            // A side request to a model with no known price has been made, and must not be free.
            Err(error) if error.code() == Some("unknown_price") => growth.cost,
            Err(error) => return Err(error.into()),
        };
        ledger.record(Spend { id: Uuid::new_v4().to_string(), cost, estimate: true });
        booked.advance(&model, reading);
    }
    Ok(())
}

/// Each model's totals, from the engine's answer to `get_usage`.
fn readings(answer: &Value) -> Result<BTreeMap<String, Reading>> {
    let models = BTreeMap::<String, Totals>::deserialize(&answer["session"]["model_usage"]);
    let models = models.map_err(|error| {
        HostError::Run(format!("Claude Code does not tell what it has used: {error}"))
    })?;
    Ok(models.into_iter().map(|(model, totals)| (model, totals.into())).collect())
}

impl From<Totals> for Reading {
    fn from(totals: Totals) -> Self {
        let for_an_hour = totals.cache_creation_ephemeral1h_input_tokens;
        let usage = Usage {
            input: totals.input_tokens,
            cache_read: totals.cache_read_input_tokens,
            cache_write: totals.cache_creation_input_tokens.saturating_sub(for_an_hour),
            cache_write_1h: for_an_hour,
            output: totals.output_tokens,
            searches: totals.web_search_requests,
            is_regional: false,
        };
        Self { usage, cost: Usd::nanos((totals.dollars * 1e9).round() as u64) }
    }
}
