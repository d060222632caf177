//! The steps of an agent's conversation, and what is kept of each.

mod call;
mod cut;

use chrono::{DateTime, Utc};
use kedalio_core::{Actor, MessageBody, RequestId, Usd, Verdict, truncate};
use serde::{Deserialize, Serialize};

pub use self::cut::cut_middle;
use crate::macros::bodies;
use crate::secret_rules;

/// How many of a run's latest steps are kept.
pub const STEPS_MAX: u32 = 20_000;
/// The most steps in a page, or in a batch that is recorded.
pub const PAGE_MAX: u32 = 200;
/// How much of a text is searched for secrets: far more than is kept, so that no cut hides one.
pub const SCREENED_BYTES_MAX: usize = 64 * 1024;
/// How much of a text is kept.
pub const KEPT_BYTES_MAX: usize = 12 * 1024;
const NAME_LENGTH_MAX: usize = 200;
const HEADLINE_LENGTH: usize = 120;

bodies! {
    /// One step of a conversation.
    pub struct Step {
        /// Counts up from 1 in each run.
        #[schema(minimum = 1, maximum = 4_294_967_295_u32)]
        pub number: u32,
        /// When it happened, by its host's clock.
        pub at: DateTime<Utc>,
        /// What happened.
        #[serde(flatten)]
        pub content: StepContent,
    }

    /// Steps to record. One whose number is taken is left out, so a batch can be sent again.
    #[serde(deny_unknown_fields)]
    pub struct NewSteps {
        /// At most 200.
        #[schema(max_items = 200)]
        pub items: Vec<Step>,
    }
}

/// What happened in a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum StepContent {
    /// The agent read a brief, a message or an answer.
    Message { from: Actor, text: String },
    /// Kedalio told the agent something, in English.
    Notice { text: String },
    /// The agent said something.
    Said { text: String },
    /// What the model shows of its reasoning.
    Thought { text: String },
    /// The agent made a call. `subject` is its command, path or address, `input` the rest as JSON,
    /// and `edit` its change to a file, as a unified diff with no line numbers.
    Call {
        id: String,
        tool: String,
        subject: Option<String>,
        input: Option<String>,
        edit: Option<String>,
        verdict: Verdict,
        request: Option<RequestId>,
    },
    /// What the call with this `id` gave.
    Output { id: String, text: String, is_error: bool },
    /// What one answer of the model cost.
    Cost {
        #[schema(value_type = crate::schema::Amount)]
        cost: Usd,
        estimate: bool,
    },
}

impl StepContent {
    /// The step in which an agent reads a message of its inbox.
    pub fn of_message(body: &MessageBody) -> Self {
        let (from, text) = match body {
            MessageBody::Message { from, text }
            | MessageBody::Reply {
                from: Some(from), is_answered: true, text: Some(text), ..
            } => (from.clone(), text.clone()),
            MessageBody::Continued { brief, .. } => (Actor::Owner, brief.clone()),
            other => return Self::Notice { text: other.to_string() },
        };
        Self::Message { from, text }
    }

    /// Every text in it that may be long.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Message { text, .. }
            | Self::Notice { text }
            | Self::Said { text }
            | Self::Thought { text }
            | Self::Output { text, .. } => vec![text],
            Self::Call { subject, input, edit, .. } => {
                [subject, input, edit].into_iter().flatten().collect()
            }
            Self::Cost { .. } => Vec::new(),
        }
    }

    /// Blanks what looks like a secret, and cuts each text to what is kept.
    pub fn screen(&mut self) {
        for text in self.texts_mut() {
            let blanked = secret_rules::blank(&cut_middle(text, SCREENED_BYTES_MAX));
            *text = cut_middle(&blanked, KEPT_BYTES_MAX).into_owned();
        }
        let names = match self {
            Self::Call { id, tool, .. } => vec![id, tool],
            Self::Output { id, .. } => vec![id],
            _ => Vec::new(),
        };
        names.into_iter().for_each(|name| *name = truncate(name, NAME_LENGTH_MAX).into_owned());
    }

    /// One line for what the agent is doing, if this step says.
    pub fn headline(&self) -> Option<String> {
        let (tool, text) = match self {
            Self::Said { text } => (None, text.as_str()),
            Self::Call { tool, subject, .. } => {
                (Some(tool_name(tool)), subject.as_deref().unwrap_or_default())
            }
            _ => return None,
        };
        let line = text.trim().lines().next();
        let headline = Vec::from_iter(tool.into_iter().chain(line)).join(" ");
        // PostgreSQL takes no NUL in a text.
        Some(truncate(&headline, HEADLINE_LENGTH).replace('\0', "\u{fffd}"))
    }
}

/// A tool's name, without the prefix that an engine gives Kedalio's own.
pub fn tool_name(tool: &str) -> &str {
    tool.strip_prefix("mcp__kedalio__").unwrap_or(tool)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn screened(text: String) -> String {
        let mut step = StepContent::Said { text };
        step.screen();
        step.texts_mut().remove(0).clone()
    }

    #[test]
    fn a_secret_is_blanked_wherever_the_cut_falls() {
        let token = format!("ghp_{}", "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF2hJ4");
        for before in (KEPT_BYTES_MAX / 2 - 90..KEPT_BYTES_MAX / 2).step_by(7) {
            let kept = screened(format!("{} {token} {}", "x".repeat(before), "y".repeat(200_000)));
            assert!(kept.len() <= KEPT_BYTES_MAX && !kept.contains("ghp_"), "{before}");
        }
    }

    #[test]
    fn a_text_that_is_cut_twice_says_how_much_is_missing_in_all() {
        let kept = screened("0123456789\n".repeat(100_000));
        let (start, rest) = kept.split_once("\n[… ").unwrap();
        let (missing, end) = rest.split_once(" bytes …]\n").unwrap();
        assert_eq!(start.len() + missing.parse::<usize>().unwrap() + end.len(), 1_100_000);
    }
}
