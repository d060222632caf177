//! The host's end of the JSON-RPC pipe of `codex app-server`.

use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::engine::Turn;
use crate::engine::exchange::Exchange;
use crate::engine::mcp::METHOD_NOT_FOUND;
use crate::engine::process::{Input, Output};
use crate::error::HostError;

/// The id of every prompt. Nobody waits for its answer, which matters only when it is a refusal.
const PROMPT_ID: &str = "prompt";

#[derive(Debug)]
pub(super) struct Pipe(Exchange);

impl Pipe {
    pub(super) fn new(input: Input) -> Self {
        Self(Exchange::new(input))
    }

    /// Never returns if the engine dies first.
    pub(super) async fn ask(&self, method: &str, parameters: Value) -> Result<Value, HostError> {
        let question = |id: &str| json!({ "id": id, "method": method, "params": parameters });
        let mut answer = self.0.ask(question).await;
        match answer["error"]["message"].as_str() {
            Some(error) => Err(HostError::Run(format!("Codex refused {method}: {error}"))),
            None => Ok(answer["result"].take()),
        }
    }

    pub(super) fn notify(&self, method: &str) {
        self.0.send(&json!({ "method": method }));
    }

    pub(super) fn prompt(&self, thread: &str, text: &str) {
        let parameters = json!({ "threadId": thread, "input": [{ "type": "text", "text": text }] });
        self.0.send(&json!({ "id": PROMPT_ID, "method": "turn/start", "params": parameters }));
    }

    /// Reads the engine's output to its end, and reports the end of each turn.
    pub(super) async fn read(&self, mut output: Output, turns: mpsc::UnboundedSender<Turn>) {
        while let Ok(Some(line)) = output.next_segment().await {
            let Ok(message) = serde_json::from_slice::<Value>(&line) else { continue };
            match (message["method"].as_str(), message.get("id")) {
                (Some("turn/completed"), _) => drop(turns.send(turn(&message["params"]["turn"]))),
                (Some(_), None) => {}
                // It can only be asking for an approval or for input, which nobody gives.
                (Some(_), Some(id)) => {
                    let error = json!({ "code": METHOD_NOT_FOUND, "message": "Codex never asks" });
                    self.0.send(&json!({ "id": id, "error": error }));
                }
                (None, Some(id)) if id == PROMPT_ID && message["error"].is_object() => {
                    let _ = turns.send(Turn::Failed(failure(&message["error"])));
                }
                (None, _) => self.0.answered("id", message),
            }
        }
    }
}

fn turn(turn: &Value) -> Turn {
    if turn["status"] != "completed" {
        return Turn::Failed(failure(&turn["error"]));
    }
    let mut items = turn["items"].as_array().into_iter().flatten();
    let words =
        items.rfind(|item| item["type"] == "agentMessage").and_then(|it| it["text"].as_str());
    Turn::Said(words.unwrap_or_default().to_owned())
}

fn failure(error: &Value) -> String {
    let words = error["message"].as_str().unwrap_or("Codex broke off its turn");
    // Of a bad request Codex gives the answer's whole body.
    let body: Value = serde_json::from_str(words).unwrap_or_default();
    body["error"]["message"].as_str().unwrap_or(words).to_owned()
}
