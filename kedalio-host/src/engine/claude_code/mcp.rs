//! The team tools as an MCP server on the engine's own pipe, where they need no port or token.

use serde_json::{Value, json};

use crate::run::{Agent, tools};

const METHOD_NOT_FOUND: i32 = -32601;

/// Answers one JSON-RPC message. On this pipe a notification is answered too.
pub(super) async fn serve(agent: &Agent, message: &Value) -> Value {
    let (id, parameters) = (&message["id"], &message["params"]);
    let result = match message["method"].as_str().unwrap_or_default() {
        "initialize" => json!({
            "protocolVersion": parameters["protocolVersion"],
            "capabilities": { "tools": {} },
            "serverInfo": { "name": "kedalio", "version": env!("CARGO_PKG_VERSION") },
        }),
        "tools/list" => json!({ "tools": tools::catalogue() }),
        "tools/call" => {
            let key = parameters["_meta"]["claudecode/toolUseId"].as_str().unwrap_or_default();
            let name = parameters["name"].as_str().unwrap_or_default();
            let outcome = tools::call(agent, key, name, &parameters["arguments"]).await;
            let failed = outcome.is_err();
            let text = outcome.unwrap_or_else(|error| error.to_string());
            json!({ "content": [{ "type": "text", "text": text }], "isError": failed })
        }
        "ping" => json!({}),
        _ if id.is_null() => return json!({ "jsonrpc": "2.0", "id": 0, "result": {} }),
        _ => {
            let error = json!({ "code": METHOD_NOT_FOUND, "message": "Method not found" });
            return json!({ "jsonrpc": "2.0", "id": id, "error": error });
        }
    };
    json!({ "jsonrpc": "2.0", "id": id, "result": result })
}
