//! Model prices, and the cost of a response's token usage.

use serde::{Deserialize, Serialize};

use crate::refusal::ensure;
use crate::validate::{Field, check_name};
use crate::{InvalidInput, Result, Usd};

const TOKENS_PER_RATE: u128 = 1_000_000;
/// A dollar for each token. It keeps every product far from overflowing.
const RATE_MAX: Usd = Usd::dollars(1_000_000);
/// A cent, which is what both providers charge.
const SEARCH_FEE: Usd = Usd::nanos(10_000_000);
/// Above that of any model in the built-in list.
const CONTEXT_WINDOW: u64 = 2_000_000;

/// One model's list price.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Price {
    /// The model's name, as the engine sends it to the provider.
    #[cfg_attr(feature = "openapi", schema(value_type = crate::schema::Label))]
    pub model: String,
    /// What its tokens cost.
    pub rates: Rates,
    /// What they cost when the input is long.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub long_context: Option<LongContext>,
    /// The fee for one web search by the provider. By default $0.01.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<crate::schema::Rate>))]
    pub search: Option<Usd>,
    /// The most tokens that the model reads at once. By default 2,000,000.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(minimum = 1))]
    pub context_window: Option<u64>,
}

/// Dollars for a million tokens of each kind. The defaults are the highest that a provider has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Rates {
    /// Input that no cache is involved in.
    #[cfg_attr(feature = "openapi", schema(value_type = crate::schema::Rate))]
    pub input: Usd,
    /// Output, thinking included.
    #[cfg_attr(feature = "openapi", schema(value_type = crate::schema::Rate))]
    pub output: Usd,
    /// Input read from the cache. By default the same as `input`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<crate::schema::Rate>))]
    pub cache_read: Option<Usd>,
    /// Input written to the cache. By default a quarter more than `input`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<crate::schema::Rate>))]
    pub cache_write: Option<Usd>,
    /// Input written to the cache for an hour. By default twice `input`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<crate::schema::Rate>))]
    pub cache_write_1h: Option<Usd>,
}

/// Rates that replace the ordinary ones for all of a call's tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct LongContext {
    /// They apply to a call with more input tokens than this, cached ones included.
    pub above: u64,
    /// The rates.
    pub rates: Rates,
}

/// What one response used. No token is in two of the counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Input tokens that no cache was involved in.
    pub input: u64,
    /// Input tokens read from the cache.
    pub cache_read: u64,
    /// Input tokens written to the cache.
    pub cache_write: u64,
    /// Input tokens written to the cache for an hour.
    pub cache_write_1h: u64,
    /// Output tokens, thinking included.
    pub output: u64,
    /// Web searches by the provider.
    pub searches: u64,
    /// Whether the provider kept the work within one region, for a tenth more on every token.
    pub is_regional: bool,
}

/// The tokens that a provider has counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Tokens {
    /// Those that the model read, from the cache or not.
    pub input: u32,
    /// Those that it wrote, thinking included.
    pub output: u32,
}

impl From<Usage> for Tokens {
    fn from(usage: Usage) -> Self {
        let count = |tokens| u32::try_from(tokens).unwrap_or(u32::MAX);
        Self { input: count(usage.all_input()), output: count(usage.output) }
    }
}

impl Usage {
    /// The input tokens of every kind.
    pub fn all_input(&self) -> u64 {
        let kinds = [self.input, self.cache_read, self.cache_write, self.cache_write_1h];
        kinds.into_iter().fold(0, u64::saturating_add)
    }
}

impl Rates {
    /// Rates with the default ones for the cache.
    pub fn new(input: Usd, output: Usd) -> Self {
        Self { input, output, cache_read: None, cache_write: None, cache_write_1h: None }
    }

    /// The rates for input, a cache read, a cache write, one for an hour, and output.
    pub fn all(&self) -> [Usd; 5] {
        let Self { input, output, cache_read, cache_write, cache_write_1h } = *self;
        [
            input,
            cache_read.unwrap_or(input),
            cache_write.unwrap_or(input + input / 4),
            cache_write_1h.unwrap_or(input + input),
            output,
        ]
    }
}

impl Price {
    /// A price with every default.
    pub fn new(model: impl Into<String>, rates: Rates) -> Self {
        Self { model: model.into(), rates, long_context: None, search: None, context_window: None }
    }

    /// The name under which a model is priced. Claude Code marks a long context window on a
    /// model's name, and the provider never sees that mark.
    pub fn name_of(model: &str) -> &str {
        let name = model.trim();
        name.strip_suffix("[1m]").unwrap_or(name)
    }

    /// Refuses a price that no model could have.
    pub fn validate(&self) -> Result<()> {
        check_name(Field::ModelName, &self.model)?;
        let all_rates = [Some(self.rates), self.long_context.map(|long| long.rates)];
        let rates = all_rates.into_iter().flatten().flat_map(|rates| rates.all());
        let highest = rates.chain(self.search).max();
        ensure!(highest <= Some(RATE_MAX), InvalidInput::RateTooHigh { max: RATE_MAX });
        ensure!(self.context_window != Some(0), InvalidInput::ZeroContextWindow);
        Ok(())
    }

    /// Whether its tokens cost nothing, so that dollars do not bound its calls.
    pub fn is_free(&self) -> bool {
        self.rates.input == Usd::ZERO && self.rates.output == Usd::ZERO
    }

    /// What a response costs, rounded up to a whole nanodollar.
    pub fn cost(&self, usage: &Usage) -> Usd {
        self.cost_at(self.rates_for(usage.all_input()), usage)
    }

    pub(super) fn rates_for(&self, input_tokens: u64) -> &Rates {
        let long = self.long_context.as_ref().filter(|long| input_tokens > long.above);
        long.map_or(&self.rates, |long| &long.rates)
    }

    pub(super) fn cost_at(&self, rates: &Rates, usage: &Usage) -> Usd {
        let times = |(count, rate): (u64, Usd)| rate.min(RATE_MAX).as_nanos() * u128::from(count);
        let Usage { input, cache_read, cache_write, cache_write_1h, output, .. } = *usage;
        let counts = [input, cache_read, cache_write, cache_write_1h, output];
        let tokens: u128 = counts.into_iter().zip(rates.all()).map(times).sum();
        let tenths = if usage.is_regional { 11 } else { 10 };
        let nanos = (tokens * tenths).div_ceil(TOKENS_PER_RATE * 10)
            + times((usage.searches, self.search.unwrap_or(SEARCH_FEE)));
        u64::try_from(nanos).map_or(Usd::MAX, Usd::nanos).min(Usd::MAX)
    }

    pub(super) fn window(&self) -> u64 {
        self.context_window.unwrap_or(CONTEXT_WINDOW)
    }
}
