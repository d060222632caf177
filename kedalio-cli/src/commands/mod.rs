//! One module for each command, and the arguments that several share.

pub(crate) mod account;
pub(crate) mod answer;
pub(crate) mod assignments;
pub(crate) mod backup;
pub(crate) mod check;
pub(crate) mod completions;
pub(crate) mod doctor;
pub(crate) mod forge;
pub(crate) mod hook;
pub(crate) mod host;
pub(crate) mod hosts;
pub(crate) mod journal;
pub(crate) mod lint;
pub(crate) mod login;
pub(crate) mod mcp;
pub(crate) mod notify;
pub(crate) mod passkeys;
pub(crate) mod preferences;
pub(crate) mod price;
pub(crate) mod project;
pub(crate) mod pulls;
pub(crate) mod replay;
pub(crate) mod report;
pub(crate) mod requests;
pub(crate) mod rules;
pub(crate) mod run;
pub(crate) mod secret;
pub(crate) mod serve;
pub(crate) mod stop;
pub(crate) mod teams;
pub(crate) mod token;
pub(crate) mod when;

use std::fmt::Display;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use kedalio_core::{DataClass, Engine, Refusal, Restrictions, RunId, TeamId, Verdict};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;

/// A run's id, or a team's for its lead.
fn run_or_team(text: &str) -> Result<RunId, Refusal> {
    text.parse::<TeamId>().map(|team| RunId::lead_of(&team)).or_else(|_| text.parse())
}

/// One of an enum's values, as JSON names them.
fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value::<T>(name.into()))
}

fn hosted_engine() -> impl TypedValueParser<Value = Engine> {
    one_of(&["claude-code", "codex"])
}

fn data_class() -> impl TypedValueParser<Value = DataClass> {
    one_of(&["public", "internal", "confidential"])
}

/// A name as one segment of an address.
fn in_path(name: &str) -> impl Display {
    utf8_percent_encode(name, NON_ALPHANUMERIC)
}

#[derive(Debug, clap::Args)]
struct RestrictiveRules {
    /// Ask about the calls that match, even where a rule allows them. Can be repeated
    #[arg(long, value_name = "RULE")]
    ask: Vec<String>,
    /// Treat the calls that match as serious. Can be repeated
    #[arg(long, value_name = "RULE")]
    serious: Vec<String>,
    /// Refuse the calls that match, such as 'Bash(git push:*)'. Can be repeated
    #[arg(long, value_name = "RULE")]
    deny: Vec<String>,
}

impl RestrictiveRules {
    fn added_to(&self, rules: &Restrictions) -> anyhow::Result<Restrictions> {
        Ok(rules
            .with_rules(Verdict::Ask, self.ask.clone())?
            .with_rules(Verdict::Serious, self.serious.clone())?
            .with_rules(Verdict::Deny, self.deny.clone())?)
    }
}
