//! Reads the arguments that both packages take. Every error names its argument.

use std::fmt::Display;

use kedalio_core::time::Zone;
use kedalio_core::{
    Call, Chain, Context, Delegation, DurationSpec, RequestId, Restrictions, RunId, TeamId, Usd,
    Verdict,
};
use serde_json::{Value, json};

use crate::{Error, Result};

/// An amount of dollars, as people type it.
pub fn amount(argument: &str, text: &str) -> Result<Usd> {
    Usd::from_typed(text).map_err(|why| Error::bad_value(argument, why))
}

/// The core's own spelling of an `amount`, a `duration`, or the id of a `team`, `run` or `request`.
pub fn spelled(kind: &str, argument: &str, word: &str) -> Result<String> {
    let spelled = match kind {
        "amount" => Usd::from_typed(word).map(|amount| amount.to_string()),
        "duration" => word.parse::<DurationSpec>().map(|span| span.to_string()),
        "team" => word.parse::<TeamId>().map(|id| id.to_string()),
        "run" => word.parse::<RunId>().map(|id| id.to_string()),
        "request" => word.parse::<RequestId>().map(|id| id.to_string()),
        _ => return Err(Error::internal(format!("no word is a {kind}"))),
    };
    spelled.map_err(|why| Error::bad_value(argument, why))
}

/// A time zone, by its name.
pub fn zone(name: &str) -> Result<Zone> {
    name.parse().map_err(|why| Error::bad_value("zone", why))
}

/// A `permissions` object, or whole settings that contain one.
pub fn delegation(settings: &Value) -> Result<Delegation> {
    let loaded = match settings.get("permissions") {
        Some(_) => Delegation::from_settings(&format!("{settings:#}")),
        None => Delegation::from_value(settings),
    };
    loaded.map_err(|error| Error::bad_rules(&error, None))
}

/// The owner's `ask`, `serious` and `deny` lists.
pub fn owner(rules: &Value) -> Result<Restrictions> {
    Restrictions::from_value(rules).map_err(|error| Error::bad_rules(&error, None))
}

/// The chain of `levels`, under the owner's rules.
pub fn chain(levels: Vec<Delegation>, owner: &Restrictions) -> Chain {
    let chain = Chain::new(levels);
    if owner.is_empty() { chain } else { chain.restricted_by(owner.clone()) }
}

/// A call's verdict, or why the call named `argument` cannot be judged.
pub fn verdict(
    chain: &Chain,
    call: &Call,
    context: &Context,
    argument: impl Display,
) -> Result<Verdict> {
    let decision = chain.check(call, context);
    // Validating parses the call again, and only a restricted call can be invalid.
    if decision.is_restricted() {
        call.validate().map_err(|error| Error::bad_call(&error, &argument.to_string()))?;
    }
    Ok(decision.verdict())
}

/// The text of a settings file for `lint`, from a `permissions` object or whole settings.
pub fn settings_text(settings: Value) -> String {
    let is_whole = settings.get("permissions").is_some();
    format!("{:#}", if is_whole { settings } else { json!({ "permissions": settings }) })
}
