//! A reply in the form of the Messages API.

use std::sync::atomic::{AtomicU64, Ordering};

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::script::{Fault, Reply};

static RESPONSES: AtomicU64 = AtomicU64::new(0);

pub(super) fn response(request: &Value, reply: Reply) -> Response {
    let Reply { mut block, usage, fault } = reply;
    let number = next_number();
    let is_call = block["type"] == "tool_use";
    if is_call {
        block["id"] = format!("toolu_{number}").into();
    }
    let message = json!({
        "id": format!("msg_{number}"), "type": "message", "role": "assistant",
        "model": request["model"], "content": [block], "usage": usage,
        "stop_reason": if is_call { "tool_use" } else { "end_turn" },
    });
    match fault {
        Some(Fault::Unauthorized) => {
            let error = json!({ "type": "authentication_error", "message": "invalid x-api-key" });
            let body = Json(json!({ "type": "error", "error": error }));
            (StatusCode::UNAUTHORIZED, [("x-should-retry", "false")], body).into_response()
        }
        _ if request["stream"] != true => Json(message).into_response(),
        None => stream(&events(&message)),
    }
}

/// Makes each response's ids its own.
pub(super) fn next_number() -> u64 {
    RESPONSES.fetch_add(1, Ordering::Relaxed)
}

pub(super) fn stream(events: &[Value]) -> Response {
    let frame = |event: &Value| {
        format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or_default())
    };
    let stream: String = events.iter().map(frame).collect();
    ([("content-type", "text/event-stream")], stream).into_response()
}

fn events(message: &Value) -> [Value; 6] {
    let mut opening = message.clone();
    opening["content"] = json!([]);
    opening["stop_reason"] = Value::Null;
    opening["usage"]["output_tokens"] = 1.into();

    let mut block = message["content"][0].clone();
    let delta = if block["type"] == "tool_use" {
        let input = std::mem::replace(&mut block["input"], json!({}));
        json!({ "type": "input_json_delta", "partial_json": input.to_string() })
    } else {
        json!({ "type": "text_delta", "text": std::mem::replace(&mut block["text"], "".into()) })
    };
    [
        json!({ "type": "message_start", "message": opening }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({
            "type": "message_delta", "delta": { "stop_reason": message["stop_reason"] },
            "usage": { "output_tokens": message["usage"]["output_tokens"] },
        }),
        json!({ "type": "message_stop" }),
    ]
}
