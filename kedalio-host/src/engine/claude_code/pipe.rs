//! The host's end of the engine's pipe: prompts, and requests and answers in both directions.

use serde_json::{Value, json};

use crate::engine::exchange::Exchange;
use crate::engine::process::Input;
use crate::error::HostError;

#[derive(Debug)]
pub(super) struct Pipe(Exchange);

impl Pipe {
    pub(super) fn new(input: Input) -> Self {
        Self(Exchange::new(input))
    }

    pub(super) fn prompt(&self, id: &str, text: &str) {
        // Unless it is marked as composed, `@path` in a message sends that file to the model, and a
        // leading `/model` changes the model.
        self.0.send(&json!({
            "type": "user", "uuid": id, "client_composed": true,
            "message": { "role": "user", "content": text },
        }));
    }

    /// Never returns if the engine dies first.
    pub(super) async fn ask(&self, request: Value) -> Result<Value, HostError> {
        let question =
            |id: &str| json!({ "type": "control_request", "request_id": id, "request": request });
        let mut answer = self.0.ask(question).await;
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
        self.0.answered("request_id", answer);
    }

    /// Answers a request of the engine's.
    pub(super) fn answer(&self, id: &str, answer: Result<Value, &str>) {
        let response = match answer {
            Ok(answer) => json!({ "subtype": "success", "request_id": id, "response": answer }),
            Err(error) => json!({ "subtype": "error", "request_id": id, "error": error }),
        };
        self.0.send(&json!({ "type": "control_response", "response": response }));
    }
}
