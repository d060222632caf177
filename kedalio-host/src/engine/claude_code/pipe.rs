//! The host's end of the engine's pipe: prompts, and requests and answers in both directions.

use std::collections::HashMap;
use std::sync::Mutex;

use serde_json::{Value, json};
use tokio::sync::oneshot;
use uuid::Uuid;

use crate::engine::process::Input;
use crate::error::HostError;
use crate::locked;

#[derive(Debug)]
pub(super) struct Pipe {
    input: Input,
    unanswered: Mutex<HashMap<String, oneshot::Sender<Value>>>,
}

impl Pipe {
    pub(super) fn new(input: Input) -> Self {
        Self { input, unanswered: Mutex::default() }
    }

    /// An engine that is gone is noticed where its output is read.
    fn send(&self, message: &Value) {
        let _ = self.input.send(message.to_string());
    }

    pub(super) fn prompt(&self, id: &str, text: &str) {
        // Unless it is marked as composed, `@path` in a message sends that file to the model, and a
        // leading `/model` changes the model.
        self.send(&json!({
            "type": "user", "uuid": id, "client_composed": true,
            "message": { "role": "user", "content": text },
        }));
    }

    /// Never returns if the engine dies first.
    pub(super) async fn ask(&self, request: Value) -> Result<Value, HostError> {
        let id = Uuid::new_v4().to_string();
        let (sender, answer) = oneshot::channel();
        locked(&self.unanswered).insert(id.clone(), sender);
        self.send(&json!({ "type": "control_request", "request_id": id, "request": request }));
        let mut answer = answer.await.unwrap_or_default();
        if answer["subtype"] == "success" {
            return Ok(answer["response"].take());
        }
        Err(HostError::Run(format!(
            "Claude Code refused {}: {}",
            request["subtype"], answer["error"]
        )))
    }

    /// Hands the engine's answer to whoever asked.
    pub(super) fn answered(&self, answer: Value) {
        let id = answer["request_id"].as_str().unwrap_or_default();
        if let Some(asker) = locked(&self.unanswered).remove(id) {
            let _ = asker.send(answer);
        }
    }

    /// Answers a request of the engine's.
    pub(super) fn answer(&self, id: &str, answer: Result<Value, &str>) {
        let response = match answer {
            Ok(answer) => json!({ "subtype": "success", "request_id": id, "response": answer }),
            Err(error) => json!({ "subtype": "error", "request_id": id, "error": error }),
        };
        self.send(&json!({ "type": "control_response", "response": response }));
    }
}
