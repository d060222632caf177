//! The built-in model prices: the `genai-prices` crate's, and our own for newer models.

use std::sync::LazyLock;

use genai_prices::{Calculator, PriceRequest, Usage, UsageKey};
use kedalio_core::metering::{LongContext, Price, Rates};
use kedalio_core::{Timestamp, Usd};

/// Those who make their models. What others charge to run an open model says nothing of a local one.
const PROVIDERS: [&str; 4] = ["anthropic", "openai", "google", "x-ai"];
/// An input that is past every threshold for long-context rates.
const LONGEST: u64 = 1 << 24;

static NEWER: LazyLock<Vec<Price>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("list_prices.json")).expect("the tests read these prices")
});

/// A model's list price at that time. A gateway's name for it, as in `anthropic/NAME`, will do.
pub fn list_price(model: &str, now: Timestamp) -> Option<Price> {
    let named = model.split_once('/').filter(|(provider, _)| PROVIDERS.contains(provider));
    let price = find(named.map_or(model, |(_, name)| name), now)?;
    Some(Price { model: model.to_owned(), ..price })
}

fn find(model: &str, now: Timestamp) -> Option<Price> {
    // A snapshot is the model's name and a date, such as `-20261201` or `-2026-12-01`.
    let is_date = |rest: &str| {
        rest.starts_with('-')
            && rest.replace('-', "").parse::<u32>().is_ok_and(|date| date > 20_000_000)
    };
    let names = |price: &&Price| {
        model.strip_prefix(&price.model).is_some_and(|rest| rest.is_empty() || is_date(rest))
    };
    match NEWER.iter().find(names) {
        Some(price) => Some(price.clone()),
        None => PROVIDERS.into_iter().find_map(|provider| Listed { provider, model, now }.price()),
    }
}

/// A model in the crate, which tells what a usage costs but not its rates. They are read off by
/// pricing one kind of token at a time.
#[derive(Clone, Copy)]
struct Listed<'a> {
    provider: &'a str,
    model: &'a str,
    now: Timestamp,
}

impl Listed<'_> {
    fn price(self) -> Option<Price> {
        let (rates, long) = (self.rates(1)?, self.rates(LONGEST)?);
        // An entry with no price for output is not that of a model that answers in tokens.
        if rates.output == Usd::ZERO {
            return None;
        }
        let long_context = if long == rates {
            None
        } else {
            Some(LongContext { above: self.threshold(rates.input)?, rates: long })
        };
        let search = self.calculate(&[(UsageKey::WEB_SEARCHES, 1)])?;
        let provider = Calculator::bundled().find_provider(Some(self.provider), None).ok()??;
        let entry = provider.models().find(|model| model.id() == search.model_id);
        Some(Price {
            model: self.model.to_owned(),
            rates,
            long_context,
            search: Some(dollars(search.total_price)).filter(|fee| *fee > Usd::ZERO),
            context_window: entry.and_then(|entry| entry.context_window()),
        })
    }

    /// The longest input that still has the ordinary rate.
    fn threshold(self, ordinary: Usd) -> Option<u64> {
        let (mut short, mut long) = (1, LONGEST);
        while short + 1 < long {
            let middle = short.midpoint(long);
            if self.input_rate(middle, &[])? == ordinary {
                short = middle;
            } else {
                long = middle;
            }
        }
        Some(short)
    }

    fn rates(self, tokens: u64) -> Option<Rates> {
        let output = [(UsageKey::INPUT_TOKENS, tokens), (UsageKey::OUTPUT_TOKENS, 1_000_000)];
        let for_an_hour = [UsageKey::CACHE_WRITE_TOKENS, UsageKey::CACHE_WRITE_1H_TOKENS];
        Some(Rates {
            input: self.input_rate(tokens, &[])?,
            output: dollars(self.calculate(&output)?.output_price),
            cache_read: self.input_rate(tokens, &[UsageKey::CACHE_READ_TOKENS]),
            cache_write: self.input_rate(tokens, &[UsageKey::CACHE_WRITE_TOKENS]),
            cache_write_1h: self.input_rate(tokens, &for_an_hour),
        })
    }

    /// The rate of an input that is all of these kinds.
    fn input_rate(self, tokens: u64, kinds: &[UsageKey]) -> Option<Usd> {
        let keys = kinds.iter().cloned().chain([UsageKey::INPUT_TOKENS]);
        let cost = self.calculate(&keys.map(|key| (key, tokens)).collect::<Vec<_>>())?;
        Some(dollars(cost.input_price / tokens as f64 * 1e6))
    }

    fn calculate(self, counts: &[(UsageKey, u64)]) -> Option<genai_prices::PriceCalculation> {
        let mut usage = Usage::new();
        for (key, count) in counts {
            usage.insert(key.clone(), *count as f64);
        }
        let request = PriceRequest::new(self.model, &usage).with_provider_id(self.provider);
        genai_prices::calculate(&request.with_timestamp(self.now)).ok()
    }
}

