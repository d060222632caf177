//! The OpenAPI description: what is derived from the handlers and their types, and what those
//! cannot say. `scripts/check-api` holds the server to it.

mod bodies;
mod problems;
mod texts;

use kedalio_api::Problem;
use kedalio_core::{Actor, RequestState};
use serde_json::{Value, json};
use utoipa::OpenApi;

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
struct Outline;

pub(super) fn outline() -> utoipa::openapi::OpenApi {
    Outline::openapi()
}

pub(super) fn completed(derived: &utoipa::openapi::OpenApi) -> Value {
    let mut api = json!(derived);
    api["components"]["securitySchemes"] = json!({"token": {"type": "http", "scheme": "bearer"}});
    name_the_entries_of_lists(at(&mut api, "/components/schemas"));
    bound_integers(&mut api);
    texts::describe(&mut api);
    bodies::describe(&mut api);
    problems::describe(&mut api);
    api
}

/// `Items<Price>` is derived with a copy of `Price` inside it.
fn name_the_entries_of_lists(schemas: &mut Value) {
    for (name, list) in schemas.as_object_mut().into_iter().flatten() {
        if let Some((_, entry)) = name.split_once('_').filter(|(_, entry)| *entry != "String") {
            *at(list, "/properties/items/items") = reference(entry);
        }
    }
}

/// An unsigned integer is derived with the format of a signed one, which has half its range.
fn bound_integers(part: &mut Value) {
    let bounds = match (part["format"].as_str(), part["minimum"].is_null()) {
        (Some("int32"), false) => json!({"format": "int64", "maximum": u32::MAX}),
        (Some("int64"), false) => json!({"format": "uint64", "maximum": u64::MAX}),
        (Some("int64"), true) => json!({"minimum": i64::MIN, "maximum": i64::MAX}),
        _ => {
            return match part {
                Value::Object(parts) => parts.values_mut().for_each(bound_integers),
                Value::Array(parts) => parts.iter_mut().for_each(bound_integers),
                _ => {}
            };
        }
    };
    add(part, bounds);
}

/// Every call, with its method.
fn calls(api: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    let paths = at(api, "/paths").as_object_mut().into_iter().flat_map(|it| it.values_mut());
    paths.filter_map(Value::as_object_mut).flatten()
}

/// What a name stands for: the schema `Type`, its `Type.field`, the call with the id `call`, or the
/// schema of its `call.parameter`.
fn named<'a>(api: &'a mut Value, name: &str) -> &'a mut Value {
    if name.starts_with(char::is_uppercase) {
        return at(api, &format!("/components/schemas/{}", name.replace('.', "/properties/")));
    }
    let found = match name.split_once('.') {
        None => calls(api).map(|(_, call)| call).find(|call| call["operationId"] == name),
        Some((call, parameter)) => {
            let mut parameters = at(named(api, call), "/parameters").as_array_mut().into_iter();
            let found =
                parameters.find_map(|all| all.iter_mut().find(|it| it["name"] == parameter));
            found.map(|parameter| at(parameter, "/schema"))
        }
    };
    found.unwrap_or_else(|| panic!("the API has no {name}"))
}

fn at<'a>(whole: &'a mut Value, pointer: &str) -> &'a mut Value {
    whole.pointer_mut(pointer).unwrap_or_else(|| panic!("the API's description has no {pointer}"))
}

/// Adds keywords to a schema, in place of any of the same names. A null takes one out.
fn add(schema: &mut Value, keywords: Value) {
    let (Value::Object(schema), Value::Object(keywords)) = (schema, keywords) else { return };
    schema.extend(keywords);
    schema.retain(|_, value| !value.is_null());
}

fn reference(schema: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{schema}")})
}
