//! The totals that the engine keeps of what it has used.

use std::collections::BTreeMap;

use kedalio_core::Usd;
use kedalio_core::metering::Usage;
use serde::Deserialize;
use serde_json::Value;

use crate::error::HostError;
use crate::meter::Reading;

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

/// Each model's totals, from the engine's answer to `get_usage`.
pub(super) fn readings(answer: &Value) -> Result<BTreeMap<String, Reading>, HostError> {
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
        Self { usage, guess: Usd::nanos((totals.dollars * 1e9).round() as u64) }
    }
}
