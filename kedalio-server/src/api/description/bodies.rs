//! Bounds, and what holds between the fields of a body.

use kedalio_core::limits::{AGENTS_MAX, ASSIGNMENT_TEXT_BYTES_MAX, DEPTH_MAX, PUSHED_REFS_MAX};
use serde_json::{Map, Value, json};

use super::texts::retype;
use super::{add, at, calls, named, reference};

const BODY: &str = "/requestBody/content/application~1json/schema";

pub(super) fn describe(api: &mut Value) {
    retype(named(api, "NewWhen.cron"), "Schedule");
    for (name, keywords) in bounds() {
        add(named(api, name), keywords);
    }
    allow_empty_posts(api);
    for (call, more) in [
        ("add_project", required("repository")),
        ("finish", outcome_among(json!(["done", "failed", "out_of_budget", null]))),
        ("stop", outcome_among(json!(["stopped", null]))),
    ] {
        let body = at(named(api, call), BODY);
        *body = json!({"allOf": [body.take(), more]});
    }
    *at(named(api, "stream_events"), "/responses/200/content/text~1event-stream/schema") = event();
}

fn bounds() -> [(&'static str, Value); 25] {
    let hosted = json!({"$ref": null, "type": "string", "enum": ["claude-code", "codex"]});
    let claude_code = json!({"engine": {"const": "claude-code"}});
    let by_key = json!({"subscription": {"const": false}});
    let external = json!({"engine": {"enum": ["external", null]}, "host": {"type": "null"}});
    [
        ("BudgetSpec.depth", json!({"minimum": 1, "maximum": DEPTH_MAX})),
        ("BudgetSpec.concurrent", json!({"minimum": 1, "maximum": AGENTS_MAX})),
        ("BudgetSpec.agents", json!({"minimum": 1, "maximum": AGENTS_MAX})),
        ("Push.updates", json!({"maxItems": PUSHED_REFS_MAX})),
        ("Place.pushes", json!({"maxItems": PUSHED_REFS_MAX})),
        ("Checks.calls", json!({"maxItems": 1_000})),
        ("Price.context_window", json!({"minimum": 1})),
        ("Demand", json!({"required": ["input_tokens", "output_tokens"]})),
        // An unknown tool's input is not read, so it can be any JSON.
        ("Call.input", json!({"type": null})),
        ("ToolCall.input", json!({"type": null})),
        // A mode that is not known grants nothing, whatever it is. Only an unknown list is an error.
        ("Delegation.defaultMode", json!({"type": null})),
        ("Delegation", json!({"additionalProperties": {"not": {"type": "array"}}})),
        ("Restrictions", json!({"additionalProperties": false})),
        ("NewAssignment.tell", json!({"uniqueItems": null})),
        ("NewAssignment.produces", json!({"maxLength": ASSIGNMENT_TEXT_BYTES_MAX})),
        ("NewAccount.engine", hosted),
        ("NewAccount", json!({"anyOf": [{"properties": claude_code}, {"properties": by_key}]})),
        ("NewTeam", json!({"anyOf": [required("project"), {"properties": external}]})),
        ("NewWhen", json!({"anyOf": whens()})),
        ("NewWhen.at", json!({"examples": ["+2h"]})),
        ("NewFollowUp.at", json!({"examples": ["+2h"]})),
        ("NewWhen.after", json!({"pattern": r"^\s*[a-z0-9][a-z0-9-]{0,63}\s*$"})),
        ("NewNtfy.topic", json!({"pattern": r"^\s*[A-Za-z0-9_-]{1,64}\s*$"})),
        ("ProjectChange.setup_command", json!({"pattern": r"^[^\x00]*$"})),
        ("stream_events.Last-Event-ID", json!({"type": "integer"})),
    ]
}

/// A `POST` with no body reads as `{}`.
fn allow_empty_posts(api: &mut Value) {
    let schemas = api["components"]["schemas"].clone();
    for (_, call) in calls(api).filter(|(method, _)| *method == "post") {
        let name = call.pointer(BODY).and_then(|it| it["$ref"].as_str()?.rsplit('/').next());
        let Some(body) = name.map(|name| &schemas[name]) else { continue };
        call["requestBody"]["required"] =
            json!(body["required"].is_array() || body["anyOf"].is_array());
    }
}

fn required(field: &str) -> Value {
    json!({"required": [field], "properties": {field: {"type": "string"}}})
}

fn outcome_among(outcomes: Value) -> Value {
    json!({"properties": {"outcome": {"enum": outcomes}}})
}

/// Each kind of "when", with the other kinds' fields left out.
fn whens() -> [Value; 5] {
    let kinds = ["cron", "at", "label", "webhook", "after"];
    kinds.map(|kind| {
        let fields = kinds.into_iter().chain((kind != "after").then_some("outcomes"));
        let own = if kind == "webhook" { "object" } else { "string" };
        let types =
            fields.map(|it| (it.into(), json!({"type": if it == kind { own } else { "null" }})));
        json!({"required": [kind], "properties": types.collect::<Map<_, _>>()})
    })
}

/// Before version 3.2, OpenAPI describes a stream by one of its events.
fn event() -> Value {
    let data = json!({
        "type": "object",
        "required": ["team", "at", "type"],
        "properties": {
            "team": reference("TeamId"),
            "at": {"type": "string", "format": "date-time"},
            "type": {"type": "string"},
        },
    });
    json!({
        "type": "object",
        "required": ["id", "data"],
        "properties": {
            "id": {"type": "string", "pattern": "^[0-9]+$"},
            "data": {"type": "string", "contentMediaType": "application/json", "contentSchema": data},
        },
    })
}
