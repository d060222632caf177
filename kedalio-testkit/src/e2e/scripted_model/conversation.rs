//! Reads the prompt and the earlier responses from an engine's request to the model.

use axum::http::HeaderMap;
use serde_json::Value;

/// What a script says while it waits for a message.
pub(super) const IDLE: &str = "Waiting.";
/// What Claude Code itself inserts as the response when it resumes an unfinished turn.
const FILLER: &str = "No response requested.";

#[derive(Clone, Debug, Default)]
pub struct Conversation {
    pub request: Value,
    pub headers: HeaderMap,
}

impl Conversation {
    /// Whether it came in the form of the Responses API.
    pub fn is_codex(&self) -> bool {
        self.request["input"].is_array()
    }

    fn messages(&self) -> impl Iterator<Item = &Value> {
        let list = if self.is_codex() { "input" } else { "messages" };
        self.request[list].as_array().into_iter().flatten()
    }

    /// What the user said before the model's first response.
    pub(super) fn brief(&self) -> String {
        let opening = self.messages().take_while(|message| !is_from_model(message));
        opening.filter(|message| message["role"] == "user").map(text).collect()
    }

    /// The system prompt, and everything else that the model did not say itself.
    pub fn prompt(&self) -> String {
        let others = self.messages().filter(|message| !is_from_model(message));
        [&self.request["system"]].into_iter().chain(others).map(text).collect()
    }

    /// The id after each `label`, as in `Started run ID`.
    pub fn ids_after(&self, label: &str) -> Vec<String> {
        let id =
            |rest: &str| rest.chars().take_while(|c| c.is_alphanumeric() || *c == '-').collect();
        self.prompt().split(label).skip(1).map(id).collect()
    }

    /// The children that it has started, in order.
    pub fn children(&self) -> Vec<String> {
        self.ids_after("Started run ")
    }

    /// The last request that it was asked to answer.
    pub fn last_request(&self) -> String {
        self.ids_after("- Request ").pop().unwrap_or_default()
    }

    pub(super) fn responses_given(&self) -> usize {
        let responses = self.messages().filter(|message| is_from_model(message));
        responses
            .filter(|message| ![IDLE, FILLER].contains(&text(&message["content"]).trim()))
            .count()
    }
}

/// In the Responses API a call is an item of its own, with no role.
fn is_from_model(message: &Value) -> bool {
    message["role"] == "assistant"
        || message["type"].as_str().is_some_and(|kind| kind.ends_with("_call"))
}

/// The text in a string, a message, a list of blocks, or a tool's result.
fn text(content: &Value) -> String {
    match content {
        Value::String(text) => format!("{text}\n"),
        Value::Array(blocks) => blocks.iter().map(text).collect(),
        Value::Object(block) => ["text", "content", "output"]
            .iter()
            .find_map(|key| block.get(*key))
            .map(text)
            .unwrap_or_default(),
        _ => String::new(),
    }
}
