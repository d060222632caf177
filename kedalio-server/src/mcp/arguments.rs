//! Arguments that several MCP tools take. Their doc comments are what the model reads.

use kedalio_core::{BudgetSpec, Usd};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde::de::{Deserializer, Error as _};
use serde_json::Value;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NoArguments {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OfProject {
    /// Only this project's.
    pub(super) project: Option<String>,
}

/// Models write an amount as a number or as text, whatever the schema says.
pub(super) struct Dollars(pub(super) Usd);

impl<'de> Deserialize<'de> for Dollars {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let amount = match Value::deserialize(deserializer)? {
            Value::String(text) => Usd::from_typed(&text),
            number => number.to_string().parse(),
        };
        amount.map(Self).map_err(D::Error::custom)
    }
}

pub(super) fn budget(cost: Option<Dollars>) -> Option<BudgetSpec> {
    cost.map(|Dollars(cost)| BudgetSpec { cost: Some(cost), ..BudgetSpec::default() })
}
