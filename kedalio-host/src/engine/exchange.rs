//! Sends JSON messages to an engine, and matches its responses to the requests.

use std::collections::HashMap;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use uuid::Uuid;

#[derive(Debug)]
pub(super) struct Exchange {
    input: mpsc::UnboundedSender<String>,
    waiting: Mutex<HashMap<String, oneshot::Sender<Value>>>,
}

impl Exchange {
    pub(super) fn new(input: mpsc::UnboundedSender<String>) -> Self {
        Self { input, waiting: Mutex::default() }
    }

    /// Ignores a failure: an engine that has exited is noticed where its output is read.
    pub(super) fn send(&self, line: impl ToString) {
        let _ = self.input.send(line.to_string());
    }

    /// Sends the request that `message` builds from a new id. Never returns if the engine dies.
    pub(super) async fn request(&self, message: impl FnOnce(&str) -> Value) -> Value {
        let id = Uuid::new_v4().to_string();
        let (sender, answer) = oneshot::channel();
        self.waiting.lock().insert(id.clone(), sender);
        self.send(message(&id));
        answer.await.unwrap_or_default()
    }

    /// Completes the request whose id the answer has under `id_key`.
    pub(super) fn resolve(&self, id_key: &str, answer: Value) {
        let id = answer[id_key].as_str().unwrap_or_default();
        if let Some(sender) = self.waiting.lock().remove(id) {
            let _ = sender.send(answer);
        }
    }
}
