//! Cutting text to a length.

use std::borrow::Cow;

/// The first `max` characters of `text`, followed by `…` if there were more.
pub fn truncate(text: &str, max: usize) -> Cow<'_, str> {
    match text.char_indices().nth(max) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}
