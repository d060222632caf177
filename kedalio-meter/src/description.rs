//! Bounds a model call from an agent framework's own account of it, for any provider.

use kedalio_core::metering::{Caching, CostBound, Piece, Prompt, Size, Usage};
use serde::Deserialize;
use serde_json::Value;

use crate::wire::ANY_IMAGE_TOKENS;

/// A model call, before a framework has put it in a provider's form.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    /// The provider's name for the model.
    pub model: String,
    /// The options that affect how the model reads, or what it caches.
    #[serde(default)]
    settings: Value,
    /// The instructions and the tools.
    #[serde(default)]
    frame: Vec<Part>,
    /// The conversation, oldest first.
    turns: Vec<Part>,
    /// The output limit that the caller has set, if any.
    output_tokens: Option<u64>,
}

/// Something that the model reads. Two parts are the same only if their content is.
#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
enum Part {
    /// JSON that holds all of its text.
    Text { content: Value },
    /// An image's bytes, or their digest.
    Image { content: Value },
    /// Earlier thinking. Its `seal` is the encrypted form, where the provider gave one.
    Thinking { content: Value, seal: Option<String> },
    /// Anything whose bytes say nothing of its size, such as a PDF.
    Other { content: Value },
}

/// What a framework says that a response used.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReportedUsage {
    /// All the input, cached or not.
    input: u64,
    /// All the output, thinking included.
    output: u64,
    #[serde(default)]
    cache_read: u64,
    /// Written to the cache, for whatever time.
    #[serde(default)]
    cache_write: u64,
    /// The part of those that is kept for an hour, if the framework tells.
    cache_write_1h: Option<u64>,
    #[serde(default)]
    is_regional: bool,
    /// The encrypted forms of the response's thinking.
    #[serde(default)]
    pub(crate) seals: Vec<String>,
}

impl Description {
    /// What the model is to read, and the rest of the bound on its cost.
    pub fn into_bound(self) -> (Prompt, CostBound) {
        let settings = Value::Array(vec![self.model.into(), self.settings]);
        let turns = self.turns.into_iter().map(Part::into_piece);
        let prompt = Prompt {
            frame: self.frame.into_iter().map(Part::into_piece).collect(),
            turns: [Piece::text(settings)].into_iter().chain(turns).collect(),
        };
        // Each framework has its own options for the cache, but all spell the longer time alike.
        let mut pieces = prompt.frame.iter().chain(&prompt.turns);
        let is_for_an_hour = pieces.any(|piece| holds_text(&piece.content, "1h"));
        let cost_bound = CostBound {
            input_tokens: None,
            output_tokens: self.output_tokens.unwrap_or(u64::MAX),
            caching: if is_for_an_hour { Caching::WriteHour } else { Caching::Write },
            searches: 0,
            may_be_regional: true,
        };
        (prompt, cost_bound)
    }
}

fn holds_text(content: &Value, text: &str) -> bool {
    match content {
        Value::Array(items) => items.iter().any(|item| holds_text(item, text)),
        Value::Object(members) => members.values().any(|member| holds_text(member, text)),
        plain => plain == text,
    }
}

impl Part {
    fn into_piece(self) -> Piece {
        match self {
            Self::Text { content } | Self::Thinking { content, seal: None } => Piece::text(content),
            Self::Image { content } => Piece { content, size: Size::tokens(ANY_IMAGE_TOKENS) },
            Self::Thinking { content, seal: Some(seal) } => Piece {
                size: Size::sealed(&seal) + Size::of_text(&content),
                content: Value::Array(vec![content, seal.into()]),
            },
            Self::Other { content } => Piece { content, size: Size::UNKNOWN },
        }
    }
}

impl ReportedUsage {
    /// `None` for counts that cannot be true. Frameworks give zeros where a provider gave nothing.
    pub(crate) fn usage(&self, asked: Caching) -> Option<Usage> {
        let all_long = if asked == Caching::WriteHour { self.cache_write } else { 0 };
        let cache_write_1h = self.cache_write_1h.unwrap_or(all_long);
        (self.input > 0).then_some(Usage {
            input: self.input.checked_sub(self.cache_read)?.checked_sub(self.cache_write)?,
            cache_read: self.cache_read,
            cache_write: self.cache_write.checked_sub(cache_write_1h)?,
            cache_write_1h,
            output: self.output,
            searches: 0,
            is_regional: self.is_regional,
        })
    }
}
