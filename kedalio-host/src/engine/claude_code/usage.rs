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
        let Reading { mut usage, cost: engines_estimate } = booked.growth(&model, reading);
        usage.cache_write = usage.cache_write.saturating_sub(usage.cache_write_1h);
        if usage != Usage::default() {
            let cost = match ledger.price(&model).await {
                Ok(price) => price.cost(&usage),
                // A side request to a model with no known price has been made, and must not be free.
                Err(error) if error.code() == Some("unknown_price") => engines_estimate,
                Err(error) => return Err(error.into()),
            };
            ledger.record(Spend { id: Uuid::new_v4().to_string(), cost, estimate: true });
        }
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

/// `cache_write` still includes the one-hour writes, as the engine's counter does. Their difference
/// could fall while both grow, and would then pass for a reset.
impl From<Totals> for Reading {
    fn from(totals: Totals) -> Self {
        let usage = Usage {
            input: totals.input_tokens,
            cache_read: totals.cache_read_input_tokens,
            cache_write: totals.cache_creation_input_tokens,
            cache_write_1h: totals.cache_creation_ephemeral1h_input_tokens,
            output: totals.output_tokens,
            searches: totals.web_search_requests,
            is_regional: false,
        };
        Self { usage, cost: Usd::nanos((totals.dollars * 1e9).round() as u64) }
    }
}

#[cfg(test)]
mod tests {
    use axum::{Json, Router};
    use kedalio_api::Client;
    use serde_json::json;

    use super::*;
    use crate::fs_util::list_folder;
    use crate::loopback::Loopback;

    /// What is booked for these totals of cache writes (all, one-hour), at a dollar a token.
    async fn booked_for(totals: &[(u64, u64)]) -> Usd {
        let rate = "1000000";
        let price = json!({ "model": "m", "rates": {
            "input": rate, "output": rate, "cache_write": rate, "cache_write_1h": rate,
        } });
        let (port, folder) = (Loopback::bind("prices").unwrap(), tempfile::tempdir().unwrap());
        let client = Client::new(&format!("http://{}", port.address), "token".into()).unwrap();
        let _server = port.serve(Router::new().fallback(Json(price)));
        let ledger = Ledger::open(client, "t-1".parse().unwrap(), folder.path().into());
        let mut booked = None;
        for (all, one_hour) in totals {
            let answer = json!({ "session": { "model_usage": { "m": {
                "inputTokens": 0, "outputTokens": 0, "cacheReadInputTokens": 0, "costUSD": 0,
                "cacheCreationInputTokens": all, "cacheCreationEphemeral1hInputTokens": one_hour,
                "webSearchRequests": 0,
            } } } });
            record_growth(&ledger, &mut booked, &answer).await.unwrap();
        }
        let spends = list_folder(folder.path()).map(|file| std::fs::read(file.path()).unwrap());
        spends.map(|json| serde_json::from_slice::<Spend>(&json).unwrap().cost).sum()
    }

    #[tokio::test]
    async fn each_token_is_booked_once() {
        let resumed = booked_for(&[(50, 0), (50, 0), (60, 4), (60, 4)]).await;
        let reset = booked_for(&[(0, 0), (10, 0), (0, 0), (30, 0)]).await;
        let one_hour_grows_more = booked_for(&[(0, 0), (100, 0), (100, 5)]).await;
        assert_eq!([resumed, reset, one_hour_grows_more], [10, 40, 105].map(Usd::dollars));
    }
}
