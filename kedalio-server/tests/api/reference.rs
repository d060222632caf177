//! A test that the HTTP API's reference page is what its OpenAPI description generates.

use std::collections::BTreeMap;

use kedalio_testkit::reference::{check, in_code, sentences, table};
use serde_json::Value;

const INTRODUCTION: &str = "[The HTTP API](../api.md) explains tokens, errors and events. Paths \
    are under `/api/v1`, and each call takes a bearer token. A `?` marks what can be left out. \
    `/api/v1/openapi.json` also has each text's pattern.";

#[test]
fn the_reference_of_the_api_is_current() {
    check("api.md", "HTTP API reference", &page(&kedalio_server::description()));
}

fn page(description: &Value) -> String {
    let mut areas = BTreeMap::<_, String>::new();
    for (path, calls) in entries(&description["paths"]) {
        let path = path.trim_start_matches("/api/v1");
        let area = areas.entry(path.split('/').nth(1).unwrap()).or_default();
        area.extend(entries(calls).map(|(method, operation)| call(method, path, operation)));
    }
    let index: Vec<_> =
        areas.keys().map(|area| format!("[/{area}](#calls-under-{area})")).collect();
    let calls = areas.iter().map(|(area, calls)| format!("## Calls under /{area}\n\n{calls}"));
    let schemas = entries(&description["components"]["schemas"]);
    format!(
        "{INTRODUCTION}\n\n{} · [Schemas](#schemas)\n\n{}## Schemas\n\n{}",
        index.join(" · "),
        calls.collect::<String>(),
        schemas.map(|(name, definition)| schema(name, definition)).collect::<String>()
    )
}

fn call(method: &str, path: &str, call: &Value) -> String {
    let mut facts = vec![sentences([text(&call["summary"]), text(&call["description"])])];
    for (_, body) in entries(&call["requestBody"]["content"]) {
        let need = if call["requestBody"]["required"] == true { "Takes" } else { "May take" };
        facts.push(format!("{need} {}", shape(&body["schema"])));
    }
    let (answers, problems): (Vec<_>, Vec<_>) =
        entries(&call["responses"]).partition(|(status, _)| status.starts_with('2'));
    for (status, answer) in answers {
        facts.extend(entries(&answer["content"]).map(|(kind, body)| match kind {
            "application/json" => format!("Answers {status} with {}", shape(&body["schema"])),
            kind => format!("Answers {status} with `{kind}`"),
        }));
    }
    let problems: Vec<_> = problems.into_iter().map(|(status, _)| status).collect();
    facts.push(format!("Problems: {}", problems.join(", ")));
    let (in_path, others): (Vec<_>, Vec<_>) =
        list(&call["parameters"]).iter().partition(|parameter| parameter["in"] == "path");
    let in_path = in_path.iter().map(|parameter| {
        format!("`{}`: {}", text(&parameter["name"]), shape(&parameter["schema"]))
    });
    facts.splice(1..1, in_path);
    let parameters = others.into_iter().map(|parameter| {
        let name = marked(text(&parameter["name"]), parameter["required"] == true);
        [name, text(&parameter["in"]).into(), shape(&parameter["schema"]), prose(parameter)]
    });
    let parameters = table(["Parameter", "In", "Type", "Meaning"], parameters);
    format!("### {} {path}\n\n{}\n\n{parameters}", method.to_uppercase(), sentences(facts))
}

fn schema(name: &str, schema: &Value) -> String {
    if name.starts_with("Items_") {
        return String::new();
    }
    let (mut facts, mut tables) = (vec![prose(schema)], String::new());
    let parts = schema["allOf"].as_array().map_or(std::slice::from_ref(schema), Vec::as_slice);
    for part in parts {
        if part["properties"].is_object() {
            let rows = fields(part).map(|(name, field)| [name, shape(field), prose(field)]);
            tables += &table(["Field", "Type", "Meaning"], rows);
        } else if part["oneOf"].is_array() {
            let rows = list(&part["oneOf"]).iter().map(|choice| [shape(choice), prose(choice)]);
            tables += &table(["One of", "Meaning"], rows);
        } else if parts.len() > 1 {
            facts.push(format!("It also has the fields of {}", shape(part)));
        } else {
            facts.push(format!("Type: {}", shape(part)));
            facts.extend(part["maxLength"].as_u64().map(|most| format!("At most {most} bytes")));
        }
    }
    format!("### {name}\n\n{}\n\n{tables}", sentences(facts))
}

/// A type in a few words.
fn shape(schema: &Value) -> String {
    if let Some(name) = schema["$ref"].as_str().and_then(|target| target.rsplit('/').next()) {
        let link = |name: &str| format!("[{name}](#{})", name.to_lowercase());
        return match name.strip_prefix("Items_") {
            Some("String") => "{`items`: list of string}".into(),
            Some(item) => format!("{{`items`: list of {}}}", link(item)),
            None => link(name),
        };
    }
    for (keyword, joint) in [("oneOf", " or "), ("allOf", " and ")] {
        if let Some(parts) = schema[keyword].as_array() {
            return parts.iter().map(shape).collect::<Vec<_>>().join(joint);
        }
    }
    if let Some(values) = schema["enum"].as_array() {
        return in_code(values.iter().map(|value| value.as_str().unwrap_or("null")));
    }
    if schema["properties"].is_object() {
        let fields = fields(schema).map(|(name, field)| format!("{name}: {}", shape(field)));
        return format!("{{{}}}", fields.collect::<Vec<_>>().join("; "));
    }
    let kinds =
        schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), |kinds| kinds);
    kinds.iter().map(|kind| shape_as(text(kind), schema)).collect::<Vec<_>>().join(" or ")
}

fn shape_as(kind: &str, schema: &Value) -> String {
    match kind {
        "" => "any JSON".into(),
        "array" => format!("list of {}", shape(&schema["items"])),
        "string" if matches!(text(&schema["format"]), "date" | "date-time") => {
            text(&schema["format"]).into()
        }
        "object" if schema["additionalProperties"].is_object() => {
            format!("map of {}", shape(&schema["additionalProperties"]))
        }
        // A maximum that is only the integer type's limit is left out.
        "integer" | "number" => match (schema["minimum"].as_u64(), schema["maximum"].as_u64()) {
            (None, _) => kind.into(),
            (Some(least), Some(most)) if most < u32::MAX.into() => {
                format!("{kind} from {least} to {most}")
            }
            (Some(least), _) => format!("{kind} from {least}"),
        },
        _ => kind.into(),
    }
}

fn fields(object: &Value) -> impl Iterator<Item = (String, &Value)> {
    let is_required = |name| list(&object["required"]).iter().any(|required| required == name);
    entries(&object["properties"])
        .map(move |(name, field)| (marked(name, is_required(name)), field))
}

fn marked(name: &str, is_required: bool) -> String {
    format!("`{name}`{}", if is_required { "" } else { "?" })
}

/// The description. A nullable reference has it inside its `oneOf`.
fn prose(described: &Value) -> String {
    let references = list(&described["oneOf"]).iter().filter(|choice| choice["$ref"].is_string());
    let description =
        [described].into_iter().chain(references).find_map(|node| node["description"].as_str());
    // Rustdoc links would be broken in Markdown.
    sentences(description.unwrap_or_default().replace("[`", "`").replace("`]", "`").split("\n\n"))
}

/// An object's entries, sorted by name whatever order the JSON library keeps.
fn entries(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let entries = object.as_object().into_iter().flatten();
    entries.map(|(name, value)| (name.as_str(), value)).collect::<BTreeMap<_, _>>().into_iter()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
