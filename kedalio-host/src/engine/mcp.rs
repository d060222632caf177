//! A minimal MCP server for the team tools and Codex's hooks, independent of the transport.

use serde_json::{Value, json};

use crate::driver::RunHandle;
use crate::error::Result;

pub(super) const METHOD_NOT_FOUND: i32 = -32601;

/// Answers one JSON-RPC message, unless it is a notification. `call` gives the text for the
/// parameters of a `tools/call`.
pub(super) async fn serve<'a, Outcome: Future<Output = Result<String>>>(
    message: &'a Value,
    catalogue: impl FnOnce() -> Value,
    call: impl FnOnce(&'a Value) -> Outcome,
) -> Option<Value> {
    let (id, parameters) = (message.get("id")?, &message["params"]);
    let result = match message["method"].as_str().unwrap_or_default() {
        "initialize" => json!({
            "protocolVersion": parameters["protocolVersion"],
            "capabilities": { "tools": {} },
            "serverInfo": { "name": "kedalio", "version": env!("CARGO_PKG_VERSION") },
        }),
        "tools/list" => json!({ "tools": catalogue() }),
        "tools/call" => {
            let outcome = call(parameters).await;
            let failed = outcome.is_err();
            let text = outcome.unwrap_or_else(|error| error.to_string());
            json!({ "content": [{ "type": "text", "text": text }], "isError": failed })
        }
        "ping" => json!({}),
        _ => {
            let error = json!({ "code": METHOD_NOT_FOUND, "message": "Method not found" });
            return Some(json!({ "jsonrpc": "2.0", "id": id, "error": error }));
        }
    };
    Some(json!({ "jsonrpc": "2.0", "id": id, "result": result }))
}

/// Serves the team tools. The engine gives each call's own id under `id_key` in its `_meta`.
pub(super) async fn serve_team_tools<'a>(
    run: &'a dyn RunHandle,
    message: &'a Value,
    id_key: &str,
) -> Option<Value> {
    let call = |parameters: &'a Value| {
        let key = parameters["_meta"][id_key].as_str().unwrap_or_default();
        let name = parameters["name"].as_str().unwrap_or_default();
        run.call_tool(key, name, &parameters["arguments"])
    };
    serve(message, || run.tools(), call).await
}

/// A tool's result as text. Any other part, such as an image, is only named.
pub(super) fn text_of(content: &Value) -> String {
    let Some(parts) = content.as_array() else {
        return content.as_str().unwrap_or_default().to_owned();
    };
    let named = |part: &Value| format!("[{}]", part["type"].as_str().unwrap_or_default());
    let texts =
        parts.iter().map(|part| part["text"].as_str().map_or_else(|| named(part), str::to_owned));
    Vec::from_iter(texts).join("\n")
}
