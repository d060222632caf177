//! Reads the steps of a conversation from Claude Code's output.

use kedalio_api::conversation::StepContent;
use serde_json::Value;

use crate::engine::mcp;

/// The steps in a message of the type `assistant` or `user`.
pub(super) fn of(message: &Value) -> impl Iterator<Item = StepContent> {
    let is_the_agents = message["type"] == "assistant";
    // The engine words a provider's error as if the agent had said it.
    let is_the_engines = message["message"]["model"] == "<synthetic>";
    message["message"]["content"].as_array().into_iter().flatten().filter_map(move |block| {
        let filled =
            |key: &str| block[key].as_str().filter(|it| !it.trim().is_empty()).map(str::to_owned);
        match block["type"].as_str()? {
            "text" if is_the_engines => Some(StepContent::Notice { text: filled("text")? }),
            "text" if is_the_agents => Some(StepContent::Said { text: filled("text")? }),
            "thinking" => Some(StepContent::Thought { text: filled("thinking")? }),
            "tool_result" => Some(StepContent::Output {
                id: filled("tool_use_id")?,
                text: mcp::text_of(&block["content"]),
                is_error: block["is_error"] == true,
            }),
            _ => None,
        }
    })
}
