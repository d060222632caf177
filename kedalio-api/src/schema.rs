//! OpenAPI schemas of this crate's validated strings, and the constraints between a body's fields.

use kedalio_core::limits::{ASSIGNMENT_TEXT_BYTES_MAX, NAME_BYTES_MAX, PUSHED_REFS_MAX};
use kedalio_core::schema::from_json;
pub(crate) use kedalio_core::schema::{
    Amount, BranchName, BranchPattern, Cap, CommitHash, FilledText, Label, Name, Text,
};
use kedalio_core::{Engine, string_schemas};
use serde_json::{Map, Value, json};
use utoipa::openapi::{RefOr, Schema};

// `schema(...)` attributes take only literals, so they repeat these.
const _: () = assert!(ASSIGNMENT_TEXT_BYTES_MAX == 122_880 && PUSHED_REFS_MAX == 100);

/// Letters may be of any script. No portable pattern can list those, so all of non-ASCII passes.
const PLAIN: &str = r"([A-Za-z0-9_]|[^\x00-\x9f])([A-Za-z0-9_]|[^\x00-\x9f]|[.-])*";

string_schemas! {
    /// Letters, digits, `_`, and after the first of them `.` and `-`
    PlainName { "pattern": format!("^{PLAIN}$"), "maxLength": NAME_BYTES_MAX, "examples": ["work"] }
    /// Plain names with slashes between them
    ProjectName {
        "pattern": format!("^{PLAIN}(/{PLAIN})*$"), "maxLength": NAME_BYTES_MAX,
        "examples": ["personal/site"]
    }
    /// A web address with no password. A token goes by http only to loopback
    Address { "pattern": r"^\s*[Hh][Tt][Tt][Pp][Ss]?:", "examples": ["https://forge.example"] }
    /// A repository's web address, or its absolute path on the server
    Repository { "pattern": r"^\s*(/|[Hh][Tt][Tt][Pp][Ss]?:)" }
}

/// An account's engine. An external run has no account.
pub(crate) fn account_engine() -> RefOr<Schema> {
    let hosted = Vec::from_iter(Engine::hosted());
    from_json(
        json!({"type": "string", "enum": hosted, "description": "The engine that it serves."}),
    )
}

/// The `anyOf` of each body whose fields depend on each other, which no derive can express.
pub fn alternatives() -> [(&'static str, Value); 3] {
    let subscribed = Engine::hosted().filter(|engine| engine.info().supports_subscriptions);
    let account = json!([
        {"required": ["key"], "properties": {"engine": {"enum": Vec::from_iter(subscribed)}}},
        {"required": ["key"], "properties": {"subscription": {"const": false}}},
        {"required": ["key_header"], "properties": {"key_header": {"const": "none"}}},
    ]);
    let team = json!([
        {"required": ["project"], "properties": {"project": {"type": "string"}}},
        {"properties": {"engine": {"enum": [Engine::External, null]}, "host": {"type": "null"}}},
    ]);
    let kinds = ["cron", "at", "label", "webhook", "after"];
    let when = kinds.map(|kind| {
        let others = kinds.into_iter().chain((kind != "after").then_some("outcomes"));
        let mut fields = Map::from_iter(others.map(|name| (name.into(), json!({"type": "null"}))));
        fields[kind] = json!({"type": if kind == "webhook" { "object" } else { "string" }});
        json!({"required": [kind], "properties": fields})
    });
    [("NewAccount", account), ("NewTeam", team), ("NewWhen", json!(when))]
}
