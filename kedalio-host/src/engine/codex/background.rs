//! Follows Codex's commands, since it tells its agent nothing of one that ends after its call.

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::driver::Background;
use crate::text::{TAIL_BYTES, tail_of};

/// Codex waits at least this long for a command before it goes on without its result.
const YIELD_MILLISECONDS_MIN: u64 = 250;

#[derive(Debug, Default)]
pub(super) struct Commands {
    state: Mutex<State>,
    ended: Notify,
}

/// Each by the id of its call.
#[derive(Debug, Default)]
struct State {
    running: BTreeMap<String, String>,
    /// What to tell the agent of each that has ended.
    unheard: BTreeMap<String, String>,
    /// The running ones whose hook has come before the notice of their end.
    heard: BTreeSet<String>,
}

impl Commands {
    /// Takes one of the engine's notifications.
    pub(super) fn note(&self, method: &str, item: &Value) {
        if item["type"] != "commandExecution" {
            return;
        }
        let text = |key: &str| item[key].as_str().unwrap_or_default();
        let (mut state, id) = (self.state.lock(), text("id").to_owned());
        if method == "item/started" {
            state.running.insert(id, text("command").to_owned());
        } else if method == "item/completed"
            && state.running.remove(&id).is_some()
            && !state.heard.remove(&id)
            && item["durationMs"].as_u64() >= Some(YIELD_MILLISECONDS_MIN)
        {
            let output = json!(tail_of(text("aggregatedOutput").as_bytes(), TAIL_BYTES));
            let (command, status) = (&item["command"], &item["exitCode"]);
            let result = format!(
                "Your command {command} has ended with the status {status}. The end of its output: {output}"
            );
            state.unheard.insert(id, result);
            self.ended.notify_one();
        }
    }

    /// Notes that the agent has been given a call's result.
    pub(super) fn note_heard(&self, id: &str) {
        let mut state = self.state.lock();
        if state.unheard.remove(id).is_none() && state.running.contains_key(id) {
            state.heard.insert(id.to_owned());
        }
    }

    pub(super) fn background(&self) -> Background {
        let state = self.state.lock();
        Background {
            running: state.running.clone(),
            unheard: state.unheard.keys().cloned().collect(),
        }
    }

    /// Waits for results that the agent has not been given, and takes them.
    pub(super) async fn results(&self) -> String {
        loop {
            let unheard = std::mem::take(&mut self.state.lock().unheard);
            if !unheard.is_empty() {
                return Vec::from_iter(unheard.into_values()).join("\n");
            }
            self.ended.notified().await;
        }
    }
}
