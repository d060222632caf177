//! Upper bounds on the tokens in a prompt, worked out with no tokenizer.
//!
//! A token is at least a byte, which is about four times too careful. But an agent's request is
//! nearly all its previous one, whose true size the provider has given. Only the rest is estimated.

use std::collections::VecDeque;
use std::iter::Sum;
use std::ops::Add;

use serde_json::Value;

/// What a provider adds to every prompt, such as its instructions for using tools.
const HIDDEN_TOKENS: u64 = 1_000;
/// The markup around one value, such as a parameter of a tool call.
const MARKUP_TOKENS: u64 = 8;
/// With more tokens than this only estimated, it pays to have the provider count them.
const ESTIMATED_TOKENS_MAX: u64 = 50_000;
/// A provider calls its own count an estimate, so this part of it is added.
const COUNT_MARGIN_DIVISOR: u64 = 50;
/// An engine makes side requests between the steps of its conversation.
const REMEMBERED_MAX: usize = 4;

/// The most tokens that some content can be.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Size {
    tokens: u64,
    seals: Vec<String>,
}

impl Size {
    /// Content whose bytes say nothing of its size, such as a PDF.
    pub const UNKNOWN: Self = Self::tokens(u64::MAX);

    /// At most this many tokens.
    pub const fn tokens(tokens: u64) -> Self {
        Self { tokens, seals: Vec::new() }
    }

    /// JSON that the model reads as text.
    pub fn of_text(content: &Value) -> Self {
        Self::tokens(max_tokens(content))
    }

    /// Earlier thinking, which comes back encrypted as `seal`. It is no longer than the response
    /// that held it.
    pub fn sealed(seal: &str) -> Self {
        Self { tokens: MARKUP_TOKENS, seals: vec![seal.to_owned()] }
    }
}

fn max_tokens(content: &Value) -> u64 {
    let inner = match content {
        Value::String(text) => max_text_tokens(text),
        Value::Array(items) => items.iter().map(max_tokens).sum(),
        Value::Object(members) => {
            members.iter().map(|(key, value)| max_text_tokens(key) + max_tokens(value)).sum()
        }
        plain => plain.to_string().len() as u64,
    };
    MARKUP_TOKENS + inner
}

/// The most tokens for each byte. A provider may show text to its model escaped as JSON, or with
/// its Unicode decomposed.
const TOKENS_PER_BYTE: [u8; 256] = {
    let (mut tokens, mut byte) = ([0; 256], 0);
    while byte < tokens.len() {
        tokens[byte] = match byte as u8 {
            b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
            b' '..=b'~' => 1,
            0x80.. => 3,
            _ => 6,
        };
        byte += 1;
    }
    tokens
};

/// No text is long enough to overflow, and checking that at each byte would double the time.
fn max_text_tokens(text: &str) -> u64 {
    text.bytes().map(|byte| TOKENS_PER_BYTE[usize::from(byte)].into()).fold(0, u64::wrapping_add)
}

impl Add for Size {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.tokens = self.tokens.saturating_add(other.tokens);
        self.seals.extend(other.seals);
        self
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), Add::add)
    }
}

/// A part of a prompt.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    /// Equal in two requests only if the model reads the same.
    pub content: Value,
    /// The most that it adds to a prompt.
    pub size: Size,
}

impl Piece {
    /// A part that the model reads as text.
    pub fn text(content: Value) -> Self {
        Self { size: Size::of_text(&content), content }
    }
}

/// All that a request gives its model to read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prompt {
    /// Parts that have no bearing on how the rest is read: instructions and tools.
    pub frame: Vec<Piece>,
    /// The model with its settings, and then the conversation. A change to one of these can bring
    /// back earlier thinking that was left out, so their size is known only while they just grow.
    pub turns: Vec<Piece>,
}

/// The most tokens that a prompt can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bound {
    /// `None` when only the model's context window limits it.
    pub tokens: Option<u64>,
    /// Whether it may be so far above the truth that the provider should be asked to count.
    pub is_loose: bool,
}

impl Bound {
    /// The bound that a provider's count of the prompt gives.
    pub fn counted(tokens: u64) -> Self {
        let margin = tokens / COUNT_MARGIN_DIVISOR + HIDDEN_TOKENS;
        Self { tokens: Some(tokens.saturating_add(margin)), is_loose: false }
    }
}

/// The true sizes of a run's latest prompts.
#[derive(Debug, Default)]
pub struct Sizes(VecDeque<KnownPrompt>);

#[derive(Debug)]
struct KnownPrompt {
    prompt: Prompt,
    input_tokens: u64,
    output_tokens: u64,
    seals: Vec<String>,
}

impl Sizes {
    /// Remembers a finished call: its true sizes, and the seals in its response.
    pub fn learn(
        &mut self,
        prompt: Prompt,
        input_tokens: u64,
        output_tokens: u64,
        seals: Vec<String>,
    ) {
        self.0.truncate(REMEMBERED_MAX - 1);
        self.0.push_front(KnownPrompt { prompt, input_tokens, output_tokens, seals });
    }

    /// The most tokens that `prompt` can be.
    pub fn bound(&self, prompt: &Prompt) -> Bound {
        let known = self.0.iter().find(|known| prompt.turns.starts_with(&known.prompt.turns));
        let nothing = Prompt::default();
        let earlier = known.map_or(&nothing, |known| &known.prompt);
        let frame = prompt.frame.iter().enumerate();
        let changed = frame.filter(|(index, piece)| earlier.frame.get(*index) != Some(piece));
        let new = changed.map(|(_, piece)| piece).chain(&prompt.turns[earlier.turns.len()..]);
        let Size { tokens, seals } = new.map(|piece| piece.size.clone()).sum();

        let thinking = seals.iter().map(|seal| {
            let source = self.0.iter().find(|known| known.seals.contains(seal));
            source.map_or(u64::MAX, |known| known.output_tokens)
        });
        let estimated = thinking.fold(tokens, u64::saturating_add).saturating_add(HIDDEN_TOKENS);
        let tokens = estimated.saturating_add(known.map_or(0, |known| known.input_tokens));
        Bound {
            tokens: Some(tokens).filter(|tokens| *tokens < u64::MAX),
            is_loose: estimated > ESTIMATED_TOKENS_MAX,
        }
    }
}