fn dollars(amount: f64) -> Usd {
    Usd::nanos((amount * 1e9).round() as u64)
}

#[cfg(test)]
mod tests {
    use kedalio_core::{Engine, EngineConfig, metering};

    use super::*;

    fn now() -> Timestamp {
        "2027-01-04T08:00:00Z".parse().unwrap()
    }

    fn find(model: &str) -> Option<Price> {
        list_price(model, now())
    }

    #[test]
    fn the_rates_read_off_the_crate_give_its_own_costs_for_every_model() {
        let mut priced = 0;
        for provider in PROVIDERS {
            let entry = Calculator::bundled().find_provider(Some(provider), None).unwrap().unwrap();
            for model in entry.models().map(|model| model.id()) {
                let listed = Listed { provider, model, now: now() };
                let Some(price) = listed.price() else { continue };
                price.validate().unwrap();
                priced += 1;
                let edge = price.long_context.map_or(50_000, |long| long.above);
                for all_input in [7_000, edge, edge + 1, 900_000] {
                    let usage = metering::Usage {
                        input: all_input - 6_000,
                        cache_read: 3_000,
                        cache_write: 2_000,
                        cache_write_1h: 1_000,
                        output: 500,
                        ..Default::default()
                    };
                    let theirs = listed.calculate(&[
                        (UsageKey::INPUT_TOKENS, all_input),
                        (UsageKey::CACHE_READ_TOKENS, 3_000),
                        (UsageKey::CACHE_WRITE_TOKENS, 3_000),
                        (UsageKey::CACHE_WRITE_1H_TOKENS, 1_000),
                        (UsageKey::OUTPUT_TOKENS, 500),
                    ]);
                    let theirs = dollars(theirs.unwrap().total_price).as_nanos();
                    assert!(price.cost(&usage).as_nanos().abs_diff(theirs) <= 1, "{model}");
                }
            }
        }
        assert!(priced > 50, "{priced}");
    }

    #[test]
    fn each_engines_default_model_and_aliases_have_a_price() {
        for engine in Engine::hosted() {
            let aliases =
                engine.info().model_aliases.iter().map(|(alias, _)| Some(format!("{alias}[1m]")));
            for model in aliases.chain([None]) {
                let config = EngineConfig { engine, model, ..EngineConfig::default() };
                find(config.priced_model()).unwrap().validate().unwrap();
            }
        }
    }

    #[test]
    fn a_snapshot_has_its_models_price_and_a_lookalike_has_none() {
        for model in
            ["claude-sonnet-5-6-20261201", "gpt-6.3-astra-2026-12-11", "openai/gpt-6.3-astra"]
        {
            assert!(find(model).is_some(), "{model}");
        }
        for model in ["claude-sonnet-9", "claude-sonnet-5-60", "claude-sonnet-5-6-1", "local", ""] {
            assert_eq!(find(model), None, "{model}");
        }
        assert_eq!(find("text-embedding-3-small"), None);
    }
}
