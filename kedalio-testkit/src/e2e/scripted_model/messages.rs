//! Encodes a scripted reply for Anthropic's Messages API.

use std::sync::atomic::{AtomicU64, Ordering};

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::script::Reply;

static RESPONSES: AtomicU64 = AtomicU64::new(0);

pub(super) fn response(request: &Value, reply: Reply) -> Response {
    let Reply { mut block, usage, is_key_refused } = reply;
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
    if is_key_refused {
        let error = json!({ "type": "authentication_error", "message": "invalid x-api-key" });
        let body = Json(json!({ "type": "error", "error": error }));
        return (StatusCode::UNAUTHORIZED, [("x-should-retry", "false")], body).into_response();
    }
    if request["stream"] == true {
        stream(&message_events(&message))
    } else {
        Json(message).into_response()
    }
}

/// Makes the ids in each response unique.
pub(super) fn next_number() -> u64 {
    RESPONSES.fetch_add(1, Ordering::Relaxed)
}

pub(super) fn stream(events: &[Value]) -> Response {
    let stream: String = events.iter().map(event_frame).collect();
    ([("content-type", "text/event-stream")], stream).into_response()
}

/// The events that stream a whole message.
pub fn message_events(message: &Value) -> Vec<Value> {
    let mut opening = message.clone();
    (opening["content"], opening["stop_reason"]) = (json!([]), Value::Null);
    opening["usage"]["output_tokens"] = 1.into();

    let mut events = vec![json!({ "type": "message_start", "message": opening })];
    for (index, mut block) in message["content"].as_array().unwrap().iter().cloned().enumerate() {
        let (key, empty, kind, name) = match block["type"].as_str().unwrap() {
            "thinking" => ("signature", json!(""), "signature_delta", "signature"),
            "text" => ("text", json!(""), "text_delta", "text"),
            _ => ("input", json!({}), "input_json_delta", "partial_json"),
        };
        let part = std::mem::replace(&mut block[key], empty);
        let part = part.as_str().map_or_else(|| part.to_string(), str::to_owned);
        events.extend([
            json!({ "type": "content_block_start", "index": index, "content_block": block }),
            json!({ "type": "content_block_delta", "index": index, "delta": { "type": kind, name: part } }),
            json!({ "type": "content_block_stop", "index": index }),
        ]);
    }
    let (delta, usage) = (
        json!({ "stop_reason": message["stop_reason"] }),
        json!({ "output_tokens": message["usage"]["output_tokens"] }),
    );
    events.push(json!({ "type": "message_delta", "delta": delta, "usage": usage }));
    events.push(json!({ "type": "message_stop" }));
    events
}

/// An event as the stream sends it.
pub fn event_frame(event: &Value) -> String {
    format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())
}
