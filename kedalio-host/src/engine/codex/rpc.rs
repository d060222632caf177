//! A JSON-RPC client for `codex app-server`.

use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::background::Commands;
use crate::driver::{RunHandle, TurnEnd};
use crate::engine::exchange::Exchange;
use crate::engine::mcp::METHOD_NOT_FOUND;
use crate::engine::process::Output;
use crate::error::{HostError, Result};

/// The id of every prompt. Nobody waits for its answer, which matters only when it is a refusal.
const PROMPT_ID: &str = "prompt";

#[derive(Debug)]
pub(super) struct RpcClient(pub(super) Exchange);

impl RpcClient {
    /// Never returns if the engine dies first.
    pub(super) async fn request(&self, method: &str, params: Value) -> Result<Value> {
        let message = |id: &str| json!({ "id": id, "method": method, "params": params });
        let mut answer = self.0.request(message).await;
        match answer["error"]["message"].as_str() {
            Some(error) => Err(HostError::Run(format!("Codex refused {method}: {error}"))),
            None => Ok(answer["result"].take()),
        }
    }

    pub(super) fn notify(&self, method: &str) {
        self.0.send(json!({ "method": method }));
    }

    pub(super) fn prompt(&self, thread: &str, text: &str) {
        let params = json!({ "threadId": thread, "input": [{ "type": "text", "text": text }] });
        self.0.send(json!({ "id": PROMPT_ID, "method": "turn/start", "params": params }));
    }

    /// Reads the engine's output to its end, and reports the end of each turn.
    pub(super) async fn read(
        &self,
        mut output: Output,
        run: &dyn RunHandle,
        commands: &Commands,
        turns: mpsc::UnboundedSender<TurnEnd>,
    ) {
        while let Ok(Some(line)) = output.next_segment().await {
            let Ok(message) = serde_json::from_slice::<Value>(&line) else { continue };
            match (message["method"].as_str(), message.get("id")) {
                (Some("turn/completed"), _) => drop(turns.send(turn(&message["params"]["turn"]))),
                (Some(method), None) => {
                    let item = &message["params"]["item"];
                    if method == "item/completed" {
                        super::steps::of(item).into_iter().for_each(|step| run.record(step));
                    }
                    commands.note(method, item);
                }
                // It can only be asking for an approval or for input, which nobody gives.
                (Some(_), Some(id)) => {
                    let error = json!({ "code": METHOD_NOT_FOUND, "message": "Codex never asks" });
                    self.0.send(json!({ "id": id, "error": error }));
                }
                (None, Some(id)) if id == PROMPT_ID && message["error"].is_object() => {
                    let _ = turns.send(TurnEnd::Failed(failure(&message["error"])));
                }
                (None, _) => self.0.resolve("id", message),
            }
        }
    }
}

fn turn(turn: &Value) -> TurnEnd {
    if turn["status"] != "completed" {
        return TurnEnd::Failed(failure(&turn["error"]));
    }
    let mut items = turn["items"].as_array().into_iter().flatten();
    let text =
        items.rfind(|item| item["type"] == "agentMessage").and_then(|item| item["text"].as_str());
    TurnEnd::Finished(text.unwrap_or_default().to_owned())
}

fn failure(error: &Value) -> String {
    let text = error["message"].as_str().unwrap_or("Codex broke off its turn");
    // For a bad request, Codex's message is the provider's whole response body.
    let body: Value = serde_json::from_str(text).unwrap_or_default();
    body["error"]["message"].as_str().unwrap_or(text).to_owned()
}
