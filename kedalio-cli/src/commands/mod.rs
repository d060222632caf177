//! One module for each command, and the arguments that several share.

pub(crate) mod account;
pub(crate) mod answer;
pub(crate) mod check;
pub(crate) mod project;
pub(crate) mod requests;
pub(crate) mod run;
pub(crate) mod serve;
pub(crate) mod stop;
pub(crate) mod teams;
pub(crate) mod token;

use kedalio_core::{Refusal, Restrictions, RunId, TeamId, Verdict};

/// A run's id, or a team's for its lead.
fn run_or_team(text: &str) -> Result<RunId, Refusal> {
    text.parse::<TeamId>().map(|team| RunId::lead_of(&team)).or_else(|_| text.parse())
}

/// A value as JSON names it, such as `claude-code`.
fn by_name<T: serde::de::DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_value(text.into())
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
