//! Loads and lints delegations and the owner's rules.

use kedalio_bindings::{Error, json, values};
use kedalio_core::{Delegation, LintSource};
use wasm_bindgen::prelude::*;

use crate::errors::Result;

/// The JSON of a delegation's permissions and warnings, from the JSON of an object.
#[wasm_bindgen(js_name = loadDelegation)]
pub fn load_delegation(settings: &str) -> Result<String> {
    with_warnings(&values::delegation(&json::read(settings)?)?)
}

/// The same, from the text of a settings file.
#[wasm_bindgen(js_name = parseDelegation)]
pub fn parse_delegation(text: &str, path: Option<String>) -> Result<String> {
    let loaded = Delegation::from_settings(text);
    with_warnings(&loaded.map_err(|error| Error::bad_rules(&error, path.as_deref()))?)
}

fn with_warnings(delegation: &Delegation) -> Result<String> {
    let warnings = Vec::from_iter(delegation.warnings().iter().map(ToString::to_string));
    Ok(json::write(&(delegation, warnings))?)
}

#[wasm_bindgen(js_name = loadOwner)]
pub fn load_owner(rules: &str) -> Result<String> {
    Ok(json::write(&values::owner(&json::read(rules)?)?)?)
}

/// Throws the error for a settings file that cannot be read.
#[wasm_bindgen]
pub fn unreadable(path: &str, why: &str) -> Result<String> {
    Err(Error::unreadable(path, why).into())
}

#[wasm_bindgen(js_name = settingsText)]
pub fn settings_text(settings: &str) -> Result<String> {
    Ok(values::settings_text(json::read(settings)?))
}

/// `sources` is a JSON list of each file's name and text.
#[wasm_bindgen]
pub fn lint(sources: &str) -> Result<String> {
    let named: Vec<(String, String)> = json::read(sources)?;
    let sources = named.iter().map(|(name, text)| LintSource { name, text, anchor: None });
    Ok(json::write(&kedalio_core::lint(&Vec::from_iter(sources)))?)
}
