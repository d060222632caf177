//! Reads the steps of a conversation from Codex's notifications.

use kedalio_api::conversation::StepContent;
use serde_json::Value;

use crate::engine::mcp;

/// The step that a completed item stands for, if any.
pub(super) fn of(item: &Value) -> Option<StepContent> {
    let filled = |text: &str| (!text.trim().is_empty()).then(|| text.to_owned());
    let text = match item["type"].as_str()? {
        "agentMessage" => return Some(StepContent::Said { text: filled(item["text"].as_str()?)? }),
        "reasoning" => {
            let parts =
                Vec::from_iter(item["summary"].as_array()?.iter().filter_map(Value::as_str));
            return Some(StepContent::Thought { text: filled(&parts.join("\n\n"))? });
        }
        "commandExecution" => mcp::text_of(&item["aggregatedOutput"]),
        "mcpToolCall" => {
            mcp::text_of(&item["result"]["content"]) + &mcp::text_of(&item["error"]["message"])
        }
        "fileChange" => String::new(),
        _ => return None,
    };
    let (id, is_error) = (item["id"].as_str()?.to_owned(), item["status"] != "completed");
    Some(StepContent::Output { id, text, is_error })
}
