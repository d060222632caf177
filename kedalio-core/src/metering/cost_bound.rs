//! The worst-case cost of a model call, and the highest output limit that an amount pays for.

use serde::{Deserialize, Serialize};

use super::{Price, Usage};
use crate::{Engine, Usd};

/// An output limit is never lowered below this. A shorter answer is seldom a whole step.
pub const OUTPUT_TOKENS_MIN: u64 = 4_096;
/// No call gets a higher output limit. A response that is cut off is booked at its limit, so the
/// engines' own 128,000 would let one lost connection take a run's whole share.
pub const OUTPUT_TOKENS_MAX: u64 = 32_000;

/// Room for an engine's own prompt and tools, which are 25 to 40 KB, and a brief.
const FIRST_INPUT_TOKENS: u64 = 16_000;

/// The most expensive use that a call can make of the provider's cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Caching {
    /// It writes nothing to it.
    #[default]
    None,
    /// It may write its input to it.
    Write,
    /// It may write its input to it for an hour.
    WriteHour,
}

/// Everything about a request that affects what it can cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = Demand))]
#[serde(deny_unknown_fields)]
pub struct CostBound {
    /// The most tokens that its input can be. With null, the model's whole context window.
    #[serde(deserialize_with = "Option::deserialize")]
    #[cfg_attr(feature = "openapi", schema(required = true))]
    pub input_tokens: Option<u64>,
    /// The output limit that it asks for.
    pub output_tokens: u64,
    /// What it can do with the cache. A miss is always assumed.
    #[serde(default)]
    pub caching: Caching,
    /// The most web searches that the provider can make for it.
    #[serde(default)]
    pub searches: u64,
    /// Whether the provider may keep the work within one region, which costs a tenth more.
    #[serde(default)]
    pub may_be_regional: bool,
}

impl CostBound {
    /// A call that uses no cache and no tool of the provider's.
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self {
            input_tokens: Some(input_tokens),
            output_tokens,
            caching: Caching::None,
            searches: 0,
            may_be_regional: false,
        }
    }

    /// What an engine's first call is expected to be.
    pub fn first_of(engine: Engine) -> Self {
        Self {
            caching: Caching::Write,
            may_be_regional: engine.info().may_be_regional,
            ..Self::new(FIRST_INPUT_TOKENS, OUTPUT_TOKENS_MAX)
        }
    }

    /// The most that it can cost with this output limit.
    pub fn worst_case(&self, price: &Price, output_limit: u64) -> Usd {
        // After a search the model reads everything again, with results of any length.
        let input = self.input_tokens.unwrap_or(price.window());
        let input = input.saturating_add(self.searches.saturating_mul(price.window()));
        let rest = Usage {
            output: output_limit.saturating_mul(self.searches.saturating_add(1)),
            searches: self.searches,
            is_regional: self.may_be_regional,
            ..Usage::default()
        };
        let usages = [
            (Caching::None, Usage { input, ..rest }),
            (Caching::None, Usage { cache_read: input, ..rest }),
            (Caching::Write, Usage { cache_write: input, ..rest }),
            (Caching::WriteHour, Usage { cache_write_1h: input, ..rest }),
        ];
        // The input may be shorter than its bound, and an owner's long rates may be the lower ones.
        let costs =
            |usage| [&price.rates, price.rates_for(input)].map(|rates| price.cost_at(rates, usage));
        let possible = usages.iter().filter(|(needs, _)| *needs <= self.caching);
        possible.flat_map(|(_, usage)| costs(usage)).fold(Usd::ZERO, Usd::max)
    }

    /// The most tokens that it can read and write.
    pub fn tokens(&self, price: &Price) -> u64 {
        let output = self.output_tokens.min(OUTPUT_TOKENS_MAX);
        self.input_tokens.unwrap_or(price.window()).saturating_add(output)
    }

    /// The least money with which it can be sent.
    pub fn needs(&self, price: &Price) -> Usd {
        self.worst_case(price, self.output_tokens.min(OUTPUT_TOKENS_MIN))
    }

    /// The highest output limit whose worst case `money` pays for, if it is enough for any.
    pub fn output_within(&self, price: &Price, money: Usd) -> Option<u64> {
        if self.needs(price) > money {
            return None;
        }
        let mut fits = self.output_tokens.min(OUTPUT_TOKENS_MIN);
        let mut too_long = self.output_tokens.min(OUTPUT_TOKENS_MAX) + 1;
        while fits + 1 < too_long {
            let middle = fits.midpoint(too_long);
            if self.worst_case(price, middle) <= money {
                fits = middle;
            } else {
                too_long = middle;
            }
        }
        Some(fits)
    }

    /// The most that a response can have cost whose final count never came. The provider may have
    /// generated up to the limit, so what did arrive says nothing about its output.
    pub fn unfinished(&self, price: &Price, output_limit: u64, so_far: Option<Usage>) -> Usd {
        match so_far {
            Some(usage) if self.searches == 0 => {
                let is_regional = usage.is_regional || self.may_be_regional;
                price.cost(&Usage { output: output_limit, is_regional, ..usage })
            }
            _ => self.worst_case(price, output_limit),
        }
    }
}
