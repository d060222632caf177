//! Encodes a scripted reply for OpenAI's Responses API, with tool calls in Codex's form.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::messages::{next_number, stream};
use super::script::Reply;

/// Stops Codex from returning before a call has finished, however slow the machine is.
const NO_YIELD: &str = r#"// @exec: {"yield_time_ms": 600000}"#;

pub(super) fn response(request: &Value, reply: Reply) -> Response {
    let Reply { block, usage, is_key_refused } = reply;
    let number = next_number();
    let count = |key: &str| usage[key].as_u64().unwrap_or_default();
    let limit = request["max_output_tokens"].as_u64().unwrap_or(u64::MAX);
    let (input, output) = (count("input_tokens"), count("output_tokens").min(limit));
    let usage = json!({
        "input_tokens": input, "input_tokens_details": { "cached_tokens": 0 },
        "output_tokens": output, "output_tokens_details": { "reasoning_tokens": 0 },
        "total_tokens": input + output,
    });
    let (id, model) = (format!("resp_{number}"), &request["model"]);
    let events = [
        json!({ "type": "response.created", "response": { "id": id, "model": model } }),
        json!({ "type": "response.output_item.done", "item": item(&block, number) }),
        json!({
            "type": "response.completed",
            "response": { "id": id, "model": model, "status": "completed", "usage": usage },
        }),
    ];
    if is_key_refused {
        let error = json!({ "code": "invalid_api_key", "message": "Incorrect API key" });
        return (StatusCode::UNAUTHORIZED, Json(json!({ "error": error }))).into_response();
    }
    stream(&events)
}

fn item(block: &Value, number: u64) -> Value {
    let Some(tool) = block["name"].as_str() else {
        let content = json!([{ "type": "output_text", "text": block["text"] }]);
        let id = format!("msg_{number}");
        return json!({ "type": "message", "role": "assistant", "id": id, "content": content });
    };
    let (input, id) = (&block["input"], format!("call_{number}"));
    match tool.rsplit_once("__") {
        Some((server, name)) => json!({
            "type": "function_call", "namespace": server, "name": name, "call_id": id,
            "arguments": input.to_string(),
        }),
        None => {
            let source = format!("{NO_YIELD}\n{}", javascript(tool, input));
            json!({ "type": "custom_tool_call", "name": "exec", "call_id": id, "input": source })
        }
    }
}

/// Codex's models call its built-in tools from JavaScript. `Bash` and `Write` become the
/// nearest of those, so that one [`Script`](super::Script) drives either engine.
fn javascript(tool: &str, input: &Value) -> String {
    let text = |key: &str| input[key].as_str().unwrap_or_default();
    match tool {
        "exec" => text("source").to_owned(),
        "Bash" => format!(
            "let step = await tools.exec_command({{ cmd: {} }});
             text(step.output);
             while (step.session_id) {{
                 step = await tools.write_stdin({{ session_id: step.session_id, chars: '' }});
                 text(step.output);
             }}",
            input["command"]
        ),
        "Write" => {
            let lines: String = text("content").lines().map(|line| format!("+{line}\n")).collect();
            let patch = format!(
                "*** Begin Patch\n*** Add File: {}\n{lines}*** End Patch",
                text("file_path")
            );
            javascript("apply_patch", &patch.into())
        }
        _ => format!("text(await tools.{tool}({input}))"),
    }
}
