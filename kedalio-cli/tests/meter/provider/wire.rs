//! Encodes the mock provider's answers and faults for either API.

use std::convert::Infallible;

use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use chrono::Utc;
use futures_util::{StreamExt, stream};
use kedalio_testkit::e2e::{event_frame, message_events};
use serde_json::{Value, json};

use super::Fault;
use super::pricing::Charge;

pub(super) fn error(status: u16, message: &str) -> Response {
    let kind = if status == 400 { "invalid_request_error" } else { "api_error" };
    let body = json!({ "type": "error", "error": { "type": kind, "message": message } });
    (StatusCode::from_u16(status).unwrap(), Json(body)).into_response()
}

pub(super) fn response(
    request: &Value,
    number: usize,
    content: Option<Value>,
    charge: &Charge,
    fault: Option<Fault>,
) -> Response {
    let is_openai = request.get("input").is_some();
    let seal = format!("sealed-{}-{number}", charge.output.saturating_sub(100));
    let is_whole = !matches!(fault, Some(Fault::Unfinished));
    let form = if is_openai { responses } else { messages };
    let (plain, events) = form(request, number, &seal, is_whole.then_some(content), charge);

    let (beginning, end) = events.split_at(events.len() - 2);
    let [beginning, end]: [String; 2] =
        [beginning, end].map(|events| events.iter().map(event_frame).collect());
    let once = |text: String| stream::iter([text]);

    let chunks = match fault {
        Some(Fault::Status(status)) => return error(status, "the key sk-dummy is revoked"),
        Some(Fault::RateLimit(seconds)) => {
            return ([("retry-after", seconds.to_string())], error(429, "slow down"))
                .into_response();
        }
        Some(Fault::Gateway(status, body) | Fault::Edge(status, body)) => {
            return (StatusCode::from_u16(status).unwrap(), body).into_response();
        }
        Some(Fault::UsageLimit(seconds)) => {
            let headers = [
                ("anthropic-ratelimit-unified-status", "rejected".to_owned()),
                ("anthropic-ratelimit-unified-representative-claim", "five_hour".to_owned()),
                (
                    "anthropic-ratelimit-unified-reset",
                    (Utc::now().timestamp() + seconds).to_string(),
                ),
            ];
            return (headers, error(429, "the usage limit is reached")).into_response();
        }
        None if request["stream"] != true => return Json(plain).into_response(),
        None | Some(Fault::Unfinished) => once(beginning + &end).boxed(),
        Some(Fault::Overloaded) if is_openai => {
            let error = json!({ "code": "server_is_overloaded", "message": "It is overloaded" });
            once(event_frame(&json!({ "type": "response.failed", "response": { "error": error } })))
                .boxed()
        }
        Some(Fault::Overloaded) => {
            once(event_frame(&json!({ "type": "error", "error": { "type": "overloaded_error" } })))
                .boxed()
        }
        Some(Fault::Cut) => once(event_frame(&events[0])).boxed(),
        Some(Fault::Malformed) => once("data: {\"type\": \u{0}<html>\n\n".to_owned()).boxed(),
        Some(Fault::Endless) => once(beginning).chain(stream::repeat(".".repeat(50_000))).boxed(),
        Some(Fault::Stalled(gate)) => {
            let end = stream::once(gate.cancelled_owned()).map(move |()| end.clone());
            once(beginning).chain(end).boxed()
        }
    };
    let body = Body::from_stream(chunks.map(Ok::<_, Infallible>));
    ([("content-type", "text/event-stream")], body).into_response()
}

/// `content` is `None` for an answer that never got past its thinking.
fn messages(
    request: &Value,
    number: usize,
    seal: &str,
    content: Option<Option<Value>>,
    charge: &Charge,
) -> (Value, Vec<Value>) {
    let content = content.map(|block| block.unwrap_or(json!({ "type": "text", "text": "Done." })));
    let stop_reason = match &content {
        None => "max_tokens",
        Some(block) if block["type"] == "tool_use" => "tool_use",
        Some(_) => "end_turn",
    };
    let thinking = json!({ "type": "thinking", "thinking": "", "signature": seal });
    let content: Vec<_> = [thinking].into_iter().chain(content).collect();
    let hour = if charge.is_for_an_hour { charge.written } else { 0 };
    let usage = json!({
        "input_tokens": charge.fresh, "output_tokens": charge.output,
        "cache_read_input_tokens": charge.read, "cache_creation_input_tokens": charge.written,
        "cache_creation": {
            "ephemeral_5m_input_tokens": charge.written - hour, "ephemeral_1h_input_tokens": hour,
        },
        "server_tool_use": { "web_search_requests": charge.searches },
        "inference_geo": if charge.is_regional { "us" } else { "global" },
        "speed": if charge.is_fast { "fast" } else { "standard" },
    });
    let plain = json!({
        "id": format!("msg_{number}"), "type": "message", "role": "assistant",
        "model": request["model"], "content": content, "stop_reason": stop_reason, "usage": usage,
    });
    let events = message_events(&plain);
    (plain, events)
}

fn responses(
    request: &Value,
    number: usize,
    seal: &str,
    content: Option<Option<Value>>,
    charge: &Charge,
) -> (Value, Vec<Value>) {
    let text = json!([{ "type": "output_text", "text": "Done." }]);
    let done = json!({ "type": "message", "role": "assistant", "content": text });
    let status = if content.is_some() { "completed" } else { "incomplete" };
    let reasoning = json!({ "type": "reasoning", "summary": [], "encrypted_content": seal });
    let output: Vec<_> =
        [reasoning].into_iter().chain(content.map(|block| block.unwrap_or(done))).collect();
    let (id, input) = (format!("resp_{number}"), charge.fresh + charge.read + charge.written);
    let plain = json!({
        "id": id, "object": "response", "model": request["model"], "status": status, "output": output,
        "service_tier": if charge.is_fast { "priority" } else { "default" },
        "incomplete_details": (status == "incomplete").then(|| json!({ "reason": "max_output_tokens" })),
        "usage": {
            "input_tokens": input, "output_tokens": charge.output, "total_tokens": input + charge.output,
            "input_tokens_details": { "cached_tokens": charge.read, "cache_write_tokens": charge.written },
            "output_tokens_details": { "reasoning_tokens": charge.output.saturating_sub(100) },
        },
    });
    let mut events = vec![json!({ "type": "response.created", "response": { "id": id } })];
    events.extend(
        output.iter().map(|item| json!({ "type": "response.output_item.done", "item": item })),
    );
    events.push(json!({ "type": format!("response.{status}"), "response": plain }));
    (plain, events)
}
