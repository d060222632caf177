//! The parts of the OpenAPI document that no single handler or type describes.
//!
//! `scripts/check-api` tests the server against the document.

use kedalio_api::Problem;
use kedalio_core::{Actor, RequestState};
use serde_json::{Value, json};
use utoipa::OpenApi;

use crate::problem::MEDIA_TYPE;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Kedalio",
        description = "Teams of coding agents under one budget and one chain of delegations. \
            A body is JSON of at most 4 MiB. Repeating a `key` or `id` repeats the answer. A \
            text's length is counted in bytes of UTF-8. What fits its schema can still get 422, \
            such as a rule that does not parse or a date that has passed."
    ),
    components(schemas(Problem, Actor, RequestState)),
    security(("token" = []))
)]
pub(super) struct Outline;

/// The statuses that a call can fail with, each with its name and meaning.
const PROBLEMS: [(u16, &str, &str); 9] = [
    (400, "Malformed", "The body is not a JSON object"),
    (401, "Unauthenticated", "The token is missing or unknown"),
    (403, "Forbidden", "The token lacks the authority, or it takes the owner's passkey"),
    (404, "NotFound", "Something that the call needs is not there"),
    (409, "Conflict", "A limit, a forge or the present state stands in the way"),
    (413, "TooLarge", "The body is past 4 MiB"),
    (422, "Invalid", "A parameter, a field or a rule is wrong"),
    (429, "QueueFull", "Too many of the assignment's firings are waiting"),
    (503, "Unavailable", "The database failed; try again, with the same key or id"),
];

pub(super) fn complete(derived: &utoipa::openapi::OpenApi) -> Value {
    let mut api = json!(derived);
    bound_integers(&mut api);
    let components = &mut api["components"];
    components["securitySchemes"] = json!({"token": {"type": "http", "scheme": "bearer"}});
    for (_, name, meaning) in PROBLEMS {
        let content = json!({MEDIA_TYPE: {"schema": reference("schemas", "Problem")}});
        components["responses"][name] = json!({"description": meaning, "content": content});
    }
    components["responses"]["Unauthenticated"]["headers"] =
        json!({"WWW-Authenticate": {"required": true, "schema": {"type": "string"}}});
    for (name, alternatives) in kedalio_api::schema::alternatives() {
        components["schemas"][name]["anyOf"] = alternatives;
    }
    // `Items<Price>` is derived with a copy of `Price` inside it, in place of a reference.
    for (name, list) in members(&mut components["schemas"]) {
        if let Some((_, item)) = name.split_once('_').filter(|(_, item)| *item != "String") {
            list["properties"]["items"]["items"] = reference("schemas", item);
        }
    }
    let schemas = components["schemas"].clone();
    for (method, call) in members(&mut api["paths"]).flat_map(|(_, calls)| members(calls)) {
        add_problems(call);
        describe_body(method, call, &schemas);
    }
    api
}

/// An unsigned integer is derived with the format of a signed one, which has half its range.
fn bound_integers(part: &mut Value) {
    let (format, maximum) = match (part["format"].as_str(), part["minimum"].is_null()) {
        (Some("int32"), false) => ("int64", json!(u32::MAX)),
        (Some("int64"), false) => ("uint64", json!(u64::MAX)),
        (Some("int64"), true) => {
            part["minimum"] = json!(i64::MIN);
            ("int64", json!(i64::MAX))
        }
        _ => {
            part.as_array_mut().into_iter().flatten().for_each(bound_integers);
            return members(part).for_each(|(_, member)| bound_integers(member));
        }
    };
    part["format"] = json!(format);
    if part["maximum"].is_null() {
        part["maximum"] = maximum;
    }
}

fn add_problems(call: &mut Value) {
    let has_body = call["requestBody"].is_object();
    for (status, name, _) in PROBLEMS {
        let can_occur = match status {
            400 | 413 => has_body,
            422 => has_body || call["parameters"].is_array(),
            429 => call["operationId"] == "run_assignment",
            _ => true,
        };
        if can_occur {
            call["responses"][status.to_string()] = reference("responses", name);
        }
    }
}

fn describe_body(method: &str, call: &mut Value, schemas: &Value) {
    // These calls share their body's type with another call, and take less than it.
    let narrower = match call["operationId"].as_str() {
        Some("add_project") => {
            json!({"required": ["repository"], "properties": {"repository": {"type": "string"}}})
        }
        Some("finish") => {
            json!({"properties": {"outcome": {"enum": ["done", "failed", "out_of_budget", null]}}})
        }
        Some("stop") => json!({"properties": {"outcome": {"enum": ["stopped", null]}}}),
        _ => Value::Null,
    };
    let Some(body) = call.get_mut("requestBody") else { return };
    let schema = &mut body["content"]["application/json"]["schema"];
    let name = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next());
    let named = &schemas[name.unwrap_or_default()];
    if !narrower.is_null() {
        *schema = json!({"allOf": [schema.take(), narrower]});
    }
    // A `POST` with no body reads as `{}`.
    let needs_fields = named["required"].is_array() || named["anyOf"].is_array();
    body["required"] = json!(method != "post" || needs_fields);
}

fn members(object: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    object.as_object_mut().into_iter().flatten()
}

fn reference(section: &str, name: &str) -> Value {
    json!({"$ref": format!("#/components/{section}/{name}")})
}

#[cfg(test)]
mod tests {
    use crate::description;

    #[test]
    fn every_reference_and_every_constraint_names_something_in_the_document() {
        let api = description();
        let text = api.to_string();
        for rest in text.split(r##""$ref":"#"##).skip(1) {
            let pointer = rest.split('"').next().unwrap();
            assert!(api.pointer(pointer).is_some(), "{pointer}");
        }
        for (name, _) in kedalio_api::schema::alternatives() {
            assert!(api["components"]["schemas"][name]["properties"].is_object(), "{name}");
        }
        for path in ["/projects", "/runs/{id}/finish", "/runs/{id}/stop"] {
            let body = &api["paths"][format!("/api/v1{path}")]["post"]["requestBody"];
            assert!(body["content"]["application/json"]["schema"]["allOf"].is_array(), "{path}");
        }
    }
}
