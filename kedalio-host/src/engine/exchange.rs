//! JSON messages to an engine, and the answers that they wait for.

use std::collections::HashMap;
use std::sync::Mutex;

use serde_json::Value;
use tokio::sync::oneshot;
use uuid::Uuid;

use super::process::Input;
use crate::locked;

#[derive(Debug)]
pub(super) struct Exchange {
    input: Input,
    unanswered: Mutex<HashMap<String, oneshot::Sender<Value>>>,
}

impl Exchange {
    pub(super) fn new(input: Input) -> Self {
        Self { input, unanswered: Mutex::default() }
    }

    /// An engine that is gone is noticed where its output is read.
    pub(super) fn send(&self, message: &Value) {
        let _ = self.input.send(message.to_string());
    }

    /// Sends a question made with a new id. Never returns if the engine dies first.
    pub(super) async fn ask(&self, question: impl FnOnce(&str) -> Value) -> Value {
        let id = Uuid::new_v4().to_string();
        let (sender, answer) = oneshot::channel();
        locked(&self.unanswered).insert(id.clone(), sender);
        self.send(&question(&id));
        answer.await.unwrap_or_default()
    }

    /// Hands an answer to whoever asked the question whose id it has under `id_key`.
    pub(super) fn answered(&self, id_key: &str, answer: Value) {
        let id = answer[id_key].as_str().unwrap_or_default();
        if let Some(asker) = locked(&self.unanswered).remove(id) {
            let _ = asker.send(answer);
        }
    }
}
