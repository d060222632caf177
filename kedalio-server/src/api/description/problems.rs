//! The statuses with which each call can fail.

use serde_json::{Value, json};

use super::{calls, reference};
use crate::problem::MEDIA_TYPE;

/// Each status, with its name, its meaning, and whether a call can answer with it.
type Problem = (u16, &'static str, &'static str, fn(&Value) -> bool);

const PROBLEMS: [Problem; 9] = [
    (400, "Malformed", "The body is not a JSON object", has_body),
    (401, "Unauthenticated", "The token is missing or unknown", any),
    (403, "Forbidden", "The token lacks the authority, or it takes the owner's passkey", any),
    (404, "NotFound", "Something that the call needs is not there", any),
    (409, "Conflict", "A limit, a forge or the present state stands in the way", any),
    (413, "TooLarge", "The body is past 4 MiB", has_body),
    (422, "Invalid", "A parameter, a field or a rule is wrong", has_input),
    (429, "QueueFull", "Too many of the assignment's firings are waiting", fires),
    (503, "Unavailable", "The database failed; try again, with the same key or id", any),
];

fn any(_: &Value) -> bool {
    true
}

fn has_body(call: &Value) -> bool {
    call["requestBody"].is_object()
}

fn has_input(call: &Value) -> bool {
    has_body(call) || call["parameters"].is_array()
}

fn fires(call: &Value) -> bool {
    call["operationId"] == "run_assignment"
}

pub(super) fn describe(api: &mut Value) {
    for (status, name, meaning, can_befall) in PROBLEMS {
        api["components"]["responses"][name] = json!({"description": meaning, "content": {MEDIA_TYPE: {"schema": reference("Problem")}}});
        for (_, call) in calls(api).filter(|(_, call)| can_befall(call)) {
            call["responses"][status.to_string()] =
                json!({"$ref": format!("#/components/responses/{name}")});
        }
    }
    api["components"]["responses"]["Unauthenticated"]["headers"] =
        json!({"WWW-Authenticate": {"required": true, "schema": {"type": "string"}}});
}
