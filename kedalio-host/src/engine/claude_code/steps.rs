//! Reads the steps of a conversation from Claude Code's output.

use std::collections::HashMap;

use kedalio_api::conversation::StepContent;
use kedalio_core::Call;
use serde_json::Value;

use crate::engine::mcp;

#[derive(Default)]
pub(super) struct StepReader {
    /// The calls that no hook has come for yet, each in a few words by its id.
    undecided: HashMap<String, String>,
}

impl StepReader {
    /// The steps in any line of the output.
    pub(super) fn read(&mut self, message: &Value) -> Vec<StepContent> {
        if let Some(id) = message["request"]["input"]["tool_use_id"].as_str() {
            self.undecided.remove(id);
        }
        let blocks = message["message"]["content"].as_array().into_iter().flatten();
        blocks.filter_map(|block| self.step(message, block)).collect()
    }

    fn step(&mut self, message: &Value, block: &Value) -> Option<StepContent> {
        let filled =
            |key: &str| block[key].as_str().filter(|it| !it.trim().is_empty()).map(str::to_owned);
        match block["type"].as_str()? {
            // The engine words a provider's error as if the agent had said it.
            "text" if message["message"]["model"] == "<synthetic>" => {
                Some(StepContent::Notice { text: filled("text")? })
            }
            "text" if message["type"] == "assistant" => {
                Some(StepContent::Said { text: filled("text")? })
            }
            "thinking" => Some(StepContent::Thought { text: filled("thinking")? }),
            "tool_use" => {
                let call = Call::new(filled("name")?, block["input"].clone());
                let named = format!("{} {}", call.tool, call.logged_subject().unwrap_or_default());
                self.undecided.insert(filled("id")?, named.trim_end().to_owned());
                None
            }
            "tool_result" => {
                let (id, text) = (filled("tool_use_id")?, mcp::text_of(&block["content"]));
                let is_error = block["is_error"] == true;
                if let Some(call) = self.undecided.remove(&id).filter(|_| is_error) {
                    let why = text
                        .trim_start_matches("<tool_use_error>")
                        .trim_end_matches("</tool_use_error>");
                    return Some(StepContent::Notice {
                        text: format!("Claude Code did not run {call}: {why}"),
                    });
                }
                let refusal = text
                    .strip_prefix("PreToolUse:")
                    .and_then(|rest| rest.split_once(" hook error: "));
                let text = refusal
                    .filter(|_| is_error)
                    .map_or(text.as_str(), |(_, reason)| reason)
                    .to_owned();
                Some(StepContent::Output { id, text, is_error })
            }
            _ => None,
        }
    }
}
