//! List prices: the `genai-prices` crate's, and our own for models that are newer than it.

use std::sync::LazyLock;

use genai_prices::{Calculator, ErrorKind, ExtractRequest, PriceRequest};
use kedalio_core::Usd;
use serde_json::{Value, json};

use crate::error::HostError;

const PROVIDER: &str = "anthropic";

static NEWER: LazyLock<Calculator> = LazyLock::new(|| {
    Calculator::from_json(include_bytes!("prices.json")).expect("the tests read prices.json")
});

/// What a response costs, from the `usage` object of Anthropic's API.
pub(crate) fn cost(model: &str, usage: &Value) -> Result<Usd, HostError> {
    // The engine marks a long context window on the name. The provider never sees that.
    let name = model.trim_end_matches("[1m]");
    let response = json!({ "model": name, "usage": usage });
    let request = ExtractRequest::from_value(&response).with_provider_id(PROVIDER);
    let price = genai_prices::extract_provider_usage(&request).and_then(|read| {
        let request = PriceRequest::new(name, &read.usage).with_provider_id(PROVIDER);
        NEWER.calculate(&request).or_else(|_| genai_prices::calculate(&request))
    });
    match price {
        Ok(price) => Ok(dollars(price.total_price)),
        Err(error) if error.kind() == ErrorKind::ModelNotFound => {
            Err(HostError::UnknownPrice { model: model.to_owned() })
        }
        Err(error) => Err(HostError::Run(format!("the provider's usage is unreadable: {error}"))),
    }
}

/// Fails for a model whose cost could not be counted.
pub(crate) fn require(model: &str) -> Result<(), HostError> {
    cost(model, &json!({ "input_tokens": 0, "output_tokens": 0 })).map(drop)
}

/// The one place where an outside figure in floating point becomes an amount.
pub(super) fn dollars(amount: f64) -> Usd {
    Usd::nanos((amount * 1e9).round() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_token_has_its_own_price() {
        let usage = json!({
            "input_tokens": 1_000_000, "output_tokens": 100_000,
            "cache_read_input_tokens": 10_000, "cache_creation_input_tokens": 1_100,
            "cache_creation": { "ephemeral_5m_input_tokens": 1_000, "ephemeral_1h_input_tokens": 100 },
            "server_tool_use": { "web_search_requests": 3 },
        });
        let expected = dollars(2.0 + 1.0 + 0.001 + 0.0025 + 0.0004 + 0.03);
        assert_eq!(cost("claude-sonnet-5-6", &usage).unwrap(), expected);
    }

    #[test]
    fn an_older_model_is_priced_by_the_crate() {
        let usage = json!({ "input_tokens": 1_000, "output_tokens": 1_000 });
        assert_eq!(cost("claude-haiku-4-5-20251001", &usage).unwrap(), dollars(0.006));
    }

    #[test]
    fn an_unknown_model_is_refused_and_never_free() {
        for model in ["claude-sonnet-9", "claude-sonnet-5-60", "local", ""] {
            assert!(matches!(require(model), Err(HostError::UnknownPrice { .. })), "{model}");
        }
    }
}
